/* A llama_context: a model's cache and threads, and feeding it tokens. */
#ifndef LW_LLAMA_CONTEXT_H
#define LW_LLAMA_CONTEXT_H

#include "abi.h"

struct context_request {
    struct llama_model *model;
    uint32_t tokens;
    int threads;
    bool uses_device;
    lw_ggml_node_watcher *watcher; /* Or null. */
    void *watcher_data;
};

/* Zeroed while it is closed. */
struct context {
    struct llama_context *handle;
    struct ggml_threadpool *pool;
    uint32_t marked_tokens;
    int marked_cache; /* A file, if there are such tokens. */
    bool has_f16_cache;
    bool keeps_whole_window;
    int flash_attention; /* -1 if unknown. */
};

/* Fails if this build cannot be given a watcher. */
bool context_check_watching(void);

/* Close it even if this fails. */
bool context_open(struct context *context, const struct context_request *request);
void context_close(struct context *context);

/* Adds tokens to the cache, and gives the scores of the one to follow, once every device is done.
 * Null on failure. */
const float *context_feed(struct context *context, int32_t *tokens, uint32_t count);

/* Feeds the first tokens, if any, and marks the cache as it then is. */
bool context_mark(struct context *context, int32_t *tokens, uint32_t count);

/* Puts the cache back as it was marked. */
bool context_rewind(struct context *context);

#endif
