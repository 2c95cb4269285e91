/* Copies a blocked thread's stack through /proc. Nothing is stopped or signalled. */
#include "cli/stacks/collector.h"

#include "cli/memory.h"
#include "cli/stacks/system_call.h"

#include "format/shared.h"
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct other_capture {
    struct capture capture;
    struct collector *collector;
    const struct watched_process *process;
};

static bool read_other(struct target_memory *memory, uint64_t address, void *to, size_t bytes)
{
    const struct other_capture *other = (const void *)memory;
    return pread(other->process->memory, to, bytes, (off_t)address) == (ssize_t)bytes;
}

static bool send_to_unwinder(struct capture *capture, const struct message *message)
{
    const struct other_capture *other = (const void *)capture;
    outlet_add(&other->collector->outlet, other->process->claim, message)->is_from_outside = true;
    return true;
}

static void read_other_folder(struct capture *capture, char *to, size_t room)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/cwd",
             ((const struct other_capture *)capture)->process->pid);
    ssize_t length = readlink(path, to, room - 1);
    to[length > 0 ? length : 0] = '\0';
}

/* The descriptor keeps to the memory that it was opened on, and reads nothing once that has gone.
 * Finding the lane there shows that it was not opened too late. */
bool blocked_open_memory(struct watched_process *process, int32_t thread)
{
    if (process->memory < 0 && !process->is_private) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/task/%d/mem", process->pid, thread);
        process->memory = open(path, O_RDONLY | O_CLOEXEC);
        process->is_private = process->memory < 0 && (errno == EACCES || errno == EPERM);
    }
    if (process->memory < 0)
        return false;
    uint32_t claim;
    off_t place = (off_t)(process->lane->address + offsetof(struct lane, claim));
    if (pread(process->memory, &claim, sizeof claim, place) == sizeof claim &&
        claim == process->claim)
        return true;
    close(process->memory);
    process->memory = -1;
    return false;
}

/* Returns its length, or -1. */
static ssize_t read_task_file(const struct watched_process *process,
                              const struct watched_thread *thread, const char *name, char *text,
                              size_t room)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", process->pid, thread->id, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? -1 : read(file, text, room - 1);
    int error = errno;
    if (file >= 0)
        close(file);
    text[length > 0 ? length : 0] = '\0';
    errno = error;
    return length;
}

/* The letter that ps shows, or 0. */
static char read_state(const struct watched_process *process, const struct watched_thread *thread)
{
    char text[128];
    read_task_file(process, thread, "stat", text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return name_end && name_end[1] ? name_end[2] : '\0';
}

/* False unless it is blocked. For a process that keeps its memory private, the pointers are 0. */
static bool read_wait(const struct watched_process *process, const struct watched_thread *thread,
                      struct system_call *call)
{
    char text[256];
    bool is_denied = read_task_file(process, thread, "syscall", text, sizeof text) < 0 &&
                     (errno == EACCES || errno == EPERM);
    *call = (struct system_call){0};
    if (!is_denied && (!system_call_parse(text, call) || !call->stack_pointer))
        return false;
    if (!is_denied && call->is_in_call)
        return true;
    char state = read_state(process, thread);
    call->activity = state == 'D' ? LW_WAITS_DISK : LW_WAITS_OTHER;
    return state == 'D' || state == 'S' || state == 'T' || state == 't';
}

static void copy_stack(struct other_capture *other, struct watched_thread *thread,
                       struct sample_message *sample)
{
    struct capture *capture = &other->capture;
    const struct lane *lane = other->process->lane;
    struct published_thread published = {0};
    read_other(&capture->memory, thread->published, &published, sizeof published);
    capture_modules(capture, lane->first_module, LW_ACQUIRE(lane->unloads));
    sample->scope = capture_scope(capture, &published);
    const struct python_runtime python = lane->python;
    if (python.minor >= PYTHON_OLDEST_MINOR && python.minor <= PYTHON_NEWEST_MINOR) {
        thread->python_state =
            python_find_thread(&capture->memory, &python, published.pthread, thread->python_state);
        capture_python(capture, &python, thread->python_state, sample);
    }
    size_t python_bytes = sample->python_count * sizeof(struct python_frame);
    char *at = memcpy(sample + 1, capture->scratch->python, python_bytes);
    capture_far_pages(capture, &published, sample);
    struct far_page *page = (void *)(at + python_bytes);
    for (size_t i = 0; i < sample->far_page_count; i++, page++) {
        page->address = capture->scratch->far_pages[i];
        if (!read_other(&capture->memory, page->address, page->bytes, sizeof page->bytes))
            memset(page->bytes, 0, sizeof page->bytes);
    }
    ssize_t copied =
        pread(other->process->memory, page, capture_stack_bytes(&published, sample->stack_address),
              (off_t)sample->stack_address);
    sample->stack_bytes = copied > 0 ? (uint32_t)copied : 0;
    sample->head.bytes +=
        (uint32_t)message_padded((size_t)((char *)page - at) + sample->stack_bytes);
}

struct sample_message *blocked_capture(struct collector *collector, struct watched_process *process,
                                       struct watched_thread *thread)
{
    static union {
        struct sample_message sample;
        char bytes[MOST_MESSAGE_BYTES];
    } room;
    struct system_call call;
    if (!read_wait(process, thread, &call))
        return NULL;
    struct sample_message *sample = &room.sample;
    *sample = (struct sample_message){
        .head = {sizeof *sample, MESSAGE_SAMPLE, true, .thread = thread->id},
        .wall_ns = lw_os_wall_ns(),
        .activity = call.activity};
    char name[TASK_NAME_BYTES + 1];
    read_task_file(process, thread, "comm", name, sizeof name);
    memcpy(sample->thread_name, name, strcspn(name, "\n"));
    if (!call.stack_pointer || !blocked_open_memory(process, thread->id)) {
        bool is_private = !call.stack_pointer || process->is_private;
        collector->has_private_process |= is_private;
        return is_private ? sample : NULL;
    }
    sample->stack_address = sample->registers[REGISTER_STACK] = call.stack_pointer;
    sample->registers[REGISTER_PC] = call.pc;
    sample->known_registers = 1U << REGISTER_STACK | 1U << REGISTER_PC;
    /* vfork keeps its return address there. */
    sample->registers[REGISTER_FIRST_ARGUMENT] = call.first_argument;
    sample->known_registers |= (uint32_t)call.is_in_call << REGISTER_FIRST_ARGUMENT;
    if (!process->history)
        process->history = memory_zeroed(0, sizeof *process->history);
    struct other_capture other = {{{read_other},
                                   send_to_unwinder,
                                   read_other_folder,
                                   read_other,
                                   process->history,
                                   &collector->scratch},
                                  collector,
                                  process};
    copy_stack(&other, thread, sample);
    return sample;
}
