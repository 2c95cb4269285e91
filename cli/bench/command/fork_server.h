/* A small process that starts and times programs for `lapwing bench`.
 *
 * The kernel counts the memory that a program replaced towards its peak RSS. So the fork server is
 * forked before the launcher has a recording, readings or a GPU driver, and never grows. */
#ifndef LW_CLI_BENCH_COMMAND_FORK_SERVER_H
#define LW_CLI_BENCH_COMMAND_FORK_SERVER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum cli_run_end {
    CLI_RUN_EXITED,      /* The code is its status. */
    CLI_RUN_KILLED,      /* The code is the signal. */
    CLI_RUN_NOT_STARTED, /* The code is an errno. */
    CLI_RUN_NO_INPUT,    /* Likewise, */
    CLI_RUN_NO_OUTPUT,   /* for a file that could not be opened. */
    CLI_RUN_TIMED_OUT,
    CLI_RUN_WANTS_TERMINAL,
    CLI_RUN_INTERRUPTED, /* The code is the signal that we were sent. */
    CLI_RUN_LOST         /* The fork server itself has died. */
};

struct cli_run_result {
    enum cli_run_end end;
    int code;
    pid_t pid;
    int64_t wall_ns, cpu_ns;
    int64_t peak_rss;      /* -1 if it was no more than the fork server's own. */
    int64_t server_cpu_ns; /* What the fork server used since its last result. */
    const char *folder;    /* The one of PATH that had the program, for a later request. */
};

enum cli_stream_kind {
    CLI_STREAM_NULL,
    CLI_STREAM_PIPE, /* Only for output, which is read and thrown away. */
    CLI_STREAM_FILE, /* It is opened for each run, which empties one for output. */
    CLI_STREAM_OPEN
};

struct cli_stream {
    enum cli_stream_kind kind;
    const char *path; /* A file's. */
    int descriptor;   /* An open one's, */
    off_t from;       /* and where it is before and after each run, or -1. */
};

struct cli_streams {
    struct cli_stream input, output;
};

/* All that it points to, and its descriptors, must date from before the fork server. */
struct cli_run_request {
    char *const *argv, *const *environment;
    struct cli_streams streams;
    int64_t timeout_ns; /* 0 for none. */
    /* If not null, PATH is searched only if the program does not start there. */
    const char *folder;
};

struct cli_fork_server {
    pid_t pid;
    int channel, errors, signals;
    int output, nothing; /* An end of the pipe, and /dev/null. */
    const char *folders; /* PATH. Naming it in the fork server would map our constants there. */
    const char *scratch; /* A folder that it removes at its end, even if we are killed; or "". */
    sigset_t inherited_mask;
};

/* The fork server replaces the standard streams, so no descriptor for it may take the place of a
 * closed one. Call this before opening any. */
void cli_fork_server_fill_standard_streams(void);

/* Call it before any thread starts. From then on, the signals that ask us to stop only interrupt a
 * run. Returns 0 or an errno. */
int cli_fork_server_open(struct cli_fork_server *server, const char *scratch);

/* Runs a program, which is searched for on PATH, in a process group of its own. */
struct cli_run_result cli_fork_server_run(struct cli_fork_server *server,
                                          const struct cli_run_request *request);

/* Reads the end of what the last run wrote to its standard error, as a string. */
void cli_fork_server_last_errors(const struct cli_fork_server *server, char *text, size_t size);

/* Tells it to exit. The caller then waits for `pid`. */
void cli_fork_server_close(struct cli_fork_server *server);

#endif
