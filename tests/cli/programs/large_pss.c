/* Holds more memory than a watcher reads exactly: 400 MiB that two children share, and 200 MiB of
 * its own. It prints the kernel's PSS, a phase's with one thread, and a phase's and a monitor's
 * with two. After each figure comes whether it is marked as an estimate. */
#include <lapwing/lapwing.h>

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void hold(size_t mebibytes, int protection)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    if (mmap(NULL, mebibytes << 20, protection, flags, -1, 0) == MAP_FAILED)
        _exit(1);
}

static int rest(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    return 0;
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void print_phase(const char *name)
{
    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    options.runs = 1;
    options.pss = LAPWING_READ_ENDS;
    lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result);
    lapwing_phase_run(name, rest, NULL, &options, &result);
    printf("%lld %d\n", (long long)result.end_pss_bytes, result.pss_estimated);
    lapwing_phase_result_free(&result);
}

int main(void)
{
    int ends[2];
    if (pipe(ends) != 0)
        return 1;
    hold(400, PROT_READ | PROT_WRITE);
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            close(ends[1]);
            _exit((int)read(ends[0], &i, 1));
        }
    }
    hold(200, PROT_READ | PROT_WRITE);
    hold(300, PROT_READ); /* The kernel's page of zeros, which is in no RSS. */
    printf("%lld 0\n", (long long)lapwing_memory_pss_bytes());
    print_phase("alone");

    pthread_t thread;
    if (pthread_create(&thread, NULL, idle, NULL) != 0)
        return 1;
    lapwing_monitor_options options = LAPWING_INIT(lapwing_monitor_options);
    options.pss = true;
    lapwing_monitor *monitor;
    if (lapwing_monitor_create(&options, &monitor) != 0 || lapwing_monitor_start(monitor) != 0)
        return 1;
    print_phase("threaded");
    lapwing_monitor_stop(monitor);
    lapwing_monitor_figures figures = LAPWING_INIT(lapwing_monitor_figures);
    lapwing_monitor_read(monitor, &figures);
    printf("%lld %d\n", (long long)figures.peak_pss_bytes, figures.pss_estimated);
    lapwing_monitor_free(monitor);
    close(ends[1]);
    while (wait(NULL) > 0) {
    }
    return 0;
}
