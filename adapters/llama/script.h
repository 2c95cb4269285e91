/* The tokens that a model is fed. They come from a text and never from its own choices, so that
 * candidates do the same work, and a mixture of experts is routed as by real words. */
#ifndef LW_LLAMA_SCRIPT_H
#define LW_LLAMA_SCRIPT_H

#include "abi.h"

#include "worker/text.h"

/* Zeroed at first. */
struct script {
    char *file_text; /* Null without --prompt-file. */
    int32_t *tokens; /* Those of the depth, the prompt and the generation, in that order. */
    uint32_t depth, prompt_tokens, new_tokens;
    struct text source; /* Of the prompt, for people. */
};

/* Checks the settings and reads their file. It needs no model. */
bool script_open(struct script *script, const struct worker_language *settings);

bool script_write(struct script *script, const struct worker_language *settings,
                  const struct llama_vocab *vocabulary);

uint32_t script_length(const struct script *script);

/* The start of the built-in text. */
bool script_sample(const struct llama_vocab *vocabulary, int32_t *tokens, size_t count);

void script_free(struct script *script);

#endif
