/* Signals wait while a thread holds the store lock or the tree lock. A handler that forks, exits or
 * jumps away would otherwise wait for the lock, or leave it held for good. */
#ifndef LW_RECORD_SIGNALS_H
#define LW_RECORD_SIGNALS_H

#include "os/signals.h"
#include "record/local.h"

/* These nest, and only the outermost pair makes system calls or uses its mask. */
static inline void lw_signals_hold(lw_os_signal_mask *before)
{
    if (!lw_local.signal_holds)
        lw_os_signals_block(before);
    lw_local.signal_holds++;
}

static inline void lw_signals_release(const lw_os_signal_mask *before)
{
    if (--lw_local.signal_holds == 0)
        lw_os_signals_restore(before);
}

/* For a thread of our own, which was started with every signal blocked. */
static inline void lw_signals_never_arrive(void)
{
    lw_local.signal_holds = 1;
}

#endif
