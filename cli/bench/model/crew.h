/* A worker for each candidate, of which one runs at a time, all sampled as one process tree. */
#ifndef LW_CLI_BENCH_MODEL_CREW_H
#define LW_CLI_BENCH_MODEL_CREW_H

#include "cli/bench/model/worker.h"
#include "cli/commands/bench.h"
#include "cli/launch/sampler.h"

struct cli_crew {
    /* Set by the caller. */
    const struct cli_bench *bench;
    const char *folder, *title;
    char **argv; /* The worker's, with a place for its descriptor. */
    struct cli_sampling sampling;

    struct cli_worker_signals signals;
    struct cli_sampler *sampler;
    int64_t inherited_rss;
    struct cli_worker workers[CLI_MAX_CANDIDATES];
    bool has_opened; /* Some model was opened, so the recording says something. */
    bool has_failed;
    struct cli_worker *failed; /* Null if the fault was not a worker's, and has been printed. */
    struct cli_ending ending;  /* That worker's. */
};

/* Once one of these has returned false, all that is left is to close the crew. */
bool cli_crew_open(struct cli_crew *crew);

/* Ends any present workers, and starts one for each candidate. See cli_worker_orders. */
bool cli_crew_start(struct cli_crew *crew, int outputs, const char *profile_folder);

/* Has one worker make a run, while the others stay stopped. */
bool cli_crew_run(struct cli_crew *crew, size_t candidate, struct cli_request request,
                  struct cli_reply *reply);

/* Lets each worker finish in turn, from the first. */
bool cli_crew_finish(struct cli_crew *crew);

/* Kills any worker that is left, and explains a failure. Returns whether all went well. */
bool cli_crew_close(struct cli_crew *crew);

#endif
