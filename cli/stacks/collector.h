/* The state of sampling, and the steps that change it. Internal to cli/stacks. One thread uses it
 * at a time. */
#ifndef LW_CLI_STACKS_COLLECTOR_H
#define LW_CLI_STACKS_COLLECTOR_H

#include "cli/stacks/outlet.h"

#include "adapters/stacks/capture/capture.h"
#include "adapters/stacks/capture/exchange.h"

/* A thread's line in /proc/PID/task/TID/schedstat. It is exact only while the thread is blocked. */
struct schedule {
    int64_t run_ns, queued_ns, slices;
};

struct watched_thread {
    int32_t id;
    int schedule_file, event; /* Or -1. */
    bool has_tried_event;
    uint64_t published, python_state;
    int64_t began_ns, began_cpu_ns;

    int64_t seen_ns, changed_ns; /* The latest look, and the latest that found it had run. */
    int64_t waited_ns;           /* The latest that found it blocked. */
    struct schedule seen;
    bool is_blocked, has_sample;
    int64_t sample_gap_ns; /* From the last look at its latest blocked sample, to the next look. */
    int64_t settled_ns, settled_queued_ns; /* What has been accounted for. */
};

struct watched_process {
    int32_t pid;
    uint32_t lane_index, claim;
    struct lane *lane;
    uint64_t undrained_bytes; /* Of the half that the agent has left. */
    int memory;               /* Its /proc/PID/mem, or -1. */
    bool is_private, has_ended;
    struct capture_history *history; /* Of blocked samples. Null until the first. */
    struct watched_thread *threads;
    size_t thread_count;
};

struct collector {
    struct exchange_table *table;
    struct exchange_table settings; /* As they were set, since a program can write to the table. */
    int exchange, probe_event;      /* The second is -1 if perf events are denied. */
    struct outlet outlet;
    struct watched_process *processes;
    size_t process_count;
    bool is_lane_watched[MOST_LANES];
    struct capture_scratch scratch;

    int32_t command_pid;
    bool has_command_joined, has_tick_samples, has_private_process;
    uint64_t lost_ns;
};

/* lanes.c. Returns 0 or an errno. */
int lanes_create(struct collector *collector);
void lanes_destroy(struct collector *collector);

/* Finds new processes, passes their messages on, and ends those that have gone or, with `is_last`,
 * all. Returns the largest share of a half that was full. */
double lanes_drain(struct collector *collector, bool is_last);

/* watch.c */
void watch_thread(struct watched_process *process, const struct thread_message *message);
void watch_end_thread(struct collector *collector, struct watched_process *process,
                      struct watched_thread *thread);

struct look {
    size_t active;    /* Threads that have run lately. */
    bool saw_waiting; /* One of those has blocked lately, too. */
    int64_t quiet_ns; /* Since any thread was found to have run. */
};

/* Samples the threads that are blocked, and gives the busy ones their events. */
struct look watch_look(struct collector *collector);

/* blocked.c. Whether the process's memory can be read, through a thread that is alive. */
bool blocked_open_memory(struct watched_process *process, int32_t thread);

/* Builds a sample, to be sent if the thread has not run meanwhile. It lasts until the next call.
 * Null if the thread is not blocked. */
struct sample_message *blocked_capture(struct collector *collector, struct watched_process *process,
                                       struct watched_thread *thread);

/* events.c. Both give a descriptor or -1. The probe shows that events are allowed. */
int events_open_probe(void);
int events_open(int32_t thread, uint64_t period_ns);

/* strangers.c: the processes that have no agent. */
void strangers_find(struct collector *collector);
void strangers_report_command(struct collector *collector, const char *command);

#endif
