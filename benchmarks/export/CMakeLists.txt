add_executable(bench_export main.c)
set_target_properties(bench_export PROPERTIES OUTPUT_NAME export
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks/export)
target_compile_definitions(bench_export PRIVATE BENCH_COMMAND="$<TARGET_FILE:lapwing_command>")
target_link_libraries(bench_export PRIVATE lapwing::lapwing Threads::Threads m)
