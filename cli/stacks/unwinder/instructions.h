/* The little that a search for a caller must know of x86-64's instructions. */
#ifndef LW_CLI_STACKS_UNWINDER_INSTRUCTIONS_H
#define LW_CLI_STACKS_UNWINDER_INSTRUCTIONS_H

#include "cli/stacks/unwinder/binary.h"

enum call_kind {
    NO_CALL,
    DIRECT_CALL,
    INDIRECT_CALL
};

/* What the bytes before a supposed return address could be. A direct call has a `target`. */
enum call_kind instructions_call_before(const struct binary *binary, uint64_t address,
                                        uint64_t *target);

/* Whether the function that starts at `function` may jump into `to`, as in a tail call. */
bool instructions_may_jump(struct binary *binary, uint64_t function, struct extent to);

/* How far below its frame pointer a function's prologue puts the stack pointer, as far as that is
 * before `address`. False if it does not begin by making a frame pointer. */
bool instructions_frame_bytes(const struct binary *binary, uint64_t function, uint64_t address,
                              uint64_t pushed_bytes, uint64_t *bytes);

#endif
