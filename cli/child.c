#include "child.h"

#include "cli.h"
#include "shell_words.h"
#include "spawn.h"

#include "api/private.h"
#include "os/os.h"
#include "record/command_log.h"
#include "record/recorder.h"
#include "record/settings.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* As a shell has them. */
enum {
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127
};

static int64_t to_ns(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000000 + (int64_t)time.tv_usec * 1000;
}

static struct lw_command_outcome await(pid_t child, const struct cli_signals *signals, int64_t started)
{
    int status = 0;
    struct rusage usage = {0};
    while (wait4(child, &status, WNOHANG, &usage) == 0)
        cli_signals_relay(signals, child);
    return (struct lw_command_outcome){.wall_ns = lw_os_monotonic_ns() - started,
                                       .cpu_ns = to_ns(usage.ru_utime) + to_ns(usage.ru_stime),
                                       .kernel_peak_rss = (int64_t)usage.ru_maxrss * 1024,
                                       .exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                                       .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

/* Returns 0 or an errno. The path is absolute, since the program may change directory. */
static int direct_recording(const struct cli_child_options *options)
{
    char *folder = realpath(options->folder, NULL);
    lw_settings_read();
    /* A program that records nothing could not tell us the peaks that it erased. */
    bool reset_peak = lw_settings.enable && !options->keep_peak;
    bool set = folder && setenv("LAPWING_OUTPUT", folder, 1) == 0 &&
               setenv("LAPWING_RESET_PEAK", reset_peak ? "1" : "0", 1) == 0;
    int error = set ? lw_recorder_start_launcher(folder) : errno;
    free(folder);
    if (!error && !lw_settings.enable)
        lapwing_private_warn("recording_off", "Recording was off. Unset LAPWING_ENABLE to see the "
                                              "command's scopes and phases.");
    return error;
}

static int supervise(const struct cli_child_options *options, const char *title,
                     struct cli_child_result *result)
{
    struct cli_signals signals;
    cli_signals_take(&signals);
    int64_t started_wall = lw_os_wall_ns();
    int64_t started = lw_os_monotonic_ns();
    struct cli_spawn spawn;
    int error = cli_spawn_hold(&spawn, options->argv, &signals);
    if (!error)
        error = cli_spawn_release(&spawn);
    if (!error) {
        struct lw_command_record *record = lw_command_log_begin(spawn.pid, title, started_wall);
        struct lw_command_outcome outcome = await(spawn.pid, &signals, started);
        lw_command_log_end(record, &outcome);
        *result = (struct cli_child_result){outcome.exit_status, outcome.signal};
    }
    cli_signals_discard(&signals);
    cli_signals_restore(&signals);
    return error;
}

int cli_child_run(const struct cli_child_options *options, struct cli_child_result *result)
{
    int error = direct_recording(options);
    if (error)
        return cli_fail("cannot record to %s: %s", options->folder, strerror(error));
    char *words = cli_shell_words((const char *const *)options->argv);
    error = words ? supervise(options, options->title ? options->title : words, result) : ENOMEM;
    free(words);
    if (!error)
        return 0;
    lw_recorder_discard_launcher();
    cli_fail("cannot run %s: %s", options->argv[0], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}
