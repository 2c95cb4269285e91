/* The kernels and copies that changed, and in what way. */
#include "cli/compare/text.h"

static double mean_run(const struct cli_row *row, int side)
{
    const struct lw_calls *runs = &row->sides[side].repeats->calls;
    return runs->total / runs->count;
}

/* "a run went from 100 µs to 200 µs, +100% (+58.0% to +153%)" */
static void print_time_of_run(struct lw_page *page, const struct cli_kernel_change *change)
{
    const struct cli_row *tested = change->per_run ? change->per_run : change->row;
    double base = mean_run(change->row, CLI_BASE), new = mean_run(change->row, CLI_NEW);
    if (round(base) == round(new)) {
        cli_text_say(page, "a run still takes %s.", lw_units_time(base).text);
        return;
    }
    cli_text_say(page, "a run went from %s to %s, %s", lw_units_time(base).text,
                 lw_units_time(new).text, cli_words_change(new / base).text);
    if (tested->untested)
        cli_text_say(page, "(not tested: %s).", tested->untested->text);
    else
        cli_text_say(page, "(%s: %s).", cli_words_verdict(tested),
                     cli_words_interval(tested->ratio).text);
}

static const char *scale_words(const struct cli_comparison *comparison, const struct cli_row *row)
{
    return !row->scaled                   ? ""
           : cli_ranks_differ(comparison) ? " in as many steps and ranks"
                                          : " in as many steps";
}

static void print_count(struct lw_page *page, const struct cli_comparison *comparison,
                        const struct cli_row *row)
{
    cli_text_say(page, "its runs went from %s to %s%s, and",
                 lw_units_value(row->sides[CLI_BASE].count).text,
                 lw_units_value(row->scaled_runs).text, scale_words(comparison, row));
}

static void print_kernel(struct cli_text *text, const struct cli_kernel_change *change)
{
    struct lw_page *page = &text->page;
    const struct cli_row *row = change->row;
    cli_text_begin_item(page);
    lw_page_term(page, cli_label_of_row(text->comparison, row).text);
    lw_page_termf(page, "%s%s:", cli_row_change(row) > 0 ? "+" : "",
                  lw_units_time(cli_row_change(row)).text);
    if (cli_row_is_in_both(row)) {
        if (change->per_run)
            print_count(page, text->comparison, row);
        print_time_of_run(page, change);
    } else {
        int side = cli_row_is_in(row, CLI_NEW) ? CLI_NEW : CLI_BASE;
        double runs = side == CLI_NEW ? row->scaled_runs : row->sides[side].count;
        cli_text_say(page, "%s %s run%s of %s%s.", side == CLI_NEW ? "new, with" : "gone, after",
                     lw_units_value(runs).text, runs == 1 ? "" : "s",
                     lw_units_time(mean_run(row, side)).text, scale_words(text->comparison, row));
    }
    lw_page_end_line(page);
}

void cli_text_kernel_changes(struct cli_text *text)
{
    const struct cli_comparison *comparison = text->comparison;
    size_t count = comparison->kernel_change_count,
           shown = cli_text_shown(text, count, CLI_MOST_LISTED);
    if (count) {
        cli_text_title(&text->page, "Kernels and copies that changed");
    } else if (comparison->sides[CLI_BASE].device_count && !comparison->rules->count) {
        cli_text_say(&text->page, "No kernel or copy stands out as changed.");
        lw_page_end_line(&text->page);
    }
    for (size_t i = 0; i < shown; i++)
        print_kernel(text, &comparison->kernel_changes[i]);
    cli_text_end_list(&text->page, count - shown);
}
