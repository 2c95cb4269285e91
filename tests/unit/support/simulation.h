/* Made-up machines for the trial engine to measure, on a clock of their own. */
#ifndef LW_TESTS_SIMULATION_H
#define LW_TESTS_SIMULATION_H

#include "base/hash.h"
#include "bench/trial.h"

#include <math.h>

enum {
    MOST_SIMULATED = 4
};

/* Each figure is in the logarithm of a run's time, so 0.05 is about 5%. */
struct machine {
    const char *name;
    double noise;  /* The deviation of each run's own noise, */
    bool heavy;    /* which is then Student's t with 2 degrees of freedom. */
    double stalls; /* The share of runs that take up to five times as long. */
    double drift;  /* For each second. */
    double shared,
        shared_memory;      /* A wander of all candidates, and its correlation from run to run. */
    double own, own_memory; /* The same of each candidate. */
    double luck;            /* The deviation between processes. */
    bool spells;            /* Other work comes and goes, and delays half the runs. */
    double cold;            /* In a fresh process. It falls by a tenth with each run. */
};

struct simulation {
    const struct machine *machine;
    uint64_t random;
    double run_ns, ratios[MOST_SIMULATED];
    int64_t now_ns;
    double shared, own[MOST_SIMULATED], luck[MOST_SIMULATED], cold[MOST_SIMULATED];
    bool in_spell;
    struct lw_trial_candidate candidates[MOST_SIMULATED];
};

static inline double draw_uniform(struct simulation *simulation)
{
    simulation->random += 0x9e3779b97f4a7c15ULL;
    return ((double)(lw_hash_mix(lw_hash_mix(simulation->random)) >> 11) + 0.5) / 0x1p53;
}

static inline double draw_normal(struct simulation *simulation)
{
    double radius = sqrt(-2 * log(draw_uniform(simulation)));
    return radius * cos(2 * M_PI * draw_uniform(simulation));
}

static inline double draw_noise(struct simulation *simulation)
{
    if (!simulation->machine->heavy)
        return draw_normal(simulation);
    double p = draw_uniform(simulation);
    return fmin(fmax((2 * p - 1) / sqrt(2 * p * (1 - p)), -60), 60);
}

static inline double wander(struct simulation *simulation, double *state, double deviation,
                            double memory)
{
    if (deviation > 0)
        *state = memory * *state + deviation * sqrt(1 - memory * memory) * draw_normal(simulation);
    return *state;
}

static inline int simulate_run(void *context, const struct lw_trial_turn *turn,
                               struct lw_trial_measurement *measured)
{
    struct simulation *simulation = context;
    const struct machine *machine = simulation->machine;
    size_t i = turn->candidate;
    double excess = machine->noise * draw_noise(simulation);
    excess += wander(simulation, &simulation->shared, machine->shared, machine->shared_memory);
    excess += wander(simulation, &simulation->own[i], machine->own, machine->own_memory);
    excess += machine->drift * (double)simulation->now_ns / 1e9 + simulation->luck[i];
    excess += simulation->cold[i];
    simulation->cold[i] *= 0.9;
    if (draw_uniform(simulation) < machine->stalls)
        excess += log1p(4 * draw_uniform(simulation));
    simulation->in_spell ^= machine->spells && draw_uniform(simulation) < 0.02;
    if (simulation->in_spell && draw_uniform(simulation) < 0.5)
        excess += log1p(draw_uniform(simulation));
    measured->wall_ns = llround(simulation->run_ns * simulation->ratios[i] * exp(excess));
    simulation->now_ns += measured->wall_ns;
    return 0;
}

static inline int simulate_start(void *context, uint32_t block)
{
    struct simulation *simulation = context;
    for (size_t i = 0; i < MOST_SIMULATED; i++) {
        simulation->luck[i] = simulation->machine->luck * draw_normal(simulation);
        simulation->cold[i] = simulation->machine->cold;
        if (block == 0)
            simulation->own[i] = simulation->machine->own * draw_normal(simulation);
    }
    if (block == 0)
        simulation->shared = simulation->machine->shared * draw_normal(simulation);
    return 0;
}

static inline int64_t simulated_now(void *context)
{
    return ((struct simulation *)context)->now_ns;
}

/* A plan with every default, for a 10 ms run. Each later candidate takes `ratio` times as long. */
static inline struct lw_trial_plan simulate(struct simulation *simulation,
                                            const struct machine *machine, size_t count,
                                            double ratio, uint64_t seed)
{
    static const char *const names[MOST_SIMULATED] = {"a", "b", "c", "d"};
    *simulation =
        (struct simulation){.machine = machine, .random = lw_hash_mix(~seed), .run_ns = 1e7};
    for (size_t i = 0; i < count; i++) {
        simulation->ratios[i] = i ? ratio : 1;
        simulation->candidates[i] =
            (struct lw_trial_candidate){names[i], simulate_run, simulation, 0};
    }
    return (struct lw_trial_plan){.kind = LW_TRIAL_COMMANDS,
                                  .candidates = simulation->candidates,
                                  .candidate_count = count,
                                  .seed = seed + 1,
                                  .blocks = machine->luck > 0 ? 5 : 0,
                                  .begin_block = simulate_start,
                                  .now_ns = simulated_now,
                                  .context = simulation};
}

#endif
