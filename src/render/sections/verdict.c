/* What benchmarks found, in plain sentences. */
#include "render/sections/sections.h"

#include <math.h>

enum {
    MOST_SENTENCES = 5, /* For the trials together, and for the candidates of one. */
    LONGEST_NAME = 240
};

#define LEAST_MEMORY_CHANGE 0.01

/* Quotes set off a name of several words, such as a command. */
static void put_name(struct lw_page *page, const char *name)
{
    char quoted[LONGEST_NAME + sizeof "\"…\""];
    snprintf(quoted, sizeof quoted, "\"%.*s%s\"", LONGEST_NAME, name,
             strlen(name) > LONGEST_NAME ? "…" : "");
    lw_page_term(page, strchr(name, ' ') ? quoted : name);
}

static void end_sentence(struct lw_page *page)
{
    lw_page_put(page, ".");
    lw_page_style(page, LW_STYLE_PLAIN);
}

static void put_interval(struct lw_page *page, double alpha, const char *low, const char *high)
{
    lw_page_termf(page, "(%s interval:", lw_units_percent(1 - alpha).text);
    lw_page_termf(page, "%s to %s)", low, high);
}

/* "failed in 3 of 8 runs (status 1)" */
static void put_failures(struct lw_page *page, const struct lw_candidate *candidate)
{
    size_t failed = candidate->failed_runs, runs = candidate->runs.count;
    lw_page_words(page, failed ? "failed in" : "never failed");
    if (!failed)
        return;
    lw_page_termf(page, "%s of %s run%s", lw_units_count(failed).text, lw_units_count(runs).text,
                  lw_plural(runs));
    lw_page_termf(page, "(status %d)", candidate->failure_status);
}

static void put_own_failures(struct lw_page *page, const struct lw_candidate *candidate,
                             const char *subject)
{
    if (!candidate->failed_runs)
        return;
    lw_page_words(page, subject);
    put_failures(page, candidate);
    lw_page_put(page, ".");
}

static void put_median(struct lw_page *page, const struct lw_trial *trial)
{
    const struct lw_candidate *candidate = &trial->candidates[0];
    size_t runs = candidate->runs.count;
    put_name(page, strcmp(trial->kind, "models") == 0 ? "execute" : candidate->name);
    lw_page_words(page, runs > 1 ? "takes" : "took");
    lw_page_term(page, lw_units_fine_time(candidate->time.p50).text);
    if (runs > 1) {
        lw_page_put(page, ",");
        lw_page_words(page, "the median of");
        lw_page_termf(page, "%s runs", lw_units_count(runs).text);
    }
    if (!isnan(candidate->median.low))
        put_interval(page, LW_ALPHA, lw_units_fine_time(candidate->median.low).text,
                     lw_units_fine_time(candidate->median.high).text);
    end_sentence(page);
    put_own_failures(page, candidate, "It");
}

static void put_size_of_change(struct lw_page *page, const struct lw_trial *trial,
                               const struct lw_ratio *ratio)
{
    bool as_factor = lw_units_wants_factor(ratio->ratio);
    lw_page_words(page, "it takes");
    if (as_factor) {
        lw_page_term(page, lw_units_change(ratio->ratio, true).text);
        lw_page_words(page, "the time");
    } else {
        lw_page_term(page, lw_units_change(ratio->ratio, false).text + 1);
        lw_page_words(page, ratio->ratio < 1 ? "less time" : "more time");
    }
    if (!isnan(ratio->low))
        put_interval(page, lw_alpha_among(trial->candidate_count),
                     lw_units_change(ratio->low, as_factor).text,
                     lw_units_change(ratio->high, as_factor).text);
}

static void put_runs_needed(struct lw_page *page, const struct lw_ratio *ratio)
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

static void put_memory(struct lw_page *page, double base, double peak)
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

static void put_unlike(struct lw_page *page, const struct lw_candidate *base,
                       const struct lw_candidate *candidate)
{
    put_name(page, candidate->name);
    lw_page_words(page, "cannot be compared with");
    put_name(page, base->name);
    lw_page_put(page, ":");
    lw_page_words(page, "it");
    put_failures(page, candidate);
    lw_page_put(page, ",");
    lw_page_words(page, "and the other");
    put_failures(page, base);
    if (candidate->failed_runs == base->failed_runs &&
        candidate->failure_status == base->failure_status) {
        lw_page_put(page, ",");
        lw_page_words(page, "but not alike in each round");
    }
    end_sentence(page);
}

static void put_verdict(struct lw_page *page, const struct lw_trial *trial,
                        const struct lw_candidate *candidate)
{
    static const char *const links[] = {[LW_VERDICT_INCONCLUSIVE] = "against",
                                        [LW_VERDICT_SAME] = "is the same as",
                                        [LW_VERDICT_FASTER] = "is faster than",
                                        [LW_VERDICT_SLOWER] = "is slower than"};
    const struct lw_ratio *ratio = &candidate->ratio;
    put_name(page, candidate->name);
    lw_page_words(page, links[ratio->verdict]);
    put_name(page, trial->candidates[0].name);
    if (ratio->verdict == LW_VERDICT_INCONCLUSIVE)
        lw_page_words(page, "is inconclusive");
    if (ratio->verdict == LW_VERDICT_SAME)
        lw_page_termf(page, "to within %s", lw_units_percent(trial->tolerance).text);
    lw_page_put(page, ":");
    put_size_of_change(page, trial, ratio);
    end_sentence(page);
    if (ratio->verdict == LW_VERDICT_INCONCLUSIVE)
        put_runs_needed(page, ratio);
    put_memory(page, trial->candidates[0].peak_rss.value, candidate->peak_rss.value);
    put_own_failures(page, candidate, "Both");
}

static void put_tally(struct lw_page *page, const struct lw_trial *trial)
{
    static const enum lw_verdict order[] = {LW_VERDICT_FASTER, LW_VERDICT_SLOWER, LW_VERDICT_SAME,
                                            LW_VERDICT_INCONCLUSIVE};
    size_t counts[sizeof order / sizeof *order] = {0}, unlike = 0;
    for (const struct lw_candidate *each = trial->candidates + 1;
         each < trial->candidates + trial->candidate_count; each++)
        ++*(each->ends_differently ? &unlike : &counts[each->ratio.verdict]);
    lw_page_words(page, "Against");
    put_name(page, trial->candidates[0].name);
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
        size_t count = counts[order[i]];
        if (count == 0)
            continue;
        lw_page_put(page, ",");
        lw_page_termf(page, "%zu %s %s%s", count, count == 1 ? "is" : "are",
                      order[i] == LW_VERDICT_SAME ? "the " : "", lw_verdict_name(order[i]));
    }
    if (unlike) {
        lw_page_put(page, ",");
        lw_page_termf(page, "%zu exited with other statuses", unlike);
    }
    end_sentence(page);
}

static void put_fate(struct lw_page *page, const struct lw_trial *trial, size_t rounds)
{
    bool running = strcmp(trial->stop, "running") == 0;
    lw_page_style(page, running ? LW_STYLE_STRONG : LW_STYLE_FAILURE);
    lw_page_words(page, "The benchmark");
    if (trial->name || trial->candidate_count == 1)
        put_name(page, trial->name ? trial->name : trial->candidates[0].name);
    if (strcmp(trial->stop, "failed") != 0)
        lw_page_words(page, running ? "is still" : "was");
    lw_page_words(page, trial->stop);
    lw_page_termf(page, "after %s timed %s%s", lw_units_count(rounds).text,
                  trial->candidate_count > 1 ? "round" : "run", lw_plural(rounds));
    end_sentence(page);
    lw_page_end_line(page);
}

static void print_trial(struct lw_page *page, const struct lw_trial *trial, bool is_titled)
{
    size_t rounds = lw_trial_rounds(trial), count = trial->candidate_count;
    if (!trial->is_complete || rounds == 0)
        put_fate(page, trial, rounds);
    size_t sentences = count == 1 || count - 1 > MOST_SENTENCES ? 1 : count - 1;
    for (size_t i = 1; i <= sentences && rounds; i++) {
        lw_page_style(page, LW_STYLE_STRONG);
        if (is_titled) {
            lw_page_words(page, "In");
            put_name(page, trial->name);
            lw_page_put(page, sentences < count - 1 ? ":" : ",");
        }
        if (count == 1)
            put_median(page, trial);
        else if (sentences < count - 1)
            put_tally(page, trial);
        else if (trial->candidates[i].ends_differently)
            put_unlike(page, trial->candidates, &trial->candidates[i]);
        else
            put_verdict(page, trial, &trial->candidates[i]);
        lw_page_end_line(page);
    }
}

/* Of very many, the latest comparison and any that did not finish speak for the rest. */
void lw_print_verdicts(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    const struct lw_trial *latest = lw_profile_comparison(profile);
    bool are_few = profile->trial_count <= MOST_SENTENCES;
    size_t unfinished = 0;
    for (size_t i = 0; i < profile->trial_count; i++) {
        const struct lw_trial *trial = &profile->trials[i];
        if (are_few || trial == latest || (!trial->is_complete && unfinished++ < MOST_SENTENCES))
            print_trial(&report->page, trial, trial->name && profile->trial_count > 1);
    }
    if (are_few)
        return;
    lw_page_style(&report->page, LW_STYLE_STRONG);
    lw_page_termf(&report->page, "%s benchmarks ran.", lw_units_count(profile->trial_count).text);
    lw_page_end_line(&report->page);
}
