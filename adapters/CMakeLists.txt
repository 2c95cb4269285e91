# The command looks for the modules relative to itself.
cmake_path(SET modules_destination NORMALIZE ${CMAKE_INSTALL_BINDIR}/../libexec/lapwing)

# A library that is loaded into the user's program.
function(lapwing_add_module name)
  cmake_path(ABSOLUTE_PATH modules_destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
             OUTPUT_VARIABLE folder)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${folder} OUTPUT_VARIABLE to_lib)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/lapwing
                        INSTALL_RPATH "$ORIGIN/${to_lib}")
  target_compile_options(${name} PRIVATE -O2)
  target_link_libraries(${name} PRIVATE Threads::Threads)
  install(TARGETS ${name} DESTINATION ${modules_destination})
endfunction()

add_subdirectory(llama)
add_subdirectory(mpi)
add_subdirectory(onnxruntime)
add_subdirectory(openvino)
add_subdirectory(nvtx)
add_subdirectory(torch)
if(TARGET lapwing_elfutils)
  add_subdirectory(stacks)
endif()
