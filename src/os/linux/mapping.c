/* The file behind a mapping. */
#include "os/links.h"
#include "os/linux/block_pages.h"
#include "os/linux/descriptors.h"
#include "os/output_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

/* From ioctl_iflags(2). musl has no header for them, and its ioctl takes too narrow a type. */
#define GET_INODE_FLAGS _IOR('f', 1, long)
#define SET_INODE_FLAGS _IOW('f', 2, long)
#define NO_COPY_ON_WRITE 0x00800000
#define BTRFS 0x9123683eU

enum {
    SMALLEST_PAGE = 4096,
    PAGES_A_WRITE = 64 /* Larger folios are likelier to be memory that a VM's host took back. */
};

/* The path is absolute, so that the file is found again after a chdir. */
static int locate(struct lw_os_mapping *mapping, const char *folder, const char *name)
{
    *mapping = (struct lw_os_mapping){.drop_folder = -1};
    if (!folder)
        return 0;
    int error = lw_os_path_absolute(mapping->path, folder);
    if (error)
        return error;
    mapping->drop_folder = lw_drop_folder_instead_of(mapping->path);
    size_t used = strlen(mapping->path);
    int length = snprintf(mapping->path + used, LW_PATH_BYTES - used, "/%s", name);
    if ((size_t)length >= LW_PATH_BYTES - used)
        return ENAMETOOLONG;
    return mapping->drop_folder < 0 ? lw_os_links_check(folder) : 0;
}

static int open_file(const struct lw_os_mapping *mapping, int flags)
{
    if (mapping->drop_folder < 0)
        return lw_open_apart(AT_FDCWD, mapping->path, flags | O_RDWR | O_NOFOLLOW);
    return lw_open_apart(mapping->drop_folder, lw_os_output_file_name(mapping->path),
                         flags | O_RDWR | O_NOFOLLOW);
}

static void remove_file(const struct lw_os_mapping *mapping)
{
    if (mapping->drop_folder < 0)
        unlink(mapping->path);
    else
        unlinkat(mapping->drop_folder, lw_os_output_file_name(mapping->path), 0);
}

/* Otherwise each rewrite of a page needs new space there, and on a full disk is a SIGBUS. Only an
 * empty file takes the flag. */
static void rewrite_in_place(int file)
{
    struct statfs system;
    int flags;
    if (fstatfs(file, &system) != 0 || (uint32_t)system.f_type != BTRFS ||
        syscall(SYS_ioctl, file, GET_INODE_FLAGS, &flags) != 0)
        return;
    flags |= NO_COPY_ON_WRITE;
    syscall(SYS_ioctl, file, SET_INODE_FLAGS, &flags);
}

/* The mapping keeps the open file, and with it its lock, until the process ends or execs. */
static int map_locked(struct lw_os_mapping *mapping, int file, size_t limit, struct stat *status)
{
    if (fstat(file, status) != 0)
        return errno;
    mapping->device = status->st_dev;
    mapping->inode = status->st_ino;
    return lw_block_place(mapping, file, limit);
}

int lw_os_mapping_create(struct lw_os_mapping *mapping, const char *folder, const char *name,
                         size_t limit)
{
    int error = locate(mapping, folder, name);
    if (error || !folder)
        return error ? error : lw_block_place(mapping, -1, limit);
    int file = open_file(mapping, O_CREAT | O_EXCL);
    if (file < 0 && errno == ENOENT && mapping->drop_folder < 0) {
        error = lw_os_folder_create(folder);
        if (error)
            return error;
        file = open_file(mapping, O_CREAT | O_EXCL);
    }
    if (file < 0)
        return errno;
    flock(file, LOCK_EX);
    rewrite_in_place(file);
    struct stat status;
    error = map_locked(mapping, file, limit, &status);
    close(file);
    if (error)
        remove_file(mapping);
    return error;
}

static bool is_own_private_file(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == geteuid() &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

int lw_os_mapping_take_over(struct lw_os_mapping *mapping, const char *folder, const char *name,
                            size_t limit, bool (*accepts)(const void *head, size_t file_bytes))
{
    int error = locate(mapping, folder, name);
    if (error)
        return error;
    int file = open_file(mapping, O_NONBLOCK);
    if (file < 0)
        return errno == ENOENT ? ENOENT : EBUSY;
    struct stat status = {0};
    uint64_t head[LW_OS_HEAD_BYTES / sizeof(uint64_t)];
    bool is_free = flock(file, LOCK_EX | LOCK_NB) == 0 && fstat(file, &status) == 0 &&
                   is_own_private_file(&status) &&
                   pread(file, head, sizeof head, 0) == sizeof head &&
                   accepts(head, (size_t)status.st_size);
    error = is_free ? map_locked(mapping, file, limit, &status) : EBUSY;
    close(file);
    if (!error && (size_t)status.st_size > mapping->limit)
        error = EBUSY;
    return error ? error : lw_block_extend(mapping, (size_t)status.st_size, false);
}

/* A file that was deleted is not worth growing. */
static bool is_still_there(const struct lw_os_mapping *mapping, int file)
{
    struct stat status;
    return lw_descriptor_is(file, mapping->device, mapping->inode, &status) && status.st_nlink;
}

void lw_os_mapping_hold_file(struct lw_os_mapping *mapping)
{
    if (mapping->path[0] && lw_os_may_lose_paths())
        mapping->held_file = lw_descriptor_set_aside(open_file(mapping, 0));
}

bool lw_os_mapping_has_gone(const struct lw_os_mapping *mapping)
{
    struct stat status;
    if (lw_descriptor_is(mapping->held_file, mapping->device, mapping->inode, &status))
        return !status.st_nlink;
    return mapping->path[0] && mapping->drop_folder < 0 && stat(mapping->path, &status) != 0 &&
           errno == ENOENT;
}

void lw_os_mapping_link(const struct lw_os_mapping *mapping, const char *folder)
{
    if (!mapping->path[0] || mapping->drop_folder >= 0 || lw_os_links_check(folder) != 0)
        return;
    int to = lw_open_apart(AT_FDCWD, folder, O_PATH | O_DIRECTORY);
    if (to < 0)
        return;
    const char *name = lw_os_output_file_name(mapping->path);
    if (linkat(AT_FDCWD, mapping->path, to, name, 0) != 0 && errno != EEXIST)
        (void)!symlinkat(mapping->path, to, name);
    close(to);
}

/* Pages that one large write has cached are mapped at half the cost. It is also the only refusal
 * that a full ZFS gives, which reserves nothing. */
static int write_zeros(int file, size_t from, size_t to)
{
    static char zeros[SMALLEST_PAGE];
    static struct iovec pages[PAGES_A_WRITE]; /* Too large for a signal handler's stack. */
    for (size_t i = 0; i < PAGES_A_WRITE; i++)
        pages[i] = (struct iovec){zeros, sizeof zeros};
    while (from + sizeof zeros <= to) {
        size_t left = (to - from) / sizeof zeros;
        size_t count = left < PAGES_A_WRITE ? left : PAGES_A_WRITE;
        ssize_t written = pwritev(file, pages, (int)count, (off_t)from);
        if (written <= 0)
            return written < 0 && errno != EINTR ? errno : 0;
        from += (size_t)written;
    }
    return 0;
}

/* Without reserved blocks a full disk would be a SIGBUS. */
static int add_blocks(int file, size_t from, size_t to)
{
    int error;
    do
        error = posix_fallocate(file, (off_t)from, (off_t)(to - from));
    while (error == EINTR);
    return error ? error : write_zeros(file, from, to);
}

static int extend_file(struct lw_os_mapping *mapping, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) /* It would be a SIGXFSZ. */
        return EFBIG;
    if (is_still_there(mapping, mapping->held_file))
        return add_blocks(mapping->held_file, mapping->size, size);
    int file = open_file(mapping, 0);
    if (file < 0)
        return errno;
    int error = is_still_there(mapping, file) ? add_blocks(file, mapping->size, size) : ENOENT;
    if (!error && mapping->held_file) /* The host has closed the one that we held. */
        mapping->held_file = lw_descriptor_set_aside(file);
    else
        close(file);
    return error;
}

int lw_os_mapping_grow(struct lw_os_mapping *mapping, size_t size)
{
    int error = mapping->path[0] ? extend_file(mapping, size) : 0;
    return error ? error : lw_block_extend(mapping, size, true);
}

void lw_os_mapping_close(struct lw_os_mapping *mapping, bool with_file)
{
    if (!mapping->base)
        return;
    munmap(mapping->base, mapping->mapped);
    struct stat status;
    if (lw_descriptor_is(mapping->held_file, mapping->device, mapping->inode, &status))
        close(mapping->held_file);
    if (with_file && mapping->path[0])
        remove_file(mapping);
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
