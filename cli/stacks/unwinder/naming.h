/* Turns a walked stack and its Python frames into one stack of named sites, in their true order. */
#ifndef LW_CLI_STACKS_UNWINDER_NAMING_H
#define LW_CLI_STACKS_UNWINDER_NAMING_H

#include "cli/stacks/unwinder/python_codes.h"
#include "cli/stacks/unwinder/walk.h"

/* Zeroed but for the first two, it is ready. */
struct naming {
    struct stack_log *log;
    bool shows_interpreter;
    uint32_t *kept; /* For each native address that has been named: a count, and its sites. */
    size_t kept_count;
    uint32_t *sites; /* Of the stack in hand. */
    size_t count;
};

struct python_stack {
    struct python_codes *codes; /* Null unless the process has a Python whose frames are read. */
    const struct python_frame *frames;
    size_t count;
    bool is_cut;
};

/* Its number in the log. */
uint32_t naming_stack(struct naming *naming, const struct walk *walk, bool has_root,
                      struct python_stack python);

void naming_free(struct naming *naming);

#endif
