/* Writing what a launcher saw of its command. */
#ifndef LW_RECORD_COMMAND_LOG_H
#define LW_RECORD_COMMAND_LOG_H

#include "format/layout.h"

struct lw_command_outcome {
    int64_t wall_ns, cpu_ns, kernel_peak_rss;
    int32_t exit_status, signal;
};

/* Needs a started recorder. Null when there is no room, which the end call accepts. */
struct lw_command_record *lw_command_log_begin(int64_t pid, const char *title,
                                               int64_t started_wall_ns);
void lw_command_log_end(struct lw_command_record *record, const struct lw_command_outcome *outcome);

#endif
