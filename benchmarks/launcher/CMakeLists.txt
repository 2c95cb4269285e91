add_executable(bench_launcher main.c)
set_target_properties(bench_launcher PROPERTIES OUTPUT_NAME launcher
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks/launcher)
target_compile_definitions(bench_launcher PRIVATE BENCH_COMMAND="$<TARGET_FILE:lapwing_command>")
target_link_libraries(bench_launcher PRIVATE m)
