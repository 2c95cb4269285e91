/* The launcher's end of the memory that it shares with the agents. */
#include "cli/stacks/collector.h"

#include "cli/memory.h"

#include "format/shared.h"
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A lane is address space in the program, which mlockall and RLIMIT_AS count. */
    LEAST_LANE_BYTES = 2 << 20,
    CPUS_FOR_LEAST_LANE = 16,
    MOST_LANE_BYTES = 16 << 20,
    UNNOTICED_NS = 1000000000 /* The longest that a process may have run before it is found. */
};

static uint64_t lane_offset(const struct collector *collector, uint32_t index)
{
    return EXCHANGE_TABLE_BYTES + index * collector->settings.lane_bytes;
}

/* Only the pages in use take memory, but the limits on a file and on addresses count all. */
static void choose_sizes(struct exchange_table *settings)
{
    uint64_t lane_bytes =
        LEAST_LANE_BYTES * (1 + (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) / CPUS_FOR_LEAST_LANE);
    settings->lane_bytes = lane_bytes < MOST_LANE_BYTES ? lane_bytes : MOST_LANE_BYTES;
    struct rlimit file = {RLIM_INFINITY, 0}, addresses = {RLIM_INFINITY, 0};
    getrlimit(RLIMIT_FSIZE, &file);
    getrlimit(RLIMIT_AS, &addresses);
    uint64_t room = file.rlim_cur < addresses.rlim_cur / 4 ? file.rlim_cur : addresses.rlim_cur / 4;
    uint64_t count =
        room > EXCHANGE_TABLE_BYTES ? (room - EXCHANGE_TABLE_BYTES) / settings->lane_bytes : 0;
    settings->lane_count = count < MOST_LANES ? (uint32_t)count : MOST_LANES;
}

int lanes_create(struct collector *collector)
{
    struct exchange_table *settings = &collector->settings;
    choose_sizes(settings);
    if (!settings->lane_count)
        return EFBIG;
    struct stat pids = {0};
    if (stat("/proc/self/ns/pid", &pids) != 0 && errno != ENOENT)
        return errno;
    settings->pid_namespace = pids.st_ino;
    char name[48], setting[128];
    snprintf(name, sizeof name, "lapwing-stacks-%016" PRIx64, lw_os_process_key(0));
    uint64_t bytes = lane_offset(collector, settings->lane_count);
    int exchange = collector->exchange = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (exchange < 0 || ftruncate(exchange, (off_t)bytes) != 0 ||
        fcntl(exchange, F_ADD_SEALS, F_SEAL_SHRINK) != 0)
        return errno;
    void *table = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, exchange, 0);
    if (table == MAP_FAILED)
        return errno;
    madvise(table, bytes, MADV_DONTDUMP);
    madvise(table, bytes, MADV_DONTFORK);
    collector->table = memcpy(table, settings, offsetof(struct exchange_table, owners));
    snprintf(setting, sizeof setting, "/proc/%d/fd/%d %s", getpid(), exchange, name);
    return setenv(EXCHANGE_SETTING, setting, 1) == 0 ? 0 : errno;
}

void lanes_destroy(struct collector *collector)
{
    LW_STORE(collector->table->is_closed, true);
    munmap(collector->table, lane_offset(collector, collector->settings.lane_count));
    close(collector->exchange);
}

static struct lane *lane_at(const struct collector *collector, uint32_t index)
{
    return (struct lane *)(void *)((char *)collector->table + lane_offset(collector, index));
}

static void free_lane(struct collector *collector, uint32_t index)
{
    fallocate(collector->exchange, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              (off_t)lane_offset(collector, index), (off_t)collector->settings.lane_bytes);
    collector->is_lane_watched[index] = false;
    LW_PUBLISH(collector->table->owners[index], 0);
}

static bool has_gone(int32_t pid)
{
    return pid <= 0 || (kill(pid, 0) != 0 && errno == ESRCH);
}

static void announce(struct collector *collector, const struct watched_process *process)
{
    const struct lane *lane = process->lane;
    struct {
        struct process_message fixed;
        char program[LANE_PATH_BYTES];
    } message = {.fixed = {.pid = process->pid,
                           .python_minor = lane->python.minor,
                           .refusal = lane->refusal,
                           .has_other_python = lane->has_other_python,
                           .began_wall_ns = lw_os_wall_ns() - UNNOTICED_NS}};
    memcpy(message.fixed.name, lane->name, sizeof lane->name);
    size_t length = strnlen(lane->program, sizeof lane->program - 1);
    memcpy(message.program, lane->program, length);
    message.fixed.head =
        (struct message){.bytes = (uint32_t)message_padded(sizeof message.fixed + length + 1),
                         .type = MESSAGE_PROCESS};
    outlet_add(&collector->outlet, process->claim, &message.fixed.head);
}

/* A later claim under the same pid follows an exec. */
static void add_process(struct collector *collector, uint32_t index, int32_t pid, uint32_t claim)
{
    struct watched_process added = {.pid = pid,
                                    .lane_index = index,
                                    .claim = claim,
                                    .lane = lane_at(collector, index),
                                    .memory = -1};
    for (size_t i = 0; i < collector->process_count; i++) {
        struct watched_process *other = &collector->processes[i];
        if (other->pid == pid)
            (other->claim < claim ? other : &added)->has_ended = true;
    }
    *MEMORY_PUSH(collector->processes, collector->process_count) = added;
    collector->is_lane_watched[index] = true;
    collector->has_command_joined |= pid == collector->command_pid;
    announce(collector, &added);
}

static void find_processes(struct collector *collector)
{
    uint32_t used = LW_ACQUIRE(collector->table->lanes_used);
    for (uint32_t i = 0; i < used && i < collector->settings.lane_count; i++) {
        int32_t pid = collector->is_lane_watched[i] ? 0 : LW_ACQUIRE(collector->table->owners[i]);
        bool is_gone = pid && has_gone(pid);
        uint32_t claim = pid ? LW_ACQUIRE(lane_at(collector, i)->claim) : 0;
        if (claim)
            add_process(collector, i, pid, claim);
        else if (is_gone)
            free_lane(collector, i);
    }
}

static void take_message(struct collector *collector, struct watched_process *process,
                         const struct message *message, struct message head)
{
    if (head.type == MESSAGE_THREAD && head.bytes >= sizeof(struct thread_message)) {
        watch_thread(process, (const struct thread_message *)(const void *)message);
    } else if (head.type == MESSAGE_THREAD_END) {
        for (size_t i = 0; i < process->thread_count; i++)
            if (process->threads[i].id == head.thread)
                watch_end_thread(collector, process, &process->threads[i]);
        /* It may have been found gone before its last samples were taken. */
        outlet_add(&collector->outlet, process->claim, message);
    } else if (head.type == MESSAGE_MODULES || head.type == MESSAGE_CODE) {
        outlet_add(&collector->outlet, process->claim, message);
    } else if (head.type == MESSAGE_SAMPLE && head.bytes >= sizeof(struct sample_message)) {
        collector->has_tick_samples |= collector->probe_event < 0 || process->lane->uses_signal;
        if (!outlet_add(&collector->outlet, process->claim, message))
            collector->lost_ns += ((const struct sample_message *)(const void *)message)->weight_ns;
    }
}

/* False while a thread is still writing there. */
static bool empty_left_half(struct collector *collector, struct watched_process *process)
{
    struct lane *lane = process->lane;
    unsigned half = LW_LOAD(lane->reserved) < LANE_HALF_BIT;
    uint64_t bytes = process->undrained_bytes;
    if (LW_ACQUIRE(lane->committed[half]) != bytes)
        return false;
    const char *at = lane_half(lane, collector->settings.lane_bytes, half);
    for (struct message head; bytes >= sizeof head; bytes -= head.bytes, at += head.bytes) {
        memcpy(&head, at, sizeof head);
        if (head.bytes < sizeof head || head.bytes > bytes || head.bytes > MOST_MESSAGE_BYTES ||
            head.bytes != message_padded(head.bytes))
            break;
        take_message(collector, process, (const struct message *)(const void *)at, head);
    }
    LW_STORE(lane->committed[half], 0);
    process->undrained_bytes = 0;
    return true;
}

/* Returns the bytes that it found. */
static uint64_t drain(struct collector *collector, struct watched_process *process)
{
    struct lane *lane = process->lane;
    uint64_t reserved = LW_LOAD(lane->reserved);
    if ((process->undrained_bytes && !empty_left_half(collector, process)) ||
        !(reserved & ~LANE_HALF_BIT))
        return 0;
    reserved = __atomic_exchange_n(&lane->reserved, ~reserved & LANE_HALF_BIT, __ATOMIC_ACQ_REL);
    uint64_t bytes = reserved & ~LANE_HALF_BIT;
    if (bytes > lane_half_bytes(collector->settings.lane_bytes))
        return 0;
    process->undrained_bytes = bytes;
    empty_left_half(collector, process);
    return bytes;
}

static void end_process(struct collector *collector, struct watched_process *process)
{
    for (size_t i = 0; i < process->thread_count; i++)
        watch_end_thread(collector, process, &process->threads[i]);
    outlet_add(&collector->outlet, process->claim,
               &(struct message){.bytes = sizeof(struct message), .type = MESSAGE_PROCESS_END});
    collector->lost_ns += LW_LOAD(process->lane->lost_ns);
    if (process->memory >= 0)
        close(process->memory);
    free(process->threads);
    free(process->history);
    if (process->has_ended)
        free_lane(collector, process->lane_index);
}

double lanes_drain(struct collector *collector, bool is_last)
{
    find_processes(collector);
    uint64_t fullest = 0;
    size_t kept = 0;
    for (size_t i = 0; i < collector->process_count; i++) {
        struct watched_process *process = &collector->processes[i];
        process->has_ended |= has_gone(process->pid);
        uint64_t bytes = drain(collector, process);
        fullest = bytes > fullest ? bytes : fullest;
        if (process->has_ended || is_last)
            end_process(collector, process);
        else
            collector->processes[kept++] = *process;
    }
    collector->process_count = kept;
    return (double)fullest / (double)lane_half_bytes(collector->settings.lane_bytes);
}
