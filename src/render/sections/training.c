/* The headline of a training or inference loop: what holds it back, and where a step's time goes.
 */
#include "render/sections/sections.h"

#include <inttypes.h>
#include <math.h>

/* Beyond this factor the median alone would mislead. */
#define UNEVEN 1.25

static const char *diagnosis(const double *shares)
{
    const struct {
        double share;
        const char *words;
    } causes[] = {
        {0.4, "has no one bottleneck:"},
        {shares[LW_STEP_DATA], "is data-bound:"},
        {shares[LW_STEP_FORWARD] + shares[LW_STEP_BACKWARD] + shares[LW_STEP_OPTIMIZER],
         "is compute-bound:"},
        {shares[LW_STEP_COMMUNICATION], "is communication-bound:"},
        {shares[LW_STEP_OTHER], "is bound by code outside the model:"},
    };
    size_t largest = 0;
    for (size_t i = 1; i < sizeof causes / sizeof *causes; i++)
        if (causes[i].share > causes[largest].share)
            largest = i;
    return causes[largest].words;
}

static void print_split(struct lw_page *page, const double *shares)
{
    const char *before = "(";
    for (enum lw_step_part part = 0; part < LW_STEP_PARTS; part++) {
        if (shares[part] == 0 && part != LW_STEP_OTHER)
            continue;
        lw_page_termf(page, "%s%s %s%s", before, lw_step_part_names[part],
                      lw_units_share(shares[part]).text, part == LW_STEP_OTHER ? ")" : ",");
        before = "";
    }
}

static void print_steady_step(struct lw_report *report, bool ranks_differ)
{
    const struct lw_training *training = &report->profile->training;
    struct lw_page *page = &report->page;
    lw_page_words(page,
                  training->ends_with == LW_STEP_ENDS_WITH_FORWARD ? "Inference" : "Training");
    if (isnan(training->p50_ns)) {
        lw_page_words(page, "ran for one step, of");
        lw_page_term(page, lw_units_time(training->first_ns).text);
        return;
    }
    /* The CPU's split says nothing of what a GPU was waiting for. */
    bool is_of_launches = lw_profile_has_warning(report->profile, "launch_times");
    if (ranks_differ)
        lw_page_words(page, "on the average rank:");
    else
        lw_page_words(page, is_of_launches ? "used a GPU:" : diagnosis(training->shares));
    lw_page_words(page, "a step takes");
    lw_page_term(page, lw_units_time(training->p50_ns).text);
    if (training->mean_ns > UNEVEN * training->p50_ns) {
        lw_page_put(page, ",");
        lw_page_termf(page, "or %s on average", lw_units_time(training->mean_ns).text);
    }
    if (is_of_launches) {
        lw_page_put(page, ",");
        lw_page_words(page, "split as the CPU saw it");
    }
    print_split(page, training->shares);
}

static void print_set_apart(struct lw_page *page, const struct lw_training *training)
{
    uint64_t later = training->steps - 1;
    lw_page_termf(page, "That is the median of %s step%s,", lw_units_count(later).text,
                  lw_plural(later));
    lw_page_termf(page, "after a first of %s.", lw_units_time(training->first_ns).text);
    if (training->stalls) {
        lw_page_words(page, "The split leaves out");
        lw_page_termf(page, "%s long step%s", lw_units_count(training->stalls).text,
                      lw_plural(training->stalls));
        lw_page_termf(page, "that took %s,", lw_units_time(training->stall_ns).text);
        lw_page_termf(page, "mostly in %s.",
                      training->stall_part == LW_STEP_OTHER
                          ? "other code"
                          : lw_step_part_names[training->stall_part]);
    }
    if (training->evaluations) {
        if (training->evaluation_rank >= 0)
            lw_page_termf(page, "Rank %" PRId64 " alone spent", training->evaluation_rank);
        else
            lw_page_words(page, "Apart from the steps, it spent");
        lw_page_termf(page, "%s on evaluation.", lw_units_time(training->evaluation_ns).text);
    }
    lw_page_end_line(page);
}

static void print_unhindered_rank(struct lw_page *page, const struct lw_training *training)
{
    lw_page_termf(page, "Rank %" PRId64, training->unhindered_rank);
    lw_page_words(page, "waited far less than the others, but was not late in enough rounds to be "
                        "named a straggler.");
}

void lw_print_training(struct lw_report *report, bool has_straggler)
{
    const struct lw_training *training = &report->profile->training;
    struct lw_page *page = &report->page;
    if (!training->steps)
        return;
    lw_page_style(page, LW_STYLE_STRONG);
    if (training->memory_grows) {
        lw_page_words(page, "Memory grows by");
        lw_page_term(page, lw_units_bytes(training->rss_growth).text);
        lw_page_words(page, "with each step.");
    }
    bool is_uneven = !has_straggler && training->unhindered_rank >= 0;
    if (is_uneven)
        print_unhindered_rank(page, training);
    print_steady_step(report, has_straggler || is_uneven);
    lw_page_put(page, ".");
    lw_page_end_line(page);
    if (!isnan(training->p50_ns))
        print_set_apart(page, training);
}
