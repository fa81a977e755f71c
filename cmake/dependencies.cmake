# Finds the system's libraries, and names every missing package at once.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

set(missing_packages "")
macro(fabcheck_find name module package)
  pkg_check_modules(${name} IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${name}_FOUND)
    list(APPEND missing_packages ${package})
  endif()
endmacro()

fabcheck_find(verbs libibverbs>=1.11 libibverbs-dev) # rdma-core 32: ibv_query_gid_table
fabcheck_find(rdmacm librdmacm librdmacm-dev)
fabcheck_find(ibnetdisc libibnetdisc "libibnetdisc-dev libibmad-dev libibumad-dev") # only the headers
fabcheck_find(mnl libmnl>=1.0.4 libmnl-dev)
fabcheck_find(yaml yaml-0.1 libyaml-dev)
fabcheck_find(cjson libcjson>=1.7.13 libcjson-dev)
fabcheck_find(event libevent_core>=2.1 libevent-dev)
fabcheck_find(openssl openssl>=1.1.1 libssl-dev)
fabcheck_find(zlib zlib zlib1g-dev)

# libcsv has no file for pkg-config.
find_path(CSV_INCLUDE_DIR csv.h)
find_library(CSV_LIBRARY csv)
if(CSV_INCLUDE_DIR AND CSV_LIBRARY)
  add_library(csv::csv UNKNOWN IMPORTED GLOBAL)
  set_target_properties(csv::csv PROPERTIES
    IMPORTED_LOCATION "${CSV_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${CSV_INCLUDE_DIR}")
else()
  list(APPEND missing_packages libcsv-dev)
endif()

if(BUILD_TESTING)
  fabcheck_find(cmocka cmocka "libcmocka-dev (or configure with -DBUILD_TESTING=OFF)")
endif()

if(missing_packages)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "Missing libraries. On Debian and Ubuntu, install: ${missing_packages}")
endif()
