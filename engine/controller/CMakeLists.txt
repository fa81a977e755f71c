fabcheck_module(controller
  SOURCES bout.c course.c fleet.c forecast.c heat.c heat_speeds.c login.c memo.c reach.c result.c
          round.c run.c slurm.c solo.c trial.c waiting.c
  USES agent diagnosis plan reporters)
