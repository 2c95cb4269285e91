# The manual, and the man page and completions that the built command's help is turned into.
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

if(CMAKE_CROSSCOMPILING)
  message(STATUS "The command cannot run here, so its man page and completions are left out.")
  return()
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(built ${CMAKE_CURRENT_BINARY_DIR})
set(outputs lapwing.1 lapwing.bash _lapwing lapwing.fish)
file(GLOB inputs CONFIGURE_DEPENDS *.awk *.in choices.txt generate.sh)
add_custom_command(OUTPUT ${outputs} DEPENDS lapwing_command ${inputs} VERBATIM
                   COMMAND sh ${here}/generate.sh $<TARGET_FILE:lapwing_command> ${PROJECT_VERSION})
add_custom_target(lapwing_help ALL DEPENDS ${outputs})

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES ${built}/lapwing.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${built}/lapwing.bash DESTINATION ${data}/bash-completion/completions RENAME lapwing)
install(FILES ${built}/_lapwing DESTINATION ${data}/zsh/site-functions)
install(FILES ${built}/lapwing.fish DESTINATION ${data}/fish/vendor_completions.d)
