/* Peak RSS, for the process's lifetime and for any number of overlapping stretches, from the
 * kernel's one high-water mark. Lapwing's own pages are left out. All of it needs the store lock.
 */
#ifndef LW_RECORD_PEAK_H
#define LW_RECORD_PEAK_H

#include "format/layout.h"

#include <stddef.h>

struct lw_peak_watch {
    struct lw_peak_watch *next;
    struct lw_rss_span rss; /* Complete after lw_peak_watch_end. */
};

/* With LAPWING_RESET_PEAK this lowers the kernel's mark, which makes the peak exact. */
void lw_peak_watch_begin(struct lw_peak_watch *watch);
void lw_peak_watch_end(struct lw_peak_watch *watch);

/* Reads the RSS and the mark, and credits them to the open watches and the lifetime peak. */
void lw_peak_check(void);

/* Call lw_peak_check, then map or unmap resident pages of our own, then say how many here. */
void lw_peak_count_own(int64_t change);

/* Zeroed pages outside the recording that count as our own. Null on failure. */
void *lw_peak_allocate_own(size_t bytes);

/* In a forked child. */
void lw_peak_forget(void);

#endif
