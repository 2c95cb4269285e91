/* Reads a trial's record and its runs. */
#ifndef LW_PROFILE_READ_TRIAL_H
#define LW_PROFILE_READ_TRIAL_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

/* Returns false if the payload makes no sense. */
bool lw_read_trial(struct lw_builder *builder, struct lw_file *file, const void *payload,
                   size_t bytes);

#endif
