fabcheck_module(suite
  SOURCES ibv_rc_pingpong.c rdma_client.c suite.c ucmatose.c
  USES traffic)
