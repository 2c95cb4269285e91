/* `lapwing bench` for models: checks them, runs them in workers, and reports. */
#include "cli/bench/bench.h"
#include "cli/bench/model/trial.h"
#include "cli/bench/verdict.h"
#include "cli/cli.h"
#include "cli/launch/child.h"
#include "cli/launch/folder.h"
#include "cli/launch/libexec.h"
#include "cli/options/bench_runtimes.h"
#include "cli/options/polling.h"
#include "cli/report/timeline.h"
#include "cli/shell_words.h"

#include "record/recorder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int check_model(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || access(path, R_OK) != 0)
        return cli_fail("cannot read the model '%s': %s", path, strerror(errno));
    if (!S_ISREG(file.st_mode))
        return cli_fail("the model '%s' is not a file", path);
    if (file.st_size == 0)
        return cli_fail("the model '%s' is empty", path);
    return CLI_OK;
}

static int check_not_pipe(const char *path)
{
    struct stat file;
    if (path && stat(path, &file) == 0 && S_ISFIFO(file.st_mode))
        return cli_fail("'%s' is a pipe, and each worker must read it: save it as a file", path);
    return CLI_OK;
}

static int check_rereadable(const struct cli_bench_options *options)
{
    for (size_t i = 0; i < options->setting_count; i++) {
        const struct worker_setting *setting = &options->settings[i];
        if (setting->kind == WORKER_SETTING_INPUT && check_not_pipe(setting->value))
            return CLI_ERROR;
    }
    return check_not_pipe(options->language.prompt_file);
}

static int check_candidates(const struct cli_bench *bench)
{
    bool has_many_workers = bench->candidate_count > 1 || bench->options->operators;
    for (size_t i = 0; i < bench->candidate_count; i++) {
        const struct cli_bench_options *options = &bench->candidates[i].options;
        if (check_model(options->model) || (has_many_workers && check_rereadable(options)))
            return CLI_ERROR;
    }
    return CLI_OK;
}

static int find_workers(struct cli_worker_pool *pool)
{
    for (size_t i = 0; i < pool->bench->candidate_count; i++) {
        enum cli_runtime runtime = pool->bench->candidates[i].options.runtime;
        char *path = pool->programs[runtime];
        if (!cli_libexec_find(cli_runtime_worker(runtime), path) || access(path, X_OK) != 0)
            return cli_fail("cannot run the adapter libexec/lapwing/%s (%s): install Lapwing again",
                            cli_runtime_worker(runtime), strerror(errno));
    }
    return CLI_OK;
}

/* PROGRAM FIRST ARGUMENT..., ending in null. The caller frees the list. */
static char **with_arguments(char *program, char *first, int argc, char **argv)
{
    char **words = calloc((size_t)argc + 2, sizeof *words);
    if (!words)
        return NULL;
    words[0] = program;
    words[1] = first;
    memcpy(words + 2, argv + 1, (size_t)(argc - 1) * sizeof *words);
    return words;
}

static int measure(struct cli_worker_pool *pool)
{
    const struct cli_bench *bench = pool->bench;
    /* The recording is the result, so a setting meant for other programs must not turn it off. */
    unsetenv("LAPWING_ENABLE");
    if (cli_child_direct(pool->folder,
                         bench->options->keep_peak ? CLI_RESET_NEVER : CLI_RESET_ALWAYS) != CLI_OK)
        return CLI_ERROR;
    struct cli_model_times times = {0};
    if (cli_worker_pool_open(pool) && cli_model_trial(pool, &times) && bench->options->operators)
        cli_model_operators(pool, &times);
    if (cli_worker_pool_close(pool))
        return cli_bench_verdict_give(bench, pool->folder);

    if (times.has_timed_run) {
        cli_fail("the runs that finished are recorded in %s", pool->folder);
    } else if (!pool->has_opened) {
        /* The same folder must serve the next try. */
        lw_recorder_discard_launcher();
        if (!bench->destination.folder)
            rmdir(pool->folder);
    }
    return CLI_ERROR;
}

/* The report names the command that repeats the run, and not a worker. */
static int measure_in(const char *folder, struct cli_worker_pool *pool)
{
    const struct cli_bench *bench = pool->bench;
    char **typed = with_arguments("lapwing", "bench", bench->argc, bench->argv);
    char *title = typed ? cli_shell_words((const char *const *)typed) : NULL;
    pool->argv = with_arguments(NULL, NULL, bench->argc, bench->argv);
    pool->folder = folder;
    pool->title = title;
    int status = pool->argv && title ? measure(pool) : cli_fail("out of memory");
    free(pool->argv);
    free(title);
    free(typed);
    return status;
}

int cli_bench_models(const struct cli_bench *bench)
{
    const struct cli_bench_options *options = bench->options;
    struct cli_worker_pool pool = {.bench = bench};
    if (cli_polling_parse(&pool.polling, options->interval, options->gpus) != CLI_OK)
        return CLI_ERROR;
    pool.polling.skip_pss = true; /* A worker reads its own, between timed runs. */
    if (options->timeline && cli_timeline_enable(options->timeline_size) != CLI_OK)
        return CLI_ERROR;
    if (check_candidates(bench) || find_workers(&pool))
        return CLI_ERROR;
    char *folder = cli_folder_create(bench->destination.folder, options->append);
    if (!folder)
        return CLI_ERROR;
    int status = measure_in(folder, &pool);
    free(folder);
    return status;
}
