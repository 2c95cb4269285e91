/* Warns of what the stacks lack, and why. Each thing is said once, and few of one kind. */
#ifndef LW_CLI_STACKS_UNWINDER_SHORTFALLS_H
#define LW_CLI_STACKS_UNWINDER_SHORTFALLS_H

#include "cli/stacks/unwinder/binary.h"

/* Zeroed, it is empty. */
struct shortfalls {
    struct lw_index said;
    size_t programs, files;
};

/* `binary` is that of `program`, or null. */
void shortfalls_note_refusal(struct shortfalls *shortfalls, uint32_t refusal, const char *name,
                             const char *program, const struct binary *binary);
void shortfalls_note_python(struct shortfalls *shortfalls, const char *name);
void shortfalls_note_file(struct shortfalls *shortfalls, const char *path);
void shortfalls_free(struct shortfalls *shortfalls);

#endif
