/* The calls that the Python half makes, through ctypes and with the GIL held. */
#include "abi.h"
#include "callback.h"
#include "open_calls.h"
#include "probe.h"

#include "api/private.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

/* A scope whose name is never merged with others: a model may have any number of layers. */
struct name {
    lapwing_site_ site;
    char text[];
};

EXPORTED const char *lapwing_torch_attach(void);
EXPORTED void lapwing_torch_warn(const char *code, const char *message);
EXPORTED struct name *lapwing_torch_name(const char *text);
EXPORTED void lapwing_torch_enter(struct name *name, enum lw_step_part part);
EXPORTED void lapwing_torch_enter_loader(struct name *name);
EXPORTED void lapwing_torch_enter_compiler(struct name *name, bool is_of_optimizer);
EXPORTED bool lapwing_torch_enter_inner_module(struct name *name);
EXPORTED void lapwing_torch_enter_outer_module(struct name *name, uint64_t model,
                                               bool has_gradients, bool is_evaluation);
EXPORTED void lapwing_torch_leave(void);
EXPORTED void lapwing_torch_identify_optimizer(uint64_t identity);

_Thread_local struct open_calls open_calls;

/* Returns null, or why this PyTorch cannot be recorded. */
const char *lapwing_torch_attach(void)
{
    static char lack[160];
    const char *missing = torch_calls_find();
    if (missing) {
        snprintf(lack, sizeof lack, "it lacks %s", missing);
        return lack;
    }
    const char *fault = probe_hook();
    if (fault)
        return fault;
    pthread_atfork(NULL, NULL, steps_forget);
    callback_add();
    return NULL;
}

void lapwing_torch_warn(const char *code, const char *message)
{
    lapwing_private_warn(code, message);
}

/* It is never freed. Null, which every call accepts, when memory runs out. */
struct name *lapwing_torch_name(const char *text)
{
    size_t bytes = strlen(text) + 1;
    struct name *name = calloc(1, sizeof *name + bytes);
    if (name)
        memcpy(name->text, text, bytes);
    return name;
}

static void push(struct name *name, enum lw_step_part part)
{
    open_calls_push(name && LAPWING_ON_() ? lapwing_scope_open_(&name->site, name->text) : 0, part);
}

void lapwing_torch_enter(struct name *name, enum lw_step_part part)
{
    push(name, part == LW_STEP_OTHER ? part : steps_enter(part));
}

void lapwing_torch_enter_loader(struct name *name)
{
    push(name, steps_enter_loader());
}

void lapwing_torch_enter_compiler(struct name *name, bool is_of_optimizer)
{
    push(name, steps_enter_compiler(is_of_optimizer));
}

/* Returns false, and enters nothing, unless a model's pass is in progress. */
bool lapwing_torch_enter_inner_module(struct name *name)
{
    if (!steps_is_in_model())
        return false;
    push(name, LW_STEP_OTHER);
    return true;
}

void lapwing_torch_enter_outer_module(struct name *name, uint64_t model, bool has_gradients,
                                      bool is_evaluation)
{
    push(name, steps_enter_module(model, (struct steps_pass){has_gradients, is_evaluation}));
}

void lapwing_torch_leave(void)
{
    open_calls_pop();
}

void lapwing_torch_identify_optimizer(uint64_t identity)
{
    steps_identify_optimizer(identity);
}
