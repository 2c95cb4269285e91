/* One model in the runtime, a step at a time. The caller decides when each step runs and which
 * are timed. A step that fails has set the worker's error. */
#ifndef LW_ONNXRUNTIME_MODEL_H
#define LW_ONNXRUNTIME_MODEL_H

#include "inputs.h"

struct model {
    const struct cli_bench_options *options;
    OrtEnv *environment;
    OrtSessionOptions *session_options;
    OrtSession *session;
    OrtIoBinding *binding;
    OrtRunOptions *run_options;
    OrtMemoryInfo *host_memory;
    struct inputs inputs;
};

/* Needs a loaded runtime. Checks the options and records them, without reading the model's file.
 * Close the model whether or not this succeeds. */
bool model_open(struct model *model, const struct cli_bench_options *options,
                const char *candidate);
void model_close(struct model *model);

/* Creates the session. */
bool model_load(struct model *model);

/* Makes and binds the inputs. */
bool model_prepare(struct model *model);

/* One inference, and nothing else. */
bool model_run(const struct model *model);

/* Frees the last run's outputs. Call it between runs. */
bool model_reset(const struct model *model);

#endif
