file(GLOB sources CONFIGURE_DEPENDS *.c)

add_executable(lapwing_command ${sources})
set_target_properties(lapwing_command PROPERTIES OUTPUT_NAME lapwing)
target_link_libraries(lapwing_command PRIVATE lapwing_internal)
# Lazy binding in a forked child would page in the linker, and add to the command's peak RSS.
target_link_options(lapwing_command PRIVATE "LINKER:-z,now")
install(TARGETS lapwing_command)
