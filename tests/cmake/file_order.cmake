# Builds a tiny project with cmake/modules.cmake, breaks the order of its files in each possible
# way, and expects the build to refuse that with the right message.
# usage: cmake -DSOURCE=REPOSITORY -DWORK=FOLDER -DGENERATOR=NAME -DCOMPILER=PATH -P THIS_FILE
cmake_minimum_required(VERSION 3.18)

set(tree "${WORK}/source tree")
file(REMOVE_RECURSE "${WORK}")
file(WRITE "${tree}/CMakeLists.txt" "cmake_minimum_required(VERSION 3.18)
project(order LANGUAGES C)
include([==[${SOURCE}/cmake/modules.cmake]==])
foreach(folder low middle top)
  add_subdirectory(engine/\${folder})
endforeach()
fabcheck_check_order()
")
file(WRITE "${tree}/tests/helper.h" "")
file(WRITE "${tree}/engine/low/CMakeLists.txt"
     "fabcheck_module(low FILES shared.h first.c second.c)")
file(WRITE "${tree}/engine/low/shared.h" "int first(void), second(void), middle(void);
extern int counter;\n")
file(WRITE "${tree}/engine/low/first.c" "#include \"low/shared.h\"\nint first(void) {return 0;}\n")
file(WRITE "${tree}/engine/low/second.h" "#include <stddef.h>\n")
file(WRITE "${tree}/engine/low/second.c"
     "#include \"low/second.h\"\n#include \"low/shared.h\"\nint counter;
int second(void) {return first();}\n")
file(WRITE "${tree}/engine/middle/CMakeLists.txt" "fabcheck_module(middle FILES middle.c USES low)")
file(WRITE "${tree}/engine/middle/middle.h" "")
file(WRITE "${tree}/engine/middle/middle.c"
     "#include \"low/shared.h\"\nint middle(void) {return second();}\n")
file(WRITE "${tree}/engine/top/CMakeLists.txt"
     "fabcheck_module(top PROGRAM program FILES main.c USES middle)")
file(WRITE "${tree}/engine/top/main.c"
     "#include \"low/shared.h\"\nint main(void) {return middle() + first();}\n")

macro(build)
  execute_process(COMMAND "${CMAKE_COMMAND}" --build "${WORK}/build"
                  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
endmacro()

function(expect_success)
  build()
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "A project in good order was refused:\n${output}")
  endif()
endfunction()

# Makes `file` hold `text` for two builds: a refusal must not be forgotten by the next build.
function(expect_refusal file text pattern)
  set(path "${tree}/engine/${file}")
  if(EXISTS "${path}")
    file(READ "${path}" before)
  endif()
  string(REPLACE "@BEFORE@" "${before}" text "${text}")
  file(WRITE "${path}" "${text}\n")
  foreach(attempt first second)
    build()
    if(status EQUAL 0 OR NOT output MATCHES "${pattern}")
      message(FATAL_ERROR "With '${text}' in ${file}, the ${attempt} build should have failed with "
                          "'${pattern}'. It exited with ${status}:\n${output}")
    endif()
  endforeach()
  if(DEFINED before)
    file(WRITE "${path}" "${before}")
  else()
    file(REMOVE "${path}")
  endif()
endfunction()

execute_process(COMMAND "${CMAKE_COMMAND}" -S "${tree}" -B "${WORK}/build" -G "${GENERATOR}"
                        "-DCMAKE_C_COMPILER=${COMPILER}" OUTPUT_QUIET)
expect_success()

expect_refusal(low/first.c "@BEFORE@#include \"low/second.h\""
  "engine/low/first.c: error: includes low/second.h, .* second.h comes after first.c")
expect_refusal(low/shared.h "@BEFORE@#  include \"second.h\""
  "engine/low/shared.h: error: includes second.h, .* second.h comes after shared.h")
expect_refusal(low/second.h "#include <middle/middle.h>"
  "engine/low/second.h: error: includes middle/middle.h, .* middle is not below low")
expect_refusal(low/second.h "#include \"../middle/middle.h\""
  "engine/low/second.h: error: includes ../middle/middle.h, .* middle is not below low")
expect_refusal(top/main.c "@BEFORE@#include \"tests/helper.h\""
  "engine/top/main.c: error: includes tests/helper.h, which is in no module")
expect_refusal(low/unlisted.h "" "engine/low/unlisted.h: error: is not in the FILES")
expect_refusal(low/first.c "@BEFORE@int up(void) {return second();}"
  "engine/low/first.c: error: uses the symbol second, .* second.c comes after first.c")
expect_refusal(low/first.c "@BEFORE@int up(void) {return counter;}"
  "engine/low/first.c: error: uses the symbol counter, .* second.c comes after first.c")
expect_refusal(low/second.c "@BEFORE@int up(void) {return middle();}"
  "engine/low/second.c: error: uses the symbol middle, .* middle is not below low")
expect_success()
expect_refusal(low/CMakeLists.txt "fabcheck_module(low FILES shared.h second.c first.c)"
  "engine/low/second.c: error: uses the symbol first, .* first.c comes after second.c")
expect_refusal(low/CMakeLists.txt "fabcheck_module(low FILES shared.h first.c second.c USES middle)"
  "engine/low/CMakeLists.txt: error: USES leads back to low")
expect_success()
file(REMOVE_RECURSE "${WORK}")
