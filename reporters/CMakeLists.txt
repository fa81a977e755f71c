fabcheck_module(reporters
  SOURCES doctor.c json.c junit.c reports.c terminal.c
  USES model)
