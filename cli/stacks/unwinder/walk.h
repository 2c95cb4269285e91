/* Follows a copied stack from its innermost frame to its root. Where the tables or the registers do
 * not say who a frame's caller is, it searches the stack. */
#ifndef LW_CLI_STACKS_UNWINDER_WALK_H
#define LW_CLI_STACKS_UNWINDER_WALK_H

#include "cli/stacks/unwinder/frame_rule.h"
#include "cli/stacks/unwinder/links.h"
#include "cli/stacks/unwinder/symbols/perf_map.h"

enum {
    MOST_NATIVE_FRAMES = 4096
};

struct native_frame {
    struct code_place place; /* Inside the instruction that it is at, which may be a call. */
    uint64_t end;            /* Its part of the stack lies below this. */
    bool is_guessed;         /* Its caller was found by a search. */
};

struct walk {
    const struct modules *modules;
    struct perf_map *jit;
    bool has_jit; /* The process has been seen in code that is in no file. A walk may set it. */
    struct stack_copy stack;

    struct native_frame frames[MOST_NATIVE_FRAMES]; /* Innermost first. */
    size_t count;
    size_t steps_left;
};

/* Fills in the frames. True if the last is the root. */
bool walk_stack(struct walk *walk, const struct registers *registers);

#endif
