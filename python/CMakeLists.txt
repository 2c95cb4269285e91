# The package is built as python/lapwing/ in the build folder, where PYTHONPATH can find it.
if(SKBUILD)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
elseif(LAPWING_BUILD_COMMAND AND NOT CMAKE_CROSSCOMPILING AND NOT LAPWING_SANITIZE)
  if(EXISTS ${LAPWING_DEPS_DIR}/python/.complete AND NOT DEFINED Python_EXECUTABLE)
    set(Python_EXECUTABLE ${LAPWING_DEPS_DIR}/python/bin/python)
  endif()
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
endif()
if(NOT Python_Development.Module_FOUND)
  return()
endif()

add_library(lapwing_python_api INTERFACE)
target_include_directories(lapwing_python_api SYSTEM INTERFACE ${Python_INCLUDE_DIRS})
target_compile_definitions(lapwing_python_api INTERFACE Py_LIMITED_API=0x030A0000)
# Python's tables of slots hold functions as void pointers, which ISO C does not allow.
target_compile_options(lapwing_python_api INTERFACE -O2 -fno-plt -Wno-pedantic)

set(package ${CMAKE_CURRENT_BINARY_DIR}/lapwing)
file(GLOB native_sources CONFIGURE_DEPENDS native/*.c)
add_library(lapwing_python MODULE ${native_sources})
set_target_properties(lapwing_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${package} C_VISIBILITY_PRESET hidden)
# The shared library, so that C, NVTX and PyTorch record to the same trees.
target_link_libraries(lapwing_python PRIVATE lapwing_shared lapwing_python_api)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lapwing
     lapwing/*.py lapwing/*.pyi lapwing/py.typed)
foreach(module ${modules})
  add_custom_command(OUTPUT ${package}/${module} DEPENDS lapwing/${module} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/lapwing/${module}
                             ${package}/${module})
  list(APPEND copies ${package}/${module})
endforeach()
add_custom_target(lapwing_python_modules DEPENDS ${copies})
add_dependencies(lapwing_python lapwing_python_modules)
