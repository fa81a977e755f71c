fabcheck_module(reporters
  SOURCES doctor.c json.c junit.c reports.c suspect.c terminal.c xml.c
  USES model)
