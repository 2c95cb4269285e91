#include "step_cycle.h"

#include <stddef.h>

static void begin_step(struct step_cycle *cycle, const struct step_clock *now)
{
    cycle->began = *now;
    cycle->has_skipped = false;
}

static void note_turn(struct step_cycle *cycle, uint64_t actor, const struct step_clock *now)
{
    actors_add(&cycle->actors, actor);
    cycle->latest = *now;
    cycle->latest_actor = actor;
}

/* The first step is recorded at once, lest there be no other, and grows with each new actor. */
static void grow_first(struct step_cycle *cycle, uint64_t actor, const struct step_clock *now)
{
    step_log_grow_first(cycle->log, now->at_ns - cycle->began.at_ns);
    note_turn(cycle, actor, now);
    cycle->steps = 1;
    cycle->closer = actor;
    begin_step(cycle, now);
}

static void end_step(struct step_cycle *cycle, uint64_t closer, const struct step_clock *now)
{
    int64_t parts_ns[LW_STEP_PARTS];
    for (size_t part = 0; part < LW_STEP_PARTS; part++)
        parts_ns[part] = now->parts_ns[part] - cycle->began.parts_ns[part];
    step_log_add(cycle->log, cycle->began.at_ns, now->at_ns, parts_ns);
    cycle->steps++;
    cycle->closer = closer;
    cycle->actors.count = 0;
    begin_step(cycle, now);
}

bool step_cycle_note_end(struct step_cycle *cycle, uint64_t actor, const struct step_clock *now)
{
    if (!cycle->steps) {
        cycle->log = step_log_find(cycle->ends_with, actor, &cycle->first_may_grow);
        cycle->closer = actor;
    }
    if (cycle->first_may_grow && !actors_have(&cycle->actors, actor) &&
        !actors_are_full(&cycle->actors)) {
        grow_first(cycle, actor, now);
        return true;
    }
    if (cycle->first_may_grow)
        cycle->actors.count = 0;
    cycle->first_may_grow = false;
    /* A second turn without the closer's: the loop has changed, as when a new model is tuned. */
    if (actors_have(&cycle->actors, actor) || actors_are_full(&cycle->actors))
        end_step(cycle, cycle->latest_actor, &cycle->latest);
    if (actor != cycle->closer) {
        note_turn(cycle, actor, now);
        return false;
    }
    end_step(cycle, actor, now);
    return true;
}

void step_cycle_restart(struct step_cycle *cycle, const struct step_clock *now)
{
    begin_step(cycle, now);
    cycle->actors.count = 0;
    cycle->first_may_grow = false;
}

void step_cycle_skip_evaluation(struct step_cycle *cycle, const struct step_clock *ended)
{
    if (ended->at_ns <= cycle->began.at_ns || (cycle->actors.count && !cycle->first_may_grow))
        return;
    if (!cycle->has_skipped)
        cycle->kept_other_ns =
            ended->parts_ns[LW_STEP_OTHER] - cycle->began.parts_ns[LW_STEP_OTHER];
    cycle->has_skipped = true;
    int64_t skipped_ns = ended->at_ns - cycle->began.at_ns - cycle->kept_other_ns;
    step_log_add_evaluation(cycle->log, skipped_ns);
    cycle->skipped_in_first_ns += cycle->steps ? 0 : skipped_ns;
    cycle->began = *ended;
    cycle->began.at_ns -= cycle->kept_other_ns;
    cycle->began.parts_ns[LW_STEP_OTHER] -= cycle->kept_other_ns;
}

void step_cycle_restore_first(struct step_cycle *cycle)
{
    if (cycle->steps)
        step_log_grow_first(cycle->log, cycle->skipped_in_first_ns);
    else
        cycle->began.at_ns -= cycle->skipped_in_first_ns;
    cycle->skipped_in_first_ns = 0;
}
