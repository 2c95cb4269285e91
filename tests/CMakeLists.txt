include(${PROJECT_SOURCE_DIR}/cmake/cmocka.cmake)

add_library(unit_test INTERFACE)
target_include_directories(unit_test INTERFACE unit)
target_link_libraries(unit_test INTERFACE lapwing_internal cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS unit/support/*.c)
file(GLOB tests CONFIGURE_DEPENDS unit/test_*.c)
if(WIN32)
  include(windows/choose.cmake)
endif()
add_library(unit_support OBJECT ${support_sources})
target_link_libraries(unit_support PUBLIC unit_test)

foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE unit_support unit_test)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

if(NOT WIN32)
  set(cli ${PROJECT_SOURCE_DIR}/cli)
  target_sources(test_launcher PRIVATE ${cli}/launch/process_tree/oom_watch.c
                 ${cli}/launch/process_tree/pace.c)
  set(torch ${PROJECT_SOURCE_DIR}/adapters/torch)
  target_sources(test_training PRIVATE ${torch}/steps.c ${torch}/step_cycle.c ${torch}/step_log.c)
  target_sources(test_thin PRIVATE ${cli}/html/thin.c)
endif()

# For tests/cli/test_targets.py.
foreach(library shared static)
  add_executable(workload_${library} targets/workload.c)
  target_link_libraries(workload_${library} PRIVATE lapwing_${library} Threads::Threads)
endforeach()

if(NOT WIN32)
  add_subdirectory(gpu)
endif()
if(LAPWING_BUILD_COMMAND)
  add_subdirectory(mpi)
  # For tests/cli/test_worker.py.
  add_executable(scaling_worker worker/scaling_runtime.c)
  set_target_properties(scaling_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(scaling_worker PRIVATE lapwing_worker)
  # For tests/cli/made_up_stacks.py.
  add_executable(write_stacks stacks/write_stacks.c ${cli}/stacks/unwinder/stack_log.c
                 ${cli}/stacks/unwinder/stack_pages.c ${cli}/fail.c ${cli}/memory.c)
  set_target_properties(write_stacks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(write_stacks PRIVATE lapwing_internal)
endif()

# A real multi-threaded host, for the sanitizers to watch.
if(TARGET example_engine)
  add_test(NAME engine COMMAND example_engine 1)
endif()
if(TARGET lapwing_elfutils)
  add_subdirectory(symbols)
endif()
if(TARGET lapwing_nvtx_headers)
  add_subdirectory(nvtx)
endif()
if(TARGET lapwing_onnxruntime_headers)
  add_subdirectory(onnxruntime)
endif()
