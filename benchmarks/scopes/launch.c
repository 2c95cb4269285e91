/* Gives each case a fresh process, with its own settings and an empty recording folder. */
#include "case.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Runs a command to its end, with `stream` going to the descriptor `target`. */
static bool run(char *const *command, int stream, int target)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, target, stream);
    pid_t child;
    int status, error = posix_spawnp(&child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error || waitpid(child, &status, 0) != child)
        return false;
    if (WIFSIGNALED(status))
        warnx("%s: %s", command[0], strsignal(WTERMSIG(status)));
    return status == 0;
}

/* Other users need a user namespace before they may have a network one. */
static char *unshare_options(void)
{
    return geteuid() == 0 ? "-n" : "-rn";
}

const char *bench_missing(const struct bench_case *row)
{
    if (row->recorder == BENCH_LAPWING_NVTX && !row->workload)
        return "NVTX's headers: make deps";
    if (row->recorder != BENCH_TRACY)
        return NULL;
    if (access(BENCH_TRACY_MODULE, R_OK) != 0)
        return "Tracy: make deps";
    char *command[] = {"unshare", unshare_options(), "true", NULL};
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool isolated = run(command, STDERR_FILENO, nowhere);
    close(nowhere);
    return isolated ? NULL : "unshare -n";
}

static bool run_child(const struct bench_case *row, struct bench_result *result)
{
    char self[PATH_MAX], index[24];
    int ends[2];
    if (!realpath("/proc/self/exe", self) || pipe2(ends, O_CLOEXEC) != 0)
        err(BENCH_FAILED, "cannot start a measurement");
    snprintf(index, sizeof index, "%td", row - bench_cases);
    char *isolated[] = {"unshare", unshare_options(), self, BENCH_CHILD_OPTION, index, NULL};
    bool done = run(row->recorder == BENCH_TRACY ? isolated : isolated + 2, STDOUT_FILENO, ends[1]);
    close(ends[1]);
    done = done && read(ends[0], result, sizeof *result) == sizeof *result;
    close(ends[0]);
    return done;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static bool launch_once(const struct bench_case *row, struct bench_result *result)
{
    const char *parent = getenv("TMPDIR");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/lapwing-bench-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        err(BENCH_FAILED, "cannot create %s", folder);
    setenv("LAPWING_OUTPUT", folder, 1);
    setenv("LAPWING_ENABLE", row->recorder == BENCH_LAPWING_OFF ? "0" : "1", 1);
    const char *timelines[BENCH_TRACY + 1] = {
        [BENCH_LAPWING_FILLING] = "256M", [BENCH_LAPWING_WRAPPED] = "64M"};
    setenv("LAPWING_TIMELINE", timelines[row->recorder] ? timelines[row->recorder] : "", 1);
#ifdef BENCH_NVTX_MODULE
    setenv("NVTX_INJECTION64_PATH", BENCH_NVTX_MODULE, 1);
#endif
    bool done = run_child(row, result);
    nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
    return done;
}

bool bench_launch(const struct bench_case *row, struct bench_result *result)
{
    if (row->measure != BENCH_START_UP)
        return launch_once(row, result);
    double values[BENCH_START_UPS];
    for (size_t i = 0; i < BENCH_START_UPS; i++) {
        if (!launch_once(row, result))
            return false;
        values[i] = result->value;
    }
    bench_summarise(values, BENCH_START_UPS, result);
    return true;
}
