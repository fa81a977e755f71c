fabcheck_module(diagnosis
  SOURCES alone.c checkup.c endpoint.c evidence.c expectations.c inquest.c inquiry.c path.c proof.c
          route.c suspects.c verdict.c
  USES model)
