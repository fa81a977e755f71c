fabcheck_module(rdma
  SOURCES cm_address.c connect_cm.c connect_verbs.c counters.c device.c link.c link_queues.c link_wait.c
          memory.c read_back.c survey.c
  USES model PkgConfig::verbs PkgConfig::rdmacm)
