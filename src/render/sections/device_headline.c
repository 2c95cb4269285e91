/* The first line for traced GPUs: how busy they were, and what cost them most. */
#include "render/sections/sections.h"

#include "render/sections/kernel_names.h"

#include <math.h>
#include <stdlib.h>

static void print_busy(struct lw_page *page, const struct lapwing_profile *profile,
                       const struct lw_device *mean)
{
    double least = 1, most = 0;
    for (size_t i = 0; i < profile->device_count; i++) {
        least = fmin(least, profile->devices[i].busy_ns / profile->devices[i].window_ns);
        most = fmax(most, profile->devices[i].busy_ns / profile->devices[i].window_ns);
    }
    if (profile->device_count == 1)
        lw_page_words(page, "The GPU was busy for");
    else
        lw_page_termf(page, "The %zu GPUs were busy for", profile->device_count);
    lw_page_term(page, lw_units_share(least).text);
    if (strcmp(lw_units_share(least).text, lw_units_share(most).text) != 0)
        lw_page_termf(page, "to %s", lw_units_share(most).text);
    lw_page_termf(page, "of %s", lw_units_time(mean->window_ns).text);
}

static void print_exposed(struct lw_page *page, const struct lw_device *mean, bool is_of_several)
{
    double ns = mean->communication_ns - mean->hidden_ns;
    lw_page_words(page, "Communication that no compute hid took");
    lw_page_termf(page, "%s%s,", lw_units_time(ns).text, is_of_several ? " on average" : "");
    lw_page_term(page, lw_units_share(ns / mean->window_ns).text);
    lw_page_words(page, "of the time");
}

/* Of the gaps that are listed. */
struct idleness {
    const struct lw_idle_gap *longest;
    double mean_ns; /* Their sum, for each device. */
};

static struct idleness find_idleness(const struct lapwing_profile *profile)
{
    struct idleness idle = {0};
    for (size_t at = 0; at < profile->device_count; at++) {
        for (size_t i = 0; i < profile->devices[at].gap_count; i++) {
            const struct lw_idle_gap *gap = &profile->devices[at].gaps[i];
            idle.mean_ns += gap->length_ns / (double)profile->device_count;
            if (!idle.longest || gap->length_ns > idle.longest->length_ns)
                idle.longest = gap;
        }
    }
    return idle;
}

static void print_idleness(struct lw_report *report, struct idleness idle,
                           const struct lw_device *mean)
{
    struct lw_page *page = &report->page;
    const struct lw_idle_gap *gap = idle.longest;
    if (idle.mean_ns < (mean->window_ns - mean->busy_ns) / 2)
        lw_page_words(page, "Most of the idle time is in many short gaps.");
    if (!gap->was_queued && lw_gap_scope_tells(gap)) {
        lw_page_words(page, "The host spent");
        if (gap->scope_ns < gap->length_ns)
            lw_page_termf(page, "%s of", lw_units_share(gap->scope_ns / gap->length_ns).text);
        lw_page_words(page, "the longest idle gap,");
        lw_page_termf(page, "%s,", lw_units_time(gap->length_ns).text);
        lw_page_words(page, "in");
        lw_page_term(page, report->profile->scopes[gap->scope].name);
        return;
    }
    lw_page_words(page, "The longest idle gap was");
    lw_page_termf(page, "%s%s", lw_units_time(gap->length_ns).text,
                  isnan(gap->scope_ns) && !gap->was_queued ? "" : ",");
    if (gap->was_queued)
        lw_page_words(page, "though the next work was already queued");
    else if (!isnan(gap->scope_ns))
        lw_page_words(page, "and no scope on the host explains it");
}

static void print_work(struct lw_report *report, size_t index)
{
    struct lw_page *page = &report->page;
    const struct lw_device_work *work = &report->profile->work[index];
    char **names = lw_kernel_names(report);
    if (!names)
        return;
    lw_page_words(page,
                  lw_work_is_kernel(work) ? "The costliest kernel is" : "The costliest work is");
    lw_page_term(page, names[index]);
    lw_page_put(page, ":");
    lw_page_term(page, lw_units_time(work->time.total).text);
    lw_page_termf(page, "in %s run%s", lw_units_count(work->time.count).text,
                  lw_plural(work->time.count));
    free((void *)names);
}

bool lw_print_device_finding(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    if (!profile->device_count || !profile->work_count)
        return false;
    struct lw_device mean = lw_mean_device(profile);
    if (!(mean.window_ns > 0))
        return false;
    /* Communication costs only what compute does not hide. */
    size_t costliest = 0;
    while (costliest + 1 < profile->work_count &&
           profile->work[costliest].kind == LW_WORK_COMMUNICATION)
        costliest++;
    const struct lw_device_work *work = &profile->work[costliest];
    double work_ns =
        work->kind == LW_WORK_COMMUNICATION ? 0 : work->time.total / (double)profile->device_count;
    double exposed_ns = mean.communication_ns - mean.hidden_ns;
    struct idleness idle = find_idleness(profile);
    print_busy(&report->page, profile, &mean);
    lw_page_put(&report->page, ".");
    if (exposed_ns > work_ns && exposed_ns > idle.mean_ns)
        print_exposed(&report->page, &mean, profile->device_count > 1);
    else if (idle.longest && (idle.mean_ns > work_ns || mean.busy_ns < mean.window_ns / 2))
        print_idleness(report, idle, &mean);
    else
        print_work(report, costliest);
    return true;
}
