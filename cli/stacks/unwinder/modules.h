/* The files that a process has loaded, and where. */
#ifndef LW_CLI_STACKS_UNWINDER_MODULES_H
#define LW_CLI_STACKS_UNWINDER_MODULES_H

#include "cli/stacks/unwinder/binary.h"

#include "adapters/stacks/capture/messages.h"

struct module {
    struct binary *binary;
    uint64_t bias, identity;
    struct extent code; /* In the process. */
};

/* Zeroed, it is empty. */
struct modules {
    struct module *list; /* By address. */
    size_t count;
};

struct module_sources {
    struct binaries *binaries;
    const struct modules *other; /* Another list of the same process. */
    const char *program;
    int32_t pid;
};

/* Replaces the list. A file that was in it before is not opened again, since it may have been
 * replaced on disk. Returns the path of one that could not be read, within the message, or null. */
const char *modules_read(struct modules *modules, const struct module_sources *sources,
                         const struct message *message);

/* Null for code in no file. */
const struct module *modules_find(const struct modules *modules, uint64_t address);

#endif
