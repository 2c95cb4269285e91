/* Handlers and coroutines run on the stacks that the program chose, and nothing overflows those. */
#include "harmless.h"

#include <sys/mman.h>
#include <ucontext.h>

enum {
    GUARD_BYTES = 4096,
    ROOMY_BYTES = 64 << 10,
    TINY_BYTES = 2048, /* The least that the kernel takes. */
    THREAD_DEPTH_BYTES = 64 << 10
};

static volatile uintptr_t handler_place;
static volatile sig_atomic_t was_told_alternate;
static ucontext_t scheduler, coroutine;

static stack_t map_stack(size_t bytes)
{
    char *guard = mmap(NULL, GUARD_BYTES + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(guard != MAP_FAILED && mprotect(guard + GUARD_BYTES, bytes, PROT_READ | PROT_WRITE) == 0);
    return (stack_t){.ss_sp = guard + GUARD_BYTES, .ss_size = bytes};
}

static void unmap_stack(stack_t stack)
{
    CHECK(munmap((char *)stack.ss_sp - GUARD_BYTES, GUARD_BYTES + stack.ss_size) == 0);
}

static void note_place(int number)
{
    (void)number;
    work();
    stack_t shown;
    CHECK(sigaltstack(NULL, &shown) == 0);
    was_told_alternate = shown.ss_flags & SS_ONSTACK;
    handler_place = (uintptr_t)__builtin_frame_address(0);
}

/* With no stack, the handler must run on the thread's own. */
static void check_handler_runs_on(const stack_t *stack, int flags)
{
    const struct sigaction action = {.sa_handler = note_place, .sa_flags = flags};
    CHECK(sigaction(SIGUSR2, &action, NULL) == 0 && raise(SIGUSR2) == 0);
    if (stack)
        CHECK(handler_place - (uintptr_t)stack->ss_sp < stack->ss_size);
    else
        CHECK((uintptr_t)&action - handler_place < THREAD_DEPTH_BYTES);
    CHECK(!was_told_alternate == !stack);
    CHECK(signal(SIGUSR2, SIG_DFL) == note_place);
}

static void set_alternate(stack_t stack)
{
    stack_t shown;
    CHECK(sigaltstack(&stack, NULL) == 0);
    work();
    CHECK(sigaltstack(NULL, &shown) == 0 && shown.ss_flags == stack.ss_flags);
    CHECK(shown.ss_sp == stack.ss_sp && shown.ss_size == stack.ss_size);
}

static void take_turns(void)
{
    for (;;) {
        work();
        CHECK(swapcontext(&coroutine, &scheduler) == 0);
    }
}

/* Its stack has no room for a signal's frame. */
static void check_coroutine(void)
{
    CHECK(getcontext(&coroutine) == 0);
    coroutine.uc_stack = map_stack(TINY_BYTES / 2);
    makecontext(&coroutine, take_turns, 0);
    for (int turn = 0; turn < 4; turn++)
        CHECK(swapcontext(&scheduler, &coroutine) == 0);
    unmap_stack(coroutine.uc_stack);
}

void check_stacks(void)
{
    stack_t roomy = map_stack(ROOMY_BYTES), tiny = map_stack(TINY_BYTES), shown;
    CHECK(sigaltstack(NULL, &shown) == 0 && shown.ss_flags == SS_DISABLE);
    check_handler_runs_on(NULL, 0);
    check_coroutine();
    set_alternate(roomy);
    check_handler_runs_on(&roomy, SA_ONSTACK);
    check_handler_runs_on(NULL, 0);
    set_alternate(tiny);
    check_handler_runs_on(NULL, 0);
    check_coroutine();
    set_alternate((stack_t){.ss_flags = SS_DISABLE});
    unmap_stack(roomy);
    unmap_stack(tiny);
}
