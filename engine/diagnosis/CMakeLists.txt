fabcheck_module(diagnosis
  SOURCES endpoint.c route.c verdict.c
  USES model)
