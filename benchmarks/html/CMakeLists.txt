add_executable(bench_html record.c)
set_target_properties(bench_html PROPERTIES OUTPUT_NAME record
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks/html)
target_link_libraries(bench_html PRIVATE lapwing::lapwing Threads::Threads)
