#include "callback.h"

#include "abi.h"
#include "collectives.h"
#include "open_calls.h"
#include "steps.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

#define STARTS_WITH(text, prefix) (strncmp(text, prefix, sizeof(prefix) - 1) == 0)

/* A record that is no operator. The program may end it out of turn, or on another thread. */
struct range {
    struct torch_context context;
    uint32_t token;
    enum lw_step_part part;
    const struct steps_thread *owner;
    bool is_collective;
};

static void free_range(struct torch_context *context)
{
    free(context);
}

static void keep(struct torch_context *context)
{
    (void)context;
}

static const struct torch_context_methods range_methods = {keep, free_range};
static const struct torch_context_methods ignored_methods = {keep, keep};
static struct torch_context ignored = {&ignored_methods};

static enum lw_step_part enter_part(const char *name)
{
    if (STARTS_WITH(name, "enumerate(DataLoader)#"))
        return steps_enter(LW_STEP_DATA);
    if (STARTS_WITH(name, "Optimizer.step#"))
        return steps_enter_optimizer(lw_hash_text(name));
    if (STARTS_WITH(name, "Optimizer.zero_grad#"))
        return steps_enter(LW_STEP_OPTIMIZER);
    if (STARTS_WITH(name, "Torch-Compiled Region"))
        return steps_enter_region(lw_hash_text(name), torch_calls.records_gradients());
    return LW_STEP_OTHER;
}

/* torch.profiler numbers each of its steps, which would give each a tree of its own. */
static const char *scope_name(const char *name)
{
    return STARTS_WITH(name, "ProfilerStep#") ? "ProfilerStep" : name;
}

static struct torch_context *start_range(const struct torch_record *record, const char *name)
{
    struct range *range = torch_calls.is_async(record) ? NULL : malloc(sizeof *range);
    if (!range)
        return &ignored;
    *range = (struct range){
        {&range_methods}, 0, enter_part(name), &steps_thread, collectives_enter(name)};
    range->token = LAPWING_ON_() ? lapwing_scope_open_dynamic_(scope_name(name)) : 0;
    return &range->context;
}

static void end_range(const struct range *range)
{
    if (range->token)
        lapwing_scope_close_(range->token);
    if (range->owner == &steps_thread)
        steps_leave(range->part);
    if (range->owner == &steps_thread && range->is_collective)
        collectives_leave();
}

/* An operator ends in turn on its own thread, so it needs no context. */
static struct torch_context *start(const struct torch_record *record)
{
    const char *name = torch_calls.name(record);
    if (!STARTS_WITH(name, "aten::"))
        return start_range(record, name);
    enum lw_step_part part = steps_is_in_loss() && torch_calls.records_gradients()
                                 ? steps_enter(LW_STEP_FORWARD)
                                 : LW_STEP_OTHER;
    open_calls_push(LAPWING_ON_() ? lapwing_scope_open_dynamic_(name) : 0, part);
    return NULL;
}

TORCH_DEFINE_START(callback_start, start)

static void end(const struct torch_record *record, struct torch_context *context)
{
    (void)record;
    if (!context)
        open_calls_pop();
    else if (context != &ignored)
        end_range((const struct range *)context);
}

void callback_add(void)
{
    torch_calls.add_global_callback(torch_callback_of((void (*)(void))callback_start, end));
}
