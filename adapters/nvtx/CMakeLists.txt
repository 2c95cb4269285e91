file(GLOB sources CONFIGURE_DEPENDS *.c)
lapwing_add_module(lapwing-nvtx ${sources})
target_include_directories(lapwing-nvtx PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(lapwing-nvtx PRIVATE LW_VERSION="${PROJECT_VERSION}")
target_compile_options(lapwing-nvtx PRIVATE -fno-plt)
target_link_libraries(lapwing-nvtx PRIVATE lapwing::lapwing)
# NVTX closes the module whenever it lacks an extension. If the program's own Lapwing lacks a call,
# loading must fail, which NVTX survives, and not the call.
target_link_options(lapwing-nvtx PRIVATE "LINKER:-z,nodelete,-z,now")
add_dependencies(lapwing_command lapwing-nvtx)
