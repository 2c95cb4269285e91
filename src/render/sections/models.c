/* How models' outputs differ, and which operators take or changed the time. */
#include "render/sections/sections.h"

#include <math.h>

enum {
    MOST_OUTPUTS = 8,
    MOST_OPERATORS = 9,
    MOST_PASSES = 5,
    MOST_CAUSES = 4
};

#define LEAST_SHARE_OF_CAUSE 0.1 /* Of the largest change. */

static struct lw_quantity signed_time(double ns)
{
    struct lw_quantity size = lw_units_time(fabs(ns)), shown = size;
    snprintf(shown.text, sizeof shown.text, "%s%.30s", ns < 0 ? "-" : ns > 0 ? "+" : "", size.text);
    return shown;
}

static void print_output_sentence(struct lw_page *page, const struct lapwing_profile *profile)
{
    double largest = 0, sum = 0, elements = 0;
    uint64_t different = 0, nonfinite = 0;
    size_t compared = 0;
    for (size_t i = 0; i < profile->output_count; i++) {
        const struct lw_output *output = &profile->outputs[i];
        if (output->unknown)
            continue;
        compared++;
        different += output->different;
        nonfinite += output->nonfinite;
        largest = fmax(largest, output->largest);
        sum += isnan(output->mean) ? 0 : output->mean * (double)output->elements;
        elements += isnan(output->mean) ? 0 : (double)output->elements;
    }
    if (compared == 0)
        return;
    lw_page_words(page,
                  compared < profile->output_count ? "The outputs that match" : "Its outputs");
    if (different == 0) {
        lw_page_words(page, elements > 0 ? "are identical" : "hold no finite number to compare");
    } else if (nonfinite > 0) {
        lw_page_words(page, "differ by a NaN or an infinity in");
        lw_page_termf(page, "%s element%s", lw_units_count(nonfinite).text, lw_plural(nonfinite));
    } else {
        lw_page_words(page, "differ by at most");
        lw_page_termf(page, "%s,", lw_units_value(largest).text);
        lw_page_termf(page, "and by %s on average", lw_units_value(sum / elements).text);
    }
    lw_page_put(page, ".");
    lw_page_end_line(page);
}

static void print_prediction_sentence(struct lw_page *page,
                                      const struct lw_predictions *predictions)
{
    if (predictions->unknown)
        return;
    lw_page_words(page, "It predicts the same next token at");
    lw_page_termf(page, "%s of %s position%s",
                  lw_units_share(lw_predictions_agreement(predictions)).text,
                  lw_units_count(predictions->positions).text, lw_plural(predictions->positions));
    if (!isnan(predictions->mean_divergence)) {
        lw_page_put(page, ",");
        lw_page_words(page, "with a mean KL divergence of");
        lw_page_termf(page, "%s nats", lw_units_value(predictions->mean_divergence).text);
    }
    lw_page_put(page, ".");
    lw_page_end_line(page);
}

static void print_cause_sentence(struct lw_page *page, const struct lw_operator_pass *pass)
{
    static const char *const openings[LW_PASS_STAGES] = {"The", "For the prompt, the",
                                                         "For generation, the"};
    size_t count = 0;
    while (count < pass->operator_count && count < MOST_CAUSES &&
           fabs(lw_operator_change(&pass->operators[count])) >
               fabs(lw_operator_change(pass->operators)) * LEAST_SHARE_OF_CAUSE)
        count++;
    if (count == 0)
        return;
    lw_page_words(page, openings[pass->stage]);
    lw_page_words(page,
                  count > 1 ? "operators that changed most are" : "operator that changed most is");
    for (size_t i = 0; i < count; i++) {
        const struct lw_operator *type = &pass->operators[i];
        const char *presence = lw_operator_presence(pass, type);
        if (i > 0 && i + 1 == count)
            lw_page_words(page, "and");
        lw_page_term(page, type->type);
        lw_page_termf(page, "(%s%s%s)", presence ? presence : "", presence ? ", " : "",
                      signed_time(lw_operator_change(type)).text);
        lw_page_put(page, i + 1 == count ? "." : i + 2 < count ? "," : "");
    }
    lw_page_end_line(page);
}

static enum lw_verdict verdict_of_stage(const struct lw_candidate *candidate,
                                        enum lw_pass_stage stage)
{
    if (stage == LW_PASS_WHOLE || !candidate->tokens)
        return candidate->ratio.verdict;
    enum lw_token_measure measure =
        stage == LW_PASS_PROMPT ? LW_MEASURE_PER_PROMPT_TOKEN : LW_MEASURE_PER_NEW_TOKEN;
    return candidate->tokens->figures[measure].ratio.verdict;
}

/* Without a verdict, the largest changes among operators would be noise. */
void lw_print_model_findings(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    const struct lw_trial *trial = lw_profile_model_trial(profile);
    if (!trial || trial->candidate_count != 2 ||
        trial != &profile->trials[profile->trial_count - 1])
        return;
    print_output_sentence(&report->page, profile);
    if (profile->prediction_count == 1)
        print_prediction_sentence(&report->page, profile->predictions);
    for (size_t i = 1; i < profile->pass_count; i++) {
        const struct lw_operator_pass *pass = &profile->passes[i];
        enum lw_verdict verdict = verdict_of_stage(&trial->candidates[1], pass->stage);
        if (pass->base && !pass[-1].base &&
            (verdict == LW_VERDICT_FASTER || verdict == LW_VERDICT_SLOWER))
            print_cause_sentence(&report->page, pass);
    }
}

enum {
    ELEMENTS,
    DIFFERENT,
    NONFINITE,
    LARGEST,
    MEAN,
    MAGNITUDE,
    OUTPUT_COLUMNS
};

static void add_output(struct lw_table *table, const struct lw_output *output)
{
    struct lw_cell *cells = lw_table_add_row(table, output->name)->cells;
    if (output->unknown) {
        cells[LARGEST] = lw_cell_of(lw_units_value(NAN), output->unknown);
        return;
    }
    cells[ELEMENTS].figure = lw_units_count(output->elements);
    cells[DIFFERENT].figure = lw_units_count(output->different);
    if (output->nonfinite)
        cells[NONFINITE].figure = lw_units_count(output->nonfinite);
    cells[LARGEST] = lw_cell_of(lw_units_value(output->largest), "no pair of elements is finite");
    if (isnan(output->largest))
        return;
    cells[MEAN].figure = lw_units_value(output->mean);
    cells[MAGNITUDE].figure = lw_units_value(output->base_mean);
}

static void print_outputs(struct lw_report *report)
{
    static const struct lw_column columns[OUTPUT_COLUMNS] = {
        [ELEMENTS] = {"elements", 1, false}, [DIFFERENT] = {"differ", 2, false},
        [NONFINITE] = {"NaN/inf", 5, false}, [LARGEST] = {"max diff", 6, false},
        [MEAN] = {"mean diff", 4, false},    [MAGNITUDE] = {"base magnitude", 3, false}};
    const struct lw_output *outputs = report->profile->outputs;
    size_t count = report->profile->output_count,
           shown = lw_report_shown(report, count, MOST_OUTPUTS);
    struct lw_table table;
    if (count == 0 ||
        !lw_table_begin(&table, &report->page, columns, OUTPUT_COLUMNS, 2 * shown + 1))
        return;
    for (size_t i = 0; i < shown; i++) {
        if (i == 0 || outputs[i].candidate != outputs[i - 1].candidate)
            lw_table_add_named_heading(&table, "Outputs of ", outputs[i].candidate);
        add_output(&table, &outputs[i]);
    }
    if (shown < count)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
}

enum {
    BASE_CALLS,
    CALLS,
    BASE_TIME,
    TIME,
    CHANGE,
    PRESENCE,
    SHARE,
    BAR,
    OPERATOR_COLUMNS
};

static void fill_times(struct lw_cell *cells, const struct lw_operator_pass *pass,
                       const struct lw_operator *type, double whole_ns)
{
    if (type->calls > 0) {
        cells[CALLS].figure = lw_units_count((uint64_t)fmin(ceil(type->calls), 0x1p62));
        cells[TIME].figure = lw_units_time(type->time_ns);
    }
    if (type->base_calls > 0) {
        cells[BASE_CALLS].figure = lw_units_count((uint64_t)fmin(ceil(type->base_calls), 0x1p62));
        cells[BASE_TIME].figure = lw_units_time(type->base_ns);
    }
    if (pass->base) {
        cells[CHANGE].figure = signed_time(lw_operator_change(type));
    } else if (whole_ns > 0) {
        cells[BAR].fraction = type->time_ns / whole_ns;
        cells[SHARE].figure = lw_units_share(cells[BAR].fraction);
    }
}

static struct lw_operator sum_of(const struct lw_operator_pass *pass, size_t from)
{
    struct lw_operator sum = {0};
    for (size_t i = from; i < pass->operator_count; i++) {
        sum.calls += pass->operators[i].calls;
        sum.time_ns += pass->operators[i].time_ns;
        sum.base_calls += pass->operators[i].base_calls;
        sum.base_ns += pass->operators[i].base_ns;
    }
    return sum;
}

static void add_pass(struct lw_report *report, struct lw_table *table,
                     const struct lw_operator_pass *pass, bool is_named)
{
    static const char *const titles[LW_PASS_STAGES][2] = {
        {"Operators", "Operators of "},
        {"Prompt operators", "Prompt operators of "},
        {"Generation operators", "Generation operators of "}};
    size_t shown = lw_report_listed(report, pass->operator_count, MOST_OPERATORS);
    double whole_ns = sum_of(pass, 0).time_ns;
    if (is_named)
        lw_table_add_named_heading(table, titles[pass->stage][1], pass->candidate);
    else
        lw_table_add_heading(table, titles[pass->stage][0]);
    for (size_t i = 0; i < shown; i++) {
        const struct lw_operator *type = &pass->operators[i];
        struct lw_cell *cells = lw_table_add_row(table, type->type)->cells;
        const char *presence = lw_operator_presence(pass, type);
        fill_times(cells, pass, type, whole_ns);
        snprintf(cells[PRESENCE].figure.text, sizeof cells[PRESENCE].figure.text, "%s",
                 presence ? presence : "");
    }
    struct lw_operator rest = sum_of(pass, shown);
    if (shown < pass->operator_count)
        fill_times(lw_table_add_more(table, pass->operator_count - shown)->cells, pass, &rest,
                   whole_ns);
}

static void put_overhead(struct lw_page *page, const struct lw_operator_pass *pass)
{
    double ratio = pass->profiled_ns / pass->plain_ns;
    if (!isfinite(ratio)) {
        lw_page_words(page, "unknown");
        return;
    }
    lw_page_termf(page, "%.0f%%", round((ratio - 1) * 100) + 0);
    lw_page_termf(page, "(%s against", lw_units_time(pass->profiled_ns).text);
    lw_page_termf(page, "%s)", lw_units_time(pass->plain_ns).text);
}

static void print_overhead(struct lw_page *page, const struct lw_operator_pass *passes,
                           size_t count, bool is_last)
{
    bool is_known = false;
    for (size_t i = 0; i < count; i++)
        is_known |= isfinite(passes[i].profiled_ns / passes[i].plain_ns);
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_words(page, "Medians of");
    lw_page_termf(page, "%s run%s", lw_units_count(passes->runs).text, lw_plural(passes->runs));
    lw_page_words(page, "in a separate pass.");
    lw_page_words(page, is_known ? "By the fastest runs, the profiler's overhead was about"
                                 : "The profiler's overhead is unknown.");
    for (size_t i = 0; is_known && i < count; i++) {
        if (i > 0 && i + 1 == count)
            lw_page_words(page, "and");
        put_overhead(page, &passes[i]);
        lw_page_put(page, i + 1 == count ? "." : i + 2 < count ? "," : "");
    }
    if (is_last)
        lw_page_words(page, page->html ? "The flame graph shows each node."
                                       : "--view tree shows each node.");
    lw_page_end_line(page);
}

static void print_stage(struct lw_report *report, const struct lw_operator_pass *passes,
                        size_t count)
{
    static const struct lw_column columns[OPERATOR_COLUMNS] = {
        [BASE_CALLS] = {"base calls", 1, false}, [CALLS] = {"calls", 2, false},
        [BASE_TIME] = {"base", 5, false},        [TIME] = {"time", 8, false},
        [CHANGE] = {"change", 7, false},         [PRESENCE] = {"", 6, false},
        [SHARE] = {"share", 4, false},           [BAR] = {"", 3, true}};
    size_t shown = lw_report_listed(report, count, MOST_PASSES);
    struct lw_table table;
    if (!lw_table_begin(&table, &report->page, columns, OPERATOR_COLUMNS, SIZE_MAX))
        return;
    /* The first candidate's figures stand beside each later one's. */
    for (size_t i = count > 1 && passes[1].base; i < shown; i++)
        add_pass(report, &table, &passes[i], count > 1);
    lw_table_end(&table);
    print_overhead(&report->page, passes, shown,
                   passes + count == report->profile->passes + report->profile->pass_count);
}

void lw_print_models(struct lw_report *report)
{
    const struct lw_operator_pass *passes = report->profile->passes;
    print_outputs(report);
    for (size_t from = 0, end = 0; from < report->profile->pass_count; from = end) {
        while (end < report->profile->pass_count && passes[end].stage == passes[from].stage)
            end++;
        print_stage(report, &passes[from], end - from);
    }
}
