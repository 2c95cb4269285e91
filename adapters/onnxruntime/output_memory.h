/* Where a run leaves its outputs. Inputs are copied to a device before any run, so on the GPUs that
 * allow it the outputs stay there, and a run's time has no copy at either end. */
#ifndef LW_ONNXRUNTIME_OUTPUT_MEMORY_H
#define LW_ONNXRUNTIME_OUTPUT_MEMORY_H

#include "api.h"
#include "provider.h"

struct output_memory {
    const OrtSession *model;
    OrtIoBinding *binding;
    enum provider provider;
    OrtMemoryInfo *host, *device; /* The second is null if outputs go to the host. */
    bool is_fixed;                /* A captured graph writes to the addresses of its first run. */
};

/* Binds every output. Release it even after a failure. */
bool output_memory_create(struct output_memory *memory, const OrtSession *model,
                          OrtIoBinding *binding, const struct worker_settings *settings);
void output_memory_release(struct output_memory *memory);

/* Returns once the device has written the outputs. */
bool output_memory_wait(const struct output_memory *memory);

/* Frees the last run's outputs, unless their addresses are fixed. */
bool output_memory_reset(const struct output_memory *memory);

/* Replaces the last run's outputs on the device by copies on the host. No run may follow. */
bool output_memory_fetch(const struct output_memory *memory);

#endif
