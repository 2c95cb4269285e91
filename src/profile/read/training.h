#ifndef LW_PROFILE_READ_TRAINING_H
#define LW_PROFILE_READ_TRAINING_H

#include "profile/builder/builder.h"

/* Reads a record of steps. Returns false if it is damaged. */
bool lw_read_steps(struct lw_builder *builder, const void *payload, size_t bytes);

#endif
