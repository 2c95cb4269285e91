/* Finds the steps in a series of ends, such as those of optimizers' steps. Where several *actors*
 * take turns, as a GAN's two optimizers do, a step is one turn of all of them. */
#ifndef LW_TORCH_STEP_CYCLE_H
#define LW_TORCH_STEP_CYCLE_H

#include "actors.h"
#include "step_log.h"

/* A moment, and where a thread's time had gone until then. */
struct step_clock {
    int64_t at_ns;
    int64_t parts_ns[LW_STEP_PARTS];
};

struct step_cycle {
    enum lw_step_end ends_with;
    uint64_t steps;
    uint64_t closer; /* The actor whose end is a step's. */
    /* Those that have ended in this step, and the latest end among them. */
    struct actors actors;
    uint64_t latest_actor;
    struct step_clock began, latest;
    bool first_may_grow;   /* No actor has yet had a second turn. */
    bool has_skipped;      /* In this step. */
    int64_t kept_other_ns; /* What other code had taken of this step by then. */
    int64_t skipped_in_first_ns;
    struct step_log *log;
};

/* Returns whether a step ended with it. */
bool step_cycle_note_end(struct step_cycle *cycle, uint64_t actor, const struct step_clock *now);

/* Forgets the step in progress. */
void step_cycle_restart(struct step_cycle *cycle, const struct step_clock *now);

/* Takes the time until `ended` out of the step in progress. What other code took before the step's
 * first such pass, as to save a checkpoint, stays in it. */
void step_cycle_skip_evaluation(struct step_cycle *cycle, const struct step_clock *ended);

/* Gives the first step back what was taken out of it. */
void step_cycle_restore_first(struct step_cycle *cycle);

#endif
