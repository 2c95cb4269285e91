#include "steps.h"

#include <lapwing/base.h>

#include <string.h>

_Thread_local struct steps_thread steps_thread;

/* Frameworks such as Lightning run the passes inside the optimizer's step. */
static enum lw_step_part innermost_part(const struct steps_thread *thread)
{
    static const enum lw_step_part order[] = {LW_STEP_COMMUNICATION, LW_STEP_DATA, LW_STEP_BACKWARD,
                                              LW_STEP_FORWARD, LW_STEP_OPTIMIZER};
    if (thread->compiled.is_in_optimizer)
        return LW_STEP_OPTIMIZER;
    for (size_t i = 0; i < sizeof order / sizeof *order; i++)
        if (thread->depths[order[i]])
            return order[i];
    return LW_STEP_OTHER;
}

static void begin_first_step(struct steps_thread *thread)
{
    thread->has_begun = true;
    thread->part = LW_STEP_OTHER;
    thread->clock = (struct step_clock){.at_ns = lapwing_now_ns()};
    for (enum lw_step_end end = 0; end < LW_STEP_ENDS; end++)
        thread->cycles[end] = (struct step_cycle){.ends_with = end, .began = thread->clock};
}

/* An optimizer's step that turns out to run the passes has not yet done any work of its own. */
static enum lw_step_part part_to_charge(const struct steps_thread *thread)
{
    if (thread->part != LW_STEP_OPTIMIZER || !thread->depths[LW_STEP_OPTIMIZER] ||
        !steps_is_in_model() || thread->awaits_optimizer || thread->compiled.is_in_pass)
        return thread->part;
    return thread->awaits_backward ? LW_STEP_FORWARD : LW_STEP_OTHER;
}

static void follow_part(struct steps_thread *thread)
{
    enum lw_step_part part = innermost_part(thread);
    thread->is_in_loss = thread->awaits_backward && part == LW_STEP_OTHER;
    if (part == thread->part)
        return;
    int64_t now = lapwing_now_ns();
    thread->clock.parts_ns[part_to_charge(thread)] += now - thread->clock.at_ns;
    thread->clock.at_ns = now;
    thread->part = part;
}

/* A collective may come long before the loop, as when the ranks first meet. */
enum lw_step_part steps_enter(enum lw_step_part part)
{
    struct steps_thread *thread = &steps_thread;
    if (thread->depths[STEPS_COMPILER] || (!thread->has_begun && part == LW_STEP_COMMUNICATION))
        return LW_STEP_OTHER;
    if (!thread->has_begun)
        begin_first_step(thread);
    thread->depths[part]++;
    follow_part(thread);
    if (part == LW_STEP_BACKWARD) {
        thread->has_trained = thread->has_run_model = thread->awaits_optimizer = true;
        thread->awaits_backward = !thread->has_run_module;
    }
    return part;
}

static bool is_idle(const struct steps_thread *thread)
{
    return (!thread->has_begun || thread->part == LW_STEP_OTHER) && !thread->depths[STEPS_COMPILER];
}

enum lw_step_part steps_enter_compiler(bool is_of_optimizer)
{
    steps_thread.compiled.has_optimizer |= is_of_optimizer;
    return steps_enter(STEPS_COMPILER);
}

enum lw_step_part steps_enter_optimizer(uint64_t identity)
{
    struct steps_thread *thread = &steps_thread;
    if (is_idle(thread) || (thread->compiled.is_in_pass && !thread->depths[LW_STEP_OPTIMIZER]))
        thread->optimizer = identity;
    if (!thread->depths[LW_STEP_OPTIMIZER])
        thread->awaits_optimizer = false;
    return steps_enter(LW_STEP_OPTIMIZER);
}

void steps_identify_optimizer(uint64_t identity)
{
    if (steps_thread.optimizer && steps_thread.depths[LW_STEP_OPTIMIZER] == 1)
        steps_thread.optimizer = identity;
}

/* What a program reads before it first runs a model, as to find the data's mean, is in no step. */
enum lw_step_part steps_enter_loader(void)
{
    if (!steps_thread.has_run_model && is_idle(&steps_thread))
        begin_first_step(&steps_thread);
    return steps_enter(LW_STEP_DATA);
}

enum lw_step_part steps_enter_module(uint64_t model, struct steps_pass pass)
{
    struct steps_thread *thread = &steps_thread;
    if (!model || thread->depths[LW_STEP_DATA] || thread->depths[STEPS_COMPILER])
        return thread->awaits_backward ? steps_enter(LW_STEP_FORWARD) : LW_STEP_OTHER;
    steps_enter(LW_STEP_FORWARD);
    thread->model = model;
    thread->pass = pass;
    thread->has_run_model = thread->has_run_module = true;
    thread->has_trained |= pass.has_gradients;
    return LW_STEP_FORWARD;
}

/* A compiled function hides the modules that it calls, and so stands for them. A compiled optimizer
 * is the first region without gradients after a backward pass. */
enum lw_step_part steps_enter_region(uint64_t identity, bool has_gradients)
{
    struct steps_thread *thread = &steps_thread;
    if (thread->depths[LW_STEP_OPTIMIZER] || thread->depths[LW_STEP_BACKWARD] ||
        thread->depths[STEPS_COMPILER])
        return LW_STEP_OTHER;
    if (thread->compiled.has_optimizer && thread->awaits_optimizer && !has_gradients) {
        thread->compiled.is_in_optimizer = true;
        return steps_enter_optimizer(identity);
    }
    if (steps_is_in_model())
        return LW_STEP_OTHER;
    enum lw_step_part part =
        steps_enter_module(identity, (struct steps_pass){.has_gradients = has_gradients});
    thread->compiled.is_in_pass = thread->model != 0;
    return part;
}

static bool has_training_steps(const struct steps_thread *thread)
{
    return thread->cycles[LW_STEP_ENDS_WITH_BACKWARD].steps ||
           thread->cycles[LW_STEP_ENDS_WITH_OPTIMIZER].steps;
}

static void restore_first_step(struct steps_thread *thread)
{
    thread->evaluation.first_model = 0;
    for (enum lw_step_end end = LW_STEP_ENDS_WITH_BACKWARD; end < LW_STEP_ENDS; end++)
        step_cycle_restore_first(&thread->cycles[end]);
}

/* A model that the last step evaluated too, as a teacher or an agent, is part of the step. Before
 * the first, one that runs twice is set apart until the second step shows that it is such a one. */
static void note_evaluation(struct steps_thread *thread, uint64_t model)
{
    bool is_repeated = actors_have(&thread->evaluation.models, model);
    if (!is_repeated)
        actors_add(&thread->evaluation.models, model);
    bool is_usual = has_training_steps(thread)
                        ? actors_have(&thread->evaluation.earlier_models, model) ||
                              actors_are_full(&thread->evaluation.earlier_models)
                        : !is_repeated;
    if (is_usual && model == thread->evaluation.first_model)
        restore_first_step(thread);
    if (is_usual || thread->has_trained)
        return;
    if (!has_training_steps(thread))
        thread->evaluation.first_model = model;
    for (enum lw_step_end end = LW_STEP_ENDS_WITH_BACKWARD; end < LW_STEP_ENDS; end++)
        step_cycle_skip_evaluation(&thread->cycles[end], &thread->clock);
}

static void age_evaluation(struct steps_thread *thread)
{
    struct actors *models = &thread->evaluation.models,
                  *earlier = &thread->evaluation.earlier_models;
    if (!actors_have(models, thread->evaluation.first_model))
        thread->evaluation.first_model = 0;
    earlier->count = models->count;
    memcpy(earlier->list, models->list, models->count * sizeof *models->list);
}

/* Inference goes on being followed between steps of training, since it may take most of the run. */
static bool is_followed(const struct steps_thread *thread, enum lw_step_end end)
{
    if (end == LW_STEP_ENDS_WITH_FORWARD)
        return !thread->has_trained || !has_training_steps(thread);
    return end == LW_STEP_ENDS_WITH_OPTIMIZER || !thread->cycles[LW_STEP_ENDS_WITH_OPTIMIZER].steps;
}

static void begin_training_step(struct steps_thread *thread)
{
    if (thread->has_trained) /* A first step ends with its backward pass, and again after. */
        age_evaluation(thread);
    thread->has_trained = false;
    thread->is_in_loss = thread->awaits_backward = !thread->has_run_module;
    thread->evaluation.models.count = 0;
    step_cycle_restart(&thread->cycles[LW_STEP_ENDS_WITH_FORWARD], &thread->clock);
}

static void note_end(struct steps_thread *thread, enum lw_step_end end, uint64_t actor)
{
    thread->compiled.ended[end] = thread->compiled.is_in_pass;
    if (thread->part == LW_STEP_OTHER && is_followed(thread, end) &&
        step_cycle_note_end(&thread->cycles[end], actor, &thread->clock) &&
        end != LW_STEP_ENDS_WITH_FORWARD)
        begin_training_step(thread);
}

static void end_pass(struct steps_thread *thread)
{
    uint64_t model = thread->model;
    thread->model = 0;
    thread->awaits_backward |= thread->pass.has_gradients;
    thread->is_in_loss = thread->awaits_backward && thread->part == LW_STEP_OTHER;
    if (thread->pass.is_evaluation)
        note_evaluation(thread, model);
    thread->compiled.is_in_pass = false;
    for (enum lw_step_end end = LW_STEP_ENDS_WITH_OPTIMIZER; end > LW_STEP_ENDS_WITH_FORWARD; end--)
        if (thread->compiled.ended[end])
            note_end(thread, end, model);
    note_end(thread, LW_STEP_ENDS_WITH_FORWARD, model);
}

void steps_leave(enum lw_step_part part)
{
    struct steps_thread *thread = &steps_thread;
    if (part == LW_STEP_OTHER || !thread->depths[part] || --thread->depths[part])
        return;
    thread->compiled.is_in_optimizer &= part != LW_STEP_OPTIMIZER;
    follow_part(thread);
    if (part == LW_STEP_FORWARD && thread->model) {
        end_pass(thread);
    } else if (part == LW_STEP_BACKWARD) {
        note_end(thread, LW_STEP_ENDS_WITH_BACKWARD, 1);
    } else if (part == LW_STEP_OPTIMIZER && thread->optimizer) {
        note_end(thread, LW_STEP_ENDS_WITH_OPTIMIZER, thread->optimizer);
        thread->optimizer = 0;
    }
}

void steps_forget(void)
{
    memset(&steps_thread, 0, sizeof steps_thread);
    step_log_forget();
}
