fabcheck_module(stock
  SOURCES peers.c pingpong_record.c sockets.c
  USES model)
