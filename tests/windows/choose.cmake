# The unit tests for Windows: those of this folder, and the others that are not about Linux itself.
set(portable all_at_once barriers bench_api counters estimates misuse model phases render_json
    render_basics render_text reset sampling scopes stats steps threads timeline timers views)
file(GLOB tests CONFIGURE_DEPENDS windows/test_*.c)
foreach(name IN LISTS portable)
  list(APPEND tests unit/test_${name}.c)
endforeach()

list(FILTER support_sources EXCLUDE REGEX "/(clock_calls|isolate)\\.c$")
list(APPEND support_sources windows/clock_calls.c windows/isolate.c windows/stand_ins.c)

target_include_directories(unit_test INTERFACE windows/posix)
target_compile_options(unit_test INTERFACE -include ${CMAKE_CURRENT_LIST_DIR}/stand_ins.h)
set(wrapped _cmocka_run_group_tests fclose lw_os_monotonic_ns lw_os_wall_ns lw_os_sleep_until
    lw_os_system_cpu_read lw_os_process_cpu_ns lw_os_process_cpu_poll_ns
    lw_os_least_cpu_interval_ns)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(unit_test INTERFACE ${wrapped})
# The tests' own threads are MinGW's.
link_libraries(-static pthread)
set_source_files_properties(windows/test_windows.c PROPERTIES
                            COMPILE_DEFINITIONS DLL_PATH="$<TARGET_FILE:lapwing_shared>")
