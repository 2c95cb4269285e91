set(adapter api.c context.c log.c node_times.c params.c)
list(TRANSFORM adapter PREPEND ${PROJECT_SOURCE_DIR}/adapters/llama/)
add_executable(bench_operators main.c ${adapter})
set_target_properties(bench_operators PROPERTIES OUTPUT_NAME operators
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bench_operators PRIVATE lapwing_worker m)
