/* A process that holds one candidate's model, and runs it on request. */
#ifndef LW_CLI_BENCH_MODEL_WORKER_H
#define LW_CLI_BENCH_MODEL_WORKER_H

#include "cli/launch/await.h"
#include "cli/launch/spawn.h"
#include "worker/protocol.h"
#include "worker/settings.h"

#include "format/command.h"

struct cli_worker {
    struct cli_spawn spawn; /* Its pid is 0 unless it is alive. */
    int channel;
    struct worker_status *status; /* It outlasts the process. */
    bool is_paused;
};

/* The signals that we have taken, and a descriptor that gives them. */
struct cli_worker_signals {
    struct cli_signals taken;
    int descriptor;
};

/* Forks a worker that waits for cli_spawn_release. argv[1] is filled in here, as is the orders'
 * channel. Returns 0 or an errno. Free the worker in either case. */
int cli_worker_hold(struct cli_worker *worker, char **argv, const struct worker_orders *orders,
                    const struct worker_settings *settings,
                    const struct cli_worker_signals *signals);

/* Wakes it, sends the request unless that is null, and waits, passing on any signal that we get.
 * Returns false if it ended without a reply: then reap it. */
bool cli_worker_ask(struct cli_worker *worker, const struct worker_request *request,
                    struct worker_reply *reply, const struct cli_worker_signals *signals);

/* Returns once all its threads have stopped. */
void cli_worker_pause(struct cli_worker *worker);

struct cli_ending cli_worker_reap(struct cli_worker *worker);

/* It must have been reaped. */
void cli_worker_free(struct cli_worker *worker);

/* Prints why it failed and what to try. `name` may be null. */
void cli_worker_explain(struct cli_worker *worker, const char *name,
                        const struct cli_ending *ending, enum lw_oom out_of_memory);

#endif
