/* The module that `lapwing run --stacks` preloads. Each thread gets SIGURG as it uses CPU time, and
 * copies its stack to the launcher. The program must see no change, so the calls that could show
 * one are wrapped.
 *
 * A program with another C library loads this too. So it imports only what musl also has, and
 * looks the rest up. */
#ifndef LW_ADAPTERS_STACKS_AGENT_H
#define LW_ADAPTERS_STACKS_AGENT_H

#include "adapters/stacks/capture/capture.h"
#include "adapters/stacks/capture/exchange.h"

#include "format/shared.h"

#include <signal.h>
#include <sys/syscall.h>
#include <time.h>

#define AGENT_SIGNAL SIGURG /* It is ignored by default, so a stray one does no harm. */
#define AGENT_EXPORT __attribute__((visibility("default")))
/* Any other model calls the loader, which may allocate. */
#define AGENT_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

enum {
    PAGE_BYTES = 4096,
    KERNEL_MASK_BYTES = 8
};

/* The kernel zeroes it in any child that has its own memory. */
struct agent_process {
    int32_t pid;      /* 0 unless it is being sampled. */
    uint32_t threads; /* Those that have a timer. */
    struct lane *lane;
    struct capture_history history;
};

/* What a thread's signals have told it so far. See weights.c. */
struct agent_clocks {
    int64_t cpu_ns, ticks_ns, user_ticks_ns; /* At its timer's latest signal. */
    int64_t owed_ns, user_since_event_ns, user_since_kernel_ns;
    int64_t events_ns; /* What events have stood for since its timer's latest signal. */
    bool has_events;
    bool is_new;     /* Its timer has yet to fire. */
    bool is_relaxed; /* The timer is slow, since it has long had nothing to stand for. */
};

/* The program has blocked the signal, and the kernel was not told. */
struct hidden_block {
    bool is_set;
    int32_t opened_by; /* A child of vfork that has since unblocked it for itself, or 0. */
    uint64_t others;   /* The signals that were blocked with it, and should be still. */
};

struct agent_thread {
    struct published_thread published;
    int32_t id, timer;
    struct agent_clocks clocks;
    uint64_t random;
    struct hidden_block block;
    bool is_paused;       /* The signal is truly blocked, for one of the program's own. */
    bool has_agent_stack; /* The kernel's alternate stack is ours, and not `alternate`. */
    stack_t alternate;    /* As the program set it. */
    void *(*start)(void *);
    void *argument;
    struct capture_scratch scratch;
};

extern struct agent {
    struct agent_process *process; /* Null if the agent stays out of this program. */
    struct exchange_table *table;
    uint64_t lane_bytes;
    struct python_runtime python;
    void *(*python_thread_state)(void);
} agent;

/* Null in a thread that is not sampled. */
extern AGENT_THREAD_LOCAL struct agent_thread *agent_self;

/* It leaves errno alone, and nothing can have replaced it. A failure is a negative errno. */
static inline long agent_call(long number, long a, long b, long c, long d)
{
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
}

static inline int64_t agent_clock_ns(clockid_t clock)
{
    struct timespec time = {0};
    agent_call(SYS_clock_gettime, clock, (long)&time, 0, 0);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* False too in a child of vfork, whose changes to our memory would be its parent's. */
static inline bool agent_is_sampling(void)
{
    return agent.process && agent.process->pid == agent_call(SYS_getpid, 0, 0, 0, 0);
}

static inline uint64_t agent_bits_of(const sigset_t *set)
{
    uint64_t bits;
    __builtin_memcpy(&bits, set, sizeof bits);
    return bits;
}

/* A handler's return or a siglongjmp restores a mask unseen. It then undoes a hidden block too. */
static inline bool agent_hides_block(const struct agent_thread *self, uint64_t true_mask)
{
    return self->block.is_set && !(self->block.others & ~true_mask);
}

/* process.c. Any wrapper may be called before the module's constructor. */
void agent_start(void);

/* wrapped.c: the functions that wrappers of these names hide. */
/* clang-format off */
#define AGENT_WRAPPED(X)                                                                           \
    X(sigaction) X(signal) X(__sysv_signal) X(sigset) X(pthread_sigmask) X(sigpending)             \
    X(sigsuspend) X(sigtimedwait) X(ppoll) X(pselect) X(epoll_pwait) X(pthread_create)             \
    X(thrd_create) X(dlclose) X(execve) X(execvpe) X(execv) X(execvp) X(fexecve) X(posix_spawn)    \
    X(posix_spawnp) X(system) X(popen)
/* clang-format on */
#define AGENT_NUMBER_OF(name) WRAPPED_##name,
enum agent_wrapped {
    AGENT_WRAPPED(AGENT_NUMBER_OF) WRAPPED_COUNT
};

typedef void (*agent_function)(void);
void agent_find_wrapped(void);
agent_function agent_next(enum agent_wrapped number);
#define AGENT_NEXT(name) ((__typeof__(&(name)))agent_next(WRAPPED_##name))

/* lane.c. Maps the table, and a lane that is not yet announced. Null if there is none to be had. */
struct lane *agent_claim_lane(void);
void agent_announce_lane(struct lane *lane);

/* Room for a message, or null. Commit it once it is written. */
struct message *agent_reserve(size_t bytes);
void agent_commit(struct message *message);
bool agent_send(const struct message *message);

/* threads.c */
void agent_threads_start(void);
void agent_thread_after_fork(void);
void agent_thread_set_timer(struct agent_thread *self, int64_t period_ns);
void agent_thread_pause(struct agent_thread *self, bool pauses);

/* alternate_stack.c. The agent's lies just below the thread's struct. */
enum {
    AGENT_STACK_BYTES = 256 << 10
};
void agent_stack_install(struct agent_thread *self);
void agent_stack_remove(struct agent_thread *self);

/* actions.c */
void agent_take_signal(void);
bool agent_program_has_handler(void);
bool agent_owns_signal(const siginfo_t *info);

/* If the first gives true, the second undoes it. So too with the pair for the mask. */
bool agent_ignore_for_exec(void);
void agent_handle_after_exec(void);

/* interruption.c. Fails a system call that only a sample's signal has made the kernel restart. */
void agent_keep_interruption(ucontext_t *context);

/* masks.c. The first is for a thread's start, and the second for its end. */
void agent_hide_block(struct agent_thread *self);
void agent_reveal_block(struct agent_thread *self);
bool agent_block_for_exec(void);
void agent_unblock_after_exec(void);

/* weights.c. The CPU time that a signal's sample stands for, or 0 to take none. */
void agent_clocks_start(struct agent_clocks *clocks);
int64_t agent_weigh(struct agent_thread *self, bool is_from_timer, bool is_after_system_call);

/* sample.c */
bool agent_can_check_reads(void);
void agent_sample(struct agent_thread *self, const ucontext_t *context, bool is_from_timer);

#endif
