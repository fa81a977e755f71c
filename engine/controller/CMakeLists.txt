fabcheck_module(controller
  SOURCES fleet.c result.c round.c run.c
  USES agent diagnosis plan reporters)
