add_subdirectory(mpi)
add_subdirectory(onnxruntime)
add_subdirectory(nvtx)
add_subdirectory(torch)
