fabcheck_module(rdma
  SOURCES missing_device.c applied.c cm_address.c cm_events.c cm_ids.c cm_connect.c verbs_connect.c
          counters.c device.c cm_disconnect.c qp_set.c qp_arrival.c qp_create.c qp_post.c
          qp_queues.c qp_slots.c qp_wait.c memory.c cm_multicast.c next_hop.c qp_read_back.c
          sock_calls.c sock_ah.c sock_open.c sock_limits.c sock_transfer.c host_facts.c
  USES model PkgConfig::verbs PkgConfig::rdmacm ${CMAKE_DL_LIBS})
