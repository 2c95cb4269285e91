# Only the header is needed to build. The library is loaded at run time, and the one found here is
# the last that the worker tries.
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h PATHS ${LAPWING_DEPS_DIR}/onnxruntime/include
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)
if(NOT ONNXRUNTIME_INCLUDE_DIR)
  message(STATUS "No onnxruntime_c_api.h: lapwing bench cannot run models. make deps fetches it.")
  return()
endif()
string(REGEX REPLACE "/include(/onnxruntime(/core/session)?)?/?$" "" prefix
       "${ONNXRUNTIME_INCLUDE_DIR}")
find_library(ONNXRUNTIME_LIBRARY onnxruntime HINTS ${prefix}/lib ${prefix}/lib64)

file(GLOB sources CONFIGURE_DEPENDS *.c)
set(options options/bench_options.c options/bench_settings.c bench/candidates.c bench/script.c
            options/bench_subjects.c options/bench_sweep.c options/home.c)
list(TRANSFORM options PREPEND ${PROJECT_SOURCE_DIR}/cli/)
add_executable(lapwing-onnxruntime ${sources} ${options})
set_target_properties(lapwing-onnxruntime PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/lapwing)
target_include_directories(lapwing-onnxruntime SYSTEM PRIVATE ${ONNXRUNTIME_INCLUDE_DIR})
target_link_libraries(lapwing-onnxruntime PRIVATE lapwing_internal ${CMAKE_DL_LIBS})
if(ONNXRUNTIME_LIBRARY)
  set_source_files_properties(runtime.c PROPERTIES COMPILE_DEFINITIONS
                              RUNTIME_FOUND_AT_BUILD="${ONNXRUNTIME_LIBRARY}")
endif()

# The command looks for its worker relative to itself.
cmake_path(SET destination NORMALIZE ${CMAKE_INSTALL_BINDIR}/../libexec/lapwing)
install(TARGETS lapwing-onnxruntime DESTINATION ${destination})
