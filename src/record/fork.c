/* Gives a child a recording of its own. `fork` tells us through its handlers. `_Fork` and a bare
 * `clone` run none, so each call first checks a page that the kernel wipes in any child. */
#include "os/each_tick.h"
#include "os/output_folder.h"
#include "record/recorder.h"
#include "record/scope.h"
#include "record/signals.h"
#include "record/timeline.h"

#include <errno.h>
#include <pthread.h>

enum {
    WIPED = 0,
    /* Nobody counted what a bare child had begun, and its parent may have moved on since. */
    UNCOUNTED_PAIRS = INT32_MAX
};

#define SETTLING (LW_NEW_THREAD - 1)

struct lw_wiped_page lw_wiped_page;

static uint32_t generation;

LW_EACH_TICK uint32_t lw_recorder_generation(void)
{
    lw_check_fork();
    return generation;
}

static void settle_process(void)
{
    lw_os_signal_mask mask = {0};
    lw_signals_hold(&mask);
    int saved_errno = errno;
    uint32_t seen = WIPED;
    if (__atomic_compare_exchange_n(&lw_wiped_page.generation, &seen, SETTLING, false,
                                    __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
        if (generation++)
            lw_recorder_forget_parent();
        else
            lw_os_wipe_in_children(&lw_wiped_page, sizeof lw_wiped_page);
        LW_PUBLISH(lw_wiped_page.generation, generation);
    }
    while (LW_ACQUIRE(lw_wiped_page.generation) == SETTLING) {
    }
    errno = saved_errno;
    lw_signals_release(&mask);
}

static void leave_parents_tree(uint32_t open_pairs)
{
    lw_os_signal_mask mask = {0};
    lw_signals_hold(&mask);
    lw_local = (struct lw_thread_place){.cursor = LW_UNATTACHED,
                                        .generation = generation,
                                        .segment = &lw_no_segment,
                                        .inherited_pairs = open_pairs,
                                        .trees_left = lw_local.trees_left + 1,
                                        .signal_holds = lw_local.signal_holds};
    lw_signals_release(&mask);
}

/* It goes round again if another thread has switched the timeline meanwhile. */
static void open_fast_paths(void)
{
    bool is_on;
    do {
        is_on = LW_LOAD(lw_timeline_on);
        __atomic_store_n(&lw_wiped_page.fast_paths,
                         is_on ? LW_FAST_PATHS_TRACED : LW_FAST_PATHS_OPEN, __ATOMIC_SEQ_CST);
    } while (is_on != __atomic_load_n(&lw_timeline_on, __ATOMIC_SEQ_CST));
}

void lw_fast_paths_follow_timeline(void)
{
    if (__atomic_load_n(&lw_wiped_page.fast_paths, __ATOMIC_SEQ_CST) != LW_FAST_PATHS_SHUT)
        open_fast_paths();
}

void lw_catch_up_with_fork(void)
{
    if (lw_local.forks) /* The thread stays busy until our own handler has run. */
        return;
    uint32_t seen = LW_ACQUIRE(lw_wiped_page.generation);
    if (seen == WIPED || seen == SETTLING)
        settle_process();
    if (lw_local.generation == LW_NEW_THREAD)
        lw_local.generation = generation;
    else if (lw_local.generation != generation)
        leave_parents_tree(UNCOUNTED_PAIRS);
    /* Only the thread that forked has a place from the parent, and it is the child's first. */
    if (lw_may_have_forked() && (generation == 1 || lw_os_thread_id() == lw_os_pid()))
        open_fast_paths();
}

/* No lock: the host's allocator may take its own in a later handler, while a thread that holds that
 * one opens a scope. So what a child keeps must be sound at every step. The thread is busy, or a
 * scope in the child's earlier handlers would be written to the parent's file. */
static void before_fork(void)
{
    uint32_t open_pairs = lw_scope_open_pairs();
    struct lw_link *cursor = lw_enter();
    if (lw_local.forks++ == 0) {
        lw_local.before_fork = cursor;
        lw_local.pairs_at_fork = open_pairs;
        int saved_errno = errno;
        lw_os_drop_folder_renew(); /* A daemon closes everything, forks, and then changes user. */
        errno = saved_errno;
    }
}

static void after_fork(void)
{
    struct lw_link *cursor = lw_local.before_fork;
    LW_IN_ORDER();
    if (--lw_local.forks == 0)
        lw_move(cursor);
}

/* The child starts a recording of its own on first use, so a plain fork and exec leaves none. */
static void after_fork_in_child(void)
{
    lw_wiped_page.generation = WIPED; /* Before Linux 4.14 the kernel does not. */
    settle_process();
    leave_parents_tree(lw_local.pairs_at_fork);
    open_fast_paths();
}

/* At load time, since pthread_atfork may call malloc, and a first scope may be inside malloc. */
__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}
