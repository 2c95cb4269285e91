# The command reads JSON with yajl, and gzip with zlib. The libraries never do.
# Where both are found, the target lapwing_json exists, and defines LW_HAVE_JSON.
macro(lapwing_find_json)
  find_path(YAJL_INCLUDE_DIR yajl/yajl_parse.h)
  find_library(YAJL_LIBRARY NAMES yajl yajl_s)
  find_package(ZLIB 1.2.9 QUIET)
endmacro()
lapwing_find_json()

# pip hides a build's messages, and its user may have no root. So a wheel fetches them or fails.
if(LAPWING_WHEEL AND NOT (YAJL_INCLUDE_DIR AND YAJL_LIBRARY AND ZLIB_FOUND))
  execute_process(COMMAND bash ${PROJECT_SOURCE_DIR}/scripts/unpack-packages.sh
                          ${PROJECT_BINARY_DIR}/json libyajl-dev zlib1g-dev)
  list(APPEND CMAKE_PREFIX_PATH ${PROJECT_BINARY_DIR}/json/usr)
  lapwing_find_json()
endif()

if(YAJL_INCLUDE_DIR AND YAJL_LIBRARY AND ZLIB_FOUND)
  add_library(lapwing_json INTERFACE)
  target_include_directories(lapwing_json SYSTEM INTERFACE ${YAJL_INCLUDE_DIR})
  target_link_libraries(lapwing_json INTERFACE ${YAJL_LIBRARY} ZLIB::ZLIB)
  target_compile_definitions(lapwing_json INTERFACE LW_HAVE_JSON)
elseif(LAPWING_WHEEL)
  message(FATAL_ERROR "Lapwing needs yajl and zlib with their headers, and could not fetch them. "
                      "Install libyajl-dev and zlib1g-dev (Debian, Ubuntu) or yajl-devel and "
                      "zlib-devel (Fedora), or name their prefix in CMAKE_PREFIX_PATH.")
else()
  message(STATUS "No yajl or no zlib: saved JSON reports and Chrome traces cannot be read. "
                 "make deps ONLY=json fetches both.")
endif()
