# The manual, and the man page and completions that the tables of options are turned into.
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

if(CMAKE_CROSSCOMPILING)
  message(STATUS "The command cannot run here, so its man page and completions are left out.")
  return()
endif()

# The command, with another main. It is not installed.
add_executable(lapwing-generate generate.c man.c completions.c $<TARGET_OBJECTS:lapwing_command>)
set_target_properties(lapwing-generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
get_target_property(libraries lapwing_command LINK_LIBRARIES)
target_link_libraries(lapwing-generate PRIVATE ${libraries})
target_link_options(lapwing-generate PRIVATE "LINKER:--wrap=main")
add_dependencies(lapwing-generate lapwing_command)

set(built ${CMAKE_CURRENT_BINARY_DIR})
set(templates man.in bash.in zsh.in fish.in)
set(outputs lapwing.1 lapwing.bash _lapwing lapwing.fish)
foreach(template output IN ZIP_LISTS templates outputs)
  add_custom_command(OUTPUT ${output} DEPENDS lapwing-generate ${template} VERBATIM
                     COMMAND lapwing-generate ${CMAKE_CURRENT_SOURCE_DIR}/${template} ${output})
endforeach()
add_custom_target(lapwing_help ALL DEPENDS ${outputs})

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES ${built}/lapwing.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${built}/lapwing.bash DESTINATION ${data}/bash-completion/completions RENAME lapwing)
install(FILES ${built}/_lapwing DESTINATION ${data}/zsh/site-functions)
install(FILES ${built}/lapwing.fish DESTINATION ${data}/fish/vendor_completions.d)
