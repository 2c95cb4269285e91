#include "cli/launch/spawn.h"

#include "cli/cli.h"

#include "os/others.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The stack that the real execvp may use beyond its rehearsal. */
#define EXEC_RSS_BYTES (32 << 10)

static bool tell(int channel, int64_t value)
{
    return send(channel, &value, sizeof value, MSG_NOSIGNAL) == sizeof value;
}

/* False if the other end has died or called exec. */
static bool hear(int channel, int64_t *value)
{
    return recv(channel, value, sizeof *value, MSG_WAITALL) == sizeof *value;
}

/* Pages in the code that the child will run after it has been measured. "." is a folder wherever
 * the search of PATH finds it, so it never starts. */
static void rehearse(char *const *argv, int channel)
{
    int64_t nothing;
    recv(channel, &nothing, sizeof nothing, MSG_DONTWAIT);
    execvp(".", argv);
}

static _Noreturn void become(char *const *argv, const struct cli_signals *signals, int channel)
{
    cli_signals_restore(signals);
    rehearse(argv, channel);
    int64_t go;
    if (tell(channel, 0) && hear(channel, &go)) {
        execvp(argv[0], argv);
        tell(channel, errno);
    }
    _exit(CLI_ERROR);
}

static void measure_held(struct cli_spawn *spawn)
{
    int64_t ready;
    struct lw_os_other child;
    if (!hear(spawn->channel, &ready) || !lw_os_other_read(spawn->pid, &child))
        return;
    int64_t counted = lw_os_rss_count(spawn->pid);
    spawn->inherited_rss =
        (counted > child.memory.high_water ? counted : child.memory.high_water) + EXEC_RSS_BYTES;
    spawn->head_start_ns = child.own.user_ns + child.own.system_ns;
}

/* A real fork: after vfork, the kernel would give the child the whole of our peak RSS. */
int cli_spawn_hold(struct cli_spawn *spawn, char *const *argv, const struct cli_signals *signals)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    *spawn = (struct cli_spawn){.pid = fork(), .channel = ends[0]};
    int error = spawn->pid < 0 ? errno : 0;
    if (spawn->pid == 0) {
        close(ends[0]);
        become(argv, signals, ends[1]);
    }
    close(ends[1]);
    if (error)
        close(ends[0]);
    else
        measure_held(spawn);
    return error;
}

int cli_spawn_release(struct cli_spawn *spawn)
{
    int64_t error = 0;
    if (tell(spawn->channel, 0) && hear(spawn->channel, &error))
        waitpid(spawn->pid, NULL, 0);
    close(spawn->channel);
    return (int)error;
}

void cli_spawn_abandon(struct cli_spawn *spawn)
{
    close(spawn->channel);
    waitpid(spawn->pid, NULL, 0);
}
