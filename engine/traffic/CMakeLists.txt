fabcheck_module(traffic
  SOURCES arrivals.c burst.c datagrams.c flow.c group.c ledger.c one_sided.c pattern.c payload.c
          pingpong.c probe_ip.c probe_rdma.c sounding.c stream.c timing.c
  USES rdma)
