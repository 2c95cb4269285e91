add_executable(bench_readers main.c)
set_target_properties(bench_readers PROPERTIES OUTPUT_NAME readers
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks/readers)
target_compile_definitions(bench_readers PRIVATE BENCH_COMMAND="$<TARGET_FILE:lapwing_command>")
target_link_libraries(bench_readers PRIVATE lapwing::lapwing m)
