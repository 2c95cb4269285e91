/* Putting off a thread's signals. Windows has none that interrupt a thread. */
#ifndef LW_OS_SIGNALS_H
#define LW_OS_SIGNALS_H

#ifdef _WIN32

typedef int lw_os_signal_mask;

static inline void lw_os_signals_block(lw_os_signal_mask *before)
{
    *before = 0;
}

static inline void lw_os_signals_restore(const lw_os_signal_mask *before)
{
    (void)before;
}

#else

#include <signal.h>
#include <stddef.h>

typedef sigset_t lw_os_signal_mask;

/* All but faults: a blocked fault ends the process without running its handler. */
static inline void lw_os_signals_block(lw_os_signal_mask *before)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

static inline void lw_os_signals_restore(const lw_os_signal_mask *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

#endif

#endif
