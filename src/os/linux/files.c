#include "os/links.h"
#include "os/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not from st_blocks, which a file system that compresses makes smaller. */
static size_t count_holes(int file, off_t size)
{
    off_t holes = 0;
    for (off_t at = 0, hole; (hole = lseek(file, at, SEEK_HOLE)) >= 0 && hole < size;) {
        at = lseek(file, hole, SEEK_DATA);
        if (at <= hole || at > size)
            at = size;
        holes += at - hole;
    }
    return (size_t)holes;
}

static int map_for_reading(struct lw_os_view *view, int file)
{
    /* Asked first: if the writer has gone, the size read next is final. */
    if (flock(file, LOCK_SH | LOCK_NB) == 0)
        flock(file, LOCK_UN);
    else
        view->in_use = errno == EWOULDBLOCK;
    struct stat status;
    if (fstat(file, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    if (status.st_size == 0)
        return 0;
    void *base = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file, 0);
    if (base == MAP_FAILED)
        return errno;
    view->base = base;
    view->size = (size_t)status.st_size;
    view->holes = count_holes(file, status.st_size);
    return 0;
}

int lw_os_view_open(struct lw_os_view *view, const char *path)
{
    *view = (struct lw_os_view){0};
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); /* A FIFO must not block us. */
    if (file < 0)
        return errno;
    int error = map_for_reading(view, file);
    if (view->base)
        view->file = file;
    else
        close(file);
    return error;
}

bool lw_os_view_read(const struct lw_os_view *view, uint64_t offset, void *to, size_t bytes)
{
    ssize_t got;
    do
        got = pread(view->file, to, bytes, (off_t)offset);
    while (got < 0 && errno == EINTR);
    return got == (ssize_t)bytes;
}

void lw_os_view_close(struct lw_os_view *view)
{
    if (view->base) {
        munmap((void *)view->base, view->size);
        close(view->file);
    }
    *view = (struct lw_os_view){0};
}

/* Not alphasort, which follows the locale. */
static int compare_entries(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

int lw_os_folder_visit(const char *folder, bool (*visit)(const char *name, void *context),
                       void *context)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, compare_entries);
    if (count < 0)
        return errno;
    bool wanted = true;
    for (int i = 0; i < count; i++) {
        wanted = wanted && visit(entries[i]->d_name, context);
        free(entries[i]);
    }
    free(entries);
    return 0;
}

int lw_os_path_absolute(char *absolute, const char *path)
{
    absolute[0] = '\0';
    if (path[0] != '/' && !getcwd(absolute, LW_PATH_BYTES))
        return errno;
    size_t used = strlen(absolute);
    int length = snprintf(absolute + used, LW_PATH_BYTES - used, "%s%s", used ? "/" : "", path);
    return (size_t)length < LW_PATH_BYTES - used ? 0 : ENAMETOOLONG;
}

/* Whatever the umask, which a daemon sets to 0, no one else may write in them. */
static __attribute__((noinline)) int create_folders(const char *folder)
{
    char path[LW_PATH_BYTES];
    size_t length = strlen(folder);
    if (length == 0 || length >= sizeof path)
        return length ? ENAMETOOLONG : ENOENT;
    for (size_t end = 1; end <= length; end++) {
        if (end < length && folder[end] != '/')
            continue;
        memcpy(path, folder, end);
        path[end] = '\0';
        bool is_last = folder[end + strspn(folder + end, "/")] == '\0';
        if (mkdir(path, is_last ? 0700 : 0755) != 0 && errno != EEXIST)
            return errno;
    }
    return 0;
}

int lw_os_folder_create(const char *folder)
{
    int error = lw_os_links_check(folder);
    return error ? error : create_folders(folder);
}

int lw_os_terminal_width(FILE *stream)
{
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : 80;
}
