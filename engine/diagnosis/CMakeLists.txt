fabcheck_module(diagnosis
  SOURCES checkup.c endpoint.c evidence.c expectations.c inquiry.c path.c proof.c route.c verdict.c
  USES model)
