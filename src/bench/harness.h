/* The phase harness, for a caller that learns only as it goes how many runs there will be. */
#ifndef LW_BENCH_HARNESS_H
#define LW_BENCH_HARNESS_H

#include <lapwing/phase.h>

/* Each member may be null. The callbacks are untimed, and get the phase's context. */
struct lw_phase_guide {
    const char *within;          /* A scope around each run's own. */
    lapwing_run_callback before; /* Just before each run. */
    /* After each run and the options' `after`. False ends the phase, as a success. */
    bool (*next)(void *context, int64_t run_ns, int64_t cpu_ns);
};

/* As lapwing_phase_run. The options' `runs` is then the most. */
int lw_phase_run_guided(const char *name, lapwing_run_callback callback, void *context,
                        const lapwing_phase_options *options, struct lw_phase_guide guide,
                        lapwing_phase_result *result);

#endif
