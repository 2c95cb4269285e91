/* One thread's or stream's events on the timeline. Add all but spans in the order that they ended.
 */
#ifndef LW_CLI_WRITER_TRACK_H
#define LW_CLI_WRITER_TRACK_H

#include "cli/writer/file.h"

struct writer_track {
    int64_t id;
    char name[LW_THREAD_NAME_BYTES];
    struct lw_event *slots; /* Those that are not in the file yet. */
    size_t slot_count;
};

void track_rename(struct writer_track *track, const char *name);

/* For a scope, device work or an instant. `label` may have LW_EVENT_UNENDED. */
void track_add_slice(struct writer_track *track, struct writer_file *file, lw_ref label,
                     int64_t start, int64_t end);

/* For an event that always has an extra: a lap, a span or a counter's value. */
void track_add_with_extra(struct writer_track *track, struct writer_file *file, lw_ref label,
                          int64_t start, uint64_t length_or_value, uint32_t lap);

void track_close(struct writer_track *track, struct writer_file *file);

#endif
