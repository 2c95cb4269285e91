# The command reads JSON with yajl, and gzip with zlib. The libraries never do.
# Where both are found, the target lapwing_json exists, and defines LW_HAVE_JSON.
find_path(YAJL_INCLUDE_DIR yajl/yajl_parse.h)
find_library(YAJL_LIBRARY yajl)
find_package(ZLIB 1.2.9 QUIET)
if(YAJL_INCLUDE_DIR AND YAJL_LIBRARY AND ZLIB_FOUND)
  add_library(lapwing_json INTERFACE)
  target_include_directories(lapwing_json SYSTEM INTERFACE ${YAJL_INCLUDE_DIR})
  target_link_libraries(lapwing_json INTERFACE ${YAJL_LIBRARY} ZLIB::ZLIB)
  target_compile_definitions(lapwing_json INTERFACE LW_HAVE_JSON)
else()
  message(STATUS "No yajl or no zlib: saved JSON reports and Chrome traces cannot be read. "
                 "make deps ONLY=json fetches both.")
endif()
