#include "support/support.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void set_setting(const char *name, const char *value)
{
    assert_int_equal(setenv(name, value, 1), 0);
}

static void clear_settings(void)
{
    for (char **entry = environ; *entry;) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        entry = strncmp(name, "LAPWING_", 8) == 0 && unsetenv(name) == 0 ? environ : entry + 1;
    }
}

static pid_t fork_for_test(void)
{
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* Otherwise a failed assertion would jump back, and the child run the remaining tests. */
        set_setting("CMOCKA_TEST_ABORT", "1");
    }
    return child;
}

pid_t start_child(void (*body)(void))
{
    pid_t child = fork_for_test();
    if (child == 0) {
        body();
        exit(0);
    }
    return child;
}

static int status_of(pid_t child)
{
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

void await_child(pid_t child)
{
    assert_int_equal(status_of(child), 0);
}

void record_program(void (*program)(void))
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    await_child(start_child(program));
    load(RECORDING);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void run_isolated(void **test)
{
    const struct isolated_test *isolated = *test;
    const char *temporary = getenv("TMPDIR");
    char folder[4096];
    snprintf(folder, sizeof folder, "%s/lapwing-test-XXXXXX", temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(folder));
    pid_t child = fork_for_test();
    if (child == 0) {
        assert_int_equal(chdir(folder), 0);
        clear_settings();
        if (isolated->fake_clock)
            use_fake_clock();
        isolated->body();
        exit(0);
    }
    int status = status_of(child);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    if (status != 0)
        fail_msg("the test's process ended with wait status %#x", (unsigned)status);
}
