/* Adds up samples in this process's recording, where they can be read at any moment.
 * The recorder has started, and one thread calls these. Running out of memory ends the program. */
#ifndef LW_CLI_STACKS_UNWINDER_STACK_LOG_H
#define LW_CLI_STACKS_UNWINDER_STACK_LOG_H

#include "format/stacks.h"

#include <stdbool.h>
#include <stddef.h>

struct stack_log;

struct logged_site {
    const char *function, *file, *module; /* The last two may be null. */
    uint32_t line;
    enum lw_function_kind kind;
    bool is_inlined, is_guessed;
};

/* A thread's places in the log. Zeroed, it has none. */
struct logged_thread {
    uint32_t row, present;
};

struct logged_sample {
    uint32_t stack; /* From stack_log_stack. */
    uint64_t scope;
    enum lw_activity activity;
    uint32_t samples; /* 0 adds time to samples that were counted before. */
    uint64_t ns;
};

/* Null if the recording has no room. */
struct stack_log *stack_log_open(uint64_t process_key, uint32_t rate_hz);
void stack_log_set_flag(struct stack_log *log, enum lw_stacks_flag flag);
void stack_log_close(struct stack_log *log);

/* Equal sites get the same number. It is 0 if there is no room. */
uint32_t stack_log_site(struct stack_log *log, const struct logged_site *site);

/* The number of a stack of one site or more, outermost first. So that the recording stays small,
 * callers lose their lines once there are many frames, and at last new stacks lose their middle to
 * a frame of the kind LW_FUNCTION_CUT. */
uint32_t stack_log_stack(struct stack_log *log, const uint32_t *sites, size_t count);

/* Call it before a thread's first sample, and again when a name changes. */
void stack_log_name_thread(struct stack_log *log, struct logged_thread *thread, int32_t pid,
                           int32_t id, const char *program, const char *name);

void stack_log_add(struct stack_log *log, const struct logged_thread *thread,
                   const struct logged_sample *sample);
void stack_log_add_queued(struct stack_log *log, const struct logged_thread *thread, uint64_t ns);

/* Says where the thread is now. The sample's weight is not used. */
void stack_log_show(struct stack_log *log, struct logged_thread *thread,
                    const struct logged_sample *sample, int64_t since_wall_ns);
void stack_log_end_thread(struct stack_log *log, struct logged_thread *thread);

#endif
