# The command and its adapters read JSON with jansson. The libraries never do.
# Where it is found, the target lapwing_jansson exists, and defines LW_HAVE_JANSSON.
find_path(JANSSON_INCLUDE_DIR jansson.h)
find_library(JANSSON_LIBRARY jansson)
if(JANSSON_INCLUDE_DIR AND JANSSON_LIBRARY)
  add_library(lapwing_jansson INTERFACE)
  target_include_directories(lapwing_jansson SYSTEM INTERFACE ${JANSSON_INCLUDE_DIR})
  target_link_libraries(lapwing_jansson INTERFACE ${JANSSON_LIBRARY})
  target_compile_definitions(lapwing_jansson INTERFACE LW_HAVE_JANSSON)
else()
  message(STATUS
          "No jansson: saved JSON reports cannot be read. make deps ONLY=jansson fetches it.")
endif()
