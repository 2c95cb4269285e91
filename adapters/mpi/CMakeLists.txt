function(lapwing_mpi_module name)
  lapwing_add_module(${name} ${ARGN} refuse.c)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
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
