/* Reads what a trial's commands recorded, from the records that follow the trial's. */
#ifndef LW_PROFILE_READ_COLLECTED_H
#define LW_PROFILE_READ_COLLECTED_H

#include "format/collected.h"
#include "profile/builder/builder.h"
#include "profile/read/file.h"

/* Zeroed, it is ready for a file, which must stay mapped until it is finished. */
struct lw_collected_reader {
    size_t trial_plus_one; /* The file's latest. */
    const struct lw_collection_record *head;
    struct lw_collected_row *rows;
    struct lw_collected_run *runs;
    size_t row_count, run_count;
};

/* Returns false if the payload makes no sense. */
bool lw_read_collected(struct lw_builder *builder, struct lw_collected_reader *reader,
                       uint32_t type, const void *payload, size_t bytes);

/* Gives the trial's candidates what has been read, and zeroes the reader. */
void lw_finish_collected(struct lw_builder *builder, struct lw_collected_reader *reader,
                         struct lw_file *file);

#endif
