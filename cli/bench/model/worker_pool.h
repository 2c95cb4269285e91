/* A worker for each candidate, of which one runs at a time, all polled as one process tree. */
#ifndef LW_CLI_BENCH_MODEL_WORKER_POOL_H
#define LW_CLI_BENCH_MODEL_WORKER_POOL_H

#include "cli/bench/bench.h"
#include "cli/bench/model/worker.h"
#include "cli/launch/poller.h"

struct cli_worker_pool {
    /* Set by the caller. */
    const struct cli_bench *bench;
    const char *folder, *title;
    char programs[CLI_RUNTIME_UNSET][PATH_MAX]; /* The worker of each runtime that is used. */
    char **argv; /* A worker's, with places for its program and its descriptor. */
    struct cli_polling polling;

    struct cli_worker_signals signals;
    struct cli_poller *poller;
    int64_t inherited_rss;
    struct cli_worker workers[CLI_MAX_CANDIDATES];
    bool has_opened; /* Some model was opened, so the recording says something. */
    bool has_failed;
    struct cli_worker *failed; /* Null if the fault was not a worker's, and has been printed. */
    struct cli_ending ending;  /* That worker's. */
};

/* Once one of these has returned false, all that is left is to close the pool. */
bool cli_worker_pool_open(struct cli_worker_pool *pool);

/* Ends any present workers, and starts one for each candidate. See worker_orders. */
bool cli_worker_pool_start(struct cli_worker_pool *pool, int outputs, const char *profile_folder);

/* Has one worker make a run, while the others stay stopped. */
bool cli_worker_pool_run(struct cli_worker_pool *pool, size_t candidate,
                         struct worker_request request, struct worker_reply *reply);

/* Lets each worker finish in turn, from the first. */
bool cli_worker_pool_finish(struct cli_worker_pool *pool);

/* Kills any worker that is left, and explains a failure. Returns whether all went well. */
bool cli_worker_pool_close(struct cli_worker_pool *pool);

#endif
