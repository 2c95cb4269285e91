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
    LW_KEPT_STATUS,
    LW_KEPT_TASKS,
    LW_KEPT_FILES
};

/* As lw_procfs_read. */
size_t lw_kept_read(enum lw_kept which, char *text, size_t size);

/* Calls `cpu_ns_of` at least once for each of the process's threads, but for one that has only just
 * replaced another. It gives -1 for a thread that has gone, which saves listing them while they
 * stay the same. */
void lw_kept_threads(int64_t (*cpu_ns_of)(int64_t thread));

/* The calling thread is a ticker's. It has only just woken whenever it asks, so lw_kept_threads may
 * leave it out. */
void lw_kept_note_ticker(void);

#endif
