/* A cycle counter that jumps or changes its rate. The kernel is asked to trap each read of it, and
 * a handler answers with the system's clock and an offset. Only x86-64 can do that. */
#include "host.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>

#define MILLISECOND 1000000LL
#define HOUR (3600000 * MILLISECOND)

/* Each read of either clock takes 10 ns, and nothing else takes any time unless it says so. */
static int64_t now_ns, wall_offset_ns, counter_offset_ns;

static int64_t ticks_per_ns = 3;
static bool vdso_falls_back;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* Asking the kernel itself for the time takes 100 ns. */
long syscall(long number, ...)
{
    static long (*real)(long, ...);
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "syscall");
    long words[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_clock_gettime && (clockid_t)words[0] == CLOCK_MONOTONIC)
        now_ns += 100;
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME)
        return (int)syscall(SYS_clock_gettime, clock, time);
    if (vdso_falls_back)
        syscall(SYS_clock_gettime, clock, time);
    int64_t ns = (now_ns += 10) + (clock == CLOCK_REALTIME ? wall_offset_ns : 0);
    *time = (struct timespec){ns / 1000000000, ns % 1000000000};
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void answer_read(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
#ifdef __x86_64__
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    CHECK(memcmp((const void *)registers[REG_RIP], "\x0f\x31", 2) == 0);
    int64_t ticks = ticks_per_ns * ((now_ns += 10) + counter_offset_ns);
    registers[REG_RAX] = ticks & 0xffffffff;
    registers[REG_RDX] = ticks >> 32;
    registers[REG_RIP] += 2;
#endif
}

static void take_over_counter(void)
{
    now_ns = 1000 * HOUR;
    wall_offset_ns = time(NULL) * 1000 * MILLISECOND - 1100 * HOUR;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer_read, .sa_flags = SA_SIGINFO},
              NULL);
    CHECK(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
}

static void step(int64_t jump_ns)
{
    LAPWING_SCOPE("step");
    now_ns += MILLISECOND;
    counter_offset_ns += jump_ns;
}

static void wait_for(int64_t ns)
{
    LAPWING_SCOPE("wait");
    now_ns += ns;
}

/* It is 10 hours old when the counter jumps, and then has a call that is longer than the jump. */
static void run(int64_t jump_ns)
{
    take_over_counter();
    LAPWING_SCOPE("whole");
    wait_for(10 * HOUR);
    for (int i = 0; i < 11; i++)
        step(i == 5 ? jump_ns : 0);
    wait_for(2 * HOUR);
}

static void forwards(void)
{
    run(HOUR);
}

static void far_forwards(void)
{
    run(100000 * HOUR);
}

static void backwards(void)
{
    run(-900 * HOUR);
}

static void vanish_after(int64_t jump_ns)
{
    take_over_counter();
    call("ended");
    LAPWING_BEGIN("before");
    for (int i = 0; i < 11; i++)
        step(i == 5 ? jump_ns : 0);
    LAPWING_BEGIN("after");
    _exit(0);
}

static void vanish_forwards(void)
{
    vanish_after(HOUR);
}

static void vanish_backwards(void)
{
    vanish_after(-HOUR);
}

static void steady(void)
{
    run(0);
}

static void steady_without_vdso(void)
{
    vdso_falls_back = true;
    run(0);
}

/* The counter goes on from where it was. */
static void change_rate(int64_t rate)
{
    take_over_counter();
    for (int i = 0; i < 11; i++)
        step(0);
    counter_offset_ns = ticks_per_ns * now_ns / rate - now_ns;
    ticks_per_ns = rate;
    wait_for(MILLISECOND);
}

static void faster(void)
{
    change_rate(4);
}

static void slower(void)
{
    change_rate(2);
}

SCENARIOS(SCENARIO(steady), SCENARIO(steady_without_vdso), SCENARIO(faster), SCENARIO(slower),
          SCENARIO(forwards), SCENARIO(far_forwards), SCENARIO(backwards),
          SCENARIO(vanish_forwards), SCENARIO(vanish_backwards))
