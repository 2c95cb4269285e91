/* Gives each thread its timer and its memory, and tells the launcher of it. */
#include "adapters/stacks/agent.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <threads.h>

enum {
    NO_TIMER = -1,
    SPARE_THREADS = 8,
    /* The C library's frames above the first one that we know. */
    OUTER_FRAMES_BYTES = 1024,
    GUARDED_STACK_BYTES = PAGE_BYTES + AGENT_STACK_BYTES
};

AGENT_THREAD_LOCAL struct agent_thread *agent_self;

static pthread_key_t exit_key;
static bool has_exit_key;
static struct agent_thread *spares[SPARE_THREADS];

/* Not from malloc, which would give a thread an arena that it may never have needed. */
static struct agent_thread *allocate(void)
{
    struct agent_thread *thread = NULL;
    for (size_t i = 0; i < SPARE_THREADS && !thread; i++)
        thread = __atomic_exchange_n(&spares[i], NULL, __ATOMIC_ACQUIRE);
    if (!thread) {
        int saved_errno = errno;
        char *base = mmap(NULL, GUARDED_STACK_BYTES + sizeof *thread, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
        errno = saved_errno;
        if (base == MAP_FAILED)
            return NULL;
        agent_call(SYS_mprotect, (long)base, PAGE_BYTES, PROT_NONE, 0);
        thread = (struct agent_thread *)(void *)(base + GUARDED_STACK_BYTES);
    }
    memset(thread, 0, offsetof(struct agent_thread, scratch));
    return thread;
}

static void release(struct agent_thread *thread)
{
    for (size_t i = 0; i < SPARE_THREADS && thread; i++)
        thread = __atomic_exchange_n(&spares[i], thread, __ATOMIC_ACQ_REL);
    if (thread)
        munmap((char *)thread - GUARDED_STACK_BYTES, GUARDED_STACK_BYTES + sizeof *thread);
}

void agent_thread_set_timer(struct agent_thread *self, int64_t period_ns)
{
    const struct itimerspec times = {.it_interval.tv_nsec = period_ns,
                                     .it_value.tv_nsec = self->clocks.is_new ? 1 : period_ns};
    agent_call(SYS_timer_settime, self->timer, 0, (long)&times, 0);
}

void agent_thread_pause(struct agent_thread *self, bool pauses)
{
    self->is_paused = pauses;
    self->clocks.is_new = false;
    if (!pauses)
        agent_clocks_start(&self->clocks);
    agent_thread_set_timer(self, pauses ? 0 : (int64_t)agent.table->timer_ns);
}

/* No signal handler may leave it half written, or the launcher would wait for the rest for ever. */
static void send_whole(const struct message *message)
{
    uint64_t all = UINT64_MAX, before = 0;
    agent_call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&all, (long)&before, KERNEL_MASK_BYTES);
    agent_send(message);
    agent_call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&before, 0, KERNEL_MASK_BYTES);
}

static void start_sampling(struct agent_thread *self)
{
    self->id = (int32_t)agent_call(SYS_gettid, 0, 0, 0, 0);
    struct thread_message message = {.head = {sizeof message, MESSAGE_THREAD, .thread = self->id},
                                     .published = (uintptr_t)&self->published,
                                     .began_ns = agent_clock_ns(CLOCK_MONOTONIC),
                                     .cpu_ns = agent_clock_ns(CLOCK_THREAD_CPUTIME_ID)};
    self->random = (uint64_t)message.began_ns;
    send_whole(&message.head);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = AGENT_SIGNAL,
                             .sigev_value.sival_ptr = &agent};
    event._sigev_un._tid = self->id;
    self->timer = NO_TIMER;
    __atomic_fetch_add(&agent.process->threads, 1, __ATOMIC_RELAXED);
    agent_call(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, (long)&event, (long)&self->timer, 0);
    self->is_paused = false;
    agent_clocks_start(&self->clocks);
    self->clocks.is_new = true;
    agent_thread_set_timer(self, (int64_t)agent.table->timer_ns);
}

static void begin(struct agent_thread *self, uint64_t stack_end)
{
    self->published.pthread = (uintptr_t)pthread_self();
    self->published.stack_end = stack_end;
    agent_stack_install(self);
    agent_self = self;
    pthread_setspecific(exit_key, self);
    agent_hide_block(self);
    start_sampling(self);
}

static void end(void *thread)
{
    struct agent_thread *self = thread;
    agent_self = NULL;
    LW_IN_ORDER();
    if (agent_is_sampling()) {
        agent_call(SYS_timer_delete, self->timer, 0, 0, 0);
        __atomic_fetch_sub(&agent.process->threads, 1, __ATOMIC_RELAXED);
        send_whole(
            &(struct message){sizeof(struct message), MESSAGE_THREAD_END, .thread = self->id});
    }
    agent_reveal_block(self);
    agent_stack_remove(self);
    release(self);
}

void agent_threads_start(void)
{
    void *const *stack_end = dlsym(RTLD_DEFAULT, "__libc_stack_end");
    struct agent_thread *self = stack_end ? allocate() : NULL;
    has_exit_key = pthread_key_create(&exit_key, end) == 0;
    if (self && has_exit_key)
        begin(self, (uintptr_t)*stack_end + sizeof(void *));
}

/* A child has no timer, and its scopes start anew. */
void agent_thread_after_fork(void)
{
    struct agent_thread *self = agent_self;
    if (!self)
        return;
    memset(self->published.cursors, 0, sizeof self->published.cursors);
    if (agent_is_sampling()) {
        start_sampling(self);
    } else {
        agent_self = NULL;
        agent_reveal_block(self);
        agent_stack_remove(self);
    }
}

static __attribute__((noinline)) void begin_new_thread(struct agent_thread *self)
{
    begin(self, (uintptr_t)__builtin_frame_address(0) + OUTER_FRAMES_BYTES);
}

/* The call is its last, so it leaves no frame of ours on the stack. */
static void *run(void *thread)
{
    struct agent_thread *self = thread;
    begin_new_thread(self);
    return self->start(self->argument);
}

static int run_c11(void *thread)
{
    struct agent_thread *self = thread;
    begin_new_thread(self);
    return ((thrd_start_t)(agent_function)self->start)(self->argument);
}

/* Null if the new thread is to be left alone. */
static struct agent_thread *prepare(void *(*start)(void *), void *argument)
{
    agent_start();
    struct agent_thread *thread = has_exit_key && agent_is_sampling() ? allocate() : NULL;
    if (thread) {
        thread->start = start;
        thread->argument = argument;
        thread->block = agent_self ? agent_self->block : (struct hidden_block){0};
    }
    return thread;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
AGENT_EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                                void *(*start)(void *), void *argument)
{
    struct agent_thread *thread = prepare(start, argument);
    int error = AGENT_NEXT(pthread_create)(id, attributes, thread ? run : start,
                                           thread ? thread : argument);
    if (error && thread)
        release(thread);
    return error;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
AGENT_EXPORT int thrd_create(thrd_t *id, thrd_start_t start, void *argument)
{
    struct agent_thread *thread = prepare((void *(*)(void *))(agent_function)start, argument);
    int result = AGENT_NEXT(thrd_create)(id, thread ? run_c11 : start, thread ? thread : argument);
    if (result != thrd_success && thread)
        release(thread);
    return result;
}

AGENT_EXPORT lw_watch_cursor lapwing_stacks_watch_cursor;

/* With more copies of the library than places, the last place is the latest copy's. */
void lapwing_stacks_watch_cursor(const struct lw_cursor_places *places)
{
    if (!agent_self)
        return;
    struct lw_cursor_places *place = agent_self->published.cursors;
    for (size_t i = 1; i < LIBRARY_COPIES && place->cursor && place->cursor != places->cursor; i++)
        place++;
    *place = *places;
}
