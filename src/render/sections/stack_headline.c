/* The first line's sentences about sampled stacks: the hottest function, and the longest wait. */
#include "render/sections/places.h"
#include "render/sections/sections.h"

#include <math.h>

#define NOTABLE_UNEXPLAINED 0.25
#define NOTABLE_CORES 0.1

static bool is_join(const struct lw_stacks *stacks, const struct lw_wait *wait)
{
    const struct lw_function *functions = stacks->functions;
    return wait->activity == LW_WAITS_LOCK && wait->called != LW_NO_INDEX &&
           (lw_function_joins(functions[wait->called].name) ||
            strcmp(functions[wait->place.function].name, LW_PYTHON_SHUTDOWN) == 0);
}

/* A wait for a child or a thread says less than that one's own wait does. */
static const struct lw_wait *telling_wait(const struct lw_stacks *stacks)
{
    const struct lw_wait *waits = stacks->waits;
    for (size_t i = 0; i < stacks->wait_count && !waits[i].is_idle && waits[i].ns >= waits->ns / 4;
         i++)
        if (waits[i].activity != LW_WAITS_CHILD && !is_join(stacks, &waits[i]))
            return &waits[i];
    return stacks->wait_count && !waits->is_idle ? waits : NULL;
}

static void print_wait(struct lw_report *report, const struct lw_wait *wait)
{
    static const char *const causes[LW_ACTIVITIES] = {[LW_RUNNING] = "",
                                                      [LW_WAITS_SLEEP] = "asleep",
                                                      [LW_WAITS_LOCK] = "for a lock",
                                                      [LW_WAITS_READ] = "to read",
                                                      [LW_WAITS_WRITE] = "to write",
                                                      [LW_WAITS_POLL] = "for a descriptor",
                                                      [LW_WAITS_CHILD] = "for a child process",
                                                      [LW_WAITS_SIGNAL] = "for a signal",
                                                      [LW_WAITS_DISK] = "for the disk",
                                                      [LW_WAITS_OTHER] = "in the kernel"};
    struct lw_page *page = &report->page;
    const struct lw_stacks *stacks = &report->profile->stacks;
    lw_page_words(page, "The program mostly waits.");
    lw_print_place(report, wait->place);
    lw_page_termf(page, "waited ~%s", lw_units_time(wait->ns).text);
    lw_page_words(page, is_join(stacks, wait) ? "for a thread to end" : causes[wait->activity]);
    if (wait->threads > 1)
        lw_page_termf(page, "over %s threads", lw_units_count(wait->threads).text);
    if (wait->called != LW_NO_INDEX) {
        lw_page_put(page, ",");
        lw_page_words(page, "in");
        lw_print_function(report, wait->called);
    }
}

static void print_hottest(struct lw_report *report)
{
    struct lw_page *page = &report->page;
    const struct lw_stacks *stacks = &report->profile->stacks;
    const struct lw_function *hottest = stacks->functions;
    double whole_ns = lw_stacks_whole_ns(stacks);
    bool is_partial = stacks->all.unexplained_ns >= NOTABLE_UNEXPLAINED * whole_ns;
    lw_print_place(report, lw_place_of_function(stacks, 0));
    lw_page_words(page, is_partial ? "has the most sampled CPU time:" : "has the most CPU time:");
    lw_page_termf(page, "%s %s", lw_units_share(fmin(hottest->self_cpu_ns / whole_ns, 1)).text,
                  lw_share_error(hottest->self_cpu_error_ns / whole_ns).text);
    lw_page_termf(page, "of %s", lw_units_time(whole_ns).text);
    if (hottest->origin_cpu_ns > hottest->self_cpu_ns / 2) {
        lw_page_put(page, ",");
        lw_page_words(page, hottest->origin_cpu_ns < 0.95 * hottest->self_cpu_ns ? "mostly under"
                                                                                 : "under");
        lw_print_place(report, hottest->origin);
    }
    if (is_partial) {
        lw_page_put(page, ".");
        lw_page_words(page, "No sample explains");
        lw_page_term(page, lw_units_share(stacks->all.unexplained_ns / whole_ns).text);
    }
}

static bool has_hottest(const struct lw_stacks *stacks)
{
    return stacks->function_count && stacks->functions->self_cpu_ns > 0 && stacks->all.cpu_ns > 0;
}

static const struct lw_wait *leading_wait(const struct lapwing_profile *profile)
{
    const struct lw_stacks *stacks = &profile->stacks;
    double ready_ns = lw_stacks_whole_ns(stacks);
    for (size_t i = 0; i < stacks->thread_count; i++)
        ready_ns += stacks->threads[i].queued_ns;
    bool mostly_waits = !(ready_ns >= profile->usage.wall_ns.value / 2) &&
                        stacks->all.blocked_ns - stacks->all.idle_ns > ready_ns;
    return mostly_waits ? telling_wait(stacks) : NULL;
}

bool lw_has_stack_finding(const struct lapwing_profile *profile)
{
    return has_hottest(&profile->stacks) || leading_wait(profile);
}

void lw_print_stack_finding(struct lw_report *report)
{
    const struct lw_stacks *stacks = &report->profile->stacks;
    const struct lw_wait *wait = leading_wait(report->profile);
    if (!lw_has_stack_finding(report->profile))
        return;
    lw_page_style(&report->page, LW_STYLE_STRONG);
    if (wait) {
        print_wait(report, wait);
        lw_page_put(&report->page, ".");
    }
    if (has_hottest(stacks) &&
        (!wait || stacks->all.cpu_ns >= NOTABLE_CORES * report->profile->usage.wall_ns.value)) {
        print_hottest(report);
        lw_page_put(&report->page, ".");
    }
    lw_page_end_line(&report->page);
}
