fabcheck_module(suite
  SOURCES cm_datagrams.c cmtime.c ibv_pingpongs.c perftest.c probes.c rdma_client.c rping.c run.c
          sockets.c suite.c test.c ucmatose.c
  USES traffic)
