#include "cli/bench/model/crew.h"

#include "cli/bench/plan.h"
#include "cli/cli.h"

#include "monitor/nvml_client.h"

#include <errno.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

static bool fail_to_start(struct cli_crew *crew, int error)
{
    cli_progress_erase();
    cli_fail("cannot run %s: %s", crew->argv[0], strerror(error));
    crew->has_failed = true;
    return false;
}

bool cli_crew_open(struct cli_crew *crew)
{
    cli_signals_take(&crew->signals.taken);
    sigset_t relayed = crew->signals.taken.awaited;
    sigdelset(&relayed, SIGCHLD);
    crew->signals.descriptor = signalfd(-1, &relayed, SFD_CLOEXEC | SFD_NONBLOCK);
    return crew->signals.descriptor >= 0 || fail_to_start(crew, errno);
}

static struct cli_ending reap(struct cli_crew *crew, struct cli_worker *worker)
{
    pid_t pid = worker->spawn.pid;
    struct cli_ending ending = cli_worker_reap(worker);
    cli_sampler_count_orphan(pid, &ending, crew->sampler);
    crew->has_opened |= worker->status->phase[0] || worker->status->finished;
    return ending;
}

static bool blame(struct cli_crew *crew, struct cli_worker *worker, struct cli_ending ending)
{
    crew->has_failed = true;
    crew->failed = worker;
    crew->ending = ending;
    return false;
}

static bool ask(struct cli_crew *crew, struct cli_worker *worker, const struct cli_request *request,
                struct cli_reply *reply)
{
    if (!cli_worker_ask(worker, request, reply, &crew->signals))
        return blame(crew, worker, reap(crew, worker));
    if (crew->bench->candidate_count > 1)
        cli_worker_pause(worker);
    return true;
}

/* The first worker stands for the command in the report. Later ones join its tree. */
static int release(struct cli_crew *crew, struct cli_spawn *spawn)
{
    if (spawn->inherited_rss > crew->inherited_rss)
        crew->inherited_rss = spawn->inherited_rss;
    if (crew->sampler)
        return cli_spawn_release(spawn);
    crew->sampler = cli_sampler_open(spawn->pid, crew->folder, &crew->sampling);
    if (!crew->sampler) {
        cli_spawn_abandon(spawn);
        return ENOMEM;
    }
    cli_sampler_begin(crew->sampler, crew->title, spawn->head_start_ns);
    int error = cli_spawn_release(spawn);
    if (!error)
        cli_sampler_start(crew->sampler);
    return error;
}

static bool start_one(struct cli_crew *crew, const struct cli_worker_orders *orders)
{
    struct cli_worker *worker = &crew->workers[orders->candidate];
    cli_worker_free(worker);
    int error = cli_worker_hold(worker, crew->argv, orders, &crew->signals);
    if (!error)
        error = release(crew, &worker->spawn);
    if (error) {
        worker->spawn.pid = 0;
        return fail_to_start(crew, error);
    }
    struct cli_reply ready;
    return ask(crew, worker, NULL, &ready);
}

bool cli_crew_start(struct cli_crew *crew, int outputs, const char *profile_folder)
{
    struct cli_worker_orders orders = {.outputs = outputs, .gpu_is_stuck = lw_nvml_is_stuck()};
    snprintf(orders.profile_folder, sizeof orders.profile_folder, "%s", profile_folder);
    if (!cli_crew_finish(crew))
        return false;
    for (; orders.candidate < crew->bench->candidate_count; orders.candidate++)
        if (!start_one(crew, &orders))
            return false;
    return true;
}

bool cli_crew_run(struct cli_crew *crew, size_t candidate, struct cli_request request,
                  struct cli_reply *reply)
{
    return ask(crew, &crew->workers[candidate], &request, reply);
}

bool cli_crew_finish(struct cli_crew *crew)
{
    for (size_t i = 0; i < crew->bench->candidate_count; i++) {
        struct cli_worker *worker = &crew->workers[i];
        if (!worker->spawn.pid)
            continue;
        struct cli_reply none;
        cli_worker_ask(worker, &(struct cli_request){.kind = CLI_REQUEST_FINISH}, &none,
                       &crew->signals);
        struct cli_ending ending = reap(crew, worker);
        if (ending.exit_status != 0 || !worker->status->finished)
            return blame(crew, worker, ending);
    }
    return true;
}

/* The work was counted as each worker ended. */
static enum lw_oom finish_sampling(struct cli_crew *crew)
{
    struct cli_ending whole = {.monotonic_ns = lw_os_monotonic_ns(),
                               .exit_status = crew->ending.exit_status,
                               .signal = crew->ending.signal};
    if (crew->has_failed && !crew->failed)
        whole.exit_status = CLI_ERROR;
    enum lw_oom out_of_memory = cli_sampler_finish(crew->sampler, &whole, crew->inherited_rss);
    cli_sampler_close(crew->sampler);
    return out_of_memory;
}

bool cli_crew_close(struct cli_crew *crew)
{
    size_t count = crew->bench->candidate_count;
    for (struct cli_worker *worker = crew->workers; worker < crew->workers + count; worker++) {
        if (!worker->spawn.pid)
            continue;
        kill(worker->spawn.pid, SIGKILL);
        reap(crew, worker);
    }
    enum lw_oom out_of_memory = crew->sampler ? finish_sampling(crew) : LW_OOM_UNKNOWN;
    cli_progress_erase();
    if (crew->failed)
        cli_worker_explain(crew->failed,
                           count > 1 ? crew->bench->candidates[crew->failed - crew->workers].name
                                     : NULL,
                           &crew->ending, out_of_memory);
    for (size_t i = 0; i < count; i++)
        cli_worker_free(&crew->workers[i]);
    if (crew->signals.descriptor >= 0)
        close(crew->signals.descriptor);
    cli_signals_discard(&crew->signals.taken);
    cli_signals_restore(&crew->signals.taken);
    return !crew->has_failed;
}
