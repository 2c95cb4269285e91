/* What `lapwing bench` gives the driver of its candidates. */
#ifndef LW_CLI_BENCH_BENCH_H
#define LW_CLI_BENCH_BENCH_H

#include "cli/bench/candidates.h"
#include "cli/options/destination.h"

struct cli_bench {
    const struct cli_bench_options *options;
    const struct cli_candidate *candidates;
    size_t candidate_count;
    struct cli_destination destination;
    struct cli_bench_verdict *verdict;
    bool collects_nvtx; /* Commands have their NVTX ranges collected too. */
    int argc;           /* The words, from "bench" onwards. */
    char **argv;
};

/* Each makes the folder, measures, prints the report and returns the exit status. */
int cli_bench_commands(const struct cli_bench *bench);
int cli_bench_models(const struct cli_bench *bench);

#endif
