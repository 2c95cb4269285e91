/* The one server reads NVIDIA's library for Linux, so Windows never has a use for it. */
#include "os/server.h"

#include <errno.h>

int lw_os_server_start(struct lw_os_link *link, const char *program, bool as_child,
                       lw_os_serve *serve)
{
    (void)link, (void)program, (void)as_child, (void)serve;
    return ENOSYS;
}

bool lw_os_link_is_intact(const struct lw_os_link *link)
{
    (void)link;
    return false;
}

bool lw_os_link_send(const struct lw_os_link *link, const void *data, size_t bytes)
{
    (void)link, (void)data, (void)bytes;
    return false;
}

int64_t lw_os_link_receive(const struct lw_os_link *link, void *data, size_t bytes)
{
    (void)link, (void)data, (void)bytes;
    return -1;
}

void lw_os_link_wait(const struct lw_os_link *link, int64_t most_ns)
{
    (void)link, (void)most_ns;
}

void lw_os_link_close(struct lw_os_link *link, int64_t most_ns)
{
    (void)link, (void)most_ns;
}

bool lw_os_library_may_exist(const char *name)
{
    (void)name;
    return false;
}
