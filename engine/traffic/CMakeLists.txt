fabcheck_module(traffic
  SOURCES arrivals.c bandwidth.c burst.c thread_group.c datagrams.c flow.c multicast_wait.c loss_tracker.c credits.c
          one_sided.c round_trip_goal.c pattern.c payload.c rping_text.c pingpong.c pipeline.c pipeline_data.c
          pipeline_open.c probe_ip.c probe_rdma.c path_probe.c stream.c timing.c udpong_client.c
          udpong_server.c pattern_loops.c write_pingpong.c
  USES rdma Threads::Threads)
