#include "record/peak.h"

#include "base/integer.h"
#include "format/level_span.h"
#include "format/stretch.h"
#include "os/each_tick.h"
#include "os/os.h"
#include "record/settings.h"
#include "record/store.h"

static struct {
    struct lw_peak_watch *watches;
    struct lw_peak_poller *pollers;
    uint64_t serial; /* Of the newest watch. */
    uint64_t stretch_number;
    int64_t own;
    int64_t mark;       /* The kernel's, at the last check. */
    bool below_mark;    /* The RSS was under it then, so a smaller peak since would not show. */
    int64_t mark_bound; /* As lw_peak_check_if_moved last found it. */
    int64_t rss, lifetime, kernel_lifetime;
} peak;

static void publish_lifetime(void)
{
    if (!lw_header)
        return;
    LW_STORE(lw_header->peak_rss, peak.lifetime);
    LW_STORE(lw_header->kernel_peak_rss, peak.kernel_lifetime);
}

static bool has_launcher(void)
{
    return lw_settings.watched && !lw_settings.reset_peak && lw_settings.output && lw_header &&
           !lw_header->file_error;
}

static void publish_stretch(void)
{
    if (!has_launcher())
        return;
    bool wants_readings = peak.watches != NULL;
    for (const struct lw_peak_poller *poller = peak.pollers; poller; poller = poller->next)
        wants_readings &= !poller->of_rss;
    LW_STORE(lw_header->stretch, lw_stretch(peak.stretch_number, wants_readings));
}

/* Only straight after a check, which has taken the last one's readings. */
static void begin_stretch(void)
{
    if (!has_launcher())
        return;
    peak.stretch_number++;
    LW_STORE(lw_header->stretch_peak, 0);
    publish_stretch();
}

static int64_t polled_by_launcher(void)
{
    if (!has_launcher())
        return 0;
    return lw_stretch_peak_rss(lw_header->stretch, LW_LOAD(lw_header->stretch_peak)) - peak.own;
}

static void check_by(int (*read_rss)(struct lw_os_rss *rss))
{
    struct lw_os_rss reading;
    if (read_rss(&reading) != 0) {
        peak.rss = -1;
        return;
    }
    peak.rss = lw_larger(reading.now - peak.own, 0);
    int64_t bound = lw_larger(reading.high_water - peak.own, 0);
    bool mark_is_recent = reading.high_water > peak.mark || !peak.below_mark;
    int64_t polled = polled_by_launcher();
    int64_t seen = mark_is_recent ? bound : lw_larger(peak.rss, polled < bound ? polled : bound);
    for (struct lw_peak_watch *watch = peak.watches; watch; watch = watch->next) {
        watch->rss.peak_seen = lw_larger(watch->rss.peak_seen, seen);
        watch->rss.peak_bound = lw_larger(watch->rss.peak_bound, bound);
    }
    peak.lifetime = lw_larger(peak.lifetime, seen);
    peak.kernel_lifetime = lw_larger(peak.kernel_lifetime, reading.high_water);
    peak.mark = reading.high_water;
    peak.below_mark = reading.now < reading.high_water;
    publish_lifetime();
}

void lw_peak_check(void)
{
    check_by(lw_os_rss_read);
}

LW_EACH_TICK void lw_peak_poll(void)
{
    int64_t resident = lw_os_rss_poll();
    peak.rss = resident < 0 ? -1 : lw_larger(resident - peak.own, 0);
    for (struct lw_peak_watch *watch = peak.watches; watch; watch = watch->next)
        watch->rss.peak_seen = lw_larger(watch->rss.peak_seen, peak.rss);
    if (peak.rss > peak.lifetime) {
        peak.lifetime = peak.rss;
        peak.kernel_lifetime = lw_larger(peak.kernel_lifetime, resident);
        publish_lifetime();
    }
}

void lw_peak_check_if_moved(void)
{
    int64_t bound = lw_os_rss_mark_bound();
    if (bound > 0 && bound == peak.mark_bound && bound <= peak.mark)
        lw_peak_poll();
    else
        check_by(lw_os_rss_poll_mark);
    peak.mark_bound = bound;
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
    if (peak.watches)
        begin_stretch();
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

LW_EACH_TICK struct lw_peak_reading lw_peak_latest(void)
{
    return (struct lw_peak_reading){peak.rss, peak.rss < 0 ? -1 : peak.lifetime, peak.own};
}

static void note_poller(struct lw_peak_watch *watch, const struct lw_peak_poller *poller)
{
    watch->rss_polled |= poller->of_rss;
    watch->polled_levels |= poller->levels;
}

void lw_peak_watch_begin(struct lw_peak_watch *watch)
{
    lw_peak_check();
    reset_mark();
    *watch = (struct lw_peak_watch){
        .next = peak.watches, .serial = ++peak.serial, .rss = {peak.rss, -1, peak.rss, peak.rss}};
    watch->rss_polled = has_launcher();
    lw_levels_clear(watch->levels);
    watch->levels[LW_LEVEL_HWM].start = lw_peak_latest().lifetime;
    for (const struct lw_peak_poller *poller = peak.pollers; poller; poller = poller->next)
        note_poller(watch, poller);
    peak.watches = watch;
    begin_stretch();
}

void lw_peak_watch_drop(struct lw_peak_watch *watch)
{
    struct lw_peak_watch **link = &peak.watches;
    while (*link && *link != watch)
        link = &(*link)->next;
    if (*link)
        *link = watch->next;
    publish_stretch();
}

void lw_peak_watch_end(struct lw_peak_watch *watch)
{
    lw_peak_check();
    watch->rss.end = peak.rss;
    watch->levels[LW_LEVEL_HWM].end = watch->levels[LW_LEVEL_HWM].peak = lw_peak_latest().lifetime;
    if (watch->rss.start < 0 || watch->rss.end < 0)
        watch->rss.peak_seen = watch->rss.peak_bound = -1;
    lw_peak_watch_drop(watch);
}

void lw_peak_poller_begin(struct lw_peak_poller *poller)
{
    for (struct lw_peak_watch *watch = peak.watches; watch; watch = watch->next)
        note_poller(watch, poller);
    poller->next = peak.pollers;
    peak.pollers = poller;
    publish_stretch();
}

void lw_peak_poller_end(struct lw_peak_poller *poller)
{
    struct lw_peak_poller **link = &peak.pollers;
    while (*link && *link != poller)
        link = &(*link)->next;
    if (*link)
        *link = poller->next;
    publish_stretch();
}

unsigned lw_peak_monitored_levels(void)
{
    unsigned levels = 0;
    for (const struct lw_peak_poller *poller = peak.pollers; poller; poller = poller->next)
        levels |= poller->is_monitor ? poller->levels : 0;
    return levels;
}

uint64_t lw_peak_ticket(void)
{
    return peak.serial;
}

void lw_peak_credit(enum lw_level level, int64_t bytes, uint64_t ticket)
{
    for (struct lw_peak_watch *watch = peak.watches; watch; watch = watch->next)
        if (watch->serial <= ticket)
            watch->levels[level].peak = lw_larger(watch->levels[level].peak, bytes);
}

void lw_peak_forget(void)
{
    peak.watches = NULL;
    peak.pollers = NULL;
    peak.own = peak.mark = peak.lifetime = peak.kernel_lifetime = 0;
    peak.below_mark = false;
}
