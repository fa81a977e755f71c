fabcheck_module(controller
  SOURCES bout.c fleet.c memo.c result.c round.c run.c trial.c
  USES agent diagnosis plan reporters)
