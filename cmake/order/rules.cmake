# The two rules of fabcheck_module(), for the scripts that check includes and calls against them.
# MANIFEST is the file that fabcheck_check_order() writes.
include("${MANIFEST}")

# Prints one violation as a compiler would. finish() then fails the build.
function(report path)
  file(RELATIVE_PATH shown "${root}" "${path}")
  string(CONCAT text ${ARGN})
  message(NOTICE "${shown}: error: ${text}")
  set_property(GLOBAL PROPERTY violated TRUE)
endfunction()

function(finish)
  get_property(violated GLOBAL PROPERTY violated)
  if(violated)
    message(FATAL_ERROR "Dependencies must point downward: see fabcheck_module() in "
                        "cmake/modules.cmake.")
  endif()
endfunction()

# `file` of `module` uses `used_file` of `used_module`. `how` says in what way: "includes x.h".
function(check_use module file used_module used_file how)
  if(NOT module STREQUAL used_module)
    if(NOT used_module IN_LIST ${module}_below)
      report("${${module}_folder}/${file}" "${how}, but a folder may use only the modules in its "
             "USES and those below them, and ${used_module} is not below ${module}")
    endif()
  elseif("${rank/${module}/${used_file}}" GREATER "${rank/${module}/${file}}")
    report("${${module}_folder}/${file}" "${how}, but a file may use only those that its folder's "
           "CMakeLists.txt lists before it, and ${used_file} comes after ${file}")
  endif()
endfunction()

# Sets rank/MODULE/FILE to each file's position in FILES. A file that the build generates has none.
foreach(module IN LISTS modules)
  set(rank 0)
  foreach(file IN LISTS ${module}_files)
    math(EXPR rank "${rank} + 1")
    set(rank/${module}/${file} ${rank})
    string(REGEX REPLACE "\\.c$" ".h" header "${file}")
    if(NOT header IN_LIST ${module}_files)
      set(rank/${module}/${header} ${rank})
    endif()
  endforeach()
endforeach()

# Sets MODULE_below to all that the module uses, directly or not.
foreach(module IN LISTS modules)
  set(${module}_below "")
  set(pending ${${module}_uses})
  while(pending)
    list(POP_FRONT pending used)
    if(used IN_LIST modules AND NOT used IN_LIST ${module}_below)
      list(APPEND ${module}_below ${used})
      list(APPEND pending ${${used}_uses})
    endif()
  endwhile()
  if(module IN_LIST ${module}_below)
    report("${${module}_folder}/CMakeLists.txt" "USES leads back to ${module} in a circle")
  endif()
endforeach()
