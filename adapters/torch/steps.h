/* Splits each thread's time into the parts of a step, and says when a step may have ended. */
#ifndef LW_TORCH_STEPS_H
#define LW_TORCH_STEPS_H

#include "step_cycle.h"

#define STEPS_COMPILER LW_STEP_PARTS

/* Only steps.c changes it. */
extern _Thread_local struct steps_thread {
    bool is_in_loss; /* No part is open, and a pass of a model awaits its backward pass. */
    bool awaits_backward;
    bool awaits_optimizer; /* A backward pass has run since an optimizer's step last began. */
    bool has_begun;
    bool has_run_model;
    bool has_run_module;    /* If not, all of the model counts as its loss. */
    bool has_trained;       /* In this step. */
    enum lw_step_part part; /* Where its time is going. */
    uint32_t depths[STEPS_COMPILER + 1];
    struct {
        bool has_optimizer; /* An optimizer's step was compiled, and so has no record. */
        bool is_in_optimizer, is_in_pass;
        bool ended[LW_STEP_ENDS]; /* Inside that pass, which may be a whole step. */
    } compiled;
    struct step_clock clock;
    uint64_t optimizer, model; /* Of the outermost open call, if that may end a step; else 0. */
    struct steps_pass {
        bool has_gradients, is_evaluation;
    } pass;
    struct {
        struct actors models, earlier_models; /* Since the last step, and in that step. */
        uint64_t first_model; /* The one that was set apart before any step, or 0. */
    } evaluation;
    struct step_cycle cycles[LW_STEP_ENDS];
} steps_thread __attribute__((visibility("hidden")));

/* Each returns what to give steps_leave, which does nothing for LW_STEP_OTHER. Where parts nest,
 * time goes to the first of communication, data, backward, forward and the optimizer. */
enum lw_step_part steps_enter(enum lw_step_part part);
enum lw_step_part steps_enter_optimizer(uint64_t identity);
enum lw_step_part steps_enter_region(uint64_t identity, bool has_gradients);
enum lw_step_part steps_enter_loader(void); /* As a data loader starts its workers. */
/* The compiler runs passes of its own, so until it is left no other part begins. */
enum lw_step_part steps_enter_compiler(bool is_of_optimizer);
void steps_leave(enum lw_step_part part);

/* A module that no other has called. `model` is 0 for one such as a loss or a transform. */
enum lw_step_part steps_enter_module(uint64_t model, struct steps_pass pass);

/* Gives the optimizer that has just begun a step a better identity than its class. */
void steps_identify_optimizer(uint64_t identity);

/* Whether an operator that begins now is part of a loss that no module computes. */
static inline bool steps_is_in_loss(void)
{
    return steps_thread.is_in_loss;
}

static inline bool steps_is_in_model(void)
{
    const uint32_t *depths = steps_thread.depths;
    return depths[LW_STEP_FORWARD] || depths[LW_STEP_BACKWARD];
}

/* In a forked child, whose steps are its own. */
void steps_forget(void);

#endif
