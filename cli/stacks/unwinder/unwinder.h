/* Takes the launcher's messages, and adds their samples to a log. */
#ifndef LW_CLI_STACKS_UNWINDER_UNWINDER_H
#define LW_CLI_STACKS_UNWINDER_UNWINDER_H

#include "cli/stacks/unwinder/stack_log.h"

#include "adapters/stacks/capture/messages.h"

struct unwinder;

struct unwinder *unwinder_open(struct stack_log *log, bool shows_interpreter);

/* Takes the whole messages at the start of aligned `bytes`. Returns how many bytes those were, or
 * SIZE_MAX if there is something else. */
size_t unwinder_take(struct unwinder *unwinder, const void *bytes, size_t count);

/* It keeps the files that it has read. */
void unwinder_end_processes(struct unwinder *unwinder);

void unwinder_close(struct unwinder *unwinder);

#endif
