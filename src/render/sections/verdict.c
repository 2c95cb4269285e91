/* What benchmarks found, in plain sentences. */
#include "render/sections/sections.h"
#include "render/sections/verdict_words.h"

#include <math.h>

enum {
    MOST_SENTENCES = 5 /* For the trials together, and for the candidates of one. */
};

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
    lw_say_name(page, strcmp(trial->kind, "models") == 0 ? "execute" : candidate->name);
    lw_page_words(page, runs > 1 ? "takes" : "took");
    lw_page_term(page, lw_units_fine_time(candidate->time.p50).text);
    if (runs > 1) {
        lw_page_put(page, ",");
        lw_page_words(page, "the median of");
        lw_page_termf(page, "%s runs", lw_units_count(runs).text);
    }
    if (!isnan(candidate->median.low))
        lw_say_interval(page, LW_ALPHA, lw_units_fine_time(candidate->median.low).text,
                        lw_units_fine_time(candidate->median.high).text);
    lw_say_end(page);
    put_own_failures(page, candidate, "It");
}

static void put_unlike(struct lw_page *page, const struct lw_candidate *base,
                       const struct lw_candidate *candidate)
{
    lw_say_name(page, candidate->name);
    lw_page_words(page, "cannot be compared with");
    lw_say_name(page, base->name);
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
    lw_say_end(page);
}

static void put_verdict(struct lw_page *page, const struct lw_trial *trial,
                        const struct lw_candidate *candidate)
{
    const struct lw_ratio *ratio = &candidate->ratio;
    lw_say_verdict(page, trial, candidate->name, ratio->verdict);
    lw_page_put(page, ":");
    lw_page_words(page, "it takes");
    lw_say_change(page, trial, ratio);
    lw_say_end(page);
    if (ratio->verdict == LW_VERDICT_INCONCLUSIVE)
        lw_say_runs_needed(page, ratio);
    lw_say_memory(page, trial->candidates[0].peak_rss.value, candidate->peak_rss.value);
    put_own_failures(page, candidate, "Both");
}

static void put_tally(struct lw_page *page, const struct lw_trial *trial)
{
    size_t counts[LW_VERDICT_SLOWER + 1] = {0}, unlike = 0;
    for (const struct lw_candidate *each = trial->candidates + 1;
         each < trial->candidates + trial->candidate_count; each++)
        ++*(each->ends_differently ? &unlike : &counts[each->ratio.verdict]);
    lw_page_words(page, "Against");
    lw_say_name(page, trial->candidates[0].name);
    lw_say_tally(page, counts);
    if (unlike) {
        lw_page_put(page, ",");
        lw_page_termf(page, "%zu exited with other statuses", unlike);
    }
    lw_say_end(page);
}

static void put_fate(struct lw_page *page, const struct lw_trial *trial, size_t rounds)
{
    bool running = strcmp(trial->stop, "running") == 0;
    lw_page_style(page, running ? LW_STYLE_STRONG : LW_STYLE_FAILURE);
    lw_page_words(page, "The benchmark");
    if (trial->name || trial->candidate_count == 1)
        lw_say_name(page, trial->name ? trial->name : trial->candidates[0].name);
    if (strcmp(trial->stop, "failed") != 0)
        lw_page_words(page, running ? "is still" : "was");
    lw_page_words(page, trial->stop);
    lw_page_termf(page, "after %s timed %s%s", lw_units_count(rounds).text,
                  trial->candidate_count > 1 ? "round" : "run", lw_plural(rounds));
    lw_say_end(page);
    lw_page_end_line(page);
}

static void print_trial(struct lw_page *page, const struct lw_trial *trial, bool is_titled)
{
    size_t rounds = lw_trial_rounds(trial), count = trial->candidate_count;
    if (!trial->is_complete || rounds == 0)
        put_fate(page, trial, rounds);
    if (lw_trial_has_tokens(trial)) {
        lw_print_token_verdicts(page, trial);
        return;
    }
    size_t sentences = count == 1 || count - 1 > MOST_SENTENCES ? 1 : count - 1;
    for (size_t i = 1; i <= sentences && rounds; i++) {
        lw_page_style(page, LW_STYLE_STRONG);
        if (is_titled) {
            lw_page_words(page, "In");
            lw_say_name(page, trial->name);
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
