#include "child.h"

#include "cli.h"
#include "shell_words.h"

#include "api/private.h"
#include "os/os.h"
#include "record/command_log.h"
#include "record/recorder.h"
#include "record/settings.h"

#include <errno.h>
#include <fcntl.h>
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

/* How signals stood when we started, which is how the child must find them. */
struct signals {
    sigset_t awaited, inherited_mask;
    struct sigaction inherited_child_action;
};

static void take_signals(struct signals *signals)
{
    static const int awaited[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigemptyset(&signals->awaited);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&signals->awaited, awaited[i]);
    sigprocmask(SIG_BLOCK, &signals->awaited, &signals->inherited_mask);
    /* If SIGCHLD were ignored, the kernel would discard the child's status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL},
              &signals->inherited_child_action);
}

static void restore_signals(const struct signals *signals)
{
    sigaction(SIGCHLD, &signals->inherited_child_action, NULL);
    sigprocmask(SIG_SETMASK, &signals->inherited_mask, NULL);
}

/* Returns 0 or an errno. A real fork: after vfork, the kernel would give the child our peak RSS. */
static int spawn(char *const *argv, const struct signals *signals, pid_t *child)
{
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return errno;
    *child = fork();
    int error = *child < 0 ? errno : 0;
    if (*child == 0) {
        restore_signals(signals);
        execvp(argv[0], argv);
        error = errno;
        _exit(write(failure[1], &error, sizeof error) < 0 ? CLI_ERROR : EXIT_NOT_FOUND);
    }
    close(failure[1]);
    if (*child > 0 && read(failure[0], &error, sizeof error) > 0)
        waitpid(*child, NULL, 0);
    close(failure[0]);
    return error;
}

/* The terminal signals the child itself, except that a hang-up goes to a session's leader alone. */
static bool should_forward(const siginfo_t *info, pid_t child)
{
    if (info->si_signo == SIGCHLD)
        return false;
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGALRM || (info->si_signo == SIGHUP && getsid(0) == getpid());
    return info->si_pid != child;
}

static int64_t to_ns(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000000 + (int64_t)time.tv_usec * 1000;
}

static struct lw_command_outcome await(pid_t child, const struct signals *signals, int64_t started)
{
    int status = 0;
    struct rusage usage = {0};
    while (wait4(child, &status, WNOHANG, &usage) == 0) {
        siginfo_t info;
        if (sigwaitinfo(&signals->awaited, &info) > 0 && should_forward(&info, child))
            kill(child, info.si_signo);
    }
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
    struct signals signals;
    take_signals(&signals);
    int64_t started_wall = lw_os_wall_ns();
    int64_t started = lw_os_monotonic_ns();
    pid_t child = 0;
    int error = spawn(options->argv, &signals, &child);
    if (!error) {
        struct lw_command_record *record = lw_command_log_begin(child, title, started_wall);
        struct lw_command_outcome outcome = await(child, &signals, started);
        lw_command_log_end(record, &outcome);
        *result = (struct cli_child_result){outcome.exit_status, outcome.signal};
    }
    /* A signal meant for the whole group must not end us before the summary. */
    while (sigtimedwait(&signals.awaited, NULL, &(struct timespec){0}) > 0) {
    }
    restore_signals(&signals);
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
