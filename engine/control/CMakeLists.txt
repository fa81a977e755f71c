fabcheck_module(control
  FILES protocol.h key.c tls.c frame.c channel.c dial.c listener.c
  USES base PkgConfig::event PkgConfig::openssl anl)
