/* `lapwing bench` for commands: gives the trial engine their runs, and reports on them. */
#include "cli/bench/bench.h"
#include "cli/bench/command/collect/collector.h"
#include "cli/bench/command/failure.h"
#include "cli/bench/command/streams.h"
#include "cli/bench/command/words.h"
#include "cli/bench/plan.h"
#include "cli/bench/verdict.h"
#include "cli/cli.h"
#include "cli/launch/folder.h"
#include "cli/launch/poller.h"
#include "cli/options/polling.h"
#include "cli/shell_words.h"

#include "record/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct steps {
    struct cli_step setup, prepare, command;
};

struct driver {
    const struct cli_bench *bench;
    struct steps *steps; /* For each candidate. */
    struct cli_fork_server server;
    struct cli_collector collector;
    char **environment; /* The commands', as the fork server has it. */
    /* Where on PATH each candidate's command was last found. Any other step may move a program. */
    const char *folders[CLI_MAX_CANDIDATES];
    bool interrupted;
    uint64_t rounds; /* Timed, and finished by every candidate. */
};

/* An empty step is none, so that one command among several can go without. */
static bool read_step(struct cli_step *step, const char *flag, const char *text, const char *shell)
{
    *step = (struct cli_step){.flag = flag, .name = text, .in_shell = shell != NULL};
    if (!text)
        return true;
    char **argv = cli_command_words(flag, text, shell);
    bool valid = argv != NULL;
    if (valid && !*argv)
        free(argv);
    else
        step->argv = argv;
    return valid;
}

static bool read_steps(struct steps *steps, const struct cli_candidate *candidate,
                       const char *shell)
{
    if (!read_step(&steps->setup, "--setup", candidate->setup, shell) ||
        !read_step(&steps->prepare, "--prepare", candidate->prepare, shell) ||
        !read_step(&steps->command, "--command", candidate->command, shell))
        return false;
    steps->command.flag = NULL;
    steps->command.name = candidate->name;
    if (!steps->command.argv)
        cli_fail("--command is empty");
    return steps->command.argv != NULL;
}

static bool choose_streams(struct driver *driver)
{
    const struct cli_bench *bench = driver->bench;
    struct cli_streams *streams = calloc(bench->candidate_count, sizeof *streams);
    if (!streams)
        cli_fail("out of memory");
    bool chosen = streams && cli_streams_choose(bench->candidates, bench->candidate_count, streams);
    for (size_t i = 0; chosen && i < bench->candidate_count; i++)
        driver->steps[i].command.streams = streams[i];
    free(streams);
    return chosen;
}

/* `turn` is null for a setup, which has no timeout. Returns false once it has said why. */
static bool run_step(struct driver *driver, const struct cli_step *step,
                     const struct lw_trial_turn *turn, struct cli_run_result *result)
{
    const struct cli_bench_options *options = driver->bench->options;
    struct cli_run_request request = {
        step->argv, step->flag ? driver->collector.step_environment : driver->environment,
        step->streams, turn ? options->timeout_ns : 0,
        turn && !step->flag ? driver->folders[turn->candidate] : NULL};
    *result = cli_fork_server_run(&driver->server, &request);
    if (turn && !step->flag)
        driver->folders[turn->candidate] = result->folder;
    else
        memset(driver->folders, 0, sizeof driver->folders);
    if (result->end == CLI_RUN_EXITED &&
        (result->code == 0 || (options->ignore_failure && !step->flag)))
        return true;
    char when[64] = "";
    if (turn)
        snprintf(when, sizeof when, " %s %srun %" PRIu64, step->flag ? "before" : "in",
                 turn->warmup ? "warm-up " : "", turn->index + 1);
    cli_progress_erase();
    cli_step_explain(step, when, result, &driver->server);
    driver->interrupted = result->end == CLI_RUN_INTERRUPTED;
    return false;
}

static bool are_same_words(char *const *first, char *const *second)
{
    for (; *first && *second; first++, second++)
        if (strcmp(*first, *second) != 0)
            return false;
    return !*first && !*second;
}

static bool is_new_setup(const struct steps *steps, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (steps[i].setup.argv && are_same_words(steps[i].setup.argv, steps[index].setup.argv))
            return false;
    return true;
}

static bool set_up(struct driver *driver)
{
    for (size_t i = 0; i < driver->bench->candidate_count; i++) {
        const struct cli_step *setup = &driver->steps[i].setup;
        struct cli_run_result result;
        if (!setup->argv || !is_new_setup(driver->steps, i))
            continue;
        cli_progress_show("Setting up");
        if (!run_step(driver, setup, NULL, &result))
            return false;
    }
    return true;
}

static int run_once(void *context, const struct lw_trial_turn *turn,
                    struct lw_trial_measurement *measured)
{
    struct driver *driver = context;
    const struct steps *steps = &driver->steps[turn->candidate];
    struct cli_run_result prepared = {0}, timed;
    bool is_ready = !steps->prepare.argv || run_step(driver, &steps->prepare, turn, &prepared);
    cli_collector_before_run(&driver->collector);
    if (!is_ready || !run_step(driver, &steps->command, turn, &timed))
        return driver->interrupted ? LW_TRIAL_INTERRUPTED : CLI_ERROR;
    cli_collector_after_run(&driver->collector, turn, &timed);
    measured->wall_ns = timed.wall_ns;
    measured->cpu_ns = timed.cpu_ns;
    measured->peak_rss = timed.peak_rss;
    measured->exit_status = (uint8_t)timed.code;
    measured->untimed_cpu_ns = prepared.cpu_ns + prepared.server_cpu_ns + timed.server_cpu_ns;
    return 0;
}

static bool run_trial(struct driver *driver, const char *folder)
{
    const struct cli_bench *bench = driver->bench;
    struct lw_trial_candidate candidates[CLI_MAX_CANDIDATES];
    for (size_t i = 0; i < bench->candidate_count; i++)
        candidates[i] = (struct lw_trial_candidate){.name = bench->candidates[i].name,
                                                    .run = run_once,
                                                    .context = driver,
                                                    .items = bench->candidates[i].items};
    struct lw_trial_plan plan = cli_bench_plan(bench->options);
    cli_bench_verdict_plan(bench, folder, &plan);
    plan.candidates = candidates;
    plan.candidate_count = bench->candidate_count;

    cli_progress_show("First round");
    struct lw_trial_outcome outcome;
    int error = lw_trial_run(&plan, &outcome);
    cli_progress_erase();
    driver->rounds = outcome.rounds;
    lw_trial_outcome_free(&outcome);
    if (error && error != LAPWING_ERROR_CALLBACK)
        cli_fail("%s", lapwing_strerror(error));
    return !error;
}

static void end_server(struct driver *driver, struct cli_poller *poller)
{
    cli_fork_server_close(&driver->server);
    struct cli_ending ending = cli_await_only(driver->server.pid);
    if (poller) {
        cli_poller_finish(poller, &ending, 0);
        cli_poller_close(poller);
    }
}

/* The poller watches the fork server, so the usage and the GPUs cover every run. */
static struct cli_poller *start_recording(struct driver *driver, const char *folder,
                                          const struct cli_polling *polling)
{
    char *path = realpath(folder, NULL);
    int error = path ? lw_recorder_start_launcher(path) : errno;
    free(path);
    if (error) {
        cli_fail("cannot record to %s: %s", folder, strerror(error));
        return NULL;
    }
    char *words = cli_shell_words((const char *const *)driver->bench->argv), *title = NULL;
    struct cli_poller *poller = NULL;
    if (words && asprintf(&title, "lapwing %s", words) >= 0) {
        poller = cli_poller_open(driver->server.pid, folder, polling);
        if (poller) {
            cli_poller_begin(poller, title, 0);
            cli_poller_start(poller);
        }
        free(title);
    }
    free(words);
    if (!poller)
        cli_fail("out of memory");
    return poller;
}

static int conclude(const struct driver *driver, const char *folder, bool finished)
{
    const struct cli_bench *bench = driver->bench;
    if (finished)
        return cli_bench_verdict_give(bench, folder);
    if (driver->rounds && driver->interrupted)
        return cli_bench_verdict_give(bench, folder) == CLI_REGRESSION ? CLI_REGRESSION : CLI_ERROR;
    if (driver->rounds) {
        cli_fail("the runs that finished are recorded in %s", folder);
    } else {
        /* Nothing was measured, so the same folder must serve the next try. */
        lw_recorder_discard_launcher();
        if (!bench->destination.folder)
            rmdir(folder);
    }
    return CLI_ERROR;
}

/* Returns whether the trial finished. */
static bool start_and_run(struct driver *driver, const char *folder,
                          const struct cli_polling *polling)
{
    driver->environment = environ;
    int error = cli_fork_server_open(&driver->server, driver->collector.scratch.root);
    if (error) {
        cli_fail("cannot start a process: %s", strerror(error));
        return false;
    }
    struct cli_poller *poller = start_recording(driver, folder, polling);
    bool finished = poller && set_up(driver) && run_trial(driver, folder);
    end_server(driver, poller);
    return finished;
}

static int measure(struct driver *driver, const char *folder, const struct cli_polling *polling)
{
    int error = cli_collector_open(&driver->collector, driver->bench, folder);
    if (error)
        cli_fail("cannot record to %s: %s", folder, strerror(error));
    bool finished = !error && start_and_run(driver, folder, polling);
    cli_collector_close(&driver->collector);
    return conclude(driver, folder, finished);
}

int cli_bench_commands(const struct cli_bench *bench)
{
    const struct cli_bench_options *options = bench->options;
    struct driver driver = {.bench = bench,
                            .steps = calloc(bench->candidate_count, sizeof *driver.steps)};
    if (!driver.steps)
        return cli_fail("out of memory");
    struct cli_polling polling;
    bool valid = cli_polling_parse(&polling, options->interval, options->gpus) == CLI_OK;
    polling.skip_pss = polling.skip_members = true;
    for (size_t i = 0; valid && i < bench->candidate_count; i++)
        valid = read_steps(&driver.steps[i], &bench->candidates[i], options->shell);
    valid = valid && choose_streams(&driver);
    char *folder = valid ? cli_folder_create(bench->destination.folder, options->append) : NULL;
    int status = folder ? measure(&driver, folder, &polling) : CLI_ERROR;
    free(folder);
    for (size_t i = 0; i < bench->candidate_count; i++) {
        free(driver.steps[i].setup.argv);
        free(driver.steps[i].prepare.argv);
        free(driver.steps[i].command.argv);
    }
    free(driver.steps);
    return status;
}
