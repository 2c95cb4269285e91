# Programs for tests/cli/test_mpi*.py.
add_library(mpi_polite MODULE polite.c)
target_link_libraries(mpi_polite PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(mpi_polite PROPERTIES PREFIX "" OUTPUT_NAME polite
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(mpi IN LISTS lapwing_mpis)
  add_executable(jobs-${mpi} jobs.c)
  set_target_properties(jobs-${mpi} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(jobs-${mpi} PRIVATE lapwing::lapwing PkgConfig::lapwing_${mpi}
                        Threads::Threads)

  add_executable(late_rank-${mpi} late_rank.c)
  set_target_properties(late_rank-${mpi} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(late_rank-${mpi} PRIVATE lapwing::lapwing PkgConfig::lapwing_${mpi})

  add_library(clock-${mpi} MODULE clock.c)
  set_target_properties(clock-${mpi} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(clock-${mpi} PRIVATE PkgConfig::lapwing_${mpi} ${CMAKE_DL_LIBS})

  add_executable(abi-${mpi} abi.c)
  set_target_properties(abi-${mpi} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  string(TOUPPER LW_MPI_ABI_${mpi} abi)
  target_compile_definitions(abi-${mpi} PRIVATE ${abi})
  target_include_directories(abi-${mpi} PRIVATE ${PROJECT_SOURCE_DIR}/adapters)
  target_link_libraries(abi-${mpi} PRIVATE PkgConfig::lapwing_${mpi})
  add_test(NAME mpi_abi_${mpi} COMMAND abi-${mpi})
endforeach()
