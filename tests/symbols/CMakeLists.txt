# For tests/cli/test_symbols.py and test_perf_map.py.
add_executable(name_addresses name_addresses.c)
set_target_properties(name_addresses PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(name_addresses PRIVATE lapwing_unwinding)
