#include "cli/launch/witness.h"

#include "cli/launch/libexec.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM "signal-witness"

enum {
    ANSWER_MS = 1000
};

/* Returns 0 if it could not. */
static pid_t spawn(int channel)
{
    char path[PATH_MAX];
    if (!cli_libexec_find(PROGRAM, path))
        return 0;
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t pid = fork();
    if (pid == 0) {
        /* A channel that is already there would keep its close-on-exec flag. */
        if (dup2(channel == STDIN_FILENO ? dup(channel) : channel, STDIN_FILENO) >= 0)
            execve(path, (char *[]){PROGRAM, NULL}, (char *[]){NULL});
        _exit(1);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return pid > 0 ? pid : 0;
}

struct cli_witness cli_witness_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct cli_witness){.channel = -1};
    struct cli_witness witness = {.pid = spawn(ends[1]), .channel = ends[0]};
    close(ends[1]);
    if (!witness.pid)
        cli_witness_stop(&witness);
    return witness;
}

/* A SIGSTOP to the group has stopped it too, and only we may have been continued. */
void cli_witness_ask(struct cli_witness *witness)
{
    witness->is_asked = send(witness->channel, "?", 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
    if (witness->is_asked)
        kill(witness->pid, SIGCONT);
}

/* The kernel signals a group's members in turn, under a lock that setpgid waits for. */
static void await_whole_group(void)
{
    setpgid(0, getpgrp());
}

bool cli_witness_next(struct cli_witness *witness, struct cli_witness_report *report)
{
    struct pollfd source = {witness->channel, POLLIN, 0};
    while (source.fd >= 0 && poll(&source, 1, witness->is_asked ? ANSWER_MS : 0) > 0) {
        if (recv(witness->channel, report, sizeof *report, 0) != sizeof *report) {
            cli_witness_stop(witness);
            break;
        }
        if (report->signal) {
            await_whole_group();
            return true;
        }
        witness->is_asked = false;
    }
    witness->is_asked = false;
    return false;
}

/* If it has died, it may have been reaped with the orphans. */
void cli_witness_stop(struct cli_witness *witness)
{
    if (witness->pid && waitpid(witness->pid, NULL, WNOHANG) == 0) {
        kill(witness->pid, SIGKILL);
        waitpid(witness->pid, NULL, 0);
    }
    if (witness->channel >= 0)
        close(witness->channel);
    *witness = (struct cli_witness){.channel = -1};
}
