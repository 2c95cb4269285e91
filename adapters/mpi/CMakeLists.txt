# The command looks for these relative to itself.
cmake_path(SET destination NORMALIZE ${CMAKE_INSTALL_BINDIR}/../libexec/lapwing)
cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE folder)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${folder} OUTPUT_VARIABLE to_lib)

function(lapwing_mpi_module name)
  add_library(${name} MODULE ${ARGN} refuse.c)
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/lapwing
                        INSTALL_RPATH "$ORIGIN/${to_lib}")
  target_compile_options(${name} PRIVATE -O2)
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  install(TARGETS ${name} DESTINATION ${destination})
endfunction()

lapwing_mpi_module(lapwing-mpi preload.c choose.c)

# With the shared library, a program that also uses it has one tree.
foreach(mpi openmpi mpich standard)
  lapwing_mpi_module(lapwing-mpi-${mpi} adapter.c communicators.c job.c narrow.c)
  target_include_directories(lapwing-mpi-${mpi} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  string(TOUPPER LW_MPI_ABI_${mpi} abi)
  target_compile_definitions(lapwing-mpi-${mpi} PRIVATE ${abi})
  target_link_libraries(lapwing-mpi-${mpi} PRIVATE lapwing::lapwing)
endforeach()
