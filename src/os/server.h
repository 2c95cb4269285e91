/* A server takes requests and gives replies through two pipes, so that code which may crash or hang
 * runs apart from its user. The caller has disabled cancellation. */
#ifndef LW_OS_SERVER_H
#define LW_OS_SERVER_H

#include "os/os.h"

/* The host may close a descriptor and reuse its number, so each use checks what it stands for. */
struct lw_os_pipe_end {
    int file; /* 0 for none. */
    uint64_t device, inode;
};

struct lw_os_link {
    struct lw_os_pipe_end in, out;
    /* The server's ends, as far as this process has them. While it has `far_in`, a request to a
     * dead server raises no SIGPIPE. */
    struct lw_os_pipe_end far_in, far_out;
    int64_t child; /* 0 unless the server is one. */
};

/* False if the loader finds no such library, and so no server need try it. None of it is run. */
bool lw_os_library_may_exist(const char *name);

typedef void lw_os_serve(const struct lw_os_link *link);

/* Starts `program` from Lapwing's libexec folder, in a session of its own and with every signal
 * blocked. Unless it is `as_child`, the caller gets no SIGCHLD for it and cannot wait for it. Where
 * no such process can be had, a thread calls `serve`. Allocates. */
int lw_os_server_start(struct lw_os_link *link, const char *program, bool as_child,
                       lw_os_serve *serve);

/* All that such a program does. It exits once its user has gone, even if `serve` is stuck.
 * It returns only if the program was started by hand. */
void lw_os_server_main(lw_os_serve *serve);

/* False once the host has closed one of its descriptors. */
bool lw_os_link_is_intact(const struct lw_os_link *link);

/* A server waits in these two, and its user never does. A request has at most 4,096 bytes.
 * Receiving gives the bytes so far, or -1 once the other side has gone. */
bool lw_os_link_send(const struct lw_os_link *link, const void *data, size_t bytes);
int64_t lw_os_link_receive(const struct lw_os_link *link, void *data, size_t bytes);

/* Returns when there is something to receive, or after about that long. */
void lw_os_link_wait(const struct lw_os_link *link, int64_t most_ns);

/* The server ends when no process has its link any more. A child is waited for, up to `most_ns`. */
void lw_os_link_close(struct lw_os_link *link, int64_t most_ns);

#endif
