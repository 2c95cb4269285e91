/* Whether the out-of-memory killer ended a command. The kernel tells anyone how many processes it
 * killed, but not which. */
#ifndef LW_CLI_LAUNCH_PROCESS_TREE_OOM_WATCH_H
#define LW_CLI_LAUNCH_PROCESS_TREE_OOM_WATCH_H

#include "format/command.h"
#include "os/oom.h"

struct cli_oom_counter {
    int64_t first, latest; /* -1 if it cannot be read. */
    int64_t rose_ns;       /* When a rise was last noticed. */
};

struct cli_oom_watch {
    struct lw_os_oom *source;
    struct cli_oom_counter group, system;
    int64_t read_ns;
};

/* Before the command starts. Times are monotonic. */
void cli_oom_watch_open(struct cli_oom_watch *watch, int64_t pid, int64_t now_ns);
void cli_oom_watch_close(struct cli_oom_watch *watch);

/* While it runs, so that an old kill is not blamed for its end. Most calls do nothing. */
void cli_oom_watch_poll(struct cli_oom_watch *watch, int64_t now_ns);

/* Once it has been waited for. */
enum lw_oom cli_oom_watch_judge(struct cli_oom_watch *watch, int64_t now_ns, int exit_status,
                                int signal);

/* How many of the group's processes have been killed since the watch was opened, or -1. */
int64_t cli_oom_watch_kills(const struct cli_oom_watch *watch);

#endif
