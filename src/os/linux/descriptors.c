#include "os/linux/descriptors.h"

#include "os/output_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Clear of the numbers that scripts and socket activation use. Past 63 the kernel would enlarge
     * its table, which stalls a process with threads for milliseconds. */
    FIRST_NUMBER_ASIDE = 56,
    /* From capabilities(7). musl has no header for them. */
    CAPABILITY_VERSION_3 = 0x20080522,
    MAY_SET_USER = 1 << 7,
    MAY_CHANGE_ROOT = 1 << 18,
    MAY_MOUNT = 1 << 21
};

/* A daemon may have closed its standard streams, and print on another thread. A write to the plugs
 * that fill their numbers meanwhile fails as it would have. */
int lw_open_apart(int folder, const char *path, int flags)
{
    int plugs[STDERR_FILENO + 1];
    int plugged = 0;
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        if (fcntl(standard, F_GETFD) < 0)
            plugs[plugged++] = open("/", O_PATH | O_CLOEXEC);
    int file = openat(folder, path, flags | O_CLOEXEC, 0600);
    int saved_errno = errno;
    while (plugged > 0)
        close(plugs[--plugged]);
    errno = saved_errno;
    return file;
}

int lw_descriptor_set_aside(int file)
{
    if (file < 0)
        return -1;
    int copy = fcntl(file, F_DUPFD_CLOEXEC, FIRST_NUMBER_ASIDE);
    close(file);
    return copy;
}

bool lw_descriptor_is(int file, uint64_t device, uint64_t inode, struct stat *status)
{
    return file > STDERR_FILENO && fstat(file, status) == 0 && status->st_dev == device &&
           status->st_ino == inode;
}

bool lw_os_may_lose_paths(void)
{
    struct {
        uint32_t version;
        int pid;
    } question = {CAPABILITY_VERSION_3, 0};
    struct {
        uint32_t effective, permitted, inheritable;
    } sets[2] = {{0}};
    return syscall(SYS_capget, &question, sets) == 0 &&
           sets[0].permitted & (MAY_SET_USER | MAY_CHANGE_ROOT | MAY_MOUNT);
}
