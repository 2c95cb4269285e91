#include "signals.h"

#include <unistd.h>

void cli_signals_take(struct cli_signals *signals)
{
    static const int awaited[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};
    sigemptyset(&signals->awaited);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&signals->awaited, awaited[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&signals->awaited, number);
    sigprocmask(SIG_BLOCK, &signals->awaited, &signals->inherited_mask);
    /* If SIGCHLD were ignored, the kernel would discard the child's status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL},
              &signals->inherited_child_action);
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

void cli_signals_relay(const struct cli_signals *signals, pid_t child)
{
    siginfo_t info;
    if (sigwaitinfo(&signals->awaited, &info) > 0 && should_forward(&info, child))
        kill(child, info.si_signo);
}

void cli_signals_discard(const struct cli_signals *signals)
{
    while (sigtimedwait(&signals->awaited, NULL, &(struct timespec){0}) > 0) {
    }
}

void cli_signals_restore(const struct cli_signals *signals)
{
    sigaction(SIGCHLD, &signals->inherited_child_action, NULL);
    sigprocmask(SIG_SETMASK, &signals->inherited_mask, NULL);
}
