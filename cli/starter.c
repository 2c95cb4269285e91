#include "starter_loop.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TRIM_INTERVAL_MS = 100,
    KEPT_ERROR_BYTES = 1 << 16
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

/* The starter replaces the standard streams, so ours must not take the place of a closed one. */
static void fill_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", O_RDONLY);
}

/* After a failure the command exits, so the descriptors are left to that. */
int cli_starter_open(struct cli_starter *starter)
{
    fill_standard_streams();
    sigset_t stopping = stopping_signals();
    sigprocmask(SIG_BLOCK, &stopping, &starter->inherited_mask);
    /* If SIGCHLD were ignored, the kernel would discard each status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);

    /* Unlike a pipe, a file wakes nobody when a program writes to it. */
    starter->errors = memfd_create("lapwing-errors", MFD_CLOEXEC);
    starter->signals = signalfd(-1, &stopping, SFD_CLOEXEC);
    int ends[2];
    if (starter->errors < 0 || starter->signals < 0 ||
        fcntl(starter->errors, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    starter->pid = fork();
    if (starter->pid < 0)
        return errno;
    bool is_starter = starter->pid == 0;
    starter->channel = ends[is_starter];
    close(ends[!is_starter]);
    if (is_starter)
        cli_starter_serve(starter, &stopping);
    return 0;
}

static off_t error_bytes(const struct cli_starter *starter)
{
    struct stat file;
    return fstat(starter->errors, &file) == 0 ? file.st_size : 0;
}

/* A program that never stops complaining must not fill the memory. */
static void trim_errors(const struct cli_starter *starter)
{
    off_t excess = error_bytes(starter) - KEPT_ERROR_BYTES;
    if (excess > 0)
        fallocate(starter->errors, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, excess);
}

/* Returns the signal that came first, or 0 if the result did. */
static int await_result(const struct cli_starter *starter)
{
    struct pollfd sources[] = {{starter->signals, POLLIN, 0}, {starter->channel, POLLIN, 0}};
    while (poll(sources, 2, TRIM_INTERVAL_MS) <= 0)
        trim_errors(starter);
    struct signalfd_siginfo info;
    bool signalled = sources[0].revents && read(starter->signals, &info, sizeof info) > 0;
    return signalled ? (int)info.ssi_signo : 0;
}

struct cli_run_result cli_starter_run(struct cli_starter *starter, char *const *argv,
                                      int64_t timeout_ns)
{
    struct cli_run_result lost = {.end = CLI_RUN_LOST}, result;
    struct cli_run_request request = {argv, timeout_ns};
    if (ftruncate(starter->errors, 0) != 0 ||
        send(starter->channel, &request, sizeof request, MSG_NOSIGNAL) != sizeof request)
        return lost;
    int signal = await_result(starter);
    if (signal)
        kill(starter->pid, signal);
    if (recv(starter->channel, &result, sizeof result, 0) != sizeof result)
        return lost;
    return signal ? (struct cli_run_result){.end = CLI_RUN_INTERRUPTED, .code = signal} : result;
}

void cli_starter_last_errors(const struct cli_starter *starter, char *text, size_t size)
{
    off_t from = error_bytes(starter) - (off_t)(size - 1);
    ssize_t length = pread(starter->errors, text, size - 1, from > 0 ? from : 0);
    text[length > 0 ? length : 0] = '\0';
    for (ssize_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = ' ';
}

void cli_starter_close(struct cli_starter *starter)
{
    close(starter->channel);
    close(starter->errors);
    close(starter->signals);
}
