/* `lapwing bench` for models: runs a model in a worker process, and reports on it or on how it
 * failed. */
#include "bench.h"
#include "bench_status.h"
#include "child.h"
#include "cli.h"
#include "folder.h"
#include "shell_words.h"
#include "summary.h"
#include "timeline.h"

#include "record/recorder.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORKER_FROM_BINDIR "/../libexec/lapwing/lapwing-onnxruntime"

struct worker {
    char path[PATH_MAX + sizeof WORKER_FROM_BINDIR];
    char descriptor[16];
    struct cli_bench_status *status;
    struct cli_child_options launch;
    struct cli_child_result result;
    lapwing_report_options report;
};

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

static int find_worker(struct worker *worker)
{
    if (!realpath("/proc/self/exe", worker->path))
        return cli_fail("cannot find this program's folder: /proc/self/exe: %s", strerror(errno));
    memcpy(strrchr(worker->path, '/'), WORKER_FROM_BINDIR, sizeof WORKER_FROM_BINDIR);
    if (access(worker->path, X_OK) != 0)
        return cli_fail("this build has no ONNX Runtime adapter: run 'make deps' in Lapwing's "
                        "source folder, then build again");
    return CLI_OK;
}

/* The descriptor and the mapping last as long as the command. */
static int share_status(struct worker *worker)
{
    size_t size = sizeof *worker->status;
    int file = memfd_create("lapwing-bench", 0);
    void *shared = MAP_FAILED;
    if (file >= 0 && ftruncate(file, (off_t)size) == 0)
        shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    worker->status = shared;
    if (shared == MAP_FAILED)
        return cli_fail("cannot share memory with the worker: %s", strerror(errno));
    snprintf(worker->descriptor, sizeof worker->descriptor, "%d", file);
    return CLI_OK;
}

static bool is_crash(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
           signal == SIGABRT || signal == SIGTRAP;
}

static int explain_kill(const char *when, enum lw_oom out_of_memory)
{
    static const char *const causes[] = {[LW_OOM_UNKNOWN] = ", perhaps for lack of memory",
                                         [LW_OOM_NO] = ", and not for lack of memory",
                                         [LW_OOM_PROBABLY] = ", probably by the OOM killer",
                                         [LW_OOM_YES] = " by the OOM killer"};
    cli_fail("the worker was killed %s%s", when, causes[out_of_memory]);
    return out_of_memory == LW_OOM_NO ? CLI_ERROR
                                      : cli_fail("try smaller inputs with --dim or --shape");
}

static int explain_failure(struct cli_bench_status *status, const struct cli_child_result *result)
{
    /* A crashing worker may have written anywhere. */
    status->phase[sizeof status->phase - 1] = '\0';
    status->error[sizeof status->error - 1] = '\0';
    status->advice[sizeof status->advice - 1] = '\0';

    char when[64] = "while starting";
    if (status->phase[0])
        snprintf(when, sizeof when, "in the %s phase", status->phase);
    else if (status->finished)
        snprintf(when, sizeof when, "while shutting down");

    if (status->error[0] && status->phase[0]) {
        cli_fail("the %s phase failed: %s", status->phase, status->error);
    } else if (status->error[0]) {
        cli_fail("%s", status->error);
    } else if (is_crash(result->signal)) {
        cli_fail("ONNX Runtime crashed %s: %s%s", when, strsignal(result->signal),
                 result->signal == SIGFPE ? ", which is usually an integer division by zero" : "");
    } else if (result->signal == SIGKILL) {
        return explain_kill(when, result->out_of_memory);
    } else if (result->signal) {
        return cli_fail("stopped %s: %s", when, strsignal(result->signal));
    } else {
        cli_fail("the worker exited with status %d %s", result->exit_status, when);
    }
    for (const char *line = strtok(status->advice, "\n"); line; line = strtok(NULL, "\n"))
        cli_fail("%s", line);
    return CLI_ERROR;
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

/* The report names the command that repeats the run, and not the worker. */
static int run_worker(struct worker *worker, const char *folder, int argc, char **argv)
{
    char **words = with_arguments(worker->path, worker->descriptor, argc, argv);
    char **typed = with_arguments("lapwing", "bench", argc, argv);
    char *title = typed ? cli_shell_words((const char *const *)typed) : NULL;
    struct cli_child_options child = worker->launch;
    child.folder = folder;
    child.argv = words;
    child.title = title;
    int failed =
        words && title ? cli_child_run(&child, &worker->result) : cli_fail("out of memory");
    free(title);
    free(typed);
    free(words);
    return failed ? CLI_ERROR : CLI_OK;
}

static int conclude(struct worker *worker, const struct cli_bench_options *options,
                    const char *folder)
{
    struct cli_bench_status *status = worker->status;
    if (status->progress)
        fputs(CLI_ERASE_LINE, stderr);
    if (worker->result.exit_status == 0 && status->finished)
        return cli_summary_print(folder, stdout, &worker->report);

    explain_failure(status, &worker->result);
    if (status->measured) {
        cli_fail("the runs that finished are recorded in %s", folder);
    } else if (!status->phase[0] && !status->finished) {
        /* The model was never opened, so the same folder must serve the next try. */
        lw_recorder_discard_launcher();
        if (!options->output)
            rmdir(folder);
    }
    return CLI_ERROR;
}

int cli_bench_models(const struct cli_bench *bench)
{
    if (bench->candidate_count > 1)
        return cli_fail("bench takes one model at a time: run it once for each");
    const struct cli_bench_options *options = &bench->candidates[0].options;
    struct worker worker = {.launch.keep_peak = options->keep_peak, .report = bench->report};
    if (cli_sampling_parse(&worker.launch.sampling, options->interval, options->gpus) != CLI_OK)
        return CLI_ERROR;
    worker.launch.sampling.skip_pss = true; /* The worker reads its own, between timed runs. */
    if (options->timeline && cli_timeline_enable(options->timeline_size) != CLI_OK)
        return CLI_ERROR;
    if (find_worker(&worker) || check_model(options->model) || share_status(&worker))
        return CLI_ERROR;
    char *folder = cli_folder_create(options->output, options->append);
    if (!folder)
        return CLI_ERROR;
    /* The recording is the result, so a setting meant for other programs must not turn it off. */
    unsetenv("LAPWING_ENABLE");
    int status = run_worker(&worker, folder, bench->argc, bench->argv);
    if (status == CLI_OK)
        status = conclude(&worker, options, folder);
    free(folder);
    return status;
}
