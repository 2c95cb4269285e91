/* Sampled stacks in the profile model. They are no calls, and have no lengths. profile.h includes
 * this. An index that leads nowhere is LW_NO_INDEX, and an unknown text is empty. */
#ifndef LW_PROFILE_STACKS_H
#define LW_PROFILE_STACKS_H

#include "profile/side.h"
#include "stats/stack_kinds.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A line of a function. */
struct lw_place {
    uint32_t function; /* An index into `functions`. */
    uint32_t line;     /* Or 0. */
    const char *file;
};

/* Native functions are told apart by name and module, and Python's by name and file. A total counts
 * a stack once, however often the function is on it. Blocked time includes idle time. */
struct lw_function {
    const char *name, *module, *file;
    uint32_t line; /* In `file`: the one with most of its own time, or else of its total. Or 0. */
    enum lw_function_kind kind;
    uint64_t self_samples, total_samples; /* Of running threads. */
    double self_cpu_ns, total_cpu_ns, self_blocked_ns, total_blocked_ns, total_idle_ns;
    double self_cpu_error_ns, total_cpu_error_ns; /* Half of a 95% interval, from sampling alone. */
    /* Where the program's own code leads to most of this one's own CPU time, if this is a
     * library's, and how much of it. */
    struct lw_place origin;
    double origin_cpu_ns;
};

/* One place in the tree of stacks. */
struct lw_frame {
    uint32_t caller;   /* An earlier index into `frames`. */
    uint32_t function; /* An index into `functions`. */
    const char *file;
    uint32_t line; /* Or 0. */
    bool is_inlined;
    bool is_guessed; /* Its caller was found by a search of the stack. */
};

/* The samples of one thread that had the same frames, scope and activity. */
struct lw_stack {
    uint32_t frame;  /* The innermost. */
    uint32_t scope;  /* The innermost open one: an index into the profile's `scopes`. */
    uint32_t thread; /* An index into `threads`. */
    enum lw_activity activity;
    bool is_idle; /* A worker was waiting for work. Views leave it out unless asked. */
    uint64_t samples;
    double ns;
};

struct lw_sampled_thread {
    int64_t pid, id, rank; /* The rank is -1 outside a job. */
    const char *program, *name;
    uint32_t members;  /* 1, or how many of these names it stands for. */
    uint32_t sampling; /* An index into `samplings`. */
    bool is_main;      /* It is the first of its process. */
    double ns[LW_ACTIVITIES], idle_ns, queued_ns;
    uint32_t hottest; /* The function with most of its CPU time. */
};

/* The blocked stacks that agree in all but their time. */
struct lw_wait {
    struct lw_place place; /* The innermost in the program's own code. */
    uint32_t called;       /* The function that it called. */
    enum lw_activity activity;
    bool is_idle;
    uint64_t threads;
    double ns;
};

enum {
    LW_MOST_SCOPE_FUNCTIONS = 10
};

/* A part of a scope's self time. Its function is the innermost, or for a wait that of its place. */
struct lw_scope_function {
    uint32_t scope, function;
    enum lw_side side;
    enum lw_activity activity;
    double ns;
};

/* Where a thread was last seen, if it had not ended. */
struct lw_present_stack {
    int64_t pid, id, rank;
    const char *name;
    uint32_t frame, scope;
    enum lw_activity activity;
    double blocked_ns; /* How long it has not run, at least. 0 if it is running. */
};

/* One command that was sampled. */
struct lw_sampling {
    uint32_t rate_hz;
    bool is_on_tick, is_live;
    uint64_t samples;           /* Of running threads. */
    double cpu_ns;              /* What those stand for. */
    double unexplained_ns;      /* The rest of its CPU time. NaN if that is unknown. */
    double cut_ns, guessed_ns;  /* Parts of `cpu_ns`. */
    double blocked_ns, idle_ns; /* The first includes the second. */
};

struct lw_stacks {
    struct lw_sampling *samplings; /* In the order they started. None if nothing was sampled. */
    struct lw_sampling all;        /* Their sum. */
    struct lw_function *functions; /* By their own CPU time, largest first. */
    /* A saved report has none of these three. */
    struct lw_frame *frames;
    struct lw_stack *list;
    struct lw_present_stack *presents;
    struct lw_sampled_thread *threads;
    size_t sampling_count, function_count, frame_count, count, present_count, thread_count;

    struct lw_wait *waits; /* Longest first, and the idle ones last. */
    /* By scope, then side, then largest first. Each pair of those has only its largest. */
    struct lw_scope_function *scope_functions;
    size_t wait_count, scope_function_count;
};

/* What shares of CPU time are of: the sampled time, and the rest if that is known. */
static inline double lw_stacks_whole_ns(const struct lw_stacks *stacks)
{
    return stacks->all.cpu_ns + (stacks->all.unexplained_ns > 0 ? stacks->all.unexplained_ns : 0);
}

#define LW_PYTHON_SHUTDOWN "_shutdown" /* Where Python joins its threads before it exits. */

/* Whether a wait for a lock under this function is for a thread's end. */
static inline bool lw_function_joins(const char *name)
{
    return strstr(name, "join") || strcmp(name, LW_PYTHON_SHUTDOWN) == 0;
}

#endif
