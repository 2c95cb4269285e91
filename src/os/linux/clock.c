#include "os/linux/procfs.h"
#include "os/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND 1000000000

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t lw_os_monotonic_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t lw_os_wall_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

const char *lw_os_counter_name(void)
{
    char source[32];
    lw_procfs_read("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                   sizeof source);
#if defined(__x86_64__)
    return strcmp(source, "tsc\n") == 0 ? "tsc" : NULL;
#elif defined(__aarch64__)
    return strcmp(source, "arch_sys_counter\n") == 0 ? "cntvct" : NULL;
#else
    return NULL;
#endif
}

void lw_os_sleep_until(int64_t monotonic_ns)
{
    struct timespec until = {monotonic_ns / NS_PER_SECOND, monotonic_ns % NS_PER_SECOND};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR) {
    }
}

/* The kernel's encoding: the inverted id, then "per thread" (4) and "scheduler time" (2). */
static clockid_t thread_clock(long id)
{
    return (clockid_t)(~(unsigned long)id << 3 | 6);
}

/* The process's clock sums what the scheduler last noted for each thread, which for one running
 * elsewhere is up to a tick old. Reading that thread's own clock brings the note up to date. */
static void settle_running_threads(void)
{
    int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    alignas(struct dirent64) char entries[2048];
    long length;
    while ((length = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        for (long at = 0; at < length;) {
            unsigned short entry_bytes;
            memcpy(&entry_bytes, entries + at + offsetof(struct dirent64, d_reclen),
                   sizeof entry_bytes);
            long id = strtol(entries + at + offsetof(struct dirent64, d_name), NULL, 10);
            if (id > 0)
                read_clock(thread_clock(id));
            at += entry_bytes;
        }
    }
    close(folder);
}

int64_t lw_os_process_cpu_ns(void)
{
    /* Opening a file would be a cancellation point, which a phase's destructor must not be. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    settle_running_threads();
    pthread_setcancelstate(cancel_state, &cancel_state);
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}
