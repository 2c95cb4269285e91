#include "cli/bench/model/worker.h"

#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STOP_AGAIN_NS = 100 * 1000 * 1000
};

/* A group of its own keeps job control away from it: `fg` would wake every paused worker, and the
 * kernel hangs up a whole group that loses its shell while a member is stopped. */
static int fork_with(struct cli_worker *worker, char **argv, int file,
                     const struct cli_signals *signals)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0)
        return errno;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    worker->channel = ends[0];
    worker->status->orders.channel = ends[1];
    char descriptor[16];
    snprintf(descriptor, sizeof descriptor, "%d", file);
    argv[1] = descriptor;
    int error = cli_spawn_hold(&worker->spawn, argv, signals);
    argv[1] = NULL;
    close(ends[1]);
    if (error)
        worker->spawn.pid = 0;
    else
        setpgid(worker->spawn.pid, 0);
    return error;
}

/* Gives the status file's descriptor, or -1 and an errno. */
static int create_status_file(const struct worker_settings *settings)
{
    size_t bytes;
    void *packed = worker_settings_pack(settings, &bytes);
    int file = packed ? memfd_create("lapwing-bench", 0) : -1;
    off_t from = offsetof(struct worker_status, settings);
    if (file >= 0 && (ftruncate(file, from + (off_t)bytes) != 0 ||
                      pwrite(file, packed, bytes, from) != (ssize_t)bytes)) {
        close(file);
        file = -1;
    }
    free(packed);
    return file;
}

int cli_worker_hold(struct cli_worker *worker, char **argv, const struct worker_orders *orders,
                    const struct worker_settings *settings,
                    const struct cli_worker_signals *signals)
{
    *worker = (struct cli_worker){.channel = -1};
    int file = create_status_file(settings);
    if (file < 0)
        return errno;
    void *shared = mmap(NULL, sizeof *worker->status, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    int error = errno;
    if (shared != MAP_FAILED) {
        worker->status = shared;
        worker->status->orders = *orders;
        error = fork_with(worker, argv, file, &signals->taken);
    }
    close(file);
    return error;
}

/* Whoever else has stopped the worker, it must wake to die. */
static void relay(int descriptor, pid_t pid)
{
    struct signalfd_siginfo info;
    if (read(descriptor, &info, sizeof info) != sizeof info)
        return;
    kill(pid, (int)info.ssi_signo);
    kill(pid, SIGCONT);
}

bool cli_worker_ask(struct cli_worker *worker, const struct worker_request *request,
                    struct worker_reply *reply, const struct cli_worker_signals *signals)
{
    if (request)
        send(worker->channel, request, sizeof *request, MSG_NOSIGNAL);
    if (worker->is_paused)
        kill(worker->spawn.pid, SIGCONT);
    worker->is_paused = false;
    struct pollfd waits[] = {{signals->descriptor, POLLIN, 0}, {worker->channel, POLLIN, 0}};
    while (poll(waits, 2, -1) < 0 || waits[0].revents) {
        if (waits[0].revents)
            relay(signals->descriptor, worker->spawn.pid);
    }
    return recv(worker->channel, reply, sizeof *reply, 0) == sizeof *reply;
}

void cli_worker_pause(struct cli_worker *worker)
{
    sigset_t changed;
    sigemptyset(&changed);
    sigaddset(&changed, SIGCHLD);
    worker->is_paused = true;
    for (siginfo_t info = {0}; kill(worker->spawn.pid, SIGSTOP) == 0;) {
        if (waitid(P_PID, (id_t)worker->spawn.pid, &info, WSTOPPED | WEXITED | WNOHANG | WNOWAIT) ||
            info.si_pid)
            return;
        sigtimedwait(&changed, NULL, &(struct timespec){.tv_nsec = STOP_AGAIN_NS});
    }
}

struct cli_ending cli_worker_reap(struct cli_worker *worker)
{
    struct cli_ending ending = cli_await_only(worker->spawn.pid);
    worker->spawn.pid = 0;
    return ending;
}

void cli_worker_free(struct cli_worker *worker)
{
    if (!worker->status)
        return;
    munmap(worker->status, sizeof *worker->status);
    if (worker->channel >= 0)
        close(worker->channel);
    *worker = (struct cli_worker){0};
}

static bool is_crash(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
           signal == SIGABRT || signal == SIGTRAP;
}

static void explain_kill(const char *when, enum lw_oom out_of_memory)
{
    static const char *const causes[] = {[LW_OOM_UNKNOWN] = ", perhaps for lack of memory",
                                         [LW_OOM_NO] = ", and not for lack of memory",
                                         [LW_OOM_PROBABLY] = ", probably by the OOM killer",
                                         [LW_OOM_YES] = " by the OOM killer"};
    cli_fail("the worker was killed %s%s", when, causes[out_of_memory]);
    if (out_of_memory != LW_OOM_NO)
        cli_fail("try smaller inputs with --dim or --shape, or fewer tokens for a language model");
}

void cli_worker_explain(struct cli_worker *worker, const char *name,
                        const struct cli_ending *ending, enum lw_oom out_of_memory)
{
    struct worker_status *status = worker->status;
    /* A crashing worker may have written anywhere. */
    status->runtime[sizeof status->runtime - 1] = '\0';
    status->phase[sizeof status->phase - 1] = '\0';
    status->error[sizeof status->error - 1] = '\0';
    status->advice[sizeof status->advice - 1] = '\0';

    char when[64] = "while starting";
    if (status->phase[0])
        snprintf(when, sizeof when, "in the %s phase", status->phase);
    else if (status->finished)
        snprintf(when, sizeof when, "while shutting down");

    if (name)
        cli_fail("while running %s:", name);
    if (status->error[0] && status->phase[0]) {
        cli_fail("the %s phase failed: %s", status->phase, status->error);
    } else if (status->error[0]) {
        cli_fail("%s", status->error);
    } else if (is_crash(ending->signal)) {
        cli_fail("%s crashed %s: %s%s", status->runtime[0] ? status->runtime : "the worker", when,
                 strsignal(ending->signal),
                 ending->signal == SIGFPE ? ", which is usually an integer division by zero" : "");
    } else if (ending->signal == SIGKILL) {
        explain_kill(when, out_of_memory);
        return;
    } else if (ending->signal) {
        cli_fail("stopped %s: %s", when, strsignal(ending->signal));
        return;
    } else {
        cli_fail("the worker exited with status %d %s", ending->exit_status, when);
    }
    for (const char *line = strtok(status->advice, "\n"); line; line = strtok(NULL, "\n"))
        cli_fail("%s", line);
}
