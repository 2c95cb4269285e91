# The target `cmocka`: the system's library, or for another target one built from its source.
set(LAPWING_CMOCKA_SOURCE "" CACHE PATH "cmocka's source, to use in place of the system's library")
if(LAPWING_CMOCKA_SOURCE)
  add_library(cmocka STATIC ${LAPWING_CMOCKA_SOURCE}/src/cmocka.c)
  set_target_properties(cmocka PROPERTIES COMPILE_OPTIONS -w)
  target_include_directories(cmocka SYSTEM PUBLIC ${LAPWING_CMOCKA_SOURCE}/include)
  # Or its header declares a uintptr_t of its own, which on musl has 32 bits.
  target_compile_definitions(cmocka PUBLIC $<$<NOT:$<BOOL:${WIN32}>>:_UINTPTR_T_DEFINED>
                             PRIVATE HAVE_SIGNAL_H HAVE_INTTYPES_H HAVE_STRINGS_H
                                     HAVE_GCC_THREAD_LOCAL_STORAGE)
else()
  find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
  find_library(CMOCKA_LIBRARY cmocka REQUIRED)
  add_library(cmocka INTERFACE)
  target_include_directories(cmocka SYSTEM INTERFACE ${CMOCKA_INCLUDE_DIR})
  target_link_libraries(cmocka INTERFACE ${CMOCKA_LIBRARY})
endif()
