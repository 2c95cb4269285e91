/* With no fork, a child is this program again, told where its body is. It inherits the settings
 * and the folder, but no variable's value. */
#include "isolate.h"

#include <inttypes.h>

#define BODY_VARIABLE "TEST_BODY"

enum {
    SKIPPED = 77,
    CHILD_TIMEOUT_MS = 120000
};

static bool is_child;

void set_setting(const char *name, const char *value)
{
    assert_int_equal(_putenv_s(name, value), 0);
}

int skip_without(const char *what)
{
    print_message("Windows has no %s.\n", what);
    if (is_child)
        exit(SKIPPED);
    skip();
    abort();
}

static void clear_settings(void)
{
    for (char **entry = environ; *entry;) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        entry = strncmp(name, "LAPWING_", 8) == 0 && _putenv_s(name, "") == 0 ? environ : entry + 1;
    }
}

int __real__cmocka_run_group_tests(const char *name, const struct CMUnitTest *tests, size_t count,
                                   CMFixtureFunction setup, CMFixtureFunction teardown);
__typeof__(__real__cmocka_run_group_tests) __wrap__cmocka_run_group_tests;

int __wrap__cmocka_run_group_tests(const char *name, const struct CMUnitTest *tests, size_t count,
                                   CMFixtureFunction setup, CMFixtureFunction teardown)
{
    const char *place = getenv(BODY_VARIABLE);
    if (!place) {
        clear_settings();
        return __real__cmocka_run_group_tests(name, tests, count, setup, teardown);
    }
    char *clock;
    uintptr_t body = (uintptr_t)run_isolated + (uintptr_t)strtoull(place, &clock, 10);
    is_child = true;
    set_setting("CMOCKA_TEST_ABORT", "1");
    if (strcmp(clock, " fake") == 0)
        use_fake_clock();
    ((void (*)(void))body)();
    return 0;
}

static HANDLE launch(void (*body)(void), bool fake_clock, const char *folder)
{
    char program[MAX_PATH], place[64];
    assert_true(GetModuleFileNameA(NULL, program, sizeof program));
    snprintf(place, sizeof place, "%" PRIuPTR " %s", (uintptr_t)body - (uintptr_t)run_isolated,
             fake_clock ? "fake" : "real");
    set_setting(BODY_VARIABLE, place);
    fflush(NULL);
    PROCESS_INFORMATION child;
    assert_true(CreateProcessA(program, NULL, NULL, NULL, TRUE, 0, NULL, folder,
                               &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)}, &child));
    CloseHandle(child.hThread);
    return child.hProcess;
}

HANDLE start_process(void (*body)(void))
{
    return launch(body, clock_is_fake(), NULL);
}

DWORD exit_code_of(HANDLE process)
{
    DWORD code = 1;
    if (WaitForSingleObject(process, CHILD_TIMEOUT_MS) == WAIT_OBJECT_0)
        GetExitCodeProcess(process, &code);
    else
        TerminateProcess(process, code);
    CloseHandle(process);
    return code;
}

pid_t start_child(void (*body)(void))
{
    (void)body;
    return fork();
}

void await_child(pid_t child)
{
    waitpid(child, NULL, 0);
}

void record_program(void (*program)(void))
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    DWORD code = exit_code_of(start_process(program));
    if (code == SKIPPED)
        exit(SKIPPED);
    assert_int_equal(code, 0);
    load(RECORDING);
}

static bool remove_within(const char *name, void *folder);

static void remove_tree(char *path)
{
    lw_os_folder_visit(path, remove_within, path);
    if (!RemoveDirectoryA(path))
        DeleteFileA(path);
}

static bool remove_within(const char *name, void *folder)
{
    char path[LW_PATH_BYTES];
    snprintf(path, sizeof path, "%s\\%s", (const char *)folder, name);
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
        remove_tree(path);
    return true;
}

void run_isolated(void **test)
{
    const struct isolated_test *isolated = *test;
    char temporary[MAX_PATH], folder[LW_PATH_BYTES];
    assert_true(GetTempPathA(sizeof temporary, temporary));
    snprintf(folder, sizeof folder, "%slapwing-test-%" PRId64 "-%" PRId64, temporary, lw_os_pid(),
             lw_os_wall_ns());
    assert_true(CreateDirectoryA(folder, NULL));
    DWORD code = exit_code_of(launch(isolated->body, isolated->fake_clock, folder));
    remove_tree(folder);
    if (code == SKIPPED)
        skip();
    if (code != 0)
        fail_msg("the test's process ended with code %#lx", code);
}
