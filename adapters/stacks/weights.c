/* What each signal's sample stands for.
 *
 * A thread's timer fires only on the kernel's tick, and is delivered as the thread next leaves the
 * kernel. A perf event, if the launcher can open one, fires at any moment, but never in the kernel.
 * So while events come they stand for the time in the program, and the timer for that in the
 * kernel. */
#include "adapters/stacks/agent.h"

/* Linux's ids for two clocks of the calling thread, which add up the ticks that met it. */
enum {
    CLOCK_OF_TICKS = -4,
    CLOCK_OF_USER_TICKS = -3
};

enum {
    /* Signals that are so much overdue were held back, and say nothing of the time before. */
    OVERDUE_NS = 50000000,
    /* After so long outside the kernel, a thread with events is spared most of its timer. */
    RELAX_AFTER_NS = 100000000,
    RELAXED_TIMER_NS = 20000000
};

void agent_clocks_start(struct agent_clocks *clocks)
{
    *clocks = (struct agent_clocks){.cpu_ns = agent_clock_ns(CLOCK_THREAD_CPUTIME_ID),
                                    .ticks_ns = agent_clock_ns(CLOCK_OF_TICKS),
                                    .user_ticks_ns = agent_clock_ns(CLOCK_OF_USER_TICKS)};
}

static int64_t weigh_event(struct agent_clocks *clocks)
{
    int64_t period_ns = (int64_t)agent.table->event_ns;
    clocks->user_since_event_ns = 0;
    clocks->events_ns += period_ns;
    if (clocks->has_events)
        return period_ns;
    /* The timer has stood for part of the first period. */
    int64_t rest_ns = agent_clock_ns(CLOCK_THREAD_CPUTIME_ID) - clocks->cpu_ns + clocks->owed_ns;
    clocks->owed_ns = 0;
    clocks->has_events = true;
    return rest_ns < 2 * period_ns ? rest_ns : period_ns;
}

static void pace_timer(struct agent_thread *self, int64_t user_ns, int64_t kernel_ns)
{
    struct agent_clocks *clocks = &self->clocks;
    clocks->user_since_kernel_ns = kernel_ns > 0 ? 0 : clocks->user_since_kernel_ns + user_ns;
    bool relaxes = clocks->has_events && clocks->user_since_kernel_ns >= RELAX_AFTER_NS;
    if (relaxes != clocks->is_relaxed && !self->is_paused)
        agent_thread_set_timer(self, relaxes ? RELAXED_TIMER_NS : (int64_t)agent.table->timer_ns);
    clocks->is_relaxed = relaxes;
}

int64_t agent_weigh(struct agent_thread *self, bool is_from_timer, bool is_after_system_call)
{
    struct agent_clocks *clocks = &self->clocks;
    if (!is_from_timer)
        return weigh_event(clocks);
    struct agent_clocks now;
    agent_clocks_start(&now);
    int64_t cpu_ns = now.cpu_ns - clocks->cpu_ns;
    int64_t user_ns = now.user_ticks_ns - clocks->user_ticks_ns;
    int64_t kernel_ns = now.ticks_ns - clocks->ticks_ns - user_ns;
    /* On a crowded CPU, a thread can run long between ticks. Events have stood for that. */
    int64_t between_ticks_ns = cpu_ns - user_ns - kernel_ns;
    if (between_ticks_ns > 0)
        cpu_ns -= between_ticks_ns < clocks->events_ns ? between_ticks_ns : clocks->events_ns;
    clocks->events_ns = 0;
    bool is_first = clocks->is_new;
    clocks->is_new = false;
    clocks->cpu_ns = now.cpu_ns;
    clocks->ticks_ns = now.ticks_ns;
    clocks->user_ticks_ns = now.user_ticks_ns;
    if (user_ns > OVERDUE_NS)
        return 0;

    int64_t period_ns = (int64_t)agent.table->period_ns;
    clocks->user_since_event_ns += user_ns;
    clocks->has_events &= clocks->user_since_event_ns < 8 * period_ns + OVERDUE_NS;
    bool was_relaxed = clocks->is_relaxed && clocks->has_events;
    cpu_ns = was_relaxed ? kernel_ns : cpu_ns;
    pace_timer(self, user_ns, kernel_ns);
    if (clocks->has_events && !is_after_system_call && kernel_ns <= user_ns) {
        /* The kernel's time that ends a relaxation goes to the next sample there. */
        clocks->owed_ns = was_relaxed ? kernel_ns : clocks->owed_ns;
        return 0;
    }
    /* A whole first tick makes up for the threads that end before any. */
    if (is_first && !clocks->has_events)
        return cpu_ns > user_ns + kernel_ns ? cpu_ns : user_ns + kernel_ns;
    int64_t owed_ns = clocks->owed_ns + cpu_ns;
    bool is_due = owed_ns + (int64_t)agent.table->timer_ns >= period_ns;
    clocks->owed_ns = is_due ? 0 : owed_ns;
    return is_due ? owed_ns : 0;
}
