# Every build compiles the targets, so that they are linted. Linking them needs Clang and
# -DLAPWING_SANITIZE=fuzzer-no-link,address,undefined.
file(GLOB sources CONFIGURE_DEPENDS *.c)
if(NOT TARGET lapwing_elfutils)
  list(FILTER sources EXCLUDE REGEX "/fuzz_(perf_map|symbol_names|stack_messages)\\.c$")
endif()
add_library(fuzz_objects OBJECT ${sources})
target_include_directories(fuzz_objects PRIVATE ${PROJECT_SOURCE_DIR}/adapters)
target_link_libraries(fuzz_objects PRIVATE lapwing_internal lapwing_json)
if(NOT LAPWING_SANITIZE MATCHES fuzzer)
  return()
endif()
# Only the product's branches should steer the search.
target_compile_options(fuzz_objects PRIVATE -fno-sanitize=fuzzer-no-link)

set(value_readers npy.c npz.c onnx_value.c protobuf.c tensor.c typed_values.c)
list(TRANSFORM value_readers PREPEND ${PROJECT_SOURCE_DIR}/worker/given/)
add_library(fuzz_subjects STATIC ${value_readers}
            ${PROJECT_SOURCE_DIR}/worker/element.c ${PROJECT_SOURCE_DIR}/worker/text.c
            ${PROJECT_SOURCE_DIR}/worker/operator_events.c
            ${PROJECT_SOURCE_DIR}/adapters/onnxruntime/profile_file.c
            ${PROJECT_SOURCE_DIR}/adapters/llama/prompt_file.c
            ${PROJECT_SOURCE_DIR}/adapters/nvtx/message_place.c
            "$<FILTER:$<TARGET_OBJECTS:lapwing_command>,EXCLUDE,/main\\.c\\.o$>")
add_dependencies(fuzz_subjects lapwing_command)
target_compile_definitions(fuzz_subjects PRIVATE LW_HAVE_ZLIB)
target_link_libraries(fuzz_subjects PUBLIC lapwing_internal lapwing_json)

add_custom_target(fuzzers)
list(FILTER sources INCLUDE REGEX "/fuzz_[^/]*$")
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name}
                 "$<FILTER:$<TARGET_OBJECTS:fuzz_objects>,INCLUDE,/(${name}|harness|json_changes)\\.c>")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE fuzz_subjects -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
file(GLOB python_reader CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/adapters/stacks/capture/python_*.c)
target_sources(fuzz_python PRIVATE ${python_reader}
               ${PROJECT_SOURCE_DIR}/cli/stacks/unwinder/python_lines.c)
set(openvino ${PROJECT_SOURCE_DIR}/adapters/openvino)
target_sources(fuzz_onnx_graph PRIVATE ${openvino}/onnx_graph.c)
target_sources(fuzz_openvino_message PRIVATE ${openvino}/message.c)
target_link_options(fuzz_recording PRIVATE "LINKER:--wrap=lw_os_folder_visit,--wrap=lw_os_view_open"
                    "LINKER:--wrap=lw_os_view_read,--wrap=lw_os_view_close")
if(TARGET lapwing_elfutils)
  foreach(name perf_map symbol_names stack_messages)
    target_link_libraries(fuzz_${name} PRIVATE lapwing_unwinding)
  endforeach()
endif()
