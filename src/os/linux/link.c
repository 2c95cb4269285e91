/* The pipes between a server and its user. */
#include "os/server.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NS_PER_MS = 1000000,
    REAP_POLL_NS = 100000
};

static bool is_ours(const struct lw_os_pipe_end *end)
{
    struct stat status;
    return end->file && fstat(end->file, &status) == 0 && status.st_dev == end->device &&
           status.st_ino == end->inode;
}

bool lw_os_link_is_intact(const struct lw_os_link *link)
{
    return is_ours(&link->in) && is_ours(&link->out) && is_ours(&link->far_in) &&
           (!link->far_out.file || is_ours(&link->far_out));
}

bool lw_os_link_send(const struct lw_os_link *link, const void *data, size_t bytes)
{
    for (size_t sent = 0; sent < bytes;) {
        if (!is_ours(&link->out))
            return false;
        ssize_t count = write(link->out.file, (const char *)data + sent, bytes - sent);
        if (count < 0 && errno != EINTR)
            return false;
        sent += count > 0 ? (size_t)count : 0;
    }
    return true;
}

int64_t lw_os_link_receive(const struct lw_os_link *link, void *data, size_t bytes)
{
    if (!is_ours(&link->in))
        return -1;
    ssize_t count = read(link->in.file, data, bytes);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    return count > 0 ? count : -1;
}

void lw_os_link_wait(const struct lw_os_link *link, int64_t most_ns)
{
    poll(&(struct pollfd){link->in.file, POLLIN, 0}, 1,
         (int)((most_ns + NS_PER_MS - 1) / NS_PER_MS));
}

/* A process that is stuck inside a driver cannot be killed, and must not hold up its parent. */
static void reap(pid_t child, int64_t most_ns)
{
    int64_t until_ns = lw_os_monotonic_ns() + most_ns;
    for (int64_t now_ns; (now_ns = lw_os_monotonic_ns()) < until_ns;) {
        if (waitpid(child, NULL, WNOHANG) != 0)
            return;
        lw_os_sleep_until(now_ns + REAP_POLL_NS);
    }
}

void lw_os_link_close(struct lw_os_link *link, int64_t most_ns)
{
    const struct lw_os_pipe_end ends[] = {link->in, link->out, link->far_in, link->far_out};
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
        if (is_ours(&ends[i]))
            close(ends[i].file);
    if (link->child && most_ns)
        reap((pid_t)link->child, most_ns);
    *link = (struct lw_os_link){0};
}
