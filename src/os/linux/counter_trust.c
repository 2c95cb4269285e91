#include "os/linux/counter_trust.h"

#include "os/counter.h"
#include "os/linux/procfs.h"
#include "os/os.h"

#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define SOURCES "/sys/devices/system/clocksource/clocksource0/"

static bool lists(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\n'))
            return true;
    return false;
}

/* A hypervisor's clock that is the counter with a scale and an offset. */
static bool is_scaled_counter(const char *source)
{
    return lists(source, "kvm-clock") || lists(source, "xen") ||
           lists(source, "hyperv_clocksource_tsc_page");
}

bool lw_tsc_is_sound(struct lw_tsc_evidence evidence)
{
    if (lists(evidence.current_source, "tsc"))
        return true;
    return is_scaled_counter(evidence.current_source) && evidence.is_read_in_user_space &&
           evidence.is_invariant && evidence.has_fine_timers &&
           lists(evidence.available_sources, "tsc");
}

#ifdef __x86_64__

enum {
    TIMED_READS = 16,
    LIST_BYTES = 256
};

static bool is_invariant(void)
{
    const unsigned power_management = 0x80000007, invariant_tsc = 1U << 8;
    unsigned unused, features;
    return __get_cpuid(power_management, &unused, &unused, &unused, &features) &&
           features & invariant_tsc;
}

static bool has_fine_timers(void)
{
    struct timespec step;
    return clock_getres(CLOCK_MONOTONIC, &step) == 0 && step.tv_sec == 0 && step.tv_nsec == 1;
}

static uint64_t counter_in_order(void)
{
    lw_os_counter_fence();
    uint64_t ticks = lw_os_counter();
    lw_os_counter_fence();
    return ticks;
}

/* The page that holds the answer has no fixed place, and reading it can fault. But the vDSO falls
 * back to the system call, so it can be clearly the faster of the two only if it did not. */
static bool is_read_in_user_space(void)
{
    uint64_t usual = UINT64_MAX, by_kernel = UINT64_MAX;
    for (int i = 0; i < TIMED_READS; i++) {
        struct timespec now;
        uint64_t first = counter_in_order();
        clock_gettime(CLOCK_MONOTONIC, &now);
        uint64_t second = counter_in_order();
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
        uint64_t third = counter_in_order();
        usual = second - first < usual ? second - first : usual;
        by_kernel = third - second < by_kernel ? third - second : by_kernel;
    }
    return usual < by_kernel - by_kernel / 4;
}

static const char *counter_under(const char *source)
{
    char available[LIST_BYTES] = "";
    struct lw_tsc_evidence evidence = {.current_source = source, .available_sources = available};
    if (is_scaled_counter(source)) { /* The rest takes time, and matters only then. */
        lw_procfs_read(SOURCES "available_clocksource", available, sizeof available);
        evidence.is_invariant = is_invariant();
        evidence.has_fine_timers = has_fine_timers();
        evidence.is_read_in_user_space = is_read_in_user_space();
    }
    return lw_tsc_is_sound(evidence) ? "tsc" : NULL;
}

#elif defined(__aarch64__)

static const char *counter_under(const char *source)
{
    return lists(source, "arch_sys_counter") ? "cntvct" : NULL;
}

#else

static const char *counter_under(const char *source)
{
    (void)source;
    return NULL;
}

#endif

const char *lw_os_counter_name(void)
{
    char source[64];
    lw_procfs_read(SOURCES "current_clocksource", source, sizeof source);
    return counter_under(source);
}
