#include "cli/bench/command/fork_server_loop.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TRIM_INTERVAL_MS = 100,
    WAKES_PER_TRIM = 64,
    KEPT_ERROR_BYTES = 1 << 16,
    PIPE_BYTES = 1 << 20 /* So that a program seldom waits for us to be scheduled. */
};

/* One that we were started with ignored, as under nohup, stays so. */
static sigset_t stopping_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, numbers[i]);
    }
    return signals;
}

void cli_fork_server_fill_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", O_RDONLY);
}

/* After a failure the command exits, so the descriptors are left to that. */
int cli_fork_server_open(struct cli_fork_server *server, const char *scratch)
{
    server->scratch = scratch;
    const char *folders = getenv("PATH");
    server->folders = folders ? folders : _PATH_DEFPATH;
    sigset_t stopping = stopping_signals();
    sigprocmask(SIG_BLOCK, &stopping, &server->inherited_mask);
    /* If SIGCHLD were ignored, the kernel would discard each status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);

    /* Unlike a pipe, a file wakes nobody when a program writes to it. */
    server->errors = memfd_create("lapwing-errors", MFD_CLOEXEC);
    server->signals = signalfd(-1, &stopping, SFD_CLOEXEC);
    server->nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    int ends[2], pipe_ends[2];
    if (server->errors < 0 || server->signals < 0 || server->nothing < 0 ||
        pipe2(pipe_ends, O_CLOEXEC) != 0 || fcntl(pipe_ends[0], F_SETFL, O_NONBLOCK) != 0 ||
        fcntl(server->errors, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    fcntl(pipe_ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    server->pid = fork();
    if (server->pid < 0)
        return errno;
    bool is_server = server->pid == 0;
    server->channel = ends[is_server];
    close(ends[!is_server]);
    server->output = pipe_ends[is_server];
    close(pipe_ends[!is_server]);
    if (is_server)
        cli_fork_server_serve(server, &stopping);
    return 0;
}

static off_t error_bytes(const struct cli_fork_server *server)
{
    struct stat file;
    return fstat(server->errors, &file) == 0 ? file.st_size : 0;
}

/* A program that never stops complaining must not fill the memory. */
static void trim_errors(const struct cli_fork_server *server)
{
    off_t excess = error_bytes(server) - KEPT_ERROR_BYTES;
    if (excess > 0)
        fallocate(server->errors, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, excess);
}

/* splice drops the pages without copying them. */
static void discard_output(const struct cli_fork_server *server)
{
    if (splice(server->output, NULL, server->nothing, NULL, PIPE_BYTES, SPLICE_F_NONBLOCK) >= 0 ||
        errno == EAGAIN)
        return;
    static char bytes[1 << 16];
    (void)!read(server->output, bytes, sizeof bytes);
}

/* Drains the output until one of the two descriptors can be read. Returns whether `first` can. */
static bool await_either(const struct cli_fork_server *server, int first, int second)
{
    struct pollfd sources[] = {
        {first, POLLIN, 0}, {second, POLLIN, 0}, {server->output, POLLIN, 0}};
    for (unsigned wakes = 1;; wakes++) {
        if (poll(sources, 3, TRIM_INTERVAL_MS) <= 0 || wakes % WAKES_PER_TRIM == 0)
            trim_errors(server);
        if (sources[2].revents)
            discard_output(server);
        if (sources[0].revents || sources[1].revents)
            return sources[0].revents;
    }
}

/* Returns the signal that came first, or 0 if the result did. */
static int await_result(const struct cli_fork_server *server)
{
    struct signalfd_siginfo info;
    if (!await_either(server, server->signals, server->channel) ||
        read(server->signals, &info, sizeof info) <= 0)
        return 0;
    kill(server->pid, (int)info.ssi_signo);
    await_either(server, server->channel, -1);
    return (int)info.ssi_signo;
}

struct cli_run_result cli_fork_server_run(struct cli_fork_server *server,
                                          const struct cli_run_request *request)
{
    struct cli_run_result lost = {.end = CLI_RUN_LOST}, result;
    if (ftruncate(server->errors, 0) != 0 ||
        send(server->channel, request, sizeof *request, MSG_NOSIGNAL) != sizeof *request)
        return lost;
    int signal = await_result(server);
    if (recv(server->channel, &result, sizeof result, 0) != sizeof result)
        return lost;
    return signal ? (struct cli_run_result){.end = CLI_RUN_INTERRUPTED, .code = signal} : result;
}

void cli_fork_server_last_errors(const struct cli_fork_server *server, char *text, size_t size)
{
    off_t from = error_bytes(server) - (off_t)(size - 1);
    ssize_t length = pread(server->errors, text, size - 1, from > 0 ? from : 0);
    text[length > 0 ? length : 0] = '\0';
    for (ssize_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = ' ';
}

void cli_fork_server_close(struct cli_fork_server *server)
{
    close(server->channel);
    close(server->output);
    close(server->nothing);
    close(server->errors);
    close(server->signals);
}
