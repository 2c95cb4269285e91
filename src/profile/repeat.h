/* A row's figures in one run of the program, which is what a comparison takes as evidence.
 * profile.h includes this. */
#ifndef LW_PROFILE_REPEAT_H
#define LW_PROFILE_REPEAT_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* A scope's calls, or the values of a stat or a counter. Unlike a summary, it counts a call that
 * never ended, for as long as that is known to have lasted. */
struct lw_calls {
    double count, total, self; /* Only a scope has `self`. */
    /* The part of each that is a thread's first call, which may have been cold. Plain values have
     * none. */
    double first_count, first_total, first_self;
    /* Of the later calls, by nearest rank, so of under 100 it is the longest. With several
     * processes it is the highest of theirs. NaN if there is none. */
    double p99;
    /* The part of each that is known to lie in a warm-up. `p99` leaves those calls out, unless only
     * their count is known: then they are the first. */
    double warm_count, warm_total, warm_self;
};

static inline void lw_calls_add(struct lw_calls *sum, const struct lw_calls *more)
{
    sum->p99 = sum->count > 0 ? fmax(sum->p99, more->p99) : more->p99;
    sum->count += more->count;
    sum->total += more->total;
    sum->self += more->self;
    sum->first_count += more->first_count;
    sum->first_total += more->first_total;
    sum->first_self += more->first_self;
    sum->warm_count += more->warm_count;
    sum->warm_total += more->warm_total;
    sum->warm_self += more->warm_self;
}

/* A repeat is a set of processes whose lives overlap, such as one `lapwing run --append`, or one
 * run of a benchmark's command. A figure that the row does not have is NaN. */
struct lw_repeat {
    double started_ns; /* On the wall clock. All but the usage of a repeat share it. */
    uint64_t count;    /* Calls or runs that ended, or processes. */
    double time_ns;    /* A scope's self time in those, a phase's median run, or the wall time. */
    double cpu_ns, peak_rss, peak_pss, peak_gpu;
    /* Of a phase, only `count` and `total` are set: those of the process that spent longest in it.
     */
    struct lw_calls calls;
    uint32_t round; /* In a benchmark of commands. */
};

/* In the order they started. A recording of one process has none. */
struct lw_repeats {
    const struct lw_repeat *list;
    size_t count;
};

#endif
