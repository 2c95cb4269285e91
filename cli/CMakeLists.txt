file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^(launch/witness|stacks/unwinder)/")
if(NOT TARGET lapwing_json)
  list(FILTER sources EXCLUDE REGEX "^(import|json|saved)/")
endif()

if(TARGET lapwing_elfutils)
  file(GLOB capture CONFIGURE_DEPENDS ../adapters/stacks/capture/*.c)
  list(APPEND sources ${capture})
  list(REMOVE_ITEM sources stacks/absent.c)
else()
  list(FILTER sources EXCLUDE REGEX "^stacks/")
  list(APPEND sources stacks/absent.c)
endif()

# The page's sources. A section's style sheet comes after the shared ones, so that it prevails.
set(web ${PROJECT_SOURCE_DIR}/web)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_web.cmake)
file(GLOB web_files CONFIGURE_DEPENDS RELATIVE ${web} ${web}/*.js ${web}/*.css ${web}/*.svg)
file(GLOB web_parts CONFIGURE_DEPENDS RELATIVE ${web} ${web}/*/*.js ${web}/*/*.css)
list(APPEND web_files ${web_parts})
list(TRANSFORM web_files PREPEND ${web}/ OUTPUT_VARIABLE web_paths)
add_custom_command(OUTPUT web_sources.c DEPENDS ${embed} ${web_paths} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${web} "-DFILES=${web_files}"
                           -DOUTPUT=web_sources.c -P ${embed})
list(APPEND sources web_sources.c ../worker/settings.c)

add_executable(lapwing_command ${sources})
add_executable(lapwing::command ALIAS lapwing_command)
set_target_properties(lapwing_command PROPERTIES OUTPUT_NAME lapwing EXPORT_NAME command)
target_link_libraries(lapwing_command PRIVATE lapwing_internal)
if(TARGET lapwing_json)
  target_link_libraries(lapwing_command PRIVATE lapwing_json)
endif()
# Lazy binding in a forked child would page in the linker, and add to the command's peak RSS.
target_link_options(lapwing_command PRIVATE "LINKER:-z,now")
install(TARGETS lapwing_command EXPORT lapwing)

# The command looks for it relative to itself.
add_executable(signal-witness launch/witness/main.c)
set_target_properties(signal-witness PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/lapwing)
target_include_directories(signal-witness PRIVATE ..)
add_dependencies(lapwing_command signal-witness)
cmake_path(SET destination NORMALIZE ${CMAKE_INSTALL_BINDIR}/../libexec/lapwing)
install(TARGETS signal-witness DESTINATION ${destination})

if(TARGET lapwing_elfutils)
  file(GLOB_RECURSE unwinder_sources CONFIGURE_DEPENDS stacks/unwinder/*.c)
  list(FILTER unwinder_sources EXCLUDE REGEX "/main[.]c$")
  add_library(lapwing_unwinding STATIC ${unwinder_sources} fail.c memory.c)
  target_link_libraries(lapwing_unwinding PUBLIC lapwing_internal lapwing_elfutils)
  target_compile_options(lapwing_unwinding PRIVATE -O2)
  add_executable(lapwing-unwinder stacks/unwinder/main.c)
  set_target_properties(lapwing-unwinder PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/lapwing)
  target_link_libraries(lapwing-unwinder PRIVATE lapwing_unwinding)
  add_dependencies(lapwing_command lapwing-unwinder)
  install(TARGETS lapwing-unwinder DESTINATION ${destination})
endif()
