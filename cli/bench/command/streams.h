/* Choosing the standard input and output of each command of `lapwing bench`. */
#ifndef LW_CLI_BENCH_COMMAND_STREAMS_H
#define LW_CLI_BENCH_COMMAND_STREAMS_H

#include "cli/bench/candidates.h"
#include "cli/bench/command/fork_server.h"

/* Fills `streams` for each candidate. An input that can be read only once, such as a pipe, is read
 * here and kept. Call it before the fork server opens. Returns false once it has said why. */
bool cli_streams_choose(const struct cli_candidate *candidates, size_t count,
                        struct cli_streams *streams);

#endif
