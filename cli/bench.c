/* `lapwing bench`: runs a model in a worker process, and reports on it or on how it failed. */
#include "bench_options.h"
#include "bench_status.h"
#include "child.h"
#include "cli.h"
#include "folder.h"
#include "summary.h"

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
        cli_fail("the worker was killed %s", when);
        return cli_fail("if it ran out of memory, try smaller inputs with --dim or --shape");
    } else if (result->signal) {
        return cli_fail("stopped %s: %s", when, strsignal(result->signal));
    } else {
        cli_fail("the worker exited with status %d %s", result->exit_status, when);
    }
    for (const char *line = strtok(status->advice, "\n"); line; line = strtok(NULL, "\n"))
        cli_fail("%s", line);
    return CLI_ERROR;
}

static int run_worker(struct worker *worker, const char *folder, const char *model, int argc,
                      char **argv)
{
    char **words = calloc((size_t)argc + 2, sizeof *words);
    if (!words)
        return cli_fail("out of memory");
    words[0] = worker->path;
    words[1] = worker->descriptor;
    memcpy(words + 2, argv + 1, (size_t)(argc - 1) * sizeof *words);

    char title[PATH_MAX + 16];
    snprintf(title, sizeof title, "bench %s", model);
    struct cli_child_options child = {.folder = folder, .argv = words, .title = title};
    struct cli_child_result result;
    int not_started = cli_child_run(&child, &result);
    free(words);
    if (not_started)
        return CLI_ERROR;

    if (worker->status->progress)
        fputs(CLI_ERASE_LINE, stderr);
    if (result.exit_status != 0 || !worker->status->finished)
        return explain_failure(worker->status, &result);
    return cli_summary_print(folder, stdout);
}

static int bench_model(const struct cli_bench_options *options, int argc, char **argv)
{
    struct worker worker = {0};
    if (find_worker(&worker) || check_model(options->model) || share_status(&worker))
        return CLI_ERROR;
    char *folder = cli_folder_create(options->output, options->append);
    if (!folder)
        return CLI_ERROR;
    /* The recording is the result, so a setting meant for other programs must not turn it off. */
    unsetenv("LAPWING_ENABLE");
    int status = run_worker(&worker, folder, options->model, argc, argv);
    free(folder);
    return status;
}

int cli_bench(int argc, char **argv)
{
    struct cli_bench_options options;
    int status = CLI_OK;
    if (!cli_bench_options_parse(&options, argc, argv))
        status = options.bad_option ? cli_fail_option("bench", options.bad_option, argv)
                                    : cli_fail("%s", options.error);
    else if (options.help)
        cli_bench_help(stdout);
    else
        status = bench_model(&options, argc, argv);
    cli_bench_options_free(&options);
    return status;
}
