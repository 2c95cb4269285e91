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
lapwing_add_worker(lapwing-onnxruntime ${sources})
target_include_directories(lapwing-onnxruntime SYSTEM PRIVATE ${ONNXRUNTIME_INCLUDE_DIR})
if(ONNXRUNTIME_LIBRARY)
  set_source_files_properties(api.c PROPERTIES COMPILE_DEFINITIONS
                              RUNTIME_FOUND_AT_BUILD="${ONNXRUNTIME_LIBRARY}")
endif()
