/* A cycle counter that jumps. The kernel is asked to trap each read of it, and a handler answers
 * with the system's clock and an offset. Only x86-64 can do that. */
#include "host.h"

#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>

#define MILLISECOND 1000000LL
#define HOUR (3600000 * MILLISECOND)

/* Each read of either clock takes 10 ns, and nothing else takes any time unless it says so. */
static int64_t now_ns, wall_offset_ns, counter_offset_ns;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME)
        return (int)syscall(SYS_clock_gettime, clock, time);
    int64_t ns = (now_ns += 10) + (clock == CLOCK_REALTIME ? wall_offset_ns : 0);
    *time = (struct timespec){ns / 1000000000, ns % 1000000000};
    return 0;
}

static void answer_read(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
#ifdef __x86_64__
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    CHECK(memcmp((const void *)registers[REG_RIP], "\x0f\x31", 2) == 0);
    int64_t ticks = 3 * ((now_ns += 10) + counter_offset_ns);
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

SCENARIOS(SCENARIO(forwards), SCENARIO(far_forwards), SCENARIO(backwards),
          SCENARIO(vanish_forwards), SCENARIO(vanish_backwards))
