# For tests/cli/test_symbols.py and test_perf_map.py.
set(unwinder ${cli}/stacks/unwinder)
file(GLOB sources CONFIGURE_DEPENDS ${unwinder}/symbols*.c)
add_executable(name_addresses name_addresses.c ${sources} ${unwinder}/address_ranges.c
               ${unwinder}/perf_map.c ${cli}/fail.c ${cli}/memory.c)
set_target_properties(name_addresses PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(name_addresses PRIVATE lapwing_internal lapwing_elfutils)
