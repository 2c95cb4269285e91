# All of a worker but its runtime, main() included.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(lapwing_worker STATIC ${sources})
target_link_libraries(lapwing_worker PUBLIC lapwing_internal ${CMAKE_DL_LIBS})
if(TARGET ZLIB::ZLIB)
  target_link_libraries(lapwing_worker PRIVATE ZLIB::ZLIB)
  target_compile_definitions(lapwing_worker PRIVATE LW_HAVE_ZLIB)
endif()

# Builds and installs a worker from the sources that define `runtime`. The command looks for it
# relative to itself.
function(lapwing_add_worker name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/lapwing)
  target_link_libraries(${name} PRIVATE lapwing_worker)
  if(LAPWING_WHEEL) # For the wheel's zlib.
    set_target_properties(${name} PROPERTIES
                          INSTALL_RPATH "$ORIGIN/../../${CMAKE_INSTALL_LIBDIR}/bundled")
  endif()
  cmake_path(SET destination NORMALIZE ${CMAKE_INSTALL_BINDIR}/../libexec/lapwing)
  install(TARGETS ${name} DESTINATION ${destination})
endfunction()
