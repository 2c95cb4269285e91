file(GLOB sources CONFIGURE_DEPENDS *.c)
lapwing_add_worker(lapwing-llama ${sources})

# The library is loaded at run time. The worker falls back on a copy that is found here.
find_library(LLAMA_LIBRARY llama PATHS ${LAPWING_DEPS_DIR}/llama/lib)
if(LLAMA_LIBRARY)
  set_source_files_properties(api.c PROPERTIES
                              COMPILE_DEFINITIONS RUNTIME_FOUND_AT_BUILD="${LLAMA_LIBRARY}")
endif()
