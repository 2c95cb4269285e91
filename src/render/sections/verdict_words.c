#include "render/sections/verdict_words.h"

#include <math.h>

enum {
    LONGEST_NAME = 240
};

#define LEAST_MEMORY_CHANGE 0.01

void lw_say_name(struct lw_page *page, const char *name)
{
    char quoted[LONGEST_NAME + sizeof "\"…\""];
    snprintf(quoted, sizeof quoted, "\"%.*s%s\"", LONGEST_NAME, name,
             strlen(name) > LONGEST_NAME ? "…" : "");
    lw_page_term(page, strchr(name, ' ') ? quoted : name);
}

void lw_say_end(struct lw_page *page)
{
    lw_page_put(page, ".");
    lw_page_style(page, LW_STYLE_PLAIN);
}

void lw_say_interval(struct lw_page *page, double alpha, const char *low, const char *high)
{
    lw_page_termf(page, "(%s interval:", lw_units_percent(1 - alpha).text);
    lw_page_termf(page, "%s to %s)", low, high);
}

void lw_say_change(struct lw_page *page, const struct lw_trial *trial, const struct lw_ratio *ratio)
{
    bool as_factor = lw_units_wants_factor(ratio->ratio);
    if (as_factor) {
        lw_page_term(page, lw_units_change(ratio->ratio, true).text);
        lw_page_words(page, "the time");
    } else {
        lw_page_term(page, lw_units_change(ratio->ratio, false).text + 1);
        lw_page_words(page, ratio->ratio < 1 ? "less time" : "more time");
    }
    if (!isnan(ratio->low))
        lw_say_interval(page, lw_alpha_among(trial->candidate_count),
                        lw_units_change(ratio->low, as_factor).text,
                        lw_units_change(ratio->high, as_factor).text);
}

void lw_say_runs_needed(struct lw_page *page, const struct lw_ratio *ratio)
{
    if (isnan(ratio->low)) {
        lw_page_words(page, "A verdict needs at least 5 runs of each.");
    } else if (ratio->runs_needed < 0x1p60) {
        double step = pow(10, fmax(floor(log10(ratio->runs_needed)) - 1, 0));
        lw_page_words(page, "About");
        lw_page_term(page, lw_units_count((uint64_t)(ceil(ratio->runs_needed / step) * step)).text);
        lw_page_words(page, "runs of each should settle it.");
    }
}

void lw_say_memory(struct lw_page *page, double base, double peak)
{
    if (!(base > 0) || isnan(peak))
        return;
    lw_page_words(page, "Its peak memory is");
    if (fabs(peak / base - 1) < LEAST_MEMORY_CHANGE) {
        lw_page_words(page, "within 1%");
    } else {
        lw_page_term(page, lw_units_bytes(fabs(peak - base)).text);
        lw_page_words(page, peak > base ? "higher" : "lower");
        lw_page_termf(page, "(%s)", lw_units_change(peak / base, peak >= 2 * base).text);
    }
    lw_page_put(page, ".");
}

void lw_say_verdict(struct lw_page *page, const struct lw_trial *trial, const char *name,
                    enum lw_verdict verdict)
{
    static const char *const links[] = {[LW_VERDICT_INCONCLUSIVE] = "against",
                                        [LW_VERDICT_SAME] = "is the same as",
                                        [LW_VERDICT_FASTER] = "is faster than",
                                        [LW_VERDICT_SLOWER] = "is slower than"};
    lw_say_name(page, name);
    lw_page_words(page, links[verdict]);
    lw_say_name(page, trial->candidates[0].name);
    if (verdict == LW_VERDICT_INCONCLUSIVE)
        lw_page_words(page, "is inconclusive");
    if (verdict == LW_VERDICT_SAME)
        lw_page_termf(page, "to within %s", lw_units_percent(trial->tolerance).text);
}

void lw_say_tally(struct lw_page *page, const size_t counts[LW_VERDICT_SLOWER + 1])
{
    static const enum lw_verdict order[] = {LW_VERDICT_FASTER, LW_VERDICT_SLOWER, LW_VERDICT_SAME,
                                            LW_VERDICT_INCONCLUSIVE};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
        size_t count = counts[order[i]];
        if (count == 0)
            continue;
        lw_page_put(page, ",");
        lw_page_termf(page, "%zu %s %s%s", count, count == 1 ? "is" : "are",
                      order[i] == LW_VERDICT_SAME ? "the " : "", lw_verdict_name(order[i]));
    }
}
