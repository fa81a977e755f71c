# How a source folder becomes a target, and the checks that keep dependencies pointing one way.
set(FABCHECK_DATA_DIR share/fabcheck)

# What the checks read: each module's folder, files and objects, and the modules that it uses.
set(order_manifest "${PROJECT_BINARY_DIR}/order/manifest-$<CONFIG>.cmake")
set(order_scripts "${CMAKE_CURRENT_LIST_DIR}/order")

# fabcheck_module(NAME [PROGRAM TARGET] FILES ... USES ...)
#
# Makes the current folder a static library, or with PROGRAM an executable. The build refuses an
# include, a call or a use of a variable that breaks one of two rules:
# - Between folders: a module may use only the modules in its USES, and those that they use.
# - Inside the folder: FILES lists the files from the lowest to the highest, and a file may use only
#   those before it. x.c stands for x.h too, unless x.h is listed itself.
function(fabcheck_module name)
  cmake_parse_arguments(arg "" "PROGRAM" "FILES;USES" ${ARGN})
  if(arg_PROGRAM)
    set(target ${arg_PROGRAM})
    add_executable(${target} ${arg_FILES})
    add_custom_command(TARGET ${target} PRE_LINK VERBATIM
      COMMAND "${CMAKE_COMMAND}" "-DMANIFEST=${order_manifest}" "-DNM=${CMAKE_NM}"
              -P "${order_scripts}/check_calls.cmake")
    # A new order must be checked even if no object has changed.
    set_property(TARGET ${target} PROPERTY LINK_DEPENDS "${order_manifest}")
  else()
    set(target ${name})
    add_library(${target} STATIC ${arg_FILES})
  endif()
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/engine"
                                             "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${target} PUBLIC ${arg_USES})
  add_dependencies(${target} check_includes)

  file(GLOB present CONFIGURE_DEPENDS *.c *.h)
  set_property(GLOBAL APPEND PROPERTY fabcheck_checked_files ${present})
  set_property(GLOBAL APPEND_STRING PROPERTY fabcheck_manifest "
list(APPEND modules ${name})
set(${name}_folder [==[${CMAKE_CURRENT_SOURCE_DIR}]==])
set(${name}_files [==[${arg_FILES}]==])
set(${name}_uses [==[${arg_USES}]==])
set(${name}_objects [==[$<TARGET_OBJECTS:${target}>]==])
")
endfunction()

# Call it once, after the last fabcheck_module(). Includes are checked before anything is compiled,
# since a circle of includes would otherwise show as an obscure compiler error.
function(fabcheck_check_order)
  get_property(manifest GLOBAL PROPERTY fabcheck_manifest)
  get_property(files GLOBAL PROPERTY fabcheck_checked_files)
  file(GENERATE OUTPUT "${order_manifest}"
       CONTENT "set(root [==[${PROJECT_SOURCE_DIR}]==])\n${manifest}")
  set(stamp "${PROJECT_BINARY_DIR}/order/includes.stamp")
  add_custom_command(OUTPUT "${stamp}" VERBATIM COMMENT "Checking the order of includes"
    COMMAND "${CMAKE_COMMAND}" "-DMANIFEST=${order_manifest}"
            -P "${order_scripts}/check_includes.cmake"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${files} "${order_manifest}" "${order_scripts}/check_includes.cmake"
            "${order_scripts}/rules.cmake")
  add_custom_target(check_includes DEPENDS "${stamp}")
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
