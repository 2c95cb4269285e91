/* What Windows does in a way of its own. */
#include "isolate.h"

#include "os/cpu.h"

#include <errno.h>
#include <math.h>
#include <stdatomic.h>

static void burn_for(int64_t ns)
{
    for (int64_t until = lw_os_thread_cpu_ns() + ns; lw_os_thread_cpu_ns() < until;) {
    }
}

static int do_nothing(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    return 0;
}

static void what_is_not_counted_is_unknown_with_a_reason(void)
{
    lapwing_cpu_mark start = lapwing_cpu_now();
    burn_for(200 * MILLISECOND);
    lapwing_cpu_usage usage = LAPWING_INIT(lapwing_cpu_usage);
    assert_int_equal(lapwing_cpu_between(&start, NULL, &usage), 0);
    assert_true(usage.cores > 0 && !usage.cores_unknown);
    assert_true(usage.system_utilization > 0 && !usage.system_unknown);
    assert_true(isnan(usage.system_steal) && usage.steal_unknown);
    const int64_t counts[] = {usage.voluntary_switches, usage.involuntary_switches,
                              usage.minor_faults,       usage.major_faults,
                              usage.read_bytes,         usage.written_bytes,
                              usage.throttled_ns,       lapwing_memory_pss_bytes()};
    for (size_t i = 0; i < LENGTH(counts); i++)
        assert_int_equal(counts[i], LAPWING_UNKNOWN);
    assert_true(usage.counts_unknown && usage.io_unknown && usage.throttled_unknown);
}

/* A loaded machine can stretch any one try past the limit. */
static void a_short_stretch_has_no_cpu_rate(void)
{
    for (;; lapwing_reset()) {
        lapwing_cpu_mark start = lapwing_cpu_now();
        lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result);
        assert_int_equal(lapwing_phase_run("brief", do_nothing, NULL, NULL, &result), 0);
        lapwing_phase_result_free(&result);
        lapwing_cpu_usage usage = LAPWING_INIT(lapwing_cpu_usage);
        assert_int_equal(lapwing_cpu_between(&start, NULL, &usage), 0);
        if (usage.wall_ns >= 70 * MILLISECOND)
            continue;
        assert_true(isnan(usage.cores) && isnan(result.cpu_cores));
        assert_contains(usage.cores_unknown, "too short");
        assert_contains(capture()->phases[0].cpu_cores.unknown, "too short");
        return;
    }
}

static void a_monitor_samples_and_stops_without_waiting(void)
{
    lapwing_monitor *monitor, *slow;
    lapwing_monitor_options hourly = {.size = sizeof hourly, .interval_ns = 3600 * SECOND};
    assert_int_equal(lapwing_monitor_create(NULL, &monitor), 0);
    assert_int_equal(lapwing_monitor_create(&hourly, &slow), 0);
    assert_int_equal(lapwing_monitor_start(monitor) | lapwing_monitor_start(slow), 0);
    lapwing_monitor_figures figures = LAPWING_INIT(lapwing_monitor_figures);
    while (figures.samples < 30 || isnan(figures.mean_system_utilization)) {
        burn_for(50 * MILLISECOND);
        assert_int_equal(lapwing_monitor_read(monitor, &figures), 0);
    }
    lapwing_monitor_free(slow);
    lapwing_monitor_free(monitor);
    assert_true(figures.mean_cores > 0 && figures.peak_cores < 2);
    assert_true(figures.peak_rss_bytes >= figures.mean_rss_bytes && figures.mean_rss_bytes > 0);
    assert_int_equal(figures.peak_pss_bytes, LAPWING_UNKNOWN);
}

static void use_names(int count)
{
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "name %d", i);
        LAPWING_SCOPE_DYNAMIC(name);
    }
}

static void the_last_error_is_kept(void)
{
    set_setting("LAPWING_OUTPUT", "a/new\\folder");
    SetLastError(ERROR_CRC);
    use_names(2000);
    {
        LAPWING_PHASE("phase");
        lapwing_stat_add_value(lapwing_stat_get(NULL, "stat"), 1);
        lapwing_cpu_now();
    }
    assert_int_equal(GetLastError(), ERROR_CRC);
    assert_int_equal(load("a/new/folder")->flat_count, 2001);
}

static void wait_inside_a_scope(void)
{
    use_names(2000);
    LAPWING_SCOPE("waiting");
    CreateDirectoryA("ready", NULL);
    Sleep(INFINITE);
}

static void a_recording_is_read_live_and_after_termination(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    HANDLE child = start_process(wait_inside_a_scope);
    while (GetFileAttributesA("ready") == INVALID_FILE_ATTRIBUTES)
        assert_int_equal(WaitForSingleObject(child, 10), WAIT_TIMEOUT);
    assert_int_equal(load(RECORDING)->processes[0].state, LW_PROCESS_RUNNING);
    assert_int_equal(profile()->processes[0].pid, GetProcessId(child));
    TerminateProcess(child, 9);
    assert_int_equal(exit_code_of(child), 9);
    while (load(RECORDING)->processes[0].state == LW_PROCESS_RUNNING)
        Sleep(10);
    assert_int_equal(profile()->processes[0].state, LW_PROCESS_VANISHED);
    assert_int_equal(scope("name 1999").count, 1);
    assert_int_equal(scope("waiting").open, 1);
}

static void a_folder_that_cannot_be_made_is_reported(void)
{
    fclose(fopen("file", "w"));
    set_setting("LAPWING_OUTPUT", "file/folder");
    use_names(1);
    capture();
    assert_tree("name 0:1");
    assert_warnings("file_error");
}

static void a_closed_mapping_leaves_nothing_behind(void)
{
    static struct lw_os_mapping mapping;
    const size_t unit = 64 << 10;
    assert_int_equal(lw_os_mapping_create(&mapping, "folder", "file", 8 * unit), 0);
    char *base = mapping.base;
    for (size_t units = 1; units <= 8; units *= 2)
        assert_int_equal(lw_os_mapping_grow(&mapping, units * unit), 0);
    memset(base, 1, 8 * unit);
    assert_int_equal(lw_os_mapping_grow(&mapping, 9 * unit), ENOMEM);
    lw_os_mapping_close(&mapping, true);
    MEMORY_BASIC_INFORMATION region;
    assert_true(VirtualQuery(base, &region, sizeof region));
    assert_true(region.State == MEM_FREE && region.RegionSize >= 8 * unit);
    assert_true(RemoveDirectoryA("folder"));
}

static void a_saved_file_is_binary_and_replaces_the_last(void)
{
    lapwing_timeline_start(0);
    use_names(3);
    assert_int_equal(lapwing_timeline_save("trace", LAPWING_FORMAT_CHROME), 0);
    assert_int_equal(lapwing_timeline_save("trace", LAPWING_FORMAT_PERFETTO), 0);
    FILE *trace = fopen("trace", "rb");
    assert_int_equal(fgetc(trace), '\n'); /* The tag of a packet. */
    fclose(trace);
    assert_int_equal(lapwing_timeline_save("NUL", LAPWING_FORMAT_CHROME), 0);
    assert_int_equal(lapwing_timeline_save("no/trace", LAPWING_FORMAT_CHROME), LAPWING_ERROR_IO);
    assert_int_equal(errno, ENOENT);
    assert_int_equal(lapwing_timeline_save(".", LAPWING_FORMAT_CHROME), LAPWING_ERROR_IO);
    assert_int_equal(errno, EISDIR);
}

static HMODULE dll;

#define FROM_DLL(name) ((__typeof__(name) *)lw_os_library_find(dll, #name))

static DWORD WINAPI record_and_unload(void *unused)
{
    (void)unused;
    FROM_DLL(lapwing_scope_close_)(FROM_DLL(lapwing_scope_open_dynamic_)("in the DLL"));
    return !FreeLibrary(dll);
}

static void unload_before_a_thread_exits(void)
{
    dll = LoadLibraryA(DLL_PATH);
    assert_null(GetProcAddress(dll, "lw_os_pid"));
    HANDLE thread = CreateThread(NULL, 0, record_and_unload, NULL, 0, NULL);
    assert_int_equal(WaitForSingleObject(thread, INFINITE), WAIT_OBJECT_0);
}

static void the_dll_outlives_free_library(void)
{
    record_program(unload_before_a_thread_exits);
    assert_tree("in the DLL:1");
    assert_int_equal(profile()->processes[0].state, LW_PROCESS_EXITED);
}

static atomic_int readings;

/* It makes no system call, since Wine can crash as it kills a thread that is inside one. */
static DWORD WINAPI hold_the_lock_often(void *unused)
{
    (void)unused;
    lapwing_monitor *monitor;
    assert_int_equal(FROM_DLL(lapwing_monitor_create)(NULL, &monitor), 0);
    __typeof__(lapwing_monitor_read) *read = FROM_DLL(lapwing_monitor_read);
    for (lapwing_monitor_figures figures = {.size = sizeof figures}; !read(monitor, &figures);)
        readings++;
    return 0;
}

static void exit_beside_the_locks_holder(void)
{
    dll = LoadLibraryA(DLL_PATH);
    FROM_DLL(lapwing_scope_close_)(FROM_DLL(lapwing_scope_open_dynamic_)("main"));
    CreateThread(NULL, 0, hold_the_lock_often, NULL, 0, NULL);
    while (readings < 100)
        Sleep(1);
}

/* Windows kills the other threads first, and only then runs a DLL's destructors. */
static void an_exit_waits_for_no_dead_thread(void)
{
    for (size_t round = 0; round < 20; round++) {
        record_program(exit_beside_the_locks_holder);
        assert_int_equal(profile()->processes[round].state, LW_PROCESS_EXITED);
    }
}

static void wildcards_match_as_in_a_shell(void **state)
{
    (void)state;
    static const char *const matching[][2] = {
        {"", ""},         {"*", ""},       {"a*c", "abcbc"}, {"*a*b", "xaxab"}, {"a?c", "a/c"},
        {"[a-c]x", "bx"}, {"[!a-c]", "d"}, {"[]]", "]"},     {"[a-]", "-"},     {"\\*", "*"},
        {"[ab", "[ab"},   {"a**", "a"},    {"[\\]]", "]"},   {"??", "\xc3\xa4"}};
    static const char *const differing[][2] = {
        {"", "a"},    {"?", ""},  {"a*c", "abcb"}, {"[a-c]", "d"}, {"[^a-c]", "b"},
        {"\\*", "a"}, {"a", "A"}, {"[!]]", "]"},   {"ab", "a"},    {"[!a]", ""}};
    for (size_t i = 0; i < LENGTH(matching); i++)
        assert_true(lw_os_wildcard_matches(matching[i][0], matching[i][1]));
    for (size_t i = 0; i < LENGTH(differing); i++)
        assert_false(lw_os_wildcard_matches(differing[i][0], differing[i][1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(what_is_not_counted_is_unknown_with_a_reason),
        REAL_CLOCK_TEST(a_short_stretch_has_no_cpu_rate),
        REAL_CLOCK_TEST(a_monitor_samples_and_stops_without_waiting),
        REAL_CLOCK_TEST(the_last_error_is_kept),
        REAL_CLOCK_TEST(a_recording_is_read_live_and_after_termination),
        REAL_CLOCK_TEST(a_folder_that_cannot_be_made_is_reported),
        REAL_CLOCK_TEST(a_closed_mapping_leaves_nothing_behind),
        REAL_CLOCK_TEST(a_saved_file_is_binary_and_replaces_the_last),
        REAL_CLOCK_TEST(the_dll_outlives_free_library),
        REAL_CLOCK_TEST(an_exit_waits_for_no_dead_thread),
        cmocka_unit_test(wildcards_match_as_in_a_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
