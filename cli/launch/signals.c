#include "cli/launch/signals.h"

#include <stddef.h>

void cli_signals_take(struct cli_signals *signals)
{
    static const int awaited[] = {SIGCHLD, SIGHUP,   SIGINT,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
                                  SIGALRM, SIGWINCH, SIGABRT, SIGURG,  SIGXCPU, SIGPWR};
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
