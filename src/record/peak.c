#include "record/peak.h"

#include "os/os.h"
#include "record/settings.h"
#include "record/store.h"

static struct {
    struct lw_peak_watch *watches;
    int64_t own;
    int64_t mark;    /* The kernel's, at the last check. */
    bool below_mark; /* The RSS was under it then, so a smaller peak since would not show. */
    int64_t rss, lifetime, kernel_lifetime;
} peak;

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void publish_lifetime(void)
{
    if (!lw_header)
        return;
    LW_STORE(lw_header->peak_rss, peak.lifetime);
    LW_STORE(lw_header->kernel_peak_rss, peak.kernel_lifetime);
}

void lw_peak_check(void)
{
    struct lw_os_rss reading;
    if (lw_os_rss_read(&reading) != 0) {
        peak.rss = -1;
        return;
    }
    peak.rss = larger(reading.now - peak.own, 0);
    int64_t bound = larger(reading.high_water - peak.own, 0);
    bool mark_is_recent = reading.high_water > peak.mark || !peak.below_mark;
    int64_t seen = mark_is_recent ? bound : peak.rss;
    for (struct lw_peak_watch *watch = peak.watches; watch; watch = watch->next) {
        watch->rss.peak_seen = larger(watch->rss.peak_seen, seen);
        watch->rss.peak_bound = larger(watch->rss.peak_bound, bound);
    }
    peak.lifetime = larger(peak.lifetime, seen);
    peak.kernel_lifetime = larger(peak.kernel_lifetime, reading.high_water);
    peak.mark = reading.high_water;
    peak.below_mark = reading.now < reading.high_water;
    publish_lifetime();
}

/* Only straight after a check, which has saved what the mark held. */
static void reset_mark(void)
{
    if (lw_settings.reset_peak && peak.below_mark && peak.rss >= 0 && lw_os_rss_reset_peak() == 0) {
        peak.mark = peak.rss + peak.own;
        peak.below_mark = false;
    }
}

void lw_peak_count_own(int64_t change)
{
    peak.own += change;
    if (change < 0) {
        peak.below_mark = true;
        reset_mark();
    }
    if (lw_header)
        LW_STORE(lw_header->own_bytes, (uint64_t)peak.own);
}

void *lw_peak_allocate_own(size_t bytes)
{
    lw_peak_check();
    void *pages = lw_os_pages_allocate(bytes);
    if (pages)
        lw_peak_count_own((int64_t)bytes);
    return pages;
}

void lw_peak_watch_begin(struct lw_peak_watch *watch)
{
    lw_peak_check();
    reset_mark();
    *watch = (struct lw_peak_watch){peak.watches, {peak.rss, -1, peak.rss, peak.rss}};
    peak.watches = watch;
}

void lw_peak_watch_end(struct lw_peak_watch *watch)
{
    lw_peak_check();
    watch->rss.end = peak.rss;
    if (watch->rss.start < 0 || watch->rss.end < 0)
        watch->rss.peak_seen = watch->rss.peak_bound = -1;
    struct lw_peak_watch **link = &peak.watches;
    while (*link && *link != watch)
        link = &(*link)->next;
    if (*link)
        *link = watch->next;
}

void lw_peak_forget(void)
{
    peak.watches = NULL;
    peak.own = peak.mark = peak.lifetime = peak.kernel_lifetime = 0;
    peak.below_mark = false;
}
