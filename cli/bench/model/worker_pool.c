#include "cli/bench/model/worker_pool.h"

#include "cli/bench/plan.h"
#include "cli/cli.h"

#include "monitor/nvml_client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/signalfd.h>
#include <unistd.h>

static bool fail_to_start(struct cli_worker_pool *pool, int error)
{
    cli_progress_erase();
    cli_fail("cannot run %s: %s", pool->argv[0] ? pool->argv[0] : "a worker", strerror(error));
    pool->has_failed = true;
    return false;
}

bool cli_worker_pool_open(struct cli_worker_pool *pool)
{
    cli_signals_take(&pool->signals.taken);
    sigset_t relayed = pool->signals.taken.awaited;
    sigdelset(&relayed, SIGCHLD);
    pool->signals.descriptor = signalfd(-1, &relayed, SFD_CLOEXEC | SFD_NONBLOCK);
    return pool->signals.descriptor >= 0 || fail_to_start(pool, errno);
}

static struct cli_ending reap(struct cli_worker_pool *pool, struct cli_worker *worker)
{
    pid_t pid = worker->spawn.pid;
    struct cli_ending ending = cli_worker_reap(worker);
    cli_poller_count_orphan(pid, &ending, pool->poller);
    pool->has_opened |= worker->status->phase[0] || worker->status->finished;
    return ending;
}

static bool blame(struct cli_worker_pool *pool, struct cli_worker *worker, struct cli_ending ending)
{
    pool->has_failed = true;
    pool->failed = worker;
    pool->ending = ending;
    return false;
}

static bool ask(struct cli_worker_pool *pool, struct cli_worker *worker,
                const struct worker_request *request, struct worker_reply *reply)
{
    if (!cli_worker_ask(worker, request, reply, &pool->signals))
        return blame(pool, worker, reap(pool, worker));
    if (pool->bench->candidate_count > 1)
        cli_worker_pause(worker);
    return true;
}

/* The first worker stands for the command in the report. Later ones join its tree. */
static int release(struct cli_worker_pool *pool, struct cli_spawn *spawn)
{
    if (spawn->inherited_rss > pool->inherited_rss)
        pool->inherited_rss = spawn->inherited_rss;
    if (pool->poller)
        return cli_spawn_release(spawn);
    pool->poller = cli_poller_open(spawn->pid, pool->folder, &pool->polling);
    if (!pool->poller) {
        cli_spawn_abandon(spawn);
        return ENOMEM;
    }
    cli_poller_begin(pool->poller, pool->title, spawn->head_start_ns);
    int error = cli_spawn_release(spawn);
    if (!error)
        cli_poller_start(pool->poller);
    return error;
}

/* As the trial records it. The caller frees it. */
static char *unique_name(const struct cli_candidate *candidates, size_t index)
{
    const char *name = candidates[index].name;
    size_t copy = 1;
    for (size_t i = 0; i < index; i++)
        copy += strcmp(candidates[i].name, name) == 0;
    char *unique;
    if (copy == 1)
        return strdup(name);
    return asprintf(&unique, "%s #%zu", name, copy) < 0 ? NULL : unique;
}

/* No worker need wait again for a GPU driver that has stopped answering. */
static struct worker_settings settings_for(const struct cli_bench *bench, size_t candidate,
                                           const char *name)
{
    const struct cli_bench_options *options = &bench->candidates[candidate].options;
    bool has_no_gpus = options->gpus && strcasecmp(options->gpus, "none") == 0;
    return (struct worker_settings){.candidate = name,
                                    .model = options->model,
                                    .provider = options->provider,
                                    .runtime_lib = options->runtime_lib,
                                    .threads = options->threads,
                                    .seed = options->seed,
                                    .optimize = options->optimize,
                                    .language = options->language,
                                    .runtimes_differ = options->runtimes_differ,
                                    .has_rivals = bench->candidate_count > 1,
                                    .times_operators = options->operators,
                                    .may_read_gpus = !has_no_gpus && !lw_nvml_is_stuck(),
                                    .items = options->settings,
                                    .count = options->setting_count};
}

static bool start_one(struct cli_worker_pool *pool, const struct worker_orders *orders)
{
    struct cli_worker *worker = &pool->workers[orders->candidate];
    cli_worker_free(worker);
    pool->argv[0] = pool->programs[pool->bench->candidates[orders->candidate].options.runtime];
    char *name = unique_name(pool->bench->candidates, orders->candidate);
    struct worker_settings settings = settings_for(pool->bench, orders->candidate, name);
    int error =
        name ? cli_worker_hold(worker, pool->argv, orders, &settings, &pool->signals) : ENOMEM;
    free(name);
    if (!error)
        error = release(pool, &worker->spawn);
    if (error) {
        worker->spawn.pid = 0;
        return fail_to_start(pool, error);
    }
    struct worker_reply ready;
    return ask(pool, worker, NULL, &ready);
}

bool cli_worker_pool_start(struct cli_worker_pool *pool, int outputs, const char *profile_folder)
{
    struct worker_orders orders = {.outputs = outputs};
    snprintf(orders.profile_folder, sizeof orders.profile_folder, "%s", profile_folder);
    if (!cli_worker_pool_finish(pool))
        return false;
    for (; orders.candidate < pool->bench->candidate_count; orders.candidate++)
        if (!start_one(pool, &orders))
            return false;
    return true;
}

bool cli_worker_pool_run(struct cli_worker_pool *pool, size_t candidate,
                         struct worker_request request, struct worker_reply *reply)
{
    return ask(pool, &pool->workers[candidate], &request, reply);
}

bool cli_worker_pool_finish(struct cli_worker_pool *pool)
{
    for (size_t i = 0; i < pool->bench->candidate_count; i++) {
        struct cli_worker *worker = &pool->workers[i];
        if (!worker->spawn.pid)
            continue;
        struct worker_reply none;
        cli_worker_ask(worker, &(struct worker_request){.kind = WORKER_REQUEST_FINISH}, &none,
                       &pool->signals);
        struct cli_ending ending = reap(pool, worker);
        if (ending.exit_status != 0 || !worker->status->finished)
            return blame(pool, worker, ending);
    }
    return true;
}

/* The work was counted as each worker ended. */
static enum lw_oom finish_polling(struct cli_worker_pool *pool)
{
    struct cli_ending whole = {.monotonic_ns = lw_os_monotonic_ns(),
                               .exit_status = pool->ending.exit_status,
                               .signal = pool->ending.signal};
    if (pool->has_failed && !pool->failed)
        whole.exit_status = CLI_ERROR;
    enum lw_oom out_of_memory = cli_poller_finish(pool->poller, &whole, pool->inherited_rss);
    cli_poller_close(pool->poller);
    return out_of_memory;
}

bool cli_worker_pool_close(struct cli_worker_pool *pool)
{
    size_t count = pool->bench->candidate_count;
    for (struct cli_worker *worker = pool->workers; worker < pool->workers + count; worker++) {
        if (!worker->spawn.pid)
            continue;
        kill(worker->spawn.pid, SIGKILL);
        reap(pool, worker);
    }
    enum lw_oom out_of_memory = pool->poller ? finish_polling(pool) : LW_OOM_UNKNOWN;
    cli_progress_erase();
    if (pool->failed)
        cli_worker_explain(pool->failed,
                           count > 1 ? pool->bench->candidates[pool->failed - pool->workers].name
                                     : NULL,
                           &pool->ending, out_of_memory);
    for (size_t i = 0; i < count; i++)
        cli_worker_free(&pool->workers[i]);
    if (pool->signals.descriptor >= 0)
        close(pool->signals.descriptor);
    cli_signals_discard(&pool->signals.taken);
    cli_signals_restore(&pool->signals.taken);
    return !pool->has_failed;
}
