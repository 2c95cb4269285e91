add_executable(bench_merge main.c)
set_target_properties(bench_merge PROPERTIES OUTPUT_NAME merge
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks/merge)
target_compile_definitions(bench_merge PRIVATE BENCH_COMMAND="$<TARGET_FILE:lapwing_command>")
target_link_libraries(bench_merge PRIVATE lapwing::lapwing m)
