# Lists the MPIs that are installed in lapwing_mpis, for the examples and tests. FindMPI can only
# find one.
find_package(PkgConfig QUIET)
set(lapwing_mpis)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(lapwing_openmpi QUIET IMPORTED_TARGET ompi-c)
  pkg_check_modules(lapwing_mpich QUIET IMPORTED_TARGET mpich)
endif()
foreach(mpi openmpi mpich)
  if(lapwing_${mpi}_FOUND)
    list(APPEND lapwing_mpis ${mpi})
  endif()
endforeach()
