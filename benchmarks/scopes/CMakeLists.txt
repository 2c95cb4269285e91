set(output_dir ${PROJECT_BINARY_DIR}/benchmarks/scopes)

add_library(bench_bare_calls SHARED bare_calls.c)
set_target_properties(bench_bare_calls PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${output_dir})
target_compile_options(bench_bare_calls PRIVATE -O2 -falign-functions=64)
target_link_libraries(bench_bare_calls PUBLIC lapwing::lapwing)

add_executable(bench_scopes main.c gather.c report.c launch.c measure.c rounds.c sample.c flush.c
               recording.c peer.c cases.c)
set_target_properties(bench_scopes PROPERTIES OUTPUT_NAME scopes
                      RUNTIME_OUTPUT_DIRECTORY ${output_dir})
target_compile_definitions(bench_scopes PRIVATE BENCH_BUILT="${output_dir}"
                           BENCH_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}"
                           BENCH_LTTNG_TOOLS="${LAPWING_DEPS_DIR}/lttng")
target_compile_options(bench_scopes PRIVATE -O2)
target_link_libraries(bench_scopes PRIVATE bench_bare_calls Threads::Threads ${CMAKE_DL_LIBS} m)

if(TARGET lapwing_nvtx_headers)
  target_sources(bench_scopes PRIVATE nvtx.c)
  target_compile_definitions(bench_scopes PRIVATE BENCH_NVTX_MODULE="$<TARGET_FILE:lapwing-nvtx>")
  target_link_libraries(bench_scopes PRIVATE lapwing_nvtx_headers)
  add_dependencies(bench_scopes lapwing-nvtx)
endif()

function(add_peer name)
  add_library(bench_${name} MODULE ${ARGN})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name} PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${output_dir})
  target_compile_options(bench_${name} PRIVATE -O2)
  add_dependencies(bench_scopes bench_${name})
endfunction()

if(CMAKE_CXX_COMPILER_LOADED)
  find_package(Tracy CONFIG QUIET PATHS ${LAPWING_DEPS_DIR}/tracy)
endif()
if(Tracy_FOUND)
  add_peer(tracy tracy.cpp tracy_receiver.cpp)
  target_link_libraries(bench_tracy PRIVATE Tracy::TracyClient Threads::Threads)
endif()

find_package(LTTngUST 2.13 QUIET)
if(LTTNGUST_FOUND)
  add_peer(lttng lttng.c)
  target_include_directories(bench_lttng PRIVATE .)
  target_link_libraries(bench_lttng PRIVATE LTTng::UST)
endif()
