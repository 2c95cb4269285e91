# OpenVINO's C headers, for the tests and benchmarks. Each copy that `make deps` fetched becomes a
# target: lapwing_openvino_headers and lapwing_openvino-old_headers.
foreach(copy openvino openvino-old)
  set(folder ${LAPWING_DEPS_DIR}/${copy}/openvino/include)
  if(EXISTS ${folder}/openvino/c/openvino.h)
    add_library(lapwing_${copy}_headers INTERFACE)
    target_include_directories(lapwing_${copy}_headers SYSTEM INTERFACE ${folder})
  endif()
endforeach()
