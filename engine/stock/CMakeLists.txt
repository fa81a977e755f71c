fabcheck_module(stock
  FILES sockets.c state.h contact.c
        # The protocols
        pingpong_record.c pingpong.c rping.c udpong_protocol.h udpong_client.c udpong_server.c
        protocols.c peers.c
  USES traffic)
