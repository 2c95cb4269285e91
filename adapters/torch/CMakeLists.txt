file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lapwing-torch MODULE ${sources})
file(RELATIVE_PATH to_libdir ${CMAKE_INSTALL_FULL_BINDIR}/../libexec/lapwing
     ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(lapwing-torch PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/lapwing
                      INSTALL_RPATH "$ORIGIN/${to_libdir}")
target_include_directories(lapwing-torch PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(lapwing-torch PRIVATE -O2 -fno-plt)
target_link_libraries(lapwing-torch PRIVATE lapwing::lapwing Threads::Threads ${CMAKE_DL_LIBS})
# If the program's own Lapwing lacks a call, loading must fail, and not the call.
target_link_options(lapwing-torch PRIVATE "LINKER:-z,now")
add_dependencies(lapwing_command lapwing-torch)

# The command looks for both halves relative to itself.
cmake_path(SET destination NORMALIZE ${CMAKE_INSTALL_BINDIR}/../libexec/lapwing)
install(TARGETS lapwing-torch DESTINATION ${destination})
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python python/*.py)
foreach(script ${scripts})
  configure_file(python/${script} ${PROJECT_BINARY_DIR}/libexec/lapwing/torch/${script} COPYONLY)
  cmake_path(GET script PARENT_PATH folder)
  install(FILES python/${script} DESTINATION ${destination}/torch/${folder})
endforeach()
