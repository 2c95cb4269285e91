# Stand-ins for NVIDIA's libraries, each in a folder to put on LD_LIBRARY_PATH, and their users.
file(GLOB hints ${LAPWING_DEPS_DIR}/cuda/targets/*/include)
find_path(NVIDIA_INCLUDE_DIR nvml.h HINTS ${hints} PATHS /usr/local/cuda/include)
if(NOT NVIDIA_INCLUDE_DIR OR NOT EXISTS ${NVIDIA_INCLUDE_DIR}/cudaProfiler.h)
  return()
endif()

function(standin folder library source)
  add_library(standin_${folder} SHARED ${source})
  set_target_properties(standin_${folder} PROPERTIES OUTPUT_NAME ${library} SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  target_include_directories(standin_${folder} SYSTEM PUBLIC ${NVIDIA_INCLUDE_DIR})
  target_include_directories(standin_${folder} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  # A function that NVIDIA's header does not declare is a misspelt symbol.
  target_compile_options(standin_${folder} PRIVATE -Werror=missing-prototypes)
endfunction()

standin(cuda cuda standin_cuda.c)
foreach(driver 0 440 535 580)
  standin(${driver} nvidia-ml standin_nvml.c)
  target_compile_definitions(standin_${driver} PRIVATE DRIVER=${driver})
endforeach()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(gpu_probe probe.c)
target_link_libraries(gpu_probe PRIVATE lapwing_internal)
add_dependencies(gpu_probe lapwing-nvml)
add_executable(gpu_rehearsal hardware.c standin_load.c)
target_link_libraries(gpu_rehearsal PRIVATE lapwing::lapwing standin_cuda Threads::Threads m)

add_test(NAME gpu_stress COMMAND ${CMAKE_COMMAND} -E env --unset=CUDA_VISIBLE_DEVICES
         LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/580:${CMAKE_CURRENT_BINARY_DIR}/cuda
         ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:gpu_probe> stress)
set_tests_properties(gpu_stress PROPERTIES TIMEOUT 300)
