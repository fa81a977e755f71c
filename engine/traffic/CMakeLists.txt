fabcheck_module(traffic
  SOURCES burst.c flow.c pattern.c pingpong.c
  USES rdma)
