/* One model in the runtime. The caller decides when each step runs and which are timed. */
#ifndef LW_WORKER_MODEL_H
#define LW_WORKER_MODEL_H

#include "worker/runtime.h"

struct model {
    const struct worker_settings *settings;
    struct session *session;
    bool uses_device;
    struct inputs inputs;
};

/* Opens the runtime, and records the settings. Close the model only if this succeeds. */
bool model_open(struct model *model, const struct worker_settings *settings);
void model_close(struct model *model);

/* As a fact. */
void model_record_number(const char *key, uint64_t number);

#endif
