#include "cli/stacks/system_call.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>

enum {
    ARGUMENTS = 6,
    END = -1
};

/* Older headers lack these. */
enum {
    IO_URING_ENTER = 426,
    CLONE3 = 435,
    EPOLL_PWAIT2 = 441,
    FUTEX_WAITV = 449
};

static const long *const calls[LW_ACTIVITIES] = {
    [LW_WAITS_SLEEP] = (const long[]){SYS_nanosleep, SYS_clock_nanosleep, SYS_restart_syscall, END},
    [LW_WAITS_LOCK] =
        (const long[]){SYS_futex, SYS_flock, SYS_semop, SYS_semtimedop, FUTEX_WAITV, END},
    [LW_WAITS_READ] =
        (const long[]){SYS_read, SYS_pread64, SYS_readv, SYS_preadv, SYS_preadv2, SYS_recvfrom,
                       SYS_recvmsg, SYS_recvmmsg, SYS_msgrcv, SYS_mq_timedreceive, SYS_splice, END},
    [LW_WAITS_WRITE] =
        (const long[]){SYS_write, SYS_pwrite64, SYS_writev, SYS_pwritev, SYS_pwritev2, SYS_sendto,
                       SYS_sendmsg, SYS_sendmmsg, SYS_sendfile, SYS_msgsnd, SYS_mq_timedsend,
                       SYS_copy_file_range, END},
    [LW_WAITS_POLL] = (const long[]){SYS_poll, SYS_ppoll, SYS_select, SYS_pselect6, SYS_epoll_wait,
                                     SYS_epoll_pwait, SYS_connect, SYS_accept, SYS_accept4,
                                     SYS_io_getevents, IO_URING_ENTER, EPOLL_PWAIT2, END},
    [LW_WAITS_CHILD] = (const long[]){SYS_wait4, SYS_waitid, SYS_vfork, SYS_clone, CLONE3, END},
    [LW_WAITS_SIGNAL] = (const long[]){SYS_pause, SYS_rt_sigtimedwait, SYS_rt_sigsuspend, END},
    [LW_WAITS_DISK] = (const long[]){SYS_open, SYS_openat, SYS_stat, SYS_newfstatat, SYS_statx,
                                     SYS_getdents64, SYS_rename, SYS_renameat, SYS_unlink,
                                     SYS_unlinkat, SYS_ftruncate, SYS_fallocate, SYS_fsync,
                                     SYS_fdatasync, SYS_msync, SYS_sync, SYS_syncfs, END},
};

static enum lw_activity classify(long number, const uint64_t *arguments)
{
    /* With no descriptors these only sleep, as Python's sleep does before 3.11. */
    if (((number == SYS_select || number == SYS_pselect6) && !(uint32_t)arguments[0]) ||
        ((number == SYS_poll || number == SYS_ppoll) && !(uint32_t)arguments[1]))
        return LW_WAITS_SLEEP;
    if (number == SYS_fcntl && (arguments[1] == F_SETLKW || arguments[1] == F_OFD_SETLKW))
        return LW_WAITS_LOCK;
    for (enum lw_activity activity = 0; activity < LW_ACTIVITIES; activity++)
        for (const long *call = calls[activity]; call && *call != END; call++)
            if (*call == number)
                return activity;
    return LW_WAITS_OTHER;
}

/* "NUMBER ARGUMENT... SP PC", "-1 SP PC" or "running". */
bool system_call_parse(const char *text, struct system_call *call)
{
    char *at;
    long number = strtol(text, &at, 10);
    if (at == text)
        return false;
    uint64_t arguments[ARGUMENTS] = {0};
    call->is_in_call = number >= 0;
    for (size_t i = 0; call->is_in_call && i < ARGUMENTS; i++)
        arguments[i] = strtoull(at, &at, 16);
    call->activity = call->is_in_call ? classify(number, arguments) : LW_WAITS_OTHER;
    call->first_argument = arguments[0];
    call->stack_pointer = strtoull(at, &at, 16);
    call->pc = strtoull(at, &at, 16);
    return true;
}
