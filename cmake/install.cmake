# The headers, the libraries and the files that find them. Nothing installed names the prefix, so
# it can be moved.
include(CMakePackageConfigHelpers)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/lapwing TYPE INCLUDE)
# A wheel holds no links, and a process could load each of several copies. So the one file has the
# soname, and a script leads the linker to it.
if(LAPWING_WHEEL)
  set_property(TARGET lapwing_shared PROPERTY VERSION)
  set(namelink NAMELINK_SKIP)
  file(GENERATE OUTPUT liblapwing.ld CONTENT "INPUT($<TARGET_SONAME_FILE_NAME:lapwing_shared>)\n")
  install(FILES ${PROJECT_BINARY_DIR}/liblapwing.ld TYPE LIB RENAME liblapwing.so)
endif()
install(TARGETS lapwing_shared lapwing_static EXPORT lapwing LIBRARY ${namelink})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lapwing)
install(EXPORT lapwing NAMESPACE lapwing:: FILE lapwing-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/lapwing-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/lapwing-config.cmake
              ${PROJECT_BINARY_DIR}/lapwing-config-version.cmake DESTINATION ${package_dir})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX
           BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE pc_to_prefix)
string(REGEX REPLACE "/$" "" pc_to_prefix "${pc_to_prefix}")
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE pc_libdir)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE pc_includedir)
# The run path lets a program start from any prefix. The system's own prefix needs none.
if(NOT CMAKE_SKIP_INSTALL_RPATH AND NOT CMAKE_INSTALL_PREFIX STREQUAL "/usr")
  set(pc_run_path " -Wl,-rpath,\${libdir}")
endif()
list(TRANSFORM CMAKE_DL_LIBS PREPEND " -l" OUTPUT_VARIABLE pc_dl)
if(WIN32)
  set(pc_dl " -lntdll")
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/lapwing.pc.in ${PROJECT_BINARY_DIR}/lapwing.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lapwing.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
