/* Looks at each thread from outside, and gives its blocked time to the stacks that it was seen in.
 * The scheduler's figures say exactly how long it was blocked, so only the places are sampled. */
#include "cli/stacks/collector.h"

#include "cli/memory.h"

#include "format/shared.h"
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    ACTIVE_NS = 100000000, /* A thread is active for so long after it has run. */
    /* The others take turns, so many nanoseconds apart. */
    QUIET_TURN_NS = 4000000,
    QUIET_AGE_DIVISOR = 4,
    FIRST_THREAD_FAVOUR = 64,
    /* More time than this, between two looks, was stolen by a hypervisor or went to interrupts. */
    MOST_GAPS_FOR_NEW_SAMPLE = 8,
    EVENT_WORTHY_CPU_NS = 1000000
};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

void watch_thread(struct watched_process *process, const struct thread_message *message)
{
    int64_t began_ns = least(message->began_ns, lw_os_monotonic_ns());
    *MEMORY_PUSH(process->threads, process->thread_count) =
        (struct watched_thread){.id = message->head.thread,
                                .schedule_file = -1,
                                .event = -1,
                                .published = message->published,
                                .began_ns = began_ns,
                                .began_cpu_ns = message->cpu_ns,
                                .seen_ns = began_ns,
                                .changed_ns = began_ns,
                                .waited_ns = began_ns};
}

static void close_file(int *file)
{
    if (*file >= 0)
        close(*file);
    *file = -1;
}

static void send_waited(struct collector *collector, const struct watched_process *process,
                        const struct watched_thread *thread, struct waited_message message)
{
    message.head = (struct message){sizeof message, MESSAGE_WAITED, true, .thread = thread->id};
    outlet_add(&collector->outlet, process->claim, &message.head);
}

/* Its place in the list is given up at the next look. */
void watch_end_thread(struct collector *collector, struct watched_process *process,
                      struct watched_thread *thread)
{
    if (!thread->id)
        return;
    int64_t unseen_ns = lw_os_monotonic_ns() - thread->seen_ns;
    bool was_quiet =
        thread->seen_ns - thread->changed_ns >= ACTIVE_NS && thread->id != process->pid;
    /* Most often a quiet worker was still waiting when its process ended. */
    if (thread->is_blocked)
        send_waited(
            collector, process, thread,
            (struct waited_message){.blocked_ns = (uint64_t)unseen_ns /
                                                  (was_quiet && process->has_ended ? 1 : 2)});
    outlet_add(&collector->outlet, process->claim,
               &(struct message){sizeof(struct message), MESSAGE_THREAD_END, .thread = thread->id});
    close_file(&thread->schedule_file);
    close_file(&thread->event);
    thread->id = 0;
}

static bool read_schedule(const struct watched_process *process, struct watched_thread *thread,
                          struct schedule *schedule)
{
    char text[96], *at = text;
    if (thread->schedule_file < 0) {
        snprintf(text, sizeof text, "/proc/%d/task/%d/schedstat", process->pid, thread->id);
        thread->schedule_file = open(text, O_RDONLY | O_CLOEXEC);
        if (thread->schedule_file < 0)
            return false;
    }
    ssize_t length = pread(thread->schedule_file, text, sizeof text - 1, 0);
    if (length <= 0)
        return false;
    text[length] = '\0';
    schedule->run_ns = strtoll(at, &at, 10);
    schedule->queued_ns = strtoll(at, &at, 10);
    schedule->slices = strtoll(at, &at, 10);
    return true;
}

static bool has_run(const struct schedule *before, const struct schedule *now)
{
    return before->run_ns != now->run_ns || before->slices != now->slices;
}

/* A program that has its own use for the signal could lose one to an event's. */
static void manage_event(struct collector *collector, struct watched_process *process,
                         struct watched_thread *thread)
{
    if (LW_LOAD(process->lane->uses_signal)) {
        close_file(&thread->event);
    } else if (!thread->has_tried_event && collector->probe_event >= 0 &&
               thread->seen.run_ns - thread->began_cpu_ns >= EVENT_WORTHY_CPU_NS) {
        thread->has_tried_event = true;
        if (blocked_open_memory(process, thread->id)) {
            thread->event = events_open(thread->id, collector->settings.event_ns);
            collector->has_tick_samples |= thread->event < 0 && errno != ESRCH;
        }
        collector->has_tick_samples |= process->is_private;
    }
}

/* The time that it was blocked since it was last seen so. A thread that has been woken seems
 * blocked until it runs, and that time is taken from its next wait. */
static struct waited_message settle(struct watched_thread *thread, int64_t now_ns)
{
    const struct schedule *seen = &thread->seen;
    int64_t blocked_ns = now_ns - thread->began_ns - (seen->run_ns - thread->began_cpu_ns) -
                         seen->queued_ns - thread->settled_ns;
    struct waited_message waited = {.blocked_ns = blocked_ns > 0 ? (uint64_t)blocked_ns : 0,
                                    .queued_ns =
                                        (uint64_t)(seen->queued_ns - thread->settled_queued_ns),
                                    .samples = 1};
    thread->settled_ns += (int64_t)waited.blocked_ns;
    thread->waited_ns = now_ns;
    thread->settled_queued_ns = seen->queued_ns;
    return waited;
}

/* The scheduler also counts the time that it was queued before it began, as before an exec. That is
 * at least what does not fit into its life so far. */
static void forget_earlier_queueing(struct watched_thread *thread, const struct schedule *first,
                                    int64_t now_ns)
{
    int64_t idle_ns = now_ns - thread->began_ns - (first->run_ns - thread->began_cpu_ns);
    thread->settled_queued_ns =
        first->queued_ns - least(first->queued_ns, idle_ns > 0 ? idle_ns : 0);
    thread->settled_ns = -thread->settled_queued_ns;
}

/* The time is the end of its previous wait, the start of this one, and waits that were missed. */
static void start_wait(struct collector *collector, struct watched_process *process,
                       struct watched_thread *thread, const struct sample_message *sample,
                       int64_t now_ns)
{
    struct waited_message waited = settle(thread, now_ns);
    int64_t blocked_ns = (int64_t)waited.blocked_ns;
    int64_t earlier_ns = thread->has_sample ? least(blocked_ns / 2, thread->sample_gap_ns) : 0;
    if (earlier_ns)
        send_waited(collector, process, thread,
                    (struct waited_message){.blocked_ns = (uint64_t)earlier_ns});
    thread->has_sample = outlet_add(&collector->outlet, process->claim, &sample->head);
    waited.blocked_ns = (uint64_t)least(blocked_ns - earlier_ns,
                                        MOST_GAPS_FOR_NEW_SAMPLE * (now_ns - thread->seen_ns));
    if ((thread->is_blocked = thread->has_sample))
        send_waited(collector, process, thread, waited);
}

static void look_at(struct collector *collector, struct watched_process *process,
                    struct watched_thread *thread)
{
    struct schedule schedule, after;
    if (!read_schedule(process, thread, &schedule)) {
        if (thread->schedule_file >= 0 || errno == ENOENT)
            watch_end_thread(collector, process, thread);
        return;
    }
    int64_t now_ns = lw_os_monotonic_ns();
    if (thread->seen_ns == thread->began_ns)
        forget_earlier_queueing(thread, &schedule, now_ns);
    bool is_changed = has_run(&thread->seen, &schedule);
    thread->seen = schedule;
    if (thread->is_blocked && !is_changed) {
        send_waited(collector, process, thread, settle(thread, now_ns));
    } else {
        if (thread->is_blocked)
            thread->sample_gap_ns = now_ns - thread->seen_ns;
        thread->is_blocked = false;
        thread->changed_ns = now_ns;
        const struct sample_message *sample = blocked_capture(collector, process, thread);
        if (sample && read_schedule(process, thread, &after) && !has_run(&schedule, &after))
            start_wait(collector, process, thread, sample, now_ns);
    }
    thread->seen_ns = now_ns;
    manage_event(collector, process, thread);
}

static bool is_due(const struct watched_process *process, const struct watched_thread *thread,
                   int64_t now_ns, size_t thread_count)
{
    int64_t turn_ns = (int64_t)thread_count * QUIET_TURN_NS;
    turn_ns /= thread->id == process->pid ? FIRST_THREAD_FAVOUR : 1;
    return !thread->is_blocked ||
           now_ns - thread->seen_ns >=
               least(turn_ns, (thread->seen_ns - thread->changed_ns) / QUIET_AGE_DIVISOR);
}

struct look watch_look(struct collector *collector)
{
    struct look look = {.quiet_ns = collector->process_count ? INT64_MAX : 0};
    size_t thread_count = 0;
    for (size_t i = 0; i < collector->process_count; i++)
        thread_count += collector->processes[i].thread_count;
    int64_t now_ns = lw_os_monotonic_ns();
    for (size_t i = 0; i < collector->process_count; i++) {
        struct watched_process *process = &collector->processes[i];
        size_t kept = 0;
        for (size_t j = 0; j < process->thread_count; j++) {
            struct watched_thread *thread = &process->threads[j];
            if (thread->id && !process->has_ended && is_due(process, thread, now_ns, thread_count))
                look_at(collector, process, thread);
            bool is_active = thread->id && now_ns - thread->changed_ns < ACTIVE_NS;
            look.active += is_active;
            look.quiet_ns = least(look.quiet_ns, now_ns - thread->changed_ns);
            look.saw_waiting |= is_active && now_ns - thread->waited_ns < 2 * ACTIVE_NS;
            if (thread->id && kept++ != j)
                process->threads[kept - 1] = *thread;
        }
        process->thread_count = kept;
    }
    return look;
}
