#include "cli/html/key_figures.h"

#include "cli/html/markup.h"
#include "render/sections/report.h"

#include <math.h>

static void print_known(struct lw_page *page, const char *label, struct lw_quantity (*show)(double),
                        double value)
{
    if (!isnan(value))
        page->html->figure(page, label, show(value).text, "");
}

static void print_alone(struct lw_page *page, const struct lw_candidate *candidate)
{
    print_known(page, "p50", lw_units_fine_time, candidate->time.p50);
    print_known(page, "p90", lw_units_fine_time, candidate->time.p90);
    print_known(page, "p99", lw_units_fine_time, candidate->time.p99);
    print_known(page, "items/s", lw_units_value, candidate->items_per_second.value);
    print_known(page, "cores", lw_units_cores, candidate->cpu_cores.value);
    print_known(page, "peak RSS", lw_units_bytes, candidate->peak_rss.value);
    page->html->figure(page, "runs", lw_units_count(candidate->runs.count).text, "");
    if (candidate->failed_runs)
        page->html->figure(page, "failed runs", lw_units_count(candidate->failed_runs).text, "");
}

static void print_from_to(struct lw_page *page, const char *label,
                          struct lw_quantity (*show)(double), double from, double to)
{
    char text[2 * sizeof(struct lw_quantity)];
    snprintf(text, sizeof text, "%s → %s", show(from).text, show(to).text);
    if (!isnan(from) && !isnan(to))
        page->html->figure(page, label, text, "");
}

static void print_pair(struct lw_page *page, const struct lw_candidate *base,
                       const struct lw_candidate *other)
{
    double ratio = other->ratio.ratio;
    page->html->figure(
        page, "verdict",
        other->ends_differently ? "not comparable" : lw_verdict_name(other->ratio.verdict), "");
    if (base->failed_runs || other->failed_runs)
        print_from_to(page, "failed runs", lw_units_value, (double)base->failed_runs,
                      (double)other->failed_runs);
    if (other->ends_differently)
        return;
    if (!isnan(ratio))
        page->html->figure(page, "change",
                           lw_units_change(ratio, lw_units_wants_factor(ratio)).text, "");
    print_from_to(page, "p50", lw_units_fine_time, base->time.p50, other->time.p50);
    print_from_to(page, "peak RSS", lw_units_bytes, base->peak_rss.value, other->peak_rss.value);
}

static struct lw_quantity show_rate(double ns)
{
    return lw_units_value(1e9 / ns);
}

static void print_tokens(struct lw_page *page, const lapwing_profile *profile)
{
    static const struct {
        const char *label;
        enum lw_token_measure measure;
        struct lw_quantity (*show)(double);
    } shown[] = {{"first token", LW_MEASURE_FIRST_TOKEN, lw_units_time},
                 {"prompt tokens/s", LW_MEASURE_PER_PROMPT_TOKEN, show_rate},
                 {"new tokens/s", LW_MEASURE_PER_NEW_TOKEN, show_rate},
                 {"peak RSS", LW_MEASURE_PEAK_RSS, lw_units_bytes}};
    const struct lw_candidate *candidates = profile->trials->candidates;
    for (size_t i = 0; i < sizeof shown / sizeof *shown; i++) {
        double first = candidates[0].tokens->figures[shown[i].measure].overall.value;
        if (profile->trials->candidate_count == 1)
            print_known(page, shown[i].label, shown[i].show, first);
        else
            print_from_to(page, shown[i].label, shown[i].show, first,
                          candidates[1].tokens->figures[shown[i].measure].overall.value);
    }
    if (profile->prediction_count == 1 && !profile->predictions->unknown)
        print_known(page, "same top-1", lw_units_share,
                    lw_predictions_agreement(profile->predictions));
}

/* Of several, their mean. */
static void print_devices(struct lw_page *page, const lapwing_profile *profile)
{
    struct lw_device mean = lw_mean_device(profile);
    print_known(page, profile->device_count > 1 ? "mean GPU busy" : "GPU busy", lw_units_share,
                mean.busy_ns / mean.window_ns);
    print_known(page, "idle", lw_units_time, mean.window_ns - mean.busy_ns);
    print_known(page, "compute", lw_units_time, mean.compute_ns);
    print_known(page, "copies", lw_units_time, mean.copy_ns);
    if (mean.communication_ns > 0)
        print_known(page, "communication not hidden", lw_units_time,
                    mean.communication_ns - mean.hidden_ns);
    lw_page_end_line(page);
}

void cli_html_key_figures(struct lw_page *page, const lapwing_profile *profile)
{
    if (profile->device_count)
        print_devices(page, profile);
    const struct lw_trial *trial = profile->trials;
    if (profile->trial_count != 1 || lw_trial_rounds(trial) == 0)
        return;
    if (trial->candidate_count <= 2 && lw_trial_has_tokens(trial))
        print_tokens(page, profile);
    else if (trial->candidate_count == 1)
        print_alone(page, trial->candidates);
    else if (trial->candidate_count == 2)
        print_pair(page, &trial->candidates[0], &trial->candidates[1]);
    lw_page_end_line(page);
}
