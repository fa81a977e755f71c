fabcheck_module(traffic
  SOURCES arrivals.c bandwidth.c burst.c thread_group.c datagrams.c flow.c multicast_wait.c loss_tracker.c credits.c
          one_sided.c round_trip_goal.c pattern.c payload.c pingpong.c pipeline.c pipeline_data.c
          pipeline_open.c probe_ip.c probe_rdma.c path_probe.c stream.c timing.c pattern_loops.c write_pingpong.c
  USES rdma Threads::Threads)
