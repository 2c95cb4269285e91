#include "os/other_handles.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

/* The first version of struct pidfd_info, which few systems' headers have yet. */
struct process_info {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t wait_status;
};

#define GET_PROCESS_INFO _IOWR(0xFF, 11, struct process_info)
#define INFO_OF_EXIT 8

void lw_os_handle_close(int handle)
{
    if (handle >= 0)
        close(handle);
}

int lw_os_other_file_open(const char *path)
{
    return open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

bool lw_os_other_file_read(int file, uint64_t offset, void *to, size_t bytes)
{
    return pread(file, to, bytes, (off_t)offset) == (ssize_t)bytes;
}

bool lw_os_other_file_write(int file, uint64_t offset, uint64_t word)
{
    return pwrite(file, &word, sizeof word, (off_t)offset) == sizeof word;
}

int lw_os_other_end_open(int64_t pid)
{
    return (int)syscall(SYS_pidfd_open, (pid_t)pid, 0);
}

struct lw_os_end lw_os_other_end_read(int handle)
{
    struct process_info info = {.mask = INFO_OF_EXIT};
    if (syscall(SYS_ioctl, handle, GET_PROCESS_INFO, &info) != 0 || !(info.mask & INFO_OF_EXIT))
        return (struct lw_os_end){-1, 0};
    int status = info.wait_status;
    return (struct lw_os_end){WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                              WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}
