/* Whether a word on the stack can be the address that some code will return to. */
#ifndef LW_CLI_STACKS_UNWINDER_LINKS_H
#define LW_CLI_STACKS_UNWINDER_LINKS_H

#include "cli/stacks/unwinder/modules.h"

enum link {
    LINK_NONE,      /* It follows no call. */
    LINK_ELSEWHERE, /* It follows a call of something else. */
    LINK_REMOTE,    /* It is possible, but so would many stale words be. */
    LINK_POSSIBLE,
    LINK_CERTAIN /* It follows a call of this very function. */
};

/* Addresses in the process. A module is null for code in no file. */
struct code_place {
    const struct module *module;
    uint64_t address;
};

enum link link_between(struct code_place callee, struct code_place returned_to);

#endif
