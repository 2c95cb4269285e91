/* All that a model runtime has to provide. An adapter defines `runtime`, and linking it with the
 * rest of this folder gives a worker.
 *
 * The calls come from one thread, in this order:
 *
 *     open, load, prepare, (run, reset)..., [run, outputs | predictions], close
 *
 * One that fails says why with STATUS_FAIL, and may first name a remedy with status_advise. After
 * that only `close` follows.
 *
 * By the end of `prepare` an adapter has recorded the facts "threads", "precision" and "instruction
 * sets", as the runtime really has them. */
#ifndef LW_WORKER_RUNTIME_H
#define LW_WORKER_RUNTIME_H

#include "worker/inputs/inputs.h"
#include "worker/operator_events.h"
#include "worker/outputs.h"
#include "worker/predictions.h"
#include "worker/settings.h"

#include <limits.h>

/* The adapter's own state for one model. */
struct session;

struct runtime_facts {
    struct text backend;    /* Such as "onnxruntime 1.22.0". */
    char library[PATH_MAX]; /* The file that was loaded, or empty. */
    bool uses_device;       /* The model runs somewhere other than on the CPU. */
};

/* The parts of a language model's run. */
struct runtime_tokens {
    uint32_t prompt_tokens, new_tokens, depth;
    int64_t first_ns;       /* -1 without a prompt. */
    const int64_t *next_ns; /* For each new token. */
};

static inline int64_t runtime_stage_ns(const struct runtime_tokens *tokens, enum lw_stage stage)
{
    if (stage == LW_STAGE_PROMPT)
        return tokens->prompt_tokens ? tokens->first_ns : 0;
    int64_t sum_ns = 0;
    for (uint32_t i = 0; i < tokens->new_tokens; i++)
        sum_ns += tokens->next_ns[i];
    return sum_ns;
}

/* For --operators, which has a worker of its own. */
struct runtime_operators {
    /* Before `load`. Nodes must then run one at a time. The empty `folder` is removed after
     * `prepare`. */
    bool (*start)(struct session *session, const char *folder);
    /* Later runs are not profiled. */
    bool (*stop)(struct session *session);
    /* After the last run: adds an event for each run before `stop`, and for each of its nodes. */
    bool (*read)(struct session *session, struct operator_events *events);
};

struct runtime {
    const char *name; /* For messages. */

    /* Loads the library and checks the settings, which outlast the session. It leaves the model's
     * file unread. Null on failure. */
    struct session *(*open)(const struct worker_settings *settings, struct runtime_facts *facts);
    /* Reads and compiles the model. */
    bool (*load)(struct session *session);
    /* Declares each input with inputs_add, and then calls inputs_make. */
    bool (*prepare)(struct session *session, struct inputs *inputs);
    /* One inference, and nothing else: this is what is timed. A device's work is over by its end.
     */
    bool (*run)(struct session *session);
    /* Frees the last run's outputs. */
    bool (*reset)(struct session *session);
    /* Gives each of the last run's outputs to outputs_add, for comparing candidates. */
    bool (*outputs)(struct session *session, struct outputs *outputs);
    void (*close)(struct session *session);

    /* Those of the last run, even after `reset`. Null unless it runs language models. */
    struct runtime_tokens (*tokens)(const struct session *session);
    const struct runtime_predictions *predictions; /* Null, or used in place of `outputs`. */
    const struct runtime_operators *operators;     /* Null if it cannot time them. */
};

extern const struct runtime runtime;

#endif
