fabcheck_module(base
  SOURCES alloc.c cause.c clock.c error.c file.c histogram.c json.c process.c text.c text_list.c units.c watchdog.c
  USES PkgConfig::cjson m)
