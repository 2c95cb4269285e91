file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
lapwing_add_module(lapwing-stacks ${sources})
target_include_directories(lapwing-stacks PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
# musl has none of the checked functions, and a wrapper cannot replace one that is inlined.
target_compile_options(lapwing-stacks PRIVATE -U_FORTIFY_SOURCE)
# Lazy binding in the signal handler could overflow a small stack.
target_link_options(lapwing-stacks PRIVATE "LINKER:-z,now")
target_link_libraries(lapwing-stacks PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(lapwing_command lapwing-stacks)
