# The unwinder reads ELF and DWARF with elfutils, and demangles with libiberty. Nothing else does.
# Where they are found and stacks can be sampled, the target lapwing_elfutils exists.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  return()
endif()

find_path(LIBDW_INCLUDE_DIR elfutils/libdw.h)
find_path(LIBELF_INCLUDE_DIR gelf.h)
find_path(LIBIBERTY_INCLUDE_DIR demangle.h PATH_SUFFIXES libiberty)
find_library(LIBDW_LIBRARY dw)
find_library(LIBELF_LIBRARY elf)
find_library(LIBIBERTY_LIBRARY iberty)
find_package(ZLIB QUIET)

if(LIBDW_INCLUDE_DIR AND LIBELF_INCLUDE_DIR AND LIBIBERTY_INCLUDE_DIR AND LIBDW_LIBRARY
   AND LIBELF_LIBRARY AND LIBIBERTY_LIBRARY AND ZLIB_FOUND)
  add_library(lapwing_elfutils INTERFACE)
  target_include_directories(lapwing_elfutils SYSTEM INTERFACE ${LIBDW_INCLUDE_DIR}
                             ${LIBELF_INCLUDE_DIR} ${LIBIBERTY_INCLUDE_DIR})
  target_link_libraries(lapwing_elfutils INTERFACE ${LIBDW_LIBRARY} ${LIBELF_LIBRARY}
                        ${LIBIBERTY_LIBRARY} ZLIB::ZLIB)
else()
  message(STATUS "No elfutils or no libiberty: stacks cannot be sampled. "
                 "make deps ONLY=elfutils fetches both.")
endif()
