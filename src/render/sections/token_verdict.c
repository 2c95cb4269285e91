/* What a benchmark of language models found, for the first token and for the rest. */
#include "render/sections/sections.h"
#include "render/sections/verdict_words.h"

#include <math.h>

enum {
    MOST_SENTENCES = 3 /* More rivals are counted, and the table has each one. */
};

/* One of the two questions, and the figure that answers it. */
struct answer {
    const char *question;
    const struct lw_ratio *ratio;
};

static double value_of(const struct lw_tokens *tokens, enum lw_token_measure measure)
{
    return tokens->figures[measure].overall.value;
}

static void put_count(struct lw_page *page, uint32_t tokens)
{
    lw_page_termf(page, "%s token%s", lw_units_count(tokens).text, lw_plural(tokens));
}

static void put_spread(struct lw_page *page, const struct lw_tokens *tokens)
{
    lw_page_words(page, "Between tokens, the p50 is");
    lw_page_term(page, lw_units_time(value_of(tokens, LW_MEASURE_NEXT_P50)).text);
    if (!isnan(value_of(tokens, LW_MEASURE_NEXT_P99))) {
        lw_page_words(page, "and the p99 is");
        lw_page_term(page, lw_units_time(value_of(tokens, LW_MEASURE_NEXT_P99)).text);
    }
    lw_say_end(page);
}

static void put_alone(struct lw_page *page, const struct lw_tokens *tokens)
{
    double first_ns = value_of(tokens, LW_MEASURE_FIRST_TOKEN);
    double next_ns = value_of(tokens, LW_MEASURE_PER_NEW_TOKEN);
    if (!isnan(first_ns)) {
        lw_page_words(page, "The first token takes");
        lw_page_term(page, lw_units_time(first_ns).text);
        lw_page_words(page, "with a prompt of");
        put_count(page, tokens->prompt_tokens);
        lw_page_put(page, isnan(next_ns) ? "" : ",");
    }
    if (!isnan(next_ns)) {
        lw_page_words(page, isnan(first_ns) ? "New tokens come at" : "and the rest come at");
        lw_page_termf(page, "%s a second", lw_units_value(1e9 / next_ns).text);
    }
    lw_say_end(page);
    if (!isnan(next_ns))
        put_spread(page, tokens);
}

/* A longer prompt would always lose on the first token, so prompts that differ go by their rate. */
static size_t find_answers(const struct lw_tokens *base, const struct lw_tokens *tokens,
                           struct answer answers[2])
{
    const struct lw_token_figure *figures = tokens->figures;
    bool is_as_long = tokens->prompt_tokens == base->prompt_tokens;
    size_t count = 0;
    if (figures[LW_MEASURE_PER_PROMPT_TOKEN].pairs)
        answers[count++] =
            (struct answer){is_as_long ? "for the first token" : "for each prompt token",
                            &figures[LW_MEASURE_PER_PROMPT_TOKEN].ratio};
    if (figures[LW_MEASURE_PER_NEW_TOKEN].pairs) {
        answers[count] =
            (struct answer){count && is_as_long ? "for the rest" : "for each new token",
                            &figures[LW_MEASURE_PER_NEW_TOKEN].ratio};
        count++;
    }
    return count;
}

static void put_answers(struct lw_page *page, const struct lw_trial *trial, const char *name,
                        const struct answer *answers, size_t count)
{
    enum lw_verdict first = answers[0].ratio->verdict, last = answers[count - 1].ratio->verdict;
    lw_say_verdict(page, trial, name, first);
    lw_page_put(page, count == 2 && first == last ? "," : "");
    lw_page_words(page, answers[0].question);
    if (count == 2) {
        lw_page_put(page, first == last ? "" : ",");
        lw_page_words(page, first != last && last == LW_VERDICT_SAME ? "and the" : "and");
        lw_page_words(page, first == last ? "" : lw_verdict_name(last));
        lw_page_words(page, answers[1].question);
    }
    lw_say_end(page);
}

static void put_change(struct lw_page *page, const struct lw_trial *trial, const char *subject,
                       const struct lw_token_figure *figure)
{
    if (!figure->pairs)
        return;
    lw_page_words(page, subject);
    lw_page_termf(page, "takes %s,", lw_units_time(figure->overall.value).text);
    lw_page_words(page, "which is");
    lw_say_change(page, trial, &figure->ratio);
    lw_say_end(page);
}

/* The advice follows the open question that needs most runs. */
static void put_details(struct lw_page *page, const struct lw_trial *trial,
                        const struct answer *answers, size_t count)
{
    const struct lw_candidate *base = trial->candidates, *other = base + 1;
    const struct lw_token_figure *figures = other->tokens->figures;
    const struct lw_ratio *open = NULL;
    for (size_t i = 0; i < count; i++)
        if (answers[i].ratio->verdict == LW_VERDICT_INCONCLUSIVE &&
            (!open || answers[i].ratio->runs_needed > open->runs_needed))
            open = answers[i].ratio;
    const struct lw_ratio *of_new = &figures[LW_MEASURE_PER_NEW_TOKEN].ratio;
    if (other->tokens->prompt_tokens == base->tokens->prompt_tokens)
        put_change(page, trial, "The first token", &figures[LW_MEASURE_FIRST_TOKEN]);
    else
        put_change(page, trial, "Each prompt token", &figures[LW_MEASURE_PER_PROMPT_TOKEN]);
    if (open && open != of_new)
        lw_say_runs_needed(page, open);
    put_change(page, trial, "Each new token", &figures[LW_MEASURE_PER_NEW_TOKEN]);
    if (open == of_new)
        lw_say_runs_needed(page, open);
    lw_say_memory(page, base->peak_rss.value, other->peak_rss.value);
}

static void put_comparison(struct lw_page *page, const struct lw_trial *trial,
                           const struct lw_candidate *candidate)
{
    struct answer answers[2];
    size_t count = find_answers(trial->candidates->tokens, candidate->tokens, answers);
    if (count == 0) {
        lw_say_name(page, candidate->name);
        lw_page_words(page, "has no timed stage in common with");
        lw_say_name(page, trial->candidates->name);
        lw_say_end(page);
        return;
    }
    put_answers(page, trial, candidate->name, answers, count);
    if (trial->candidate_count == 2)
        put_details(page, trial, answers, count);
}

static void put_tally(struct lw_page *page, const struct lw_trial *trial, const char *question,
                      enum lw_token_measure measure)
{
    size_t counts[LW_VERDICT_SLOWER + 1] = {0}, compared = 0;
    const struct lw_candidate *best = trial->candidates;
    for (size_t i = 1; i < trial->candidate_count; i++) {
        const struct lw_token_figure *figure = &trial->candidates[i].tokens->figures[measure];
        counts[figure->ratio.verdict] += figure->pairs > 0;
        compared += figure->pairs > 0;
        if (figure->overall.value < value_of(best->tokens, measure))
            best = &trial->candidates[i];
    }
    if (compared == 0)
        return;
    lw_page_style(page, LW_STYLE_STRONG);
    lw_page_words(page, question);
    lw_page_words(page, "against");
    lw_say_name(page, trial->candidates->name);
    lw_say_tally(page, counts);
    lw_say_end(page);
    if (counts[LW_VERDICT_FASTER]) {
        lw_say_name(page, best->name);
        lw_page_words(page, "has the highest rate,");
        lw_page_termf(page, "%s tokens a second",
                      lw_units_value(1e9 / value_of(best->tokens, measure)).text);
        lw_say_end(page);
    }
    lw_page_end_line(page);
}

void lw_print_token_verdicts(struct lw_page *page, const struct lw_trial *trial)
{
    size_t rivals = trial->candidate_count - 1;
    if (rivals > MOST_SENTENCES) {
        put_tally(page, trial, "For the prompt,", LW_MEASURE_PER_PROMPT_TOKEN);
        put_tally(page, trial, "For generation,", LW_MEASURE_PER_NEW_TOKEN);
        return;
    }
    for (size_t i = rivals > 0; i <= rivals; i++) {
        lw_page_style(page, LW_STYLE_STRONG);
        if (rivals)
            put_comparison(page, trial, &trial->candidates[i]);
        else
            put_alone(page, trial->candidates->tokens);
        lw_page_end_line(page);
    }
}
