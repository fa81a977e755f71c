fabcheck_module(base
  SOURCES alloc.c cause.c clock.c error.c file.c histogram.c json.c process.c text.c units.c watch.c
  USES PkgConfig::cjson m)
