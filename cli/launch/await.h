/* Waiting for a child, as the subreaper of its descendants. */
#ifndef LW_CLI_LAUNCH_AWAIT_H
#define LW_CLI_LAUNCH_AWAIT_H

#include "cli/launch/relay.h"

#include "os/cpu.h"

/* `work` and `peak_rss` cover the descendants that it waited for. */
struct cli_ending {
    int64_t monotonic_ns;
    int exit_status; /* -1 if it was killed. */
    int signal;      /* 0 if it exited. */
    struct lw_os_process_counts work;
    int64_t peak_rss;
    /* These two are known only of the child of cli_await. */
    int64_t own_cpu_ns;
    bool had_no_child;
};

typedef void cli_other_ended(pid_t pid, const struct cli_ending *ending, void *context);

/* Relays signals to the child until it ends, and does not wait for what it leaves running. Any
 * other child that ends by then, such as an orphan, is reaped and given to `other_ended`. */
struct cli_ending cli_await(struct cli_relay *relay, cli_other_ended *other_ended, void *context);

/* Waits for `child`, and does nothing else. */
struct cli_ending cli_await_only(pid_t child);

#endif
