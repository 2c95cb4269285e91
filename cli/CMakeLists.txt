file(GLOB sources CONFIGURE_DEPENDS *.c)

add_executable(lapwing_command ${sources})
set_target_properties(lapwing_command PROPERTIES OUTPUT_NAME lapwing)
target_link_libraries(lapwing_command PRIVATE lapwing_internal)
install(TARGETS lapwing_command)
