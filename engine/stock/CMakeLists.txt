fabcheck_module(stock
  SOURCES peers.c record.c wire.c
  USES model)
