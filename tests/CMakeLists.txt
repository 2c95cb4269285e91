include(${PROJECT_SOURCE_DIR}/cmake/cmocka.cmake)

add_library(unit_test INTERFACE)
target_include_directories(unit_test INTERFACE unit)
target_link_libraries(unit_test INTERFACE lapwing_internal cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS unit/support/*.c)
if(support_sources)
  add_library(unit_support OBJECT ${support_sources})
  target_link_libraries(unit_support PUBLIC unit_test)
  set(support unit_support)
endif()

file(GLOB tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE ${support} unit_test)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

add_subdirectory(gpu)
add_subdirectory(mpi)

# A real multi-threaded host, for the sanitizers to watch.
if(TARGET example_engine)
  add_test(NAME engine COMMAND example_engine 1)
endif()
if(TARGET lapwing_nvtx_headers)
  add_subdirectory(nvtx)
endif()
