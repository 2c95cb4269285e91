if(NOT TARGET lapwing_onnxruntime_headers)
  return()
endif()
add_executable(bench_bare_loop bare_loop.c)
set_target_properties(bench_bare_loop PROPERTIES OUTPUT_NAME bare_loop
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bench_bare_loop PRIVATE lapwing_onnxruntime_headers ${CMAKE_DL_LIBS})
