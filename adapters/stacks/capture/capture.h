/* Turns a thread that is not moving into messages: in the agent's signal handler for a running
 * thread, and in the launcher for a blocked one. */
#ifndef LW_ADAPTERS_STACKS_CAPTURE_CAPTURE_H
#define LW_ADAPTERS_STACKS_CAPTURE_CAPTURE_H

#include "adapters/stacks/capture/messages.h"

#include "record/stack_agent.h"

enum {
    LIBRARY_COPIES = 2,
    MOST_PYTHON_FRAMES = 2048,
    REMEMBERED_CODES = 4096,
    CAPTURE_SCRATCH_BYTES = 64 << 10,
    /* How much is copied of a stack whose end is unknown, or is out of reach. */
    PARTIAL_STACK_BYTES = 64 << 10,
    MOST_FAR_PAGES = 64,
    DEEPEST_STACK_BYTES = 64 << 20
};

/* What the agent keeps for each thread, and the launcher reads. */
struct published_thread {
    uint64_t pthread, stack_end;
    struct lw_cursor_places cursors[LIBRARY_COPIES];
};

/* What the unwinder has been told of a process. Zeroed, it is nothing. Threads share it without a
 * lock, since a lost update only repeats a message. */
struct capture_history {
    uint64_t last_module, modules_signature;
    uint64_t codes[REMEMBERED_CODES];
};

struct capture_scratch {
    struct python_frame python[MOST_PYTHON_FRAMES];
    uint64_t far_pages[MOST_FAR_PAGES], is_wanted[DEEPEST_STACK_BYTES / FAR_PAGE_BYTES / 64];
    _Alignas(8) char message[CAPTURE_SCRATCH_BYTES];
};

struct capture {
    struct target_memory memory;
    /* Copies a message. False if there is no room. */
    bool (*send)(struct capture *capture, const struct message *message);
    /* Gives the process's working folder, or an empty text. */
    void (*read_folder)(struct capture *capture, char *to, size_t room);
    /* As `memory.read`, for what another thread may unmap at any moment. It may always fail. */
    bool (*read_fleeting)(struct target_memory *memory, uint64_t address, void *to, size_t bytes);
    struct capture_history *history;
    struct capture_scratch *scratch;
};

/* Sends the list of loaded files if it has changed. False if that could not be done. */
bool capture_modules(struct capture *capture, uint64_t first_module, uint64_t unloads);

/* The lw_path_of the thread's innermost open scope, or 0. */
uint64_t capture_scope(struct capture *capture, const struct published_thread *thread);

/* Leaves the frames in the scratch, notes them in the sample, and sends any code that is new.
 * False if there was no room for that. */
bool capture_python(struct capture *capture, const struct python_runtime *runtime,
                    uint64_t thread_state, struct sample_message *sample);

/* If the sample's stack is too large to copy whole, leaves in the scratch the addresses of some
 * more pages that can be read, and counts them in the sample. */
void capture_far_pages(struct capture *capture, const struct published_thread *thread,
                       struct sample_message *sample);

/* How much to copy from a stack pointer upwards, as far as it can be read. */
static inline size_t capture_stack_bytes(const struct published_thread *thread, uint64_t from)
{
    uint64_t bytes = thread->stack_end - from;
    return bytes <= MOST_STACK_BYTES ? bytes : PARTIAL_STACK_BYTES;
}

#endif
