/* The code objects that one process's messages have described. */
#ifndef LW_CLI_STACKS_UNWINDER_PYTHON_CODES_H
#define LW_CLI_STACKS_UNWINDER_PYTHON_CODES_H

#include "cli/stacks/unwinder/stack_log.h"

#include "adapters/stacks/capture/messages.h"

#include "base/index.h"

/* Zeroed but for `minor`, it is empty. */
struct python_codes {
    uint32_t minor;
    struct described_code *list;
    size_t count;
    struct lw_index by_id, sites;
};

void python_codes_add(struct python_codes *codes, const struct code_message *message);

/* 0 if the frame's code was never described. */
uint32_t python_codes_site(struct python_codes *codes, struct stack_log *log,
                           const struct python_frame *frame);

void python_codes_free(struct python_codes *codes);

#endif
