/* Preloaded, it gives several processes one clock, which is the file named by SHARED_CLOCK.
 * Time passes only when the test writes to that file, or a process sleeps.
 *
 * With SLEEP_HANDSHAKE, a sleep until some moment first writes a line to standard error, and waits
 * for one on standard input. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS INT64_C(1000000000)
#define EPOCH_NS (INT64_C(1) << 60) /* Where a double holds each multiple of 256 ns exactly. */

static volatile int64_t *now_ns(void)
{
    static int64_t *shared;
    const char *path = getenv("SHARED_CLOCK");
    if (!shared && path) {
        int file = open(path, O_RDWR | O_CLOEXEC);
        shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
    }
    if (!shared || shared == MAP_FAILED)
        abort();
    return shared;
}

static int64_t ns_of(const struct timespec *time)
{
    return time->tv_sec * SECOND_NS + time->tv_nsec;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID)
        return (int)syscall(SYS_clock_gettime, clock, time);
    int64_t ns = *now_ns() + (clock == CLOCK_REALTIME ? EPOCH_NS : 0);
    *time = (struct timespec){ns / SECOND_NS, ns % SECOND_NS};
    return 0;
}

int nanosleep(const struct timespec *length, struct timespec *left)
{
    (void)left;
    *now_ns() += ns_of(length);
    return 0;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    (void)clock;
    if (!(flags & TIMER_ABSTIME))
        return nanosleep(time, left);
    char answer;
    if (getenv("SLEEP_HANDSHAKE") && (write(2, "asleep\n", 7) != 7 || read(0, &answer, 1) != 1))
        abort();
    if (*now_ns() < ns_of(time))
        *now_ns() = ns_of(time);
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
