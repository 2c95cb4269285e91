/* The bounded table of rows that a benchmark's candidates share. */
#ifndef LW_CLI_BENCH_COMMAND_COLLECT_ROWS_H
#define LW_CLI_BENCH_COMMAND_COLLECT_ROWS_H

#include "cli/bench/command/collect/reading.h"

#include "cli/bench/command/collect/collected_log.h"
#include "format/trial.h"

/* Zeroed but for `candidate_count`, it is empty. */
struct cli_rows {
    size_t candidate_count;
    struct lw_index by_key;
    uint32_t count, of_kind[LW_COLLECTED_KINDS];
    /* How many each candidate has brought in: freely, and after that for their cost. */
    struct cli_rows_brought {
        uint32_t freely, for_cost;
    } brought[LW_MOST_CANDIDATES][LW_COLLECTED_KINDS];
    bool left_out[LW_COLLECTED_KINDS]; /* Some item has found no row. */
};

/* Gives each item its row, and adds to the table and the log those that deserve one. A scope that
 * gets none is added to its nearest ancestor's self time. Returns false without room or memory. */
bool cli_rows_assign(struct cli_rows *rows, struct cli_collected_log *log,
                     struct cli_reading *reading, size_t candidate, double wall_ns);

void cli_rows_free(struct cli_rows *rows);

#endif
