/* What a blocked thread waits for, from its line in /proc/PID/task/TID/syscall. */
#ifndef LW_CLI_STACKS_SYSTEM_CALL_H
#define LW_CLI_STACKS_SYSTEM_CALL_H

#include "stats/stack_kinds.h"

#include <stdbool.h>
#include <stdint.h>

struct system_call {
    bool is_in_call; /* Otherwise it has faulted or been stopped, and has no activity. */
    enum lw_activity activity;
    uint64_t first_argument, stack_pointer, pc;
};

/* False for a thread that is running. */
bool system_call_parse(const char *text, struct system_call *call);

#endif
