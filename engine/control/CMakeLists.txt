fabcheck_module(control
  SOURCES channel.c dial.c frame.c key.c listener.c tls.c
  USES base PkgConfig::event PkgConfig::openssl anl)
