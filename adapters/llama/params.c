#include "params.h"

#include <string.h>

/* n_ctx, n_batch, n_ubatch and n_seq_max. */
static const uint32_t context_head[] = {512, 2048, 512, 1};

/* The cache's types come straight after the callback. */
struct around_watcher {
    lw_ggml_node_watcher *watcher;
    void *data;
    uint32_t key_type, value_type;
};

struct model_head {
    const void *devices, *overrides;
    int32_t gpu_layers;
    uint32_t split_mode;
};

/* Where `bytes` first lie, on a boundary of 8 bytes from `from` to `to`. 0 if nowhere. */
static size_t find(const struct lw_llama_block *block, size_t from, size_t to, const void *bytes,
                   size_t size)
{
    for (size_t at = (from + 7) / 8 * 8; at <= to; at += 8)
        if (memcmp(block->bytes + at, bytes, size) == 0)
            return at;
    return 0;
}

bool params_set_gpu_layers(struct lw_llama_block *model, int32_t layers)
{
    static const void *const no_devices[] = {NULL};
    struct model_head head;
    memcpy(&head, model->bytes, sizeof head);
    if (head.devices || head.overrides || head.split_mode != LW_LLAMA_SPLIT_MODE_LAYER ||
        (head.gpu_layers != -1 && head.gpu_layers != 0 && head.gpu_layers != 999))
        return false;
    head.gpu_layers = layers;
    head.devices = layers ? NULL : (const void *)no_devices;
    memcpy(model->bytes, &head, sizeof head);
    return true;
}

bool params_set_context_size(struct lw_llama_block *context, uint32_t tokens)
{
    if (memcmp(context->bytes, context_head, sizeof context_head) != 0)
        return false;
    memcpy(context->bytes, &tokens, sizeof tokens);
    return true;
}

/* It follows the settings of RoPE, where yarn_ext_factor is the first -1.0. 0 if it is not there.
 */
static size_t find_watcher(const struct lw_llama_block *context)
{
    static const struct around_watcher unset = {NULL, NULL, LW_GGML_TYPE_F16, LW_GGML_TYPE_F16};
    static const uint32_t minus_one = 0xbf800000;
    for (size_t at = sizeof context_head; at < 128; at += sizeof minus_one)
        if (memcmp(context->bytes + at, &minus_one, sizeof minus_one) == 0)
            return find(context, at, at + 40, &unset, sizeof unset);
    return 0;
}

bool params_have_f16_cache(const struct lw_llama_block *context)
{
    return find_watcher(context) != 0;
}

bool params_set_watcher(struct lw_llama_block *context, lw_ggml_node_watcher *watcher, void *data)
{
    size_t at = find_watcher(context);
    struct around_watcher set = {watcher, data, LW_GGML_TYPE_F16, LW_GGML_TYPE_F16};
    if (at)
        memcpy(context->bytes + at, &set, sizeof set);
    return at != 0;
}

bool params_trim_window(struct lw_llama_block *context)
{
    /* embeddings, offload_kqv, flash_attn in older builds, no_perf, op_offload and swa_full. */
    static const struct {
        bool values[6];
        size_t count;
    } switches[] = {{{false, true, true, true, true}, 5},
                    {{false, true, false, true, true, true}, 6}};
    size_t watcher = find_watcher(context), from = watcher + sizeof(struct around_watcher);
    for (size_t i = 0; watcher && i < sizeof switches / sizeof *switches; i++) {
        size_t at = find(context, from, from + 48, switches[i].values, switches[i].count);
        if (at) {
            context->bytes[at + switches[i].count - 1] = false;
            return true;
        }
    }
    return false;
}
