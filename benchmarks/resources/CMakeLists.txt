add_executable(bench_resources main.c monitor_cost.c sample_cost.c)
set_target_properties(bench_resources PROPERTIES OUTPUT_NAME resources
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks/resources)
target_link_libraries(bench_resources PRIVATE lapwing::lapwing Threads::Threads)
