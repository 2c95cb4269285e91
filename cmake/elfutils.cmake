# The unwinder reads ELF and DWARF with elfutils, and demangles with libiberty. Nothing else does.
# Where they are found and stacks can be sampled, the target lapwing_elfutils exists.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  return()
endif()

macro(lapwing_find_elfutils)
  find_path(LIBDW_INCLUDE_DIR elfutils/libdw.h)
  find_path(LIBELF_INCLUDE_DIR gelf.h)
  find_path(LIBIBERTY_INCLUDE_DIR demangle.h PATH_SUFFIXES libiberty)
  find_library(LIBDW_LIBRARY dw)
  find_library(LIBELF_LIBRARY elf)
  find_library(LIBIBERTY_LIBRARY iberty)
  find_package(ZLIB 1.2.9 QUIET)
  set(has_elfutils OFF)
  if(LIBDW_INCLUDE_DIR AND LIBELF_INCLUDE_DIR AND LIBIBERTY_INCLUDE_DIR AND LIBDW_LIBRARY
     AND LIBELF_LIBRARY AND LIBIBERTY_LIBRARY AND ZLIB_FOUND)
    set(has_elfutils ON)
  endif()
endmacro()
lapwing_find_elfutils()

# pip's user may have no root. Every part is then taken from the packages, so that they match.
if(LAPWING_WHEEL AND NOT has_elfutils)
  execute_process(COMMAND bash ${PROJECT_SOURCE_DIR}/scripts/unpack-packages.sh
                          ${PROJECT_BINARY_DIR}/elfutils libdw-dev libelf-dev libiberty-dev)
  foreach(part LIBDW_INCLUDE_DIR LIBELF_INCLUDE_DIR LIBDW_LIBRARY LIBELF_LIBRARY)
    unset(${part} CACHE)
  endforeach()
  list(APPEND CMAKE_PREFIX_PATH ${PROJECT_BINARY_DIR}/elfutils/usr)
  lapwing_find_elfutils()
endif()

if(has_elfutils)
  add_library(lapwing_elfutils INTERFACE)
  target_include_directories(lapwing_elfutils SYSTEM INTERFACE ${LIBDW_INCLUDE_DIR}
                             ${LIBELF_INCLUDE_DIR} ${LIBIBERTY_INCLUDE_DIR})
  target_link_libraries(lapwing_elfutils INTERFACE ${LIBDW_LIBRARY} ${LIBELF_LIBRARY}
                        ${LIBIBERTY_LIBRARY} ZLIB::ZLIB)
  # libiberty is a static library, so its notice goes where the unwinder does.
  install(FILES ${PROJECT_SOURCE_DIR}/packaging/licenses/libiberty.txt TYPE DOC)
else()
  message(STATUS "No elfutils or no libiberty: stacks cannot be sampled. "
                 "make deps ONLY=elfutils fetches both.")
endif()
