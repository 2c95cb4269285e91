#include "step_cycle.h"

#include <stddef.h>

static bool has_had_turn(const struct step_cycle *cycle, uint64_t actor)
{
    for (size_t i = 0; i < cycle->actor_count && i < STEP_CYCLE_ACTORS; i++)
        if (cycle->actors[i] == actor)
            return true;
    return false;
}

static void note_turn(struct step_cycle *cycle, uint64_t actor, const struct step_clock *now)
{
    if (cycle->actor_count < STEP_CYCLE_ACTORS)
        cycle->actors[cycle->actor_count] = actor;
    cycle->actor_count++;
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
    cycle->began = *now;
}

static void end_step(struct step_cycle *cycle, uint64_t closer, const struct step_clock *now)
{
    int64_t parts_ns[LW_STEP_PARTS];
    for (size_t part = 0; part < LW_STEP_PARTS; part++)
        parts_ns[part] = now->parts_ns[part] - cycle->began.parts_ns[part];
    step_log_add(cycle->log, cycle->began.at_ns, now->at_ns, parts_ns);
    cycle->steps++;
    cycle->closer = closer;
    cycle->actor_count = 0;
    cycle->began = *now;
}

bool step_cycle_note_end(struct step_cycle *cycle, uint64_t actor, const struct step_clock *now)
{
    if (!cycle->steps) {
        cycle->log = step_log_find(cycle->ends_with, actor, &cycle->first_may_grow);
        cycle->closer = actor;
    }
    if (cycle->first_may_grow && !has_had_turn(cycle, actor) &&
        cycle->actor_count < STEP_CYCLE_ACTORS) {
        grow_first(cycle, actor, now);
        return true;
    }
    if (cycle->first_may_grow)
        cycle->actor_count = 0;
    cycle->first_may_grow = false;
    /* A second turn without the closer's: the loop has changed, as when a new model is tuned. */
    if (has_had_turn(cycle, actor) || cycle->actor_count == STEP_CYCLE_ACTORS)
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
    cycle->began = *now;
    cycle->actor_count = 0;
    cycle->first_may_grow = false;
}

void step_cycle_skip_evaluation(struct step_cycle *cycle, const struct step_clock *ended,
                                uint64_t passes)
{
    if (ended->at_ns <= cycle->began.at_ns || (cycle->actor_count && !cycle->first_may_grow))
        return;
    step_log_add_evaluation(cycle->log, passes, ended->at_ns - cycle->began.at_ns);
    cycle->began = *ended;
}
