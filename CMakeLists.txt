cmake_minimum_required(VERSION 3.21)

file(STRINGS include/lapwing/base.h version_lines REGEX "^#define LAPWING_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(lapwing VERSION ${version} LANGUAGES C
        DESCRIPTION "Where a program's time, CPU and memory went")

option(LAPWING_BUILD_COMMAND "Build the lapwing command and its adapters" ${PROJECT_IS_TOP_LEVEL})
option(LAPWING_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(LAPWING_BUILD_TESTS "Build the tests (needs cmocka)" OFF)
option(LAPWING_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(LAPWING_WERROR "Treat compiler warnings as errors" OFF)
set(LAPWING_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

# C++ serves only examples and benchmarks, which are left out where there is no compiler for it.
if(LAPWING_BUILD_EXAMPLES OR LAPWING_BUILD_BENCHMARKS)
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    set(CMAKE_CXX_STANDARD 11)
    set(CMAKE_CXX_EXTENSIONS OFF)
  else()
    unset(CMAKE_CXX_COMPILER CACHE) # Look again next time.
  endif()
endif()

# Where `make deps` puts the optional parts. The glob makes a build configure itself again when one
# arrives.
set(LAPWING_DEPS_DIR ${PROJECT_SOURCE_DIR}/.deps CACHE PATH "The folder that make deps fills")
file(GLOB fetched_parts CONFIGURE_DEPENDS ${LAPWING_DEPS_DIR}/*/.complete)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
if(LAPWING_WERROR)
  add_compile_options(-Werror)
endif()
if(LAPWING_SANITIZE)
  add_compile_options(-fsanitize=${LAPWING_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${LAPWING_SANITIZE})
endif()

add_subdirectory(src)
include(cmake/install.cmake)

if(LAPWING_BUILD_COMMAND)
  include(cmake/jansson.cmake)
  include(cmake/mpi.cmake)
  add_subdirectory(cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/adapters/CMakeLists.txt)
    add_subdirectory(adapters)
  endif()
endif()
if(LAPWING_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(LAPWING_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(LAPWING_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
