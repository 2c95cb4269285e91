/* What decides a language model's speed, as facts and warnings of the report. */
#ifndef LW_LLAMA_FACTS_H
#define LW_LLAMA_FACTS_H

#include "context.h"
#include "script.h"

void facts_record(const struct llama_model *model, const struct context *context,
                  const struct script *script, const char *gpu_layers);

#endif
