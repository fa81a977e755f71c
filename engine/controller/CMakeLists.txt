fabcheck_module(controller
  SOURCES worker_group.c run_state.c fleet.c eta.c case_run.c case_speeds.c login.c probe_cache.c fleet_connect.c result.c
          round.c run.c slurm.c as_run.c pair_run.c deferred_results.c
  USES agent diagnosis plan reporters)
