/* The few kernel files that are polled often, on descriptors that stay open: opening one costs up
 * to four times as much as reading it. The host may close them or reuse their numbers at any time,
 * so each is checked before use. */
#ifndef LW_OS_LINUX_KEPT_H
#define LW_OS_LINUX_KEPT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum lw_kept {
    LW_KEPT_STAT,
    LW_KEPT_STATM,
    LW_KEPT_TASKS,
    LW_KEPT_FILES
};

/* As lw_procfs_read. */
size_t lw_kept_read(enum lw_kept which, char *text, size_t size);

/* Calls `visit` at least once for each of the process's threads. It returns whether that thread
 * still exists, which saves listing them while they stay the same. */
void lw_kept_threads(bool (*visit)(int64_t thread));

#endif
