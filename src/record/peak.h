/* Peak RSS, for the process's lifetime and for any number of overlapping stretches, from the
 * kernel's one high-water mark. Lapwing's own pages are left out. All of it needs the store lock.
 */
#ifndef LW_RECORD_PEAK_H
#define LW_RECORD_PEAK_H

#include "format/layout.h"

#include <stdbool.h>
#include <stddef.h>

struct lw_peak_watch {
    struct lw_peak_watch *next;
    uint64_t serial;
    /* The rest is complete after lw_peak_watch_end. */
    struct lw_rss_span rss;
    struct lw_level_span levels[LW_LEVELS]; /* The high-water mark, and the others' peaks. */
    bool rss_polled;                        /* Whether a poller ran meanwhile, */
    unsigned polled_levels;                 /* and of which levels. */
};

/* A thread that takes readings. Like a watch, it must stay where it is from begin to end. */
struct lw_peak_poller {
    struct lw_peak_poller *next;
    bool of_rss, is_monitor;
    unsigned levels;
};

/* With LAPWING_RESET_PEAK this lowers the kernel's mark, which makes the peak exact.
 * Otherwise a launcher, if there is one, polls for it. */
void lw_peak_watch_begin(struct lw_peak_watch *watch);
void lw_peak_watch_end(struct lw_peak_watch *watch);

/* Ends it without a last reading. */
void lw_peak_watch_drop(struct lw_peak_watch *watch);

void lw_peak_poller_begin(struct lw_peak_poller *poller);
void lw_peak_poller_end(struct lw_peak_poller *poller);

/* The bits of the levels that running monitors poll. */
unsigned lw_peak_monitored_levels(void);

/* A level is read outside the lock. Take a ticket first, so that the reading is not credited to a
 * watch that began later. */
uint64_t lw_peak_ticket(void);
void lw_peak_credit(enum lw_level level, int64_t bytes, uint64_t ticket);

/* As of the last check. `rss` and `lifetime` are -1 if that failed. */
struct lw_peak_reading {
    int64_t rss, lifetime, own;
};

struct lw_peak_reading lw_peak_latest(void);

/* Reads the RSS and the mark, and credits them to the open watches and the lifetime peak. */
void lw_peak_check(void);

/* A cheaper check, of the RSS alone. It keeps a descriptor open. */
void lw_peak_poll(void);

/* A check if the kernel's mark may have moved, and otherwise a poll. It keeps descriptors open. */
void lw_peak_check_if_moved(void);

/* Call lw_peak_check, then map or unmap resident pages of our own, then say how many here. */
void lw_peak_count_own(int64_t change);

/* Zeroed pages outside the recording that count as our own. Null on failure. */
void *lw_peak_allocate_own(size_t bytes);

/* In a forked child. */
void lw_peak_forget(void);

#endif
