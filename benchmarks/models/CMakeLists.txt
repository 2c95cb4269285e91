foreach(runtime onnxruntime openvino)
  if(TARGET lapwing_${runtime}_headers)
    add_executable(bench_bare_${runtime} bare_${runtime}.c)
    set_target_properties(bench_bare_${runtime} PROPERTIES OUTPUT_NAME bare_${runtime}
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(bench_bare_${runtime} PRIVATE lapwing_${runtime}_headers ${CMAKE_DL_LIBS})
  endif()
endforeach()
