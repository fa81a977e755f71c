fabcheck_module(control
  FILES protocol.h key.c tls.c stream.c frame.c channel.c dial.c listener.c
  USES base PkgConfig::event PkgConfig::openssl anl)
