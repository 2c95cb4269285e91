/* Preloaded, it opens ./saved/PATH in place of each absolute PATH that has such a copy. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static int open_saved(const char *path, int flags, mode_t mode)
{
    char saved[PATH_MAX];
    snprintf(saved, sizeof saved, "saved%s", path);
    return openat(AT_FDCWD, path[0] == '/' && access(saved, F_OK) == 0 ? saved : path, flags, mode);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-*,readability-*): the C library's own names. */
int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return open_saved(path, flags, mode);
}

int __open_2(const char *path, int flags)
{
    return open_saved(path, flags, 0);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));
int __open64_2(const char *path, int flags) __attribute__((alias("__open_2")));
/* NOLINTEND(bugprone-reserved-identifier,cert-*,readability-*) */
