/* Reads what models' workers found. */
#ifndef LW_PROFILE_READ_MODELS_H
#define LW_PROFILE_READ_MODELS_H

#include "profile/builder/builder.h"

/* Each returns false if the payload makes no sense. */
bool lw_read_operators(struct lw_builder *builder, const void *payload, size_t bytes);
bool lw_read_output(struct lw_builder *builder, const void *payload, size_t bytes);

#endif
