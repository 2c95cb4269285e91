/* The kinds by which sampled stacks are told apart. Recordings store these numbers. */
#ifndef LW_STATS_STACK_KINDS_H
#define LW_STATS_STACK_KINDS_H

enum {
    LW_DEEPEST_STACK = 1024 /* No stack has more frames. */
};

/* What a thread was doing. All but the first are blocked. */
enum lw_activity {
    LW_RUNNING,
    LW_WAITS_SLEEP,
    LW_WAITS_LOCK, /* A mutex, a condition, a semaphore, a file's lock or another thread's end. */
    LW_WAITS_READ,
    LW_WAITS_WRITE,
    LW_WAITS_POLL, /* For any of some descriptors, or for a connection. */
    LW_WAITS_CHILD,
    LW_WAITS_SIGNAL,
    LW_WAITS_DISK, /* A page fault, a sync or a call that names a file. */
    LW_WAITS_OTHER,
    LW_ACTIVITIES
};

enum lw_function_kind {
    LW_FUNCTION_NATIVE,
    LW_FUNCTION_PYTHON,
    LW_FUNCTION_JIT,
    LW_FUNCTION_CUT, /* It stands for frames that are unknown. */
    LW_FUNCTION_KINDS
};

/* Stands for the hidden functions in which a thread waits for Python's lock, or hands it over. */
#define LW_GIL_FUNCTION "[GIL]"

#endif
