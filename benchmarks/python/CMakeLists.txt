# Compiled as the package's own extension is.
add_library(bench_null_scope MODULE null_scope.c)
set_target_properties(bench_null_scope PROPERTIES PREFIX "" OUTPUT_NAME null_scope SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bench_null_scope PRIVATE lapwing_python_api)
