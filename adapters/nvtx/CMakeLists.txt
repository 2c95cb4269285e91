file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lapwing-nvtx MODULE ${sources})
file(RELATIVE_PATH to_libdir ${CMAKE_INSTALL_FULL_BINDIR}/../libexec/lapwing
     ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(lapwing-nvtx PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/lapwing
                      INSTALL_RPATH "$ORIGIN/${to_libdir}")
target_include_directories(lapwing-nvtx PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(lapwing-nvtx PRIVATE LW_VERSION="${PROJECT_VERSION}")
target_compile_options(lapwing-nvtx PRIVATE -O2 -fno-plt)
target_link_libraries(lapwing-nvtx PRIVATE lapwing::lapwing Threads::Threads)
# NVTX closes the module whenever it lacks an extension. If the program's own Lapwing lacks a call,
# loading must fail, which NVTX survives, and not the call.
target_link_options(lapwing-nvtx PRIVATE "LINKER:-z,nodelete,-z,now")
add_dependencies(lapwing_command lapwing-nvtx)

# The command looks for the module relative to itself.
cmake_path(SET destination NORMALIZE ${CMAKE_INSTALL_BINDIR}/../libexec/lapwing)
install(TARGETS lapwing-nvtx DESTINATION ${destination})
