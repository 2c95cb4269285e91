/* What goes from the agent to the launcher, and from there to the unwinder. A sampled program can
 * overwrite its messages, so their readers trust nothing. */
#ifndef LW_ADAPTERS_STACKS_CAPTURE_MESSAGES_H
#define LW_ADAPTERS_STACKS_CAPTURE_MESSAGES_H

#include "adapters/stacks/capture/python_frames.h"

#include "base/hash.h"

enum {
    MOST_STACK_BYTES = 512 << 10,
    MOST_MESSAGE_BYTES = MOST_STACK_BYTES + (128 << 10),
    FAR_PAGE_BYTES = 4096,
    TASK_NAME_BYTES = 16
};

/* Numbered as DWARF does for x86-64. */
enum {
    REGISTER_FIRST_ARGUMENT = 5,
    REGISTER_FRAME = 6,
    REGISTER_STACK = 7,
    REGISTER_PC = 16,
    REGISTERS
};

enum message_type {
    MESSAGE_PROCESS = 1,
    MESSAGE_PROCESS_END,
    MESSAGE_THREAD,
    MESSAGE_THREAD_END,
    MESSAGE_MODULES,
    MESSAGE_CODE,
    MESSAGE_SAMPLE,
    MESSAGE_WAITED,
    MESSAGE_ON_TICK
};

struct message {
    uint32_t bytes; /* With this head and what follows its struct. A multiple of 8. */
    uint16_t type;
    uint16_t is_from_outside; /* The launcher made it, and not the agent. */
    uint32_t process;         /* The launcher's number for a process, from one exec to the next. */
    int32_t thread;
};

static inline size_t message_padded(size_t bytes)
{
    return (bytes + 7) & ~(size_t)7;
}

/* Why a process gives no samples. */
enum agent_refusal {
    REFUSAL_NONE,
    REFUSAL_SANITIZER,
    REFUSAL_VALGRIND,
    REFUSAL_GO,
    REFUSAL_C_LIBRARY,
    REFUSAL_KERNEL,
    REFUSAL_NO_AGENT,
    REFUSALS
};

/* The path of its program follows, with a NUL. */
struct process_message {
    struct message head;
    int32_t pid;
    uint32_t python_minor; /* Or 0. */
    uint32_t refusal, has_other_python;
    int64_t began_wall_ns; /* At the earliest. */
    char name[TASK_NAME_BYTES];
};

struct thread_message {
    struct message head;
    uint64_t published;       /* The address of its published_thread. */
    int64_t began_ns, cpu_ns; /* On the monotonic clock, and on its own. */
};

enum {
    FINGERPRINT_BYTES = 1024 /* They hold a file's headers and its build id. */
};

static inline uint64_t module_fingerprint(const void *start)
{
    return memcmp(start, "\177ELF", 4) == 0 ? lw_hash_bytes(start, FINGERPRINT_BYTES, 0) : 0;
}

/* After a head come the working folder and then every loaded file, each as one of these. */
struct module_entry {
    uint64_t bias, dynamic; /* What is added to its addresses, and where its dynamic section is. */
    uint64_t fingerprint;   /* The module_fingerprint of its start, or 0. */
    uint64_t path_bytes;    /* They follow, with a NUL and padding. The program's path is empty. */
};

struct code_message {
    struct message head;
    uint64_t code_id;
    struct python_code code;
};

/* Part of a stack that lies beyond the bytes that were copied in one piece. */
struct far_page {
    uint64_t address;
    uint8_t bytes[FAR_PAGE_BYTES];
};

/* Its Python frames follow, then its far pages in rising order, and then the bytes of its stack. A
 * blocked thread's has no weight. */
struct sample_message {
    struct message head;
    uint64_t registers[REGISTERS];
    uint64_t scope, weight_ns, stack_address;
    int64_t wall_ns;          /* Of a blocked thread's. */
    uint32_t known_registers; /* A bit for each. */
    uint32_t activity, python_count, stack_bytes;
    uint32_t is_python_cut, far_page_count;
    char thread_name[TASK_NAME_BYTES];
};

/* More time for a thread's latest blocked sample. */
struct waited_message {
    struct message head;
    uint64_t blocked_ns, queued_ns;
    uint32_t samples, reserved;
};

#endif
