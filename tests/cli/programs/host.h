/* What the host_*.c programs share. Each runs the scenario that its first argument names. */
#ifndef LW_TESTS_HOST_H
#define LW_TESTS_HOST_H

#include <lapwing/lapwing.h>

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

static inline void check(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    dprintf(STDERR_FILENO, "line %d: %s (errno %d)\n", line, condition, errno);
    _exit(1);
}

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(function)  \
    {                       \
#function, function \
    }

#define SCENARIOS(...)                                                    \
    int main(int argc, char **argv)                                       \
    {                                                                     \
        const struct scenario all[] = {__VA_ARGS__};                      \
        for (size_t i = 0; argc > 1 && i < sizeof all / sizeof *all; i++) \
            if (strcmp(argv[1], all[i].name) == 0)                        \
                return all[i].run(), 0;                                   \
        return 2;                                                         \
    }

static inline void call(const char *name)
{
    LAPWING_SCOPE_DYNAMIC(name);
}

static inline void call_numbered(long number)
{
    char name[24];
    snprintf(name, sizeof name, "%ld", number);
    call(name);
}

static inline pthread_t start_thread(void *(*body)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, NULL) == 0);
    return thread;
}

static inline void join(pthread_t thread)
{
    CHECK(pthread_join(thread, NULL) == 0);
}

/* A child that hangs goes when the test gives up on its parent. */
static inline pid_t fork_child(void)
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    return child;
}

static inline void await_child(pid_t child)
{
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    CHECK(status == 0);
}

static inline lapwing_monitor *start_fast_monitor(void)
{
    lapwing_monitor_options options = LAPWING_INIT(lapwing_monitor_options);
    options.interval_ns = 100000;
    options.pss = 1;
    options.pss_budget = 1;
    lapwing_monitor *monitor;
    CHECK(lapwing_monitor_create(&options, &monitor) == 0);
    CHECK(lapwing_monitor_start(monitor) == 0);
    return monitor;
}

static inline void capture(void)
{
    lapwing_profile *profile;
    CHECK(lapwing_profile_capture(&profile) == 0);
    lapwing_profile_free(profile);
}

static inline void print_json(void)
{
    lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
    options.format = LAPWING_FORMAT_JSON;
    CHECK(lapwing_report_print(stdout, &options) == 0);
}

#endif
