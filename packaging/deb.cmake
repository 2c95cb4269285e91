# The Debian package, for a build that scripts/deb.sh has configured.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Lapwing project" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiling library and benchmarking command")
set(CPACK_PACKAGE_DESCRIPTION
"Lapwing shows where a program's time, CPU, memory and GPU went, and whether a
change made it faster. This package has the command, and the C library with its
headers. To benchmark models, also install ONNX Runtime 1.15 or later, OpenVINO or llama.cpp.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libc-dev)
# These also give the scripts that run ldconfig.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/deb_layout.cmake)
include(CPack)
