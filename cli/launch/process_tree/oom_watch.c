#include "cli/launch/process_tree/oom_watch.h"

#include <signal.h>

#define POLL_NS 1000000000
/* A victim can take long to give back its memory, and the command's end is seen only then. */
#define RECENT_NS 30000000000
#define SHELL_STATUS_OF_KILLED_CHILD (128 + SIGKILL)

void cli_oom_watch_open(struct cli_oom_watch *watch, int64_t pid, int64_t now_ns)
{
    struct lw_os_oom *source = lw_os_oom_open(pid);
    struct lw_os_oom_kills kills = {-1, -1};
    if (source)
        kills = lw_os_oom_read(source);
    *watch = (struct cli_oom_watch){.source = source,
                                    .group = {kills.in_group, kills.in_group, 0},
                                    .system = {kills.in_system, kills.in_system, 0},
                                    .read_ns = now_ns};
}

void cli_oom_watch_close(struct cli_oom_watch *watch)
{
    lw_os_oom_close(watch->source);
}

static void update(struct cli_oom_counter *counter, int64_t count, int64_t now_ns)
{
    if (counter->first >= 0 && count > counter->latest)
        *counter = (struct cli_oom_counter){counter->first, count, now_ns};
}

static void read_counters(struct cli_oom_watch *watch, int64_t now_ns)
{
    if (!watch->source)
        return;
    struct lw_os_oom_kills kills = lw_os_oom_read(watch->source);
    update(&watch->group, kills.in_group, now_ns);
    update(&watch->system, kills.in_system, now_ns);
    watch->read_ns = now_ns;
}

void cli_oom_watch_poll(struct cli_oom_watch *watch, int64_t now_ns)
{
    if (now_ns - watch->read_ns >= POLL_NS)
        read_counters(watch, now_ns);
}

static bool rose_since(const struct cli_oom_counter *counter, int64_t ns)
{
    return counter->latest > counter->first && counter->rose_ns >= ns;
}

/* It is certain when the group had one kill, within moments of the command's SIGKILL, and nobody
 * else has left the group. The system's count may be anybody's, but is all there is for a command
 * that moved to another group. */
enum lw_oom cli_oom_watch_judge(struct cli_oom_watch *watch, int64_t now_ns, int exit_status,
                                int signal)
{
    read_counters(watch, now_ns);
    if (signal != SIGKILL && exit_status != SHELL_STATUS_OF_KILLED_CHILD)
        return LW_OOM_NO;
    if (signal == SIGKILL && cli_oom_watch_kills(watch) == 1 &&
        rose_since(&watch->group, now_ns - POLL_NS) && lw_os_oom_spared_bystanders(watch->source))
        return LW_OOM_YES;
    if (rose_since(&watch->group, now_ns - RECENT_NS) ||
        rose_since(&watch->system, now_ns - RECENT_NS))
        return LW_OOM_PROBABLY;
    return watch->group.first < 0 && watch->system.first < 0 ? LW_OOM_UNKNOWN : LW_OOM_NO;
}

int64_t cli_oom_watch_kills(const struct cli_oom_watch *watch)
{
    return watch->group.first < 0 ? -1 : watch->group.latest - watch->group.first;
}
