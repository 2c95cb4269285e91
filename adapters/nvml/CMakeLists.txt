add_executable(lapwing-nvml main.c cuda_order.c)
set_target_properties(lapwing-nvml PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/lapwing)
target_link_libraries(lapwing-nvml PRIVATE lapwing_internal ${CMAKE_DL_LIBS})
add_dependencies(lapwing_shared lapwing-nvml)

# The library and the command look for it relative to themselves.
cmake_path(SET destination NORMALIZE ${CMAKE_INSTALL_BINDIR}/../libexec/lapwing)
install(TARGETS lapwing-nvml DESTINATION ${destination})
