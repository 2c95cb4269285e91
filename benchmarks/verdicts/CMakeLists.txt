add_executable(bench_work work.c)
set_target_properties(bench_work PROPERTIES OUTPUT_NAME work
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(bench_server server.c)
set_target_properties(bench_server PROPERTIES OUTPUT_NAME server
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bench_server PRIVATE lapwing::lapwing)

if(CMAKE_CXX_COMPILER)
  find_package(benchmark QUIET)
endif()
if(benchmark_FOUND)
  add_executable(bench_gbench gbench.cpp)
  set_target_properties(bench_gbench PROPERTIES OUTPUT_NAME gbench
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(bench_gbench PRIVATE benchmark::benchmark)
endif()
