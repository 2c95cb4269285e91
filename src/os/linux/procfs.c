#include "os/linux/procfs.h"

#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LINE_BYTES = 4096
};

static int root = AT_FDCWD;

int lw_os_set_root(const char *folder)
{
    int opened = folder ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : AT_FDCWD;
    if (opened == -1)
        return errno;
    if (root != AT_FDCWD)
        close(root);
    root = opened;
    lw_os_close_kept_files();
    return 0;
}

const char *lw_procfs_path(char path[static LW_PROCFS_PATH_BYTES], int64_t pid, const char *name)
{
    if (pid)
        snprintf(path, LW_PROCFS_PATH_BYTES, "/proc/%" PRId64 "/%s", pid, name);
    else
        snprintf(path, LW_PROCFS_PATH_BYTES, "/proc/thread-self/%s", name);
    return path;
}

int lw_procfs_open(const char *path, int flags)
{
    if (root == AT_FDCWD || path[0] != '/')
        return open(path, flags | O_CLOEXEC);
    return openat(root, path + 1, flags | O_CLOEXEC);
}

size_t lw_procfs_read_from(const char *path, const char *marker, char *text, size_t size)
{
    text[0] = '\0';
    int file = lw_procfs_open(path, O_RDONLY);
    if (file < 0)
        return 0;
    size_t length = 0;
    size_t marker_length = strlen(marker);
    const char *from = NULL;
    ssize_t got;
    while (length < size - 1 && (got = read(file, text + length, size - 1 - length)) > 0) {
        length += (size_t)got;
        from = memmem(text, length, marker, marker_length);
        /* The tail stays, since a marker may straddle two reads. */
        size_t tail = length < marker_length ? length : marker_length;
        size_t skipped = from ? (size_t)(from - text) : length - tail;
        length -= skipped;
        memmove(text, text + skipped, length);
    }
    close(file);
    length = from ? length : 0;
    text[length] = '\0';
    return length;
}

size_t lw_procfs_read(const char *path, char *text, size_t size)
{
    return lw_procfs_read_from(path, "", text, size);
}

static int visit_lines(int file, bool (*visit)(char *line, void *context), void *context)
{
    char text[LINE_BYTES + 1];
    size_t length = 0;
    bool was_cut = false; /* The text starts with the rest of a line that was visited. */
    ssize_t got;
    for (off_t at = 0; (got = pread(file, text + length, LINE_BYTES - length, at)) > 0; at += got) {
        length += (size_t)got;
        char *line = text;
        for (char *end; (end = memchr(line, '\n', length)); line = end + 1, was_cut = false) {
            *end = '\0';
            length -= (size_t)(end + 1 - line);
            if (!was_cut && !visit(line, context))
                return 0;
        }
        memmove(text, line, length);
        text[length] = '\0';
        if (length < LINE_BYTES)
            continue;
        if (!was_cut && !visit(text, context))
            return 0;
        was_cut = true;
        length = 0;
    }
    if (got < 0)
        return errno;
    if (length && !was_cut)
        visit(text, context);
    return 0;
}

/* A monitor can spend milliseconds in here, while the host closes the descriptor and reuses its
 * number. So it is read with pread, which disturbs nobody, and closed only if it is still ours. */
int lw_procfs_lines(const char *path, bool (*visit)(char *line, void *context), void *context)
{
    int file = lw_procfs_open(path, O_RDONLY);
    if (file < 0)
        return errno;
    struct stat opened = {0};
    struct stat now;
    fstat(file, &opened);
    int error = visit_lines(file, visit, context);
    if (fstat(file, &now) == 0 && (now.st_dev != opened.st_dev || now.st_ino != opened.st_ino))
        return EBADF;
    close(file);
    return error;
}

/* As getdents64(2) gives it. */
struct entry {
    uint64_t inode;
    int64_t offset;
    unsigned short bytes;
    unsigned char type;
    char name[];
};

int lw_procfs_names_in(int file, bool (*visit)(const char *name, void *context), void *context)
{
    _Alignas(struct entry) char entries[LINE_BYTES];
    bool wanted = true;
    long got = 0;
    while (wanted && (got = syscall(SYS_getdents64, file, entries, sizeof entries)) > 0) {
        for (long at = 0; wanted && at < got;) {
            const struct entry *entry = (const void *)(entries + at);
            wanted = visit(entry->name, context);
            at += entry->bytes;
        }
    }
    return got < 0 ? errno : 0;
}

struct number_visitor {
    bool (*visit)(int64_t number, void *context);
    void *context;
};

static bool visit_if_number(const char *name, void *context)
{
    const struct number_visitor *visitor = context;
    return strspn(name, "0123456789") != strlen(name) ||
           visitor->visit(strtoll(name, NULL, 10), visitor->context);
}

int lw_procfs_numbers_in(int file, bool (*visit)(int64_t number, void *context), void *context)
{
    return lw_procfs_names_in(file, visit_if_number, &(struct number_visitor){visit, context});
}

int lw_procfs_numbers(const char *folder, bool (*visit)(int64_t number, void *context),
                      void *context)
{
    int file = lw_procfs_open(folder, O_RDONLY | O_DIRECTORY);
    if (file < 0)
        return errno;
    int error = lw_procfs_numbers_in(file, visit, context);
    close(file);
    return error;
}

static int64_t number_at(const char *text)
{
    char *end;
    int64_t value = strtoll(text, &end, 10);
    return end == text || value < 0 ? -1 : value;
}

int64_t lw_procfs_value(const char *text, const char *key)
{
    for (const char *at = strstr(text, key); at; at = strstr(at + 1, key))
        if (at == text || at[-1] == '\n')
            return number_at(at + strlen(key));
    return -1;
}

int64_t lw_procfs_bytes(const char *text, const char *key)
{
    int64_t kib = lw_procfs_value(text, key);
    return kib >= 0 && kib <= LW_PROCFS_MOST_BYTES / 1024 ? kib * 1024 : -1;
}

int64_t lw_procfs_stat_field(const char *text, int field)
{
    /* Field 2 is the name, which may itself hold spaces and parentheses. */
    const char *at = strrchr(text, ')');
    for (int passed = 2; at && passed < field; passed++)
        at = strchr(at + 1, ' ');
    return at ? number_at(at) : -1;
}
