add_library(onnxruntime_abi OBJECT abi.c)
target_include_directories(onnxruntime_abi PRIVATE ${PROJECT_SOURCE_DIR}/adapters)
target_link_libraries(onnxruntime_abi PRIVATE lapwing_onnxruntime_headers)

# Libraries for tests/cli/test_onnxruntime_*.py.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
link_libraries(lapwing_onnxruntime_headers)

add_library(onnxruntime_standin MODULE standin.c)
target_link_libraries(onnxruntime_standin PRIVATE ${CMAKE_DL_LIBS})

foreach(factor 2 3)
  add_library(onnxruntime_times${factor} MODULE custom_operator.c)
  target_compile_definitions(onnxruntime_times${factor} PRIVATE FACTOR=${factor}
                             DOMAIN="test.times${factor}")
endforeach()
