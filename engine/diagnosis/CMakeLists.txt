fabcheck_module(diagnosis
  SOURCES as_verdict.c doctor_rules.c endpoint.c evidence.c expectations.c fault_isolation.c probe_plan.c path.c proof.c
          route.c suspects.c verdict.c
  USES model)
