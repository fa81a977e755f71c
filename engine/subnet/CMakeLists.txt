# It has the headers of libibmad and its like, and loads the libraries only when it is asked.
fabcheck_module(subnet
  FILES mad_library.c local_ports.c port_info.c node_discovery.c switch_queries.c answer.c
  USES model ${CMAKE_DL_LIBS})
target_include_directories(subnet SYSTEM PRIVATE ${ibnetdisc_INCLUDE_DIRS})
