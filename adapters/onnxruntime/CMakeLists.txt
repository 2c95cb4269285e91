file(GLOB sources CONFIGURE_DEPENDS *.c)
lapwing_add_worker(lapwing-onnxruntime ${sources})

# The library is loaded at run time. The worker falls back on a copy that is found here.
file(GLOB from_pypi ${LAPWING_DEPS_DIR}/onnxruntime-wheel/onnxruntime/capi/libonnxruntime.so*)
find_library(ONNXRUNTIME_LIBRARY onnxruntime PATHS ${LAPWING_DEPS_DIR}/onnxruntime/lib)
if(NOT ONNXRUNTIME_LIBRARY STREQUAL "ONNXRUNTIME_LIBRARY-NOTFOUND")
  set(found ${ONNXRUNTIME_LIBRARY})
else()
  list(POP_FRONT from_pypi found)
endif()
if(found)
  set_source_files_properties(api.c PROPERTIES COMPILE_DEFINITIONS RUNTIME_FOUND_AT_BUILD="${found}")
endif()
