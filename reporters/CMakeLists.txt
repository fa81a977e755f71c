fabcheck_module(reporters
  SOURCES json.c junit.c reports.c terminal.c
  USES model)
