/* Reads what one poller saw of one card. */
#ifndef LW_PROFILE_READ_GPUS_H
#define LW_PROFILE_READ_GPUS_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

void lw_read_gpu(struct lw_builder *builder, const struct lw_file *file,
                 const struct lw_gpu_record *record);

#endif
