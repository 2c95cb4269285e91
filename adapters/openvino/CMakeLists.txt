file(GLOB sources CONFIGURE_DEPENDS *.c)
lapwing_add_worker(lapwing-openvino ${sources})

# The library is loaded at run time. The worker falls back on a copy that is found here, unless
# OPENVINO_LIBRARY is off.
if(NOT DEFINED OPENVINO_LIBRARY)
  file(GLOB from_pypi ${LAPWING_DEPS_DIR}/openvino/openvino/libs/libopenvino_c.so*)
  list(POP_FRONT from_pypi OPENVINO_LIBRARY)
endif()
if(OPENVINO_LIBRARY)
  set_source_files_properties(api.c PROPERTIES
                              COMPILE_DEFINITIONS RUNTIME_FOUND_AT_BUILD="${OPENVINO_LIBRARY}")
endif()
