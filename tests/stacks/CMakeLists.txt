# Programs for tests/cli/test_stacks*.py. Only `scopes` knows of Lapwing.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_options(-O2 -g -fomit-frame-pointer)
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})
add_custom_target(sampled_programs)

# add_sampled(executable|library NAME ARGUMENT...)
function(add_sampled kind name)
  cmake_language(CALL add_${kind} sampled_${name} ${ARGN})
  set_target_properties(sampled_${name} PROPERTIES OUTPUT_NAME ${name} PREFIX "")
  add_dependencies(sampled_programs sampled_${name})
endfunction()

file(GLOB python_reader CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/adapters/stacks/capture/python_*.c)
add_sampled(library python_probe MODULE python_probe.c ${python_reader}
            ${cli}/stacks/unwinder/python_lines.c)
target_include_directories(sampled_python_probe PRIVATE ${PROJECT_SOURCE_DIR})
