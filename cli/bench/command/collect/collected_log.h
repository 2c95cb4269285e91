/* Writing what a trial's commands recorded, in a launcher whose trial has begun.
 *
 * Like the timeline it has room of its own beside the memory limit, so it cannot crowd out the
 * runs' times. */
#ifndef LW_CLI_BENCH_COMMAND_COLLECT_COLLECTED_LOG_H
#define LW_CLI_BENCH_COMMAND_COLLECT_COLLECTED_LOG_H

#include "format/collected.h"

#include <stdbool.h>
#include <stddef.h>

struct cli_collected_log {
    struct lw_collection_record *record;
    struct lw_worker_endings *endings; /* Within it. */
    size_t used, room;                 /* In bytes. */
};

/* Each of these three returns false if there was no room. */
bool cli_collected_log_open(struct cli_collected_log *log, size_t candidate_count);
bool cli_collected_log_row(struct cli_collected_log *log, uint32_t kind, uint32_t parent,
                           const char *name, const char *set);
bool cli_collected_log_run(struct cli_collected_log *log,
                           const struct lw_collected_run_record *head,
                           const struct lw_collected_entry *entries, size_t count);

void cli_collected_log_unclean(struct cli_collected_log *log, size_t candidate);
void cli_collected_log_abrupt(struct cli_collected_log *log, size_t candidate);
void cli_collected_log_status(struct cli_collected_log *log, size_t candidate, uint8_t status);
void cli_collected_log_lack(struct cli_collected_log *log, size_t candidate, bool lacks_calls);

/* Withdraws the runs of `round`, which will not be whole. No run may follow. */
void cli_collected_log_full(struct cli_collected_log *log, uint64_t round);

#endif
