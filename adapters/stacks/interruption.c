/* A timer that expires in a system call raises its signal when the call ends. If a signal of the
 * program's ended it, ours is taken first, and the kernel restarts the call as our handler asks.
 * The program's handler may have asked for EINTR, and the program would go on waiting. */
#include "adapters/stacks/agent.h"

#include <errno.h>
#include <linux/futex.h>

enum {
    SYSCALL_BYTES = 2
};

struct kernel_action {
    sighandler_t handler;
    uint64_t flags, restorer, mask;
};

/* Some calls, such as fork, restart whatever the handler asks. */
static bool can_be_interrupted(const greg_t *saved)
{
    static const short waits[] = {
        SYS_read,   SYS_readv,   SYS_recvfrom, SYS_recvmsg,  SYS_recvmmsg,        SYS_write,
        SYS_writev, SYS_sendto,  SYS_sendmsg,  SYS_sendmmsg, SYS_sendfile,        SYS_splice,
        SYS_accept, SYS_accept4, SYS_connect,  SYS_wait4,    SYS_waitid,          SYS_flock,
        SYS_fcntl,  SYS_ioctl,   SYS_open,     SYS_openat,   SYS_mq_timedreceive, SYS_mq_timedsend};
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++)
        if (saved[REG_RAX] == waits[i])
            return true;
    int operation = (int)saved[REG_RSI] & FUTEX_CMD_MASK;
    return saved[REG_RAX] == SYS_futex &&
           (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
}

/* The first handler to run decides. */
static bool is_interruption_pending(uint64_t blocked)
{
    uint64_t pending = 0;
    agent_call(SYS_rt_sigpending, (long)&pending, KERNEL_MASK_BYTES, 0, 0);
    for (pending &= ~blocked; pending; pending &= pending - 1) {
        struct kernel_action action = {0};
        agent_call(SYS_rt_sigaction, __builtin_ctzll(pending) + 1, 0, (long)&action,
                   KERNEL_MASK_BYTES);
        if (action.handler != SIG_DFL && action.handler != SIG_IGN)
            return !(action.flags & SA_RESTART);
    }
    return false;
}

/* The syscall instruction leaves its return address in rcx and the flags in r11. To restart it,
 * the kernel steps back. */
void agent_keep_interruption(ucontext_t *context)
{
    greg_t *saved = context->uc_mcontext.gregs;
    if (saved[REG_RCX] == saved[REG_RIP] + SYSCALL_BYTES && saved[REG_R11] == saved[REG_EFL] &&
        can_be_interrupted(saved) && is_interruption_pending(agent_bits_of(&context->uc_sigmask))) {
        saved[REG_RIP] += SYSCALL_BYTES;
        saved[REG_RAX] = -EINTR;
    }
}
