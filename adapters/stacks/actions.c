/* The handler of the agent's signal. What the program asks for that signal is only remembered, and
 * is applied to each one that is not ours. */
#include "adapters/stacks/agent.h"

#include <errno.h>
#include <string.h>

#define BIT_OF(number) (1ULL << ((number)-1))

/* A handler may read the current one while another thread fills the other. */
static struct sigaction program_actions[2];
static unsigned current_action;
static bool has_signal;

/* The signals whose handlers block ours, though the program did not ask them to. */
static uint64_t widened_masks;

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    return AGENT_NEXT(sigaction)(number, action, before);
}

static const struct sigaction *program_action(void)
{
    return &program_actions[LW_ACQUIRE(current_action)];
}

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

bool agent_program_has_handler(void)
{
    return is_handler(program_action());
}

/* The kernel gives a perf event's signal the code for input, and urgent data SI_KERNEL. */
bool agent_owns_signal(const siginfo_t *info)
{
    return info->si_signo == AGENT_SIGNAL &&
           (info->si_code == POLL_IN ||
            (info->si_code == SI_TIMER && info->si_value.sival_ptr == &agent));
}

static void queue_again(const struct agent_thread *self, const siginfo_t *info)
{
    long pid = agent.process->pid;
    if (info->si_code == SI_TKILL)
        agent_call(SYS_rt_tgsigqueueinfo, pid, self->id, AGENT_SIGNAL, (long)info);
    else if (agent_call(SYS_rt_sigqueueinfo, pid, AGENT_SIGNAL, (long)info, 0) != 0)
        agent_call(SYS_kill, pid, AGENT_SIGNAL, 0, 0);
}

/* The kernel would merge the program's signal with one of ours that is pending, and so lose it. */
static void drop_pending_samples(const struct agent_thread *self)
{
    static const uint64_t own = BIT_OF(AGENT_SIGNAL);
    static const struct timespec at_once;
    siginfo_t taken = {0};
    while (agent_call(SYS_rt_sigtimedwait, (long)&own, (long)&taken, (long)&at_once,
                      KERNEL_MASK_BYTES) > 0) {
        if (!agent_owns_signal(&taken)) {
            queue_again(self, &taken);
            return;
        }
    }
}

/* The thread blocks it from now on, so it stays pending or goes to another, as it would have. */
static void put_back(struct agent_thread *self, const siginfo_t *info, ucontext_t *context)
{
    LW_STORE(agent.process->lane->uses_signal, true);
    agent_thread_pause(self, true);
    self->block.is_set = false;
    sigaddset(&context->uc_sigmask, AGENT_SIGNAL);
    drop_pending_samples(self);
    queue_again(self, info);
}

static void remember(const struct sigaction *action);

static __attribute__((noinline)) void call_program(siginfo_t *info, ucontext_t *context)
{
    struct sigaction action = *program_action();
    if (!is_handler(&action))
        return;
    uint64_t mask = agent_bits_of(&context->uc_sigmask) | agent_bits_of(&action.sa_mask);
    mask |= action.sa_flags & SA_NODEFER ? 0 : BIT_OF(AGENT_SIGNAL);
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        remember(&(struct sigaction){.sa_handler = SIG_DFL});
    agent_call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, KERNEL_MASK_BYTES);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(AGENT_SIGNAL, info, context);
    else
        action.sa_handler(AGENT_SIGNAL);
}

static void handle(int number, siginfo_t *info, void *context)
{
    (void)number;
    const ucontext_t *interrupted = context;
    struct agent_thread *self = agent.process->pid ? agent_self : NULL;
    if (agent_owns_signal(info)) {
        if (info->si_code == SI_TIMER)
            agent_keep_interruption(context);
        if (self)
            agent_sample(self, context, info->si_code == SI_TIMER);
    } else if (self && agent_hides_block(self, agent_bits_of(&interrupted->uc_sigmask)) &&
               agent_is_sampling()) {
        put_back(self, info, context);
    } else {
        call_program(info, context);
    }
}

/* The kernel drops an ignored signal at once, unless its thread blocks it. It then wakes another
 * thread, whose wait may fail. So a sample leaves these open while they have no handler. */
static const int usually_ignored[] = {SIGCHLD, SIGWINCH};

/* Ours never interrupt a system call, so the program may choose whether its own restart one. Every
 * other handler waits for a sample to end, even the one that cancels a thread. */
static void install(const struct sigaction *action)
{
    struct sigaction ours = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK}, other;
    ours.sa_flags |= is_handler(action) ? action->sa_flags & SA_RESTART : SA_RESTART;
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    for (size_t i = 0; i < sizeof usually_ignored / sizeof *usually_ignored; i++)
        if (real_sigaction(usually_ignored[i], NULL, &other) == 0 && !is_handler(&other))
            sigdelset(&ours.sa_mask, usually_ignored[i]);
    real_sigaction(AGENT_SIGNAL, &ours, NULL);
}

static bool is_installed(void)
{
    struct sigaction now;
    return real_sigaction(AGENT_SIGNAL, NULL, &now) == 0 && now.sa_sigaction == handle;
}

static void follow_change(int number)
{
    for (size_t i = 0; i < sizeof usually_ignored / sizeof *usually_ignored; i++)
        if (number == usually_ignored[i] && is_installed())
            install(program_action());
}

static void remember(const struct sigaction *action)
{
    unsigned other = !LW_LOAD(current_action);
    program_actions[other] = *action;
    LW_PUBLISH(current_action, other);
    install(action);
    if (is_handler(action) && agent.process->lane)
        LW_STORE(agent.process->lane->uses_signal, true);
}

/* The kernel keeps a timer's ignored signal until there is a handler again, and it would then
 * interrupt another thread's wait. */
bool agent_ignore_for_exec(void)
{
    return program_action()->sa_handler == SIG_IGN &&
           (!agent_is_sampling() || LW_LOAD(agent.process->threads) <= 1) && is_installed() &&
           real_sigaction(AGENT_SIGNAL, program_action(), NULL) == 0;
}

void agent_handle_after_exec(void)
{
    install(program_action());
}

void agent_take_signal(void)
{
    struct sigaction before = {0};
    real_sigaction(AGENT_SIGNAL, NULL, &before);
    remember(&before);
    has_signal = true;
}

/* A child that is not sampled takes the signal back with its first change. */
static int change_own(const struct sigaction *action, struct sigaction *before)
{
    struct sigaction shown = {0};
    real_sigaction(AGENT_SIGNAL, NULL, &shown);
    if (shown.sa_sigaction == handle)
        shown = *program_action();
    if (action && agent_is_sampling())
        remember(action);
    else if (action && real_sigaction(AGENT_SIGNAL, action, NULL) != 0)
        return -1;
    if (before)
        *before = shown;
    return 0;
}

/* The program's alternate stack may have no room for a sample on top of its own handler. */
static int change_other(int number, const struct sigaction *action, struct sigaction *before)
{
    bool is_ours = agent_is_sampling();
    bool widens = is_ours && action && action->sa_flags & SA_ONSTACK &&
                  !sigismember(&action->sa_mask, AGENT_SIGNAL);
    struct sigaction wider;
    if (widens) {
        wider = *action;
        sigaddset(&wider.sa_mask, AGENT_SIGNAL);
    }
    if (real_sigaction(number, widens ? &wider : action, before) != 0)
        return -1;
    if (action)
        follow_change(number);
    uint64_t bit = BIT_OF(number);
    if (before && LW_LOAD(widened_masks) & bit)
        sigdelset(&before->sa_mask, AGENT_SIGNAL);
    if (widens)
        __atomic_fetch_or(&widened_masks, bit, __ATOMIC_RELAXED);
    else if (is_ours && action)
        __atomic_fetch_and(&widened_masks, ~bit, __ATOMIC_RELAXED);
    return 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
AGENT_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    if (!has_signal)
        return real_sigaction(number, action, before);
    return number == AGENT_SIGNAL ? change_own(action, before)
                                  : change_other(number, action, before);
}

static sighandler_t change_handler(enum agent_wrapped real, int number, sighandler_t handler,
                                   unsigned flags)
{
    if (has_signal && number == AGENT_SIGNAL) {
        struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags}, before;
        return change_own(&action, &before) == 0 ? before.sa_handler : SIG_ERR;
    }
    sighandler_t before = ((__typeof__(&signal))agent_next(real))(number, handler);
    follow_change(number);
    return before;
}

AGENT_EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return change_handler(WRAPPED_signal, number, handler, SA_RESTART);
}

/* What `signal` means in a program that is compiled as strict ISO C. */
AGENT_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return change_handler(WRAPPED___sysv_signal, number, handler, SA_RESETHAND | SA_NODEFER);
}

#define OTHER_NAME(other, name)                        \
    AGENT_EXPORT sighandler_t other(int, sighandler_t) \
    __THROW __attribute__((alias(#name)))

OTHER_NAME(bsd_signal, signal);
OTHER_NAME(ssignal, signal);
OTHER_NAME(sysv_signal, __sysv_signal);

AGENT_EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
    if (!has_signal || number != AGENT_SIGNAL)
        return change_handler(WRAPPED_sigset, number, handler, 0);
    struct sigaction before = {0};
    sigset_t own, blocked;
    sigemptyset(&own);
    sigaddset(&own, number);
    change_own(handler == SIG_HOLD ? NULL : &(struct sigaction){.sa_handler = handler}, &before);
    sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &own, &blocked);
    return sigismember(&blocked, number) ? SIG_HOLD : before.sa_handler;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
