fabcheck_module(traffic
  SOURCES arrivals.c bandwidth.c burst.c crew.c datagrams.c flow.c group.c ledger.c notes.c
          one_sided.c pace.c pattern.c payload.c ping_text.c pingpong.c pipeline.c pipeline_data.c
          pipeline_open.c probe_ip.c probe_rdma.c sounding.c stream.c timing.c udpong_client.c
          udpong_server.c words.c write_pingpong.c
  USES rdma Threads::Threads)
