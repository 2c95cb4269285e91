/* Holds the adapter's declarations to llama.cpp's own headers. It only has to compile. */
#include <llama.h>

#define LW_LLAMA_TYPE(ours, theirs) theirs
#include "llama/abi.h"

#include <assert.h>

#define SAME_TYPE(ours, theirs) static_assert(__builtin_types_compatible_p(ours, theirs), #theirs)
#define SAME_CALL(result, name, ...) SAME_TYPE(result(__VA_ARGS__), __typeof__(name));
#define SAME(name) static_assert((int)LW_##name == (int)(name), #name)
#define FITS_A_BLOCK(type)                                                              \
    static_assert(sizeof(type) > 16 && sizeof(type) <= sizeof(struct lw_llama_block) && \
                      alignof(type) <= alignof(struct lw_llama_block),                  \
                  #type)

LW_LLAMA_CALLS(SAME_CALL)
LW_LLAMA_LATER_CALLS(SAME_CALL)
LW_LLAMA_CPU_CALLS(SAME_CALL)
SAME_TYPE(lw_ggml_node_watcher *, ggml_backend_sched_eval_callback);

SAME(GGML_LOG_LEVEL_ERROR);
SAME(GGML_BACKEND_DEVICE_TYPE_CPU);
SAME(GGML_TYPE_F16);
SAME(LLAMA_SPLIT_MODE_LAYER);
static_assert(LW_GGML_MAX_N_THREADS == GGML_MAX_N_THREADS, "threads");

FITS_A_BLOCK(struct llama_model_params);
FITS_A_BLOCK(struct llama_context_params);
FITS_A_BLOCK(struct llama_batch);
static_assert(sizeof(struct ggml_threadpool_params) <= LW_GGML_THREADPOOL_PARAMS_ROOM, "room");
