#include "cli/bench/model/trial.h"

#include "cli/bench/plan.h"
#include "cli/bench/verdict.h"
#include "cli/cli.h"

#include <lapwing/base.h>

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FEWEST_PROCESSES = 6,
    /* A run under this is slowed by a worker's wait for its request; under that, by finding the
     * caches full of another model. */
    FEELS_WAITING_NS = 5 * 1000 * 1000,
    FEELS_OTHERS_NS = 200 * 1000 * 1000,

    OPERATOR_WARMUP_ROUNDS = 2,
    FEWEST_OPERATOR_ROUNDS = 3,
    MOST_OPERATOR_ROUNDS = 25,
    OPERATOR_BUDGET_NS = 1000 * 1000 * 1000 /* For each candidate. */
};

struct trial {
    struct cli_worker_pool *pool;
    struct cli_model_times *times;
    int outputs;
    int64_t life_cpu_ns[CLI_MAX_CANDIDATES]; /* At each worker's last reply, or 0. */
};

static bool give_up(struct cli_worker_pool *pool, const char *what, const char *cause)
{
    cli_progress_erase();
    cli_fail("cannot %s: %s", what, cause);
    pool->has_failed = true;
    return false;
}

/* One rule for all the candidates, so that it favours none. */
static bool needs_lead_in(const struct cli_model_times *times, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (times->last_ns[i] < (count > 1 ? FEELS_OTHERS_NS : FEELS_WAITING_NS))
            return true;
    return false;
}

static int failure(const struct cli_worker_pool *pool)
{
    int signal = pool->ending.signal;
    return signal == SIGINT || signal == SIGTERM || signal == SIGHUP ? LW_TRIAL_INTERRUPTED : 1;
}

static int begin_block(void *context, uint32_t block)
{
    struct trial *trial = context;
    if (block == 0)
        cli_progress_show("Loading");
    memset(trial->life_cpu_ns, 0, sizeof trial->life_cpu_ns);
    return cli_worker_pool_start(trial->pool, block == 0 ? trial->outputs : -1, "")
               ? 0
               : failure(trial->pool);
}

/* A worker's first run has no lead-in, so that `--warmup 0` shows a cold one. */
static int run(void *context, const struct lw_trial_turn *turn,
               struct lw_trial_measurement *measured)
{
    struct trial *trial = context;
    struct cli_model_times *times = trial->times;
    int64_t *life_cpu_ns = &trial->life_cpu_ns[turn->candidate];
    struct worker_request request = {
        .kind = turn->warmup ? WORKER_REQUEST_WARMUP : WORKER_REQUEST_TIMED,
        .lead_in = !turn->warmup && *life_cpu_ns &&
                   needs_lead_in(times, trial->pool->bench->candidate_count),
        .watch_idle = !times->last_ns[turn->candidate],
        .round = turn->index};
    struct worker_reply reply;
    if (!cli_worker_pool_run(trial->pool, turn->candidate, request, &reply))
        return failure(trial->pool);
    *measured = (struct lw_trial_measurement){
        .wall_ns = reply.wall_ns,
        .cpu_ns = reply.cpu_ns,
        .peak_rss = reply.peak_rss,
        .idle_ns = reply.idle_ns,
        .idle_cpu_ns = reply.idle_cpu_ns,
        .untimed_cpu_ns = *life_cpu_ns ? reply.life_cpu_ns - *life_cpu_ns - reply.cpu_ns : -1};
    *life_cpu_ns = reply.life_cpu_ns;
    times->last_ns[turn->candidate] = reply.wall_ns;
    times->has_timed_run |= !turn->warmup;
    return 0;
}

static bool run_trial(struct trial *trial)
{
    const struct cli_bench *bench = trial->pool->bench;
    struct lw_trial_candidate candidates[CLI_MAX_CANDIDATES];
    for (size_t i = 0; i < bench->candidate_count; i++)
        candidates[i] = (struct lw_trial_candidate){bench->candidates[i].name, run, trial,
                                                    bench->candidates[i].items};
    struct lw_trial_plan plan = cli_bench_plan(bench->options);
    cli_bench_verdict_plan(bench, trial->pool->folder, &plan);
    plan.candidates = candidates;
    plan.candidate_count = bench->candidate_count;
    plan.blocks = bench->candidate_count > 1 ? FEWEST_PROCESSES : 1;
    plan.begin_block = begin_block;
    plan.context = trial;
    struct lw_trial_outcome outcome;
    int error = lw_trial_run(&plan, &outcome);
    lw_trial_outcome_free(&outcome);
    if (error && !trial->pool->has_failed)
        give_up(trial->pool, "run the benchmark", lapwing_strerror(error));
    return !error;
}

/* With `--runs 0` there is nothing for the engine to decide. */
static bool run_untimed(struct trial *trial)
{
    const struct cli_bench *bench = trial->pool->bench;
    uint64_t rounds = bench->options->fixed_warmup ? bench->options->warmup : 0;
    int status = begin_block(trial, 0);
    for (uint64_t i = 0; !status && i < rounds * bench->candidate_count; i++) {
        struct lw_trial_turn turn = {.candidate = i % bench->candidate_count, .warmup = true};
        status = run(trial, &turn, &(struct lw_trial_measurement){0});
    }
    return !status;
}

bool cli_model_trial(struct cli_worker_pool *pool, struct cli_model_times *times)
{
    const struct cli_bench_options *options = pool->bench->options;
    struct trial trial = {.pool = pool, .times = times, .outputs = -1};
    if (pool->bench->candidate_count > 1 &&
        (trial.outputs = memfd_create("lapwing-outputs", 0)) < 0)
        return give_up(pool, "share memory with the workers", strerror(errno));
    bool ok = (options->fixed_runs && !options->runs ? run_untimed(&trial) : run_trial(&trial)) &&
              cli_worker_pool_finish(pool);
    if (trial.outputs >= 0)
        close(trial.outputs);
    return ok;
}

/* Candidates take turns here too, so that a drift is not taken for a change in an operator. */
static bool run_round(struct cli_worker_pool *pool, struct worker_request request, bool *is_full)
{
    for (size_t i = 0; i < pool->bench->candidate_count; i++) {
        struct worker_reply reply;
        if (!cli_worker_pool_run(pool, i, request, &reply))
            return false;
        *is_full |= reply.is_full;
    }
    return true;
}

/* As many runs follow with the profiler off, and the two give its overhead. */
static bool run_operator_rounds(struct cli_worker_pool *pool, bool lead_in)
{
    bool ok = true, is_full = false;
    for (int i = 0; ok && i < OPERATOR_WARMUP_ROUNDS; i++)
        ok = run_round(pool, (struct worker_request){.kind = WORKER_REQUEST_WARMUP}, &is_full);
    int64_t until_ns =
        lapwing_now_ns() + OPERATOR_BUDGET_NS * (int64_t)pool->bench->candidate_count;
    int rounds = 0;
    for (; ok && !is_full && rounds < MOST_OPERATOR_ROUNDS &&
           (rounds < FEWEST_OPERATOR_ROUNDS || lapwing_now_ns() < until_ns);
         rounds++)
        ok = run_round(pool, (struct worker_request){WORKER_REQUEST_PROFILED, .lead_in = lead_in},
                       &is_full);
    for (int i = 0; ok && i < rounds; i++)
        ok = run_round(pool, (struct worker_request){WORKER_REQUEST_TIMED, .lead_in = lead_in},
                       &is_full);
    return ok;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    return remove(path);
}

/* Each worker unlinks its profile once it has loaded, so the folder then has nothing to keep. */
bool cli_model_operators(struct cli_worker_pool *pool, struct cli_model_times *times)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/operators.XXXXXX", pool->folder);
    if (!mkdtemp(folder))
        return give_up(pool, "make a folder for the runtime's profiler", strerror(errno));
    cli_progress_show("Timing operators");
    bool ok = cli_worker_pool_start(pool, -1, folder);
    nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
    return ok && run_operator_rounds(pool, needs_lead_in(times, pool->bench->candidate_count)) &&
           cli_worker_pool_finish(pool);
}
