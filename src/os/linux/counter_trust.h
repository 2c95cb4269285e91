/* Whether the x86 cycle counter keeps time as well as the kernel's own clock does. */
#ifndef LW_OS_LINUX_COUNTER_TRUST_H
#define LW_OS_LINUX_COUNTER_TRUST_H

#include <stdbool.h>

struct lw_tsc_evidence {
    /* As sysfs gives them. Empty if they could not be read. */
    const char *current_source, *available_sources;
    /* The processor promises one rate, in every power state and on every host of a migration. */
    bool is_invariant;
    /* Without these, the kernel goes on listing a source that it has found to be unstable. */
    bool has_fine_timers;
    /* CLOCK_MONOTONIC is read without a system call. A hypervisor's clock allows that only while
     * one formula turns any CPU's counter into the time, so the counters agree. */
    bool is_read_in_user_space;
};

bool lw_tsc_is_sound(struct lw_tsc_evidence evidence);

#endif
