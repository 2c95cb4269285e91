# NVTX's own headers, for the tests and benchmarks of the adapter, which itself needs none.
file(GLOB hints ${LAPWING_DEPS_DIR}/nvtx/targets/*/include)
find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${hints} PATHS /usr/local/cuda/include)
if(NVTX_INCLUDE_DIR)
  add_library(lapwing_nvtx_headers INTERFACE)
  target_include_directories(lapwing_nvtx_headers SYSTEM INTERFACE ${NVTX_INCLUDE_DIR})
  target_link_libraries(lapwing_nvtx_headers INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
endif()
