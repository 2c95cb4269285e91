file(GLOB sources CONFIGURE_DEPENDS *.c top/*.c)

add_executable(lapwing_command ${sources})
set_target_properties(lapwing_command PROPERTIES OUTPUT_NAME lapwing)
target_link_libraries(lapwing_command PRIVATE lapwing_internal)
target_include_directories(lapwing_command PRIVATE .)
if(TARGET lapwing_jansson)
  file(GLOB compare_sources CONFIGURE_DEPENDS compare/*.c)
  target_sources(lapwing_command PRIVATE ${compare_sources})
  target_link_libraries(lapwing_command PRIVATE lapwing_jansson)
endif()
# Lazy binding in a forked child would page in the linker, and add to the command's peak RSS.
target_link_options(lapwing_command PRIVATE "LINKER:-z,now")
install(TARGETS lapwing_command)
