/* Writing what a launcher sees of its command. One thread at a time may write to a record. */
#ifndef LW_CLI_LAUNCH_COMMAND_LOG_H
#define LW_CLI_LAUNCH_COMMAND_LOG_H

#include "format/command.h"

/* Needs a started recorder. Null when there is no room, which the other calls accept. */
struct lw_command_record *cli_command_log_begin(int64_t pid, const char *title,
                                                int64_t started_wall_ns);

void cli_command_log_totals(struct lw_command_record *record,
                            const struct lw_command_totals *totals);

/* Where a process of the tree belongs among those listed: its own place, a free one, or that of a
 * smaller process other than the command. Null if it is too small. */
struct lw_command_member *cli_command_log_place(struct lw_command_record *record, uint64_t order,
                                                int64_t peak_rss);
void cli_command_log_member(struct lw_command_member *place,
                            const struct lw_command_member *member);

void cli_command_log_member_end(const struct lw_member_end *end);

#endif
