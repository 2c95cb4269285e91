/* Writing a file whole or not at all, inside a host that no signal may end. */
#include "os/links.h"
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct contents {
    int (*write)(FILE *stream, void *context);
    void *context;
};

static int fill_and_close(FILE *stream, const struct contents *contents)
{
    /* Or a child that another thread forks would write the buffer again when it exits. */
    setvbuf(stream, NULL, _IONBF, 0);
    int error = contents->write(stream, contents->context);
    return fclose(stream) != 0 && !error ? errno : error;
}

/* `old` is null for a new file. */
static int write_and_rename(const char *path, const struct stat *old,
                            const struct contents *contents)
{
    char draft[LW_PATH_BYTES];
    const char *slash = strrchr(path, '/');
    if (snprintf(draft, sizeof draft, "%.*s.lapwing-%" PRId64 "-%" PRIx64,
                 slash ? (int)(slash + 1 - path) : 0, path, lw_os_thread_id(),
                 (uint64_t)lw_os_wall_ns()) >= LW_PATH_BYTES)
        return ENAMETOOLONG;
    FILE *stream = fopen(draft, "wxe");
    if (!stream)
        return errno;
    if (old)
        fchmod(fileno(stream), old->st_mode & 0777); /* Some file systems have no modes. */
    int error = fill_and_close(stream, contents);
    if (!error && rename(draft, path) != 0)
        error = errno;
    if (error)
        unlink(draft);
    return error;
}

int lw_os_standard_stream_at(const char *path)
{
    struct stat file, held;
    if (stat(path, &file) != 0)
        return -1;
    for (int standard = STDOUT_FILENO; standard <= STDERR_FILENO; standard++)
        if (fstat(standard, &held) == 0 && held.st_dev == file.st_dev && held.st_ino == file.st_ino)
            return standard;
    return -1;
}

static int write_through(int descriptor, const struct contents *contents)
{
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "w");
    if (stream)
        return fill_and_close(stream, contents);
    int error = errno;
    close(copy);
    return error;
}

static int replace(const char *path, const struct contents *contents)
{
    struct stat old;
    char target[LW_PATH_BYTES];
    int error = lw_os_links_check(path);
    if (error)
        return error;
    if (lstat(path, &old) != 0) {
        error = errno == ENOENT ? lw_os_path_absolute(target, path) : errno;
        return error ? error : write_and_rename(target, NULL, contents);
    }
    if (stat(path, &old) != 0)
        return errno;
    if (!S_ISREG(old.st_mode)) {
        FILE *stream = fopen(path, "we");
        return stream ? fill_and_close(stream, contents) : errno;
    }
    int standard = lw_os_standard_stream_at(path);
    if (standard >= 0)
        return write_through(standard, contents);
    return access(path, W_OK) == 0 && realpath(path, target)
               ? write_and_rename(target, &old, contents)
               : errno;
}

int lw_os_file_replace(const char *path, int (*write)(FILE *stream, void *context), void *context)
{
    sigset_t fatal, mask;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &mask);
    int error = replace(path, &(struct contents){write, context});
    if (error == EPIPE || error == EFBIG) {
        sigdelset(&fatal, error == EPIPE ? SIGXFSZ : SIGPIPE);
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return error;
}
