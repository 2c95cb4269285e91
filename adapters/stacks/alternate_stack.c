/* Samples are taken on an alternate stack, since a thread's own may be nearly full. That is the
 * program's if it has set one with room enough. Otherwise it is ours, which the program never sees.
 */
#include "adapters/stacks/agent.h"

#include <errno.h>
#include <sys/auxv.h>

enum {
    HANDLER_BYTES = 2 << 10,
    KERNEL_LEAST_BYTES = 2048,
    USUAL_FRAME_BYTES = 3 << 10
};

/* The loader saves the registers once more if it has to bind a call that Python makes for us. */
static bool has_room(const stack_t *stack)
{
    size_t frame = getauxval(AT_MINSIGSTKSZ);
    frame = frame ? frame : USUAL_FRAME_BYTES;
    return !(stack->ss_flags & SS_DISABLE) &&
           stack->ss_size >= (agent.python.minor ? 2 : 1) * frame + HANDLER_BYTES;
}

static long set(const stack_t *stack, stack_t *before)
{
    return agent_call(SYS_sigaltstack, (long)stack, (long)before, 0, 0);
}

static long set_ours(struct agent_thread *self)
{
    return set(&(stack_t){(char *)self - AGENT_STACK_BYTES, 0, AGENT_STACK_BYTES}, NULL);
}

void agent_stack_install(struct agent_thread *self)
{
    set(NULL, &self->alternate);
    self->has_agent_stack = !has_room(&self->alternate) && set_ours(self) == 0;
}

void agent_stack_remove(struct agent_thread *self)
{
    if (self->has_agent_stack)
        set(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    self->has_agent_stack = false;
}

/* A stack that the kernel will refuse goes to it as it is. */
static long change(struct agent_thread *self, stack_t wanted)
{
    bool disables = wanted.ss_flags & SS_DISABLE;
    bool uses_ours = !has_room(&wanted) && (disables || wanted.ss_size >= KERNEL_LEAST_BYTES);
    long error = uses_ours ? set_ours(self) : set(&wanted, NULL);
    if (!error) {
        self->alternate = disables ? (stack_t){.ss_flags = SS_DISABLE} : wanted;
        self->has_agent_stack = uses_ours;
    }
    return error;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
AGENT_EXPORT int sigaltstack(const stack_t *wanted, stack_t *before)
{
    struct agent_thread *self = agent_self;
    stack_t shown = {0};
    long error = set(NULL, &shown);
    if (self && self->has_agent_stack) {
        int is_on_it = shown.ss_flags & SS_ONSTACK;
        shown = self->alternate;
        shown.ss_flags |= shown.ss_flags & SS_DISABLE ? 0 : is_on_it;
    }
    if (wanted)
        error = self && agent_is_sampling() ? change(self, *wanted) : set(wanted, NULL);
    if (!error && before)
        *before = shown;
    errno = error ? (int)-error : errno;
    return error ? -1 : 0;
}
