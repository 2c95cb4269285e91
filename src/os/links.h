/* Refusing to write through a symbolic link that another user may have planted. */
#ifndef LW_OS_LINKS_H
#define LW_OS_LINKS_H

#include <errno.h>
#include <string.h>

/* ELOOP if `path` leads through a link that is neither this user's nor root's, anywhere below a
 * folder that everyone may write to. Other faults of the path are left for its use to find. */
int lw_os_links_check(const char *path);

/* The descriptor of standard output or error if `path` leads to its file, or -1. /dev/stdout may
 * lead to a log that is still being written, and must not be replaced. */
int lw_os_standard_stream_at(const char *path);

/* strerror, for an error that may have come from that check. */
static inline const char *lw_os_path_error_text(int error)
{
    return error == ELOOP ? "a symbolic link on its path is another user's, or loops"
                          : strerror(error);
}

#endif
