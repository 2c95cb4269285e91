/* Many programs block every signal in their workers. The agent's is then left open, and only seems
 * blocked. Where it truly is, as in a handler, one of ours may be pending: it must neither end a
 * wait nor be given to the program. */
#include "adapters/stacks/agent.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/select.h>

static const uint64_t own_bit = 1ULL << (AGENT_SIGNAL - 1);

/* Returns the mask from before. */
static uint64_t change_own_bit(int how, uint64_t bit)
{
    uint64_t before = 0;
    agent_call(SYS_rt_sigprocmask, how, (long)&bit, (long)&before, KERNEL_MASK_BYTES);
    return before;
}

static uint64_t true_mask(void)
{
    return change_own_bit(SIG_BLOCK, 0);
}

void agent_hide_block(struct agent_thread *self)
{
    uint64_t mask = true_mask();
    if (mask & own_bit)
        self->block = (struct hidden_block){.is_set = true, .others = mask & ~own_bit};
    LW_IN_ORDER();
    change_own_bit(SIG_UNBLOCK, own_bit);
}

void agent_reveal_block(struct agent_thread *self)
{
    if (self->block.is_set && agent_hides_block(self, true_mask()))
        change_own_bit(SIG_BLOCK, own_bit);
    self->block.is_set = false;
}

bool agent_block_for_exec(void)
{
    const struct agent_thread *self = agent_self;
    return self && self->block.is_set && agent_hides_block(self, true_mask()) &&
           self->block.opened_by != agent_call(SYS_getpid, 0, 0, 0, 0) &&
           !(change_own_bit(SIG_BLOCK, own_bit) & own_bit);
}

void agent_unblock_after_exec(void)
{
    change_own_bit(SIG_UNBLOCK, own_bit);
}

/* Returns 0 or an errno. A true block is left alone, since a handler's return will undo it. */
static int change_mask(int how, const sigset_t *set, sigset_t *before)
{
    int (*change)(int, const sigset_t *, sigset_t *) = AGENT_NEXT(pthread_sigmask);
    struct agent_thread *self = agent_self;
    uint64_t named = set ? agent_bits_of(set) : 0;
    uint64_t opened = how == SIG_UNBLOCK ? named : set && how == SIG_SETMASK ? ~named : 0;
    bool blocks = named & own_bit && (how == SIG_BLOCK || how == SIG_SETMASK);
    if (!self || !(blocks || self->block.is_set || self->is_paused))
        return change(how, set, before);
    uint64_t mask = true_mask();
    bool was_hidden = agent_hides_block(self, mask), is_ours = set && agent_is_sampling();
    bool hides = is_ours && blocks && !(mask & own_bit);
    sigset_t open;
    if (hides) {
        open = *set;
        sigdelset(&open, AGENT_SIGNAL);
        set = &open;
    }
    if (is_ours) {
        self->block.others &= was_hidden ? ~opened : 0;
        self->block.is_set = hides || (was_hidden && !(opened & own_bit));
    } else if (opened & own_bit) {
        self->block.opened_by = (int32_t)agent_call(SYS_getpid, 0, 0, 0, 0);
    }
    if (is_ours && opened & own_bit && self->is_paused)
        agent_thread_pause(self, false);
    LW_IN_ORDER();
    int error = change(how, set, before);
    if (hides && !was_hidden)
        self->block.others = true_mask() & ~own_bit;
    if (!error && before && was_hidden)
        sigaddset(before, AGENT_SIGNAL);
    return error;
}

/* The mask for a wait, in `room` if it has to differ. */
static const sigset_t *mask_for_wait(const sigset_t *mask, sigset_t *room)
{
    struct agent_thread *self = agent_self;
    if (!self || !mask || sigismember(mask, AGENT_SIGNAL))
        return mask;
    if (!agent_program_has_handler()) {
        *room = *mask;
        sigaddset(room, AGENT_SIGNAL);
        return room;
    }
    if (self->block.is_set && agent_hides_block(self, true_mask()) && agent_is_sampling()) {
        agent_thread_pause(self, true);
        agent_reveal_block(self);
    }
    return mask;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
AGENT_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    return change_mask(how, set, before);
}

AGENT_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *before)
{
    int error = change_mask(how, set, before);
    errno = error ? error : errno;
    return error ? -1 : 0;
}

AGENT_EXPORT int sigpending(sigset_t *set)
{
    int result = AGENT_NEXT(sigpending)(set);
    if (result == 0 && agent_self && !agent_self->is_paused && !agent_program_has_handler())
        sigdelset(set, AGENT_SIGNAL);
    return result;
}

AGENT_EXPORT int sigsuspend(const sigset_t *mask)
{
    sigset_t room;
    return AGENT_NEXT(sigsuspend)(mask_for_wait(mask, &room));
}

AGENT_EXPORT int ppoll(struct pollfd *sources, nfds_t count, const struct timespec *limit,
                       const sigset_t *mask)
{
    sigset_t room;
    return AGENT_NEXT(ppoll)(sources, count, limit, mask_for_wait(mask, &room));
}

AGENT_EXPORT int pselect(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                         const struct timespec *limit, const sigset_t *mask)
{
    sigset_t room;
    return AGENT_NEXT(pselect)(count, reads, writes, errors, limit, mask_for_wait(mask, &room));
}

AGENT_EXPORT int epoll_pwait(int set, struct epoll_event *events, int most, int limit_ms,
                             const sigset_t *mask)
{
    sigset_t room;
    return AGENT_NEXT(epoll_pwait)(set, events, most, limit_ms, mask_for_wait(mask, &room));
}

/* One of ours can only have been pending already, so skipping it takes nothing from the limit. */
static int wait_for_signal(const sigset_t *set, siginfo_t *info, const struct timespec *limit)
{
    siginfo_t taken;
    int number;
    do
        number = AGENT_NEXT(sigtimedwait)(set, &taken, limit);
    while (number > 0 && agent.process && agent_owns_signal(&taken));
    if (number > 0 && info)
        *info = taken;
    return number;
}

AGENT_EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *limit)
{
    return wait_for_signal(set, info, limit);
}

AGENT_EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return wait_for_signal(set, info, NULL);
}

AGENT_EXPORT int sigwait(const sigset_t *set, int *number)
{
    int taken;
    do
        taken = wait_for_signal(set, NULL, NULL);
    while (taken < 0 && errno == EINTR);
    if (taken < 0)
        return errno;
    *number = taken;
    return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
