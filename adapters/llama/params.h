/* Setting fields of llama_model_params and llama_context_params, whose layouts differ by build.
 *
 * Each call takes the library's defaults, and finds its field by the known values around it. It
 * writes nothing and returns false if they are not there. The caller must still see that the
 * library did what was meant. */
#ifndef LW_LLAMA_PARAMS_H
#define LW_LLAMA_PARAMS_H

#include "abi.h"

/* With no layers the model gets no device, since a GPU would otherwise still read its prompts. */
bool params_set_gpu_layers(struct lw_llama_block *model, int32_t layers);

bool params_set_context_size(struct lw_llama_block *context, uint32_t tokens);

/* Sizes a sliding window's cache by the window, as llama.cpp's own programs do. */
bool params_trim_window(struct lw_llama_block *context);

bool params_have_f16_cache(const struct lw_llama_block *context);

/* Call it after the two above, which look for its field's default. */
bool params_set_watcher(struct lw_llama_block *context, lw_ggml_node_watcher *watcher, void *data);

#endif
