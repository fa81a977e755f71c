set(FABCHECK_DATA_DIR share/fabcheck)

# fabcheck_module(NAME SOURCES ... USES ...): one folder as a static library.
function(fabcheck_module name)
  cmake_parse_arguments(arg "" "" "SOURCES;USES" ${ARGN})
  add_library(${name} STATIC ${arg_SOURCES})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}/engine" "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PUBLIC ${arg_USES})
endfunction()

# fabcheck_embed(TARGET SYMBOL FILE...): the files' text as `const char SYMBOL[]`.
function(fabcheck_embed target symbol)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(bytes "")
  foreach(path IN LISTS ARGN)
    file(READ "${path}" more HEX)
    string(APPEND bytes "${more}")
  endforeach()
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
  file(CONFIGURE OUTPUT "${source}" CONTENT "const char ${symbol}[] = {${bytes}0};\n" @ONLY)
  target_sources(${target} PRIVATE "${source}")
endfunction()
