/* The PSS without a long hold on a process's memory.
 *
 * For an exact figure the kernel walks each mapping whole, at about 10 ms for each resident GiB,
 * and the process's mmap and munmap calls wait. An estimate looks at single pages, spread evenly.
 */
#ifndef LW_OS_PSS_H
#define LW_OS_PSS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The largest RSS for which a watcher takes the exact figure. */
#define LW_EXACT_PSS_BYTES (512LL << 20)

struct lw_os_pss_subject {
    int64_t memory_id; /* As in others.h. 0 is this process. */
    int64_t rss, anonymous;
    int64_t pss; /* The result, or -1 if its pages may not be looked at. */
};

/* A page is divided among the subjects that have it. A file's page that only some other process
 * shares counts as half. Allocates. */
void lw_os_pss_estimate(struct lw_os_pss_subject *subjects, size_t count);

/* This process's PSS, or -1. It is estimated if other threads could wait for too long. */
int64_t lw_os_pss_watch_own(bool *is_estimate);

#endif
