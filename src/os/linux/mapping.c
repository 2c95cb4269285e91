#include "os/links.h"
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum {
    SMALLEST_RESERVATION = 1 << 20,
    ADDRESS_SHARE_DIVISOR = 8,
    SMALLEST_PAGE = 4096,
    PAGES_A_WRITE = 256
};

/* Takes only a share of a `ulimit -v`, and less when address space is short. With no access allowed
 * yet, it is neither committed nor filled by a host's mlockall. */
static int reserve(struct lw_os_mapping *mapping, int file, size_t limit)
{
    int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur / ADDRESS_SHARE_DIVISOR < limit)
        limit = space.rlim_cur / ADDRESS_SHARE_DIVISOR;
    for (;; limit /= 2) {
        void *base = mmap(NULL, limit, PROT_NONE, flags, file, 0);
        if (base != MAP_FAILED) {
            /* A huge page would make more resident than we account for. */
            madvise(base, limit, MADV_NOHUGEPAGE);
            mapping->base = base;
            mapping->reserved = limit;
            return 0;
        }
        if (errno != ENOMEM || limit <= SMALLEST_RESERVATION)
            return errno;
    }
}

/* Absolute, so that the file is found again after a chdir. */
static int set_path(char *path, const char *folder, const char *name)
{
    int error = lw_os_path_absolute(path, folder);
    if (error)
        return error;
    size_t used = strlen(path);
    int length = snprintf(path + used, LW_PATH_BYTES - used, "/%s", name);
    return (size_t)length < LW_PATH_BYTES - used ? 0 : ENAMETOOLONG;
}

/* Never as a standard stream: a daemon may have closed those, and print on another thread. A write
 * to the plugs that fill their numbers meanwhile fails as it would have. */
static int open_apart(const char *path, int flags)
{
    int plugs[STDERR_FILENO + 1];
    int plugged = 0;
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        if (fcntl(standard, F_GETFD) < 0)
            plugs[plugged++] = open("/", O_PATH | O_CLOEXEC);
    int file = open(path, flags | O_RDWR | O_NOFOLLOW | O_CLOEXEC, 0600);
    int saved_errno = errno;
    while (plugged > 0)
        close(plugs[--plugged]);
    errno = saved_errno;
    return file;
}

static int create_file(struct lw_os_mapping *mapping, const char *folder, size_t limit)
{
    int error = lw_os_links_check(folder);
    if (error)
        return error;
    int file = open_apart(mapping->path, O_CREAT | O_EXCL);
    if (file < 0 && errno == ENOENT) {
        error = lw_os_folder_create(folder);
        if (error)
            return error;
        file = open_apart(mapping->path, O_CREAT | O_EXCL);
    }
    if (file < 0)
        return errno;
    /* The mapping keeps the open file, and with it this lock, until the process ends or execs. */
    flock(file, LOCK_EX);
    struct stat status = {0};
    error = fstat(file, &status) ? errno : reserve(mapping, file, limit);
    mapping->device = status.st_dev;
    mapping->inode = status.st_ino;
    close(file);
    if (error)
        unlink(mapping->path);
    return error;
}

int lw_os_mapping_create(struct lw_os_mapping *mapping, const char *folder, const char *name,
                         size_t limit)
{
    mapping->base = NULL;
    mapping->size = 0;
    mapping->path[0] = '\0';
    if (!folder)
        return reserve(mapping, -1, limit);
    int error = set_path(mapping->path, folder, name);
    return error ? error : create_file(mapping, folder, limit);
}

/* Only for speed: pages that one large write has cached are mapped at half the cost. */
static void write_zeros(int file, size_t from, size_t to)
{
    static char zeros[SMALLEST_PAGE];
    static struct iovec pages[PAGES_A_WRITE]; /* Too large for a signal handler's stack. */
    for (size_t i = 0; i < PAGES_A_WRITE; i++)
        pages[i] = (struct iovec){zeros, sizeof zeros};
    while (from + sizeof zeros <= to) {
        size_t left = (to - from) / sizeof zeros;
        size_t count = left < PAGES_A_WRITE ? left : PAGES_A_WRITE;
        if (pwritev(file, pages, (int)count, (off_t)from) != (ssize_t)(count * sizeof zeros))
            return;
        from += count * sizeof zeros;
    }
}

/* Without reserved blocks a full disk would be a SIGBUS, and past the size limit a SIGXFSZ. */
static int extend_file(const struct lw_os_mapping *mapping, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
        return EFBIG;
    int file = open_apart(mapping->path, 0);
    if (file < 0)
        return errno;
    struct stat status;
    int error = ENOENT;
    if (fstat(file, &status) == 0 && status.st_dev == mapping->device &&
        status.st_ino == mapping->inode) {
        do
            error = posix_fallocate(file, (off_t)mapping->size, (off_t)(size - mapping->size));
        while (error == EINTR);
    }
    if (!error)
        write_zeros(file, mapping->size, size);
    close(file);
    return error;
}

static int make_resident(char *pages, size_t bytes)
{
    if (madvise(pages, bytes, MADV_POPULATE_WRITE) == 0)
        return 0;
    if (errno == EFAULT || errno == ENOMEM) /* Touching them would raise a signal. */
        return errno == EFAULT ? ENOSPC : ENOMEM;
    for (size_t at = 0; at < bytes; at += SMALLEST_PAGE) /* Before Linux 5.14. */
        *(volatile char *)(pages + at) = 0;
    return 0;
}

int lw_os_mapping_grow(struct lw_os_mapping *mapping, size_t size)
{
    int error = mapping->path[0] ? extend_file(mapping, size) : 0;
    if (error)
        return error;
    if (mprotect(mapping->base + mapping->size, size - mapping->size, PROT_READ | PROT_WRITE) != 0)
        return errno;
    error = make_resident(mapping->base + mapping->size, size - mapping->size);
    if (!error)
        mapping->size = size;
    return error;
}

void lw_os_mapping_close(struct lw_os_mapping *mapping, bool remove_file)
{
    if (!mapping->base)
        return;
    munmap(mapping->base, mapping->reserved);
    if (remove_file && mapping->path[0])
        unlink(mapping->path);
    mapping->base = NULL;
}

bool lw_os_is_network_path(const char *path)
{
    /* NFS, SMB, SMB2, CIFS, Ceph, Lustre, GPFS, BeeGFS, AFS and 9P. */
    static const uint32_t network[] = {0x6969,     0x517b,     0xfe534d42, 0xff534d42, 0x00c36400,
                                       0x0bd00bd0, 0x47504653, 0x19830326, 0x5346414f, 0x01021997};
    struct statfs status;
    if (statfs(path, &status) != 0)
        return false;
    for (size_t i = 0; i < sizeof network / sizeof *network; i++)
        if ((uint32_t)status.f_type == network[i])
            return true;
    return false;
}

void *lw_os_pages_allocate(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void lw_os_pages_free(void *pages, size_t bytes)
{
    munmap(pages, bytes);
}
