/* A trace is one run, so its intervals can hold both no change and a gross one. A gate does not
 * pass a row that looks far worse than its limit, though it cannot fail it either. */
#include "cli/compare/steps.h"
#include "cli/compare/words.h"

/* How far past its limit a row must be, and how much of all the time that excess must be. */
struct margin {
    double past, share;
};

static const struct margin of_main_row = {0.05, 0}, of_gpu = {0.10, 0.01}, of_host = {0.25, 0.05};

static double scopes_time(const struct cli_comparison *comparison)
{
    double sum = 0;
    for (size_t i = 0; i < comparison->row_count; i++)
        if (comparison->rows[i].kind == CLI_ROW_SCOPE)
            sum += comparison->rows[i].sides[CLI_BASE].value;
    return sum;
}

static double harm_of(const struct cli_row *row)
{
    return row->is_higher_better ? 1 - row->ratio.ratio : row->ratio.ratio - 1;
}

/* The base's time in the calls that a row stands for. */
static double time_of(const struct cli_row *row)
{
    const struct cli_figures *base = &row->sides[CLI_BASE];
    if (row->kind == CLI_ROW_P99)
        return base->value * base->count / 100;
    return cli_row_is_of_calls(row) || row->kind == CLI_ROW_DURATIONS ? base->value * base->count
                                                                      : base->value;
}

struct times {
    double kernels, scopes;
};

/* The share of the time by which a row is past its limit, or 0 if that is within its margin. */
static double excess_of(const struct cli_comparison *comparison, const struct cli_row *row,
                        const struct times *all)
{
    if (!cli_row_is_gated(row) || (row->is_twin && row->role != CLI_ROLE_MAIN) ||
        (row->untested && !row->lacks_evidence))
        return 0;
    bool is_of_gpu =
        cli_row_is_of_gpu(cli_row_is_of_calls(row) ? cli_row_parent(comparison, row) : row);
    const struct margin *margin = row->role == CLI_ROLE_MAIN ? &of_main_row
                                  : is_of_gpu                ? &of_gpu
                                                             : &of_host;
    double past = harm_of(row) - row->limit;
    double share = past * time_of(row) / (is_of_gpu ? all->kernels : all->scopes);
    return past > margin->past && share >= margin->share ? share : 0;
}

static void obstruct(struct cli_comparison *comparison, const struct cli_row *row, size_t others)
{
    const char *more = others ? cli_keep_formatted(comparison, " So %s %zu more.",
                                                   others == 1 ? "is" : "are", others)
                              : "";
    cli_obstruct(
        comparison, "row_unproved",
        cli_keep_formatted(
            comparison,
            "\"%s\" is well past its limit, at %s (%s), but without proof.%s Trace more steps, or "
            "judge fewer rows with --only. To accept the change, give the row to --ignore or raise "
            "its limit.",
            cli_label_of_row(comparison, row).text, cli_words_change(row->ratio.ratio).text,
            row->untested ? row->untested->text : cli_words_interval(row->ratio).text, more));
}

/* It names a main row if there is one, and of those the row with the most time at stake. */
void cli_check_unproved(struct cli_comparison *comparison)
{
    struct times all = {cli_kernels_time(comparison, CLI_BASE), scopes_time(comparison)};
    const struct cli_row *worst = NULL;
    double most = 0;
    size_t count = 0;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        double excess = excess_of(comparison, row, &all);
        if (excess == 0)
            continue;
        count++;
        if (!worst || (row->role != worst->role ? row->role == CLI_ROLE_MAIN : excess > most)) {
            worst = row;
            most = excess;
        }
    }
    if (worst)
        obstruct(comparison, worst, count - 1);
}
