/* Usage: harmless SECONDS [urgent]
 * Repeats its checks in three threads until it has used that much CPU time. It prints the same on
 * every run, unless a check fails. With `urgent` it uses SIGURG too, and so is sampled only on the
 * kernel's tick. What docs/stacks.md says that a program can notice is left out. */
#include "harmless.h"

#include <dirent.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>

static int64_t end_ns;
static bool uses_urgent_signal;
char first_descriptors[16];

APART void work(void)
{
    enum {
        TURNS = 400000
    };
    volatile int *error = &errno;
    double sum = 0;
    *error = EDOM;
    for (int i = 0; i < TURNS; i++)
        sum += i;
    CHECK(*error == EDOM && sum == (TURNS - 1.0) * TURNS / 2);
}

bool is_same_mask(const sigset_t *a, const sigset_t *b)
{
    for (int number = 1; number <= SIGRTMAX; number++)
        if (number != SIGKILL && number != SIGSTOP &&
            sigismember(a, number) != sigismember(b, number))
            return false;
    return true;
}

bool has_mask(const sigset_t *expected)
{
    sigset_t mask;
    return pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && is_same_mask(&mask, expected);
}

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    CHECK(folder);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

int count_descriptors(void)
{
    return count_entries("/proc/self/fd") - 1;
}

static bool goes_on(void)
{
    return clock_ns(CLOCK_PROCESS_CPUTIME_ID) < end_ns;
}

static void *repeat_input_and_output(void *unused)
{
    do {
        check_transfers();
        check_waits();
    } while (goes_on());
    return unused;
}

static void *check_signals(void *unused)
{
    check_masks();
    if (uses_urgent_signal)
        check_own_urgent_signal();
    check_stacks();
    return unused;
}

static void print_state(void)
{
    printf("%d descriptors, handlers for", count_descriptors());
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
            action.sa_handler != SIG_IGN)
            printf(" %d", number);
    }
    puts("");
    fflush(stdout);
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "child") == 0)
        return run_as_child(argv[2], argv[3]);
    uses_urgent_signal = argc == 3;
    CHECK(argc >= 2 && count_entries("/proc/self/task") == 1);
    if (uses_urgent_signal)
        check_urgent_signals_on_tick();
    end_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) + (int64_t)(strtod(argv[1], NULL) * 1e9);
    snprintf(first_descriptors, sizeof first_descriptors, "%d", count_descriptors());
    print_state();
    pthread_t mover, signaller;
    /* Even an ignored SIGCHLD would cut its calls short, whenever this thread blocks that. */
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    CHECK(pthread_sigmask(SIG_BLOCK, &child, NULL) == 0);
    CHECK(pthread_create(&mover, NULL, repeat_input_and_output, NULL) == 0);
    CHECK(pthread_sigmask(SIG_UNBLOCK, &child, NULL) == 0);
    do {
        check_signals(NULL);
        CHECK(pthread_create(&signaller, NULL, check_signals, NULL) == 0);
        check_transfers();
        CHECK(pthread_join(signaller, NULL) == 0);
        check_children(argv[0]);
    } while (goes_on());
    CHECK(pthread_join(mover, NULL) == 0);
    CHECK(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
    print_state();
}
