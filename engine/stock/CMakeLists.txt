fabcheck_module(stock
  SOURCES sockets.c contact.c pingpong_record.c pingpong.c rping.c udpong_client.c udpong_server.c
          protocols.c peers.c
  USES traffic)
