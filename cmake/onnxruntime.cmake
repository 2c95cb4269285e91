# ONNX Runtime's own header, for the tests and benchmarks of the adapter, which itself needs none.
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h HINTS ${LAPWING_DEPS_DIR}/onnxruntime/include
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)
if(ONNXRUNTIME_INCLUDE_DIR)
  add_library(lapwing_onnxruntime_headers INTERFACE)
  target_include_directories(lapwing_onnxruntime_headers SYSTEM INTERFACE ${ONNXRUNTIME_INCLUDE_DIR})
endif()
