add_subdirectory(scopes)
if(LAPWING_BUILD_COMMAND AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/models/CMakeLists.txt)
  add_subdirectory(models)
endif()
