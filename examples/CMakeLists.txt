# Each source file here is one program, and so is the engine folder.
function(lapwing_example name)
  add_executable(example_${name} ${ARGN})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  target_link_libraries(example_${name} PRIVATE lapwing::lapwing Threads::Threads m)
endfunction()

file(GLOB programs CONFIGURE_DEPENDS *.c *.cpp)
if(NOT CMAKE_CXX_COMPILER_LOADED)
  list(FILTER programs EXCLUDE REGEX "\\.cpp$")
endif()
foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  lapwing_example(${name} ${program})
endforeach()

lapwing_example(engine engine/main.c engine/model.c)

foreach(mpi IN LISTS lapwing_mpis)
  add_executable(straggler-${mpi} mpi/straggler.c)
  set_target_properties(straggler-${mpi} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  target_link_libraries(straggler-${mpi} PRIVATE PkgConfig::lapwing_${mpi})
endforeach()
