# Programs for tests/cli/test_nvtx*.py. Only `script` knows of Lapwing.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
link_libraries(lapwing_nvtx_headers)

add_library(nvtx_second_copy SHARED second_copy.c)
add_library(nvtx_other_tool MODULE other_tool.c)

add_executable(nvtx_forms forms.c abi.c)
target_include_directories(nvtx_forms PRIVATE ${PROJECT_SOURCE_DIR}/adapters)
target_link_libraries(nvtx_forms PRIVATE nvtx_second_copy)

add_executable(nvtx_payloads payloads.c)
add_executable(nvtx_numbered numbered.c)

add_executable(nvtx_script script.c)
target_link_libraries(nvtx_script PRIVATE lapwing::lapwing)
add_executable(nvtx_script_static script.c)
target_link_libraries(nvtx_script_static PRIVATE lapwing::static)
