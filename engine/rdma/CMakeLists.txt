fabcheck_module(rdma
  SOURCES absence.c applied.c cm_address.c cm_events.c cm_ids.c connect_cm.c connect_verbs.c
          counters.c device.c disconnect_cm.c link.c link_arrival.c link_pairs.c link_post.c
          link_queues.c link_slots.c link_wait.c memory.c multicast.c next_hop.c read_back.c
          sock_calls.c sock_handles.c sock_open.c sock_survey.c sock_transfer.c host_facts.c
  USES model PkgConfig::verbs PkgConfig::rdmacm ${CMAKE_DL_LIBS})
