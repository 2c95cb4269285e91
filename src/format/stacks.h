/* The payload of the record of a command's sampled stacks, and the lists that it leads to.
 * Each list numbers its items from 1, and 0 is none. An item refers only to earlier ones. */
#ifndef LW_FORMAT_STACKS_H
#define LW_FORMAT_STACKS_H

#include "format/layout.h"
#include "stats/stack_kinds.h"

/* Items are written, and then committed by `count`. A page gets a successor only when it takes no
 * more, so read `next` before `count`. */
struct lw_stack_page {
    lw_ref next;
    uint32_t count, capacity; /* Of items. */
    uint32_t reserved;
};

enum lw_stack_list {
    LW_STACK_TEXTS, /* Its items are bytes. Texts are numbered, end in NUL and lie in one page. */
    LW_STACK_SITES,
    LW_STACK_FRAMES,
    LW_STACK_THREADS,
    LW_STACK_WEIGHTS,
    LW_STACK_PRESENTS,
    LW_STACK_LISTS
};

/* A line of a function. */
struct lw_stack_site {
    uint32_t function, file, module; /* Texts. */
    uint32_t line;                   /* Or 0. */
    uint8_t kind;                    /* An lw_function_kind. */
    uint8_t is_inlined;              /* Into its caller. */
    uint8_t is_guessed;              /* Its caller was found by a search of the stack. */
    uint8_t reserved;
};

struct lw_stack_frame {
    uint32_t caller, site;
};

/* One thread, or once there are many, all the later ones that have the same names. */
struct lw_stack_thread {
    int32_t pid, id;        /* Of the first that it stands for. */
    uint32_t program, name; /* Texts. They may change. */
    uint32_t members;
    uint8_t is_main; /* It is the first of its process. */
    uint8_t reserved[3];
    uint64_t queued_ns; /* Ready to run, but with no CPU. */
};

/* All the samples that agree in the first five members. */
struct lw_stack_weight {
    uint64_t scope; /* The lw_path_of the innermost open scope, or 0. */
    uint32_t frame, thread;
    uint32_t activity; /* An lw_activity. */
    uint32_t samples;
    uint64_t ns;
};

/* Where a thread was last seen. The place is used again once the thread has ended. */
struct lw_stack_present {
    uint32_t sequence; /* Odd while it changes. */
    int32_t pid, id;   /* 0 if the place is free. */
    uint32_t name, frame, activity;
    uint64_t scope;
    int64_t since_wall_ns; /* A blocked thread has not run since then. */
};

enum lw_stacks_flag {
    LW_STACKS_ON_TICK = 1, /* Running threads were sampled only on the kernel's tick. */
    LW_STACKS_ENDED = 2    /* The command has ended, and every sample is in. */
};

struct lw_stacks_record {
    uint64_t process_key; /* The command's. */
    uint32_t rate_hz;     /* What was asked for. */
    uint32_t flags;
    lw_ref lists[LW_STACK_LISTS]; /* The first page of each. */
    uint64_t reserved[3];
};

static inline uint32_t lw_stack_item_bytes(enum lw_stack_list list)
{
    static const uint8_t bytes[LW_STACK_LISTS] = {1,
                                                  sizeof(struct lw_stack_site),
                                                  sizeof(struct lw_stack_frame),
                                                  sizeof(struct lw_stack_thread),
                                                  sizeof(struct lw_stack_weight),
                                                  sizeof(struct lw_stack_present)};
    return bytes[list];
}

static_assert(sizeof(struct lw_stack_page) == 16, "layout");
static_assert(sizeof(struct lw_stack_site) == 20, "layout");
static_assert(sizeof(struct lw_stack_frame) == 8, "layout");
static_assert(sizeof(struct lw_stack_thread) == 32, "layout");
static_assert(sizeof(struct lw_stack_weight) == 32, "layout");
static_assert(sizeof(struct lw_stack_present) == 40, "layout");
static_assert(sizeof(struct lw_stacks_record) == 64, "layout");

#endif
