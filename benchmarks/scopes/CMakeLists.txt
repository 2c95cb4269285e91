set(output_dir ${PROJECT_BINARY_DIR}/benchmarks/scopes)

add_library(bench_bare_calls SHARED bare_calls.c)
set_target_properties(bench_bare_calls PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${output_dir})
target_compile_options(bench_bare_calls PRIVATE -O2 -falign-functions=64)
target_link_libraries(bench_bare_calls PUBLIC lapwing::lapwing)

add_executable(bench_scopes main.c launch.c measure.c cases.c)
set_target_properties(bench_scopes PROPERTIES OUTPUT_NAME scopes
                      RUNTIME_OUTPUT_DIRECTORY ${output_dir})
target_compile_definitions(bench_scopes PRIVATE BENCH_TRACY_MODULE="${output_dir}/tracy.so")
target_compile_options(bench_scopes PRIVATE -O2)
target_link_libraries(bench_scopes PRIVATE bench_bare_calls Threads::Threads ${CMAKE_DL_LIBS})

if(TARGET lapwing_nvtx_headers)
  target_sources(bench_scopes PRIVATE nvtx.c)
  target_compile_definitions(bench_scopes PRIVATE BENCH_NVTX_MODULE="$<TARGET_FILE:lapwing-nvtx>")
  target_link_libraries(bench_scopes PRIVATE lapwing_nvtx_headers)
  add_dependencies(bench_scopes lapwing-nvtx)
endif()

if(CMAKE_CXX_COMPILER_LOADED)
  find_package(Tracy CONFIG QUIET PATHS ${LAPWING_DEPS_DIR}/tracy)
endif()
if(Tracy_FOUND)
  add_library(bench_tracy MODULE tracy.cpp)
  set_target_properties(bench_tracy PROPERTIES OUTPUT_NAME tracy PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${output_dir})
  target_compile_options(bench_tracy PRIVATE -O2)
  target_link_libraries(bench_tracy PRIVATE Tracy::TracyClient)
endif()
