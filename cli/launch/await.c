#include "cli/launch/await.h"

#include "os/others.h"

#include <sys/resource.h>
#include <sys/wait.h>

enum {
    BLOCK_BYTES = 512
};

static int64_t to_ns(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000000 + (int64_t)time.tv_usec * 1000;
}

static pid_t wait_for(pid_t child, struct cli_ending *ending)
{
    int status = 0;
    struct rusage usage = {0};
    pid_t pid = wait4(child, &status, 0, &usage);
    *ending =
        (struct cli_ending){.monotonic_ns = lw_os_monotonic_ns(),
                            .exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                            .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                            .work = {.user_ns = to_ns(usage.ru_utime),
                                     .system_ns = to_ns(usage.ru_stime),
                                     .voluntary_switches = usage.ru_nvcsw,
                                     .involuntary_switches = usage.ru_nivcsw,
                                     .minor_faults = usage.ru_minflt,
                                     .major_faults = usage.ru_majflt,
                                     .read_bytes = (int64_t)usage.ru_inblock * BLOCK_BYTES,
                                     .written_bytes = (int64_t)usage.ru_oublock * BLOCK_BYTES},
                            .peak_rss = (int64_t)usage.ru_maxrss * 1024};
    return pid;
}

/* What a process did itself can be read only until it is reaped. */
static bool take_ending(pid_t child, bool is_command, struct cli_ending *ending)
{
    int64_t ended_ns = lw_os_monotonic_ns();
    struct lw_os_other last;
    bool was_read = is_command && lw_os_other_read(child, &last);
    bool is_taken = wait_for(child, ending) == child;
    ending->monotonic_ns = ended_ns;
    ending->own_cpu_ns = was_read ? last.own.user_ns + last.own.system_ns : 0;
    ending->had_no_child = was_read && last.reaped.minor_faults == 0;
    return is_taken;
}

/* Returns a child that has ended, 0 if none has, or -1 if there is none. Another of our threads
 * may reap a helper of its own between the two calls, and that one is passed over. */
static pid_t reap(pid_t command, struct cli_ending *ending)
{
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
            return -1;
        if (!info.si_pid || take_ending(info.si_pid, info.si_pid == command, ending))
            return info.si_pid;
    }
}

struct cli_ending cli_await_only(pid_t child)
{
    struct cli_ending ending;
    wait_for(child, &ending);
    return ending;
}

struct cli_ending cli_await(struct cli_relay *relay, cli_other_ended *other_ended, void *context)
{
    struct cli_ending ending = {.exit_status = -1};
    for (pid_t pid; (pid = reap(relay->child, &ending)) != relay->child && pid >= 0;) {
        if (pid)
            other_ended(pid, &ending, context);
        else
            cli_relay_step(relay);
    }
    struct cli_ending other;
    for (pid_t pid; (pid = reap(0, &other)) > 0;)
        other_ended(pid, &other, context);
    return ending;
}
