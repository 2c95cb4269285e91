/* Reads what models' workers found. */
#ifndef LW_PROFILE_READ_MODELS_H
#define LW_PROFILE_READ_MODELS_H

#include "profile/builder/builder.h"

/* Returns false if the payload makes no sense. */
bool lw_read_model(struct lw_builder *builder, uint32_t type, const void *payload, size_t bytes);

#endif
