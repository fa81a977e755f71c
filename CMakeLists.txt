cmake_minimum_required(VERSION 3.18)
project(fabcheck VERSION 0.2.0 LANGUAGES C)

option(BUILD_TESTING "Build the tests (needs cmocka and pytest)" ON)
option(FABCHECK_WERROR "Treat compiler warnings as errors" OFF)
option(FABCHECK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FABCHECK_FUZZ "Build the fuzz targets with libFuzzer (needs clang)" OFF)
set(FABCHECK_PORTABLE "" CACHE PATH "The libraries that ci/package --portable ships, if it is that")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/modules.cmake)

add_compile_definitions(_GNU_SOURCE FABCHECK_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wformat=2 -Wconversion -Wno-sign-conversion -Wundef -Wvla
  -Wstrict-prototypes -Wmissing-prototypes -Wpointer-arith -Wwrite-strings
  # Messages are cut to fit their buffers on purpose.
  $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>)
if(FABCHECK_WERROR)
  add_compile_options(-Werror)
endif()
if(FABCHECK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -O1 -g1) # which builds much sooner
  add_link_options(-fsanitize=address,undefined)
endif()
if(FABCHECK_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

add_subdirectory(engine)
add_subdirectory(reporters)
fabcheck_check_order()

# The build tree has the installed tree's shape, so the program finds its scenarios in both.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${FABCHECK_DATA_DIR}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/scenarios"
     "${PROJECT_BINARY_DIR}/${FABCHECK_DATA_DIR}/scenarios" SYMBOLIC)
add_subdirectory(packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
