/* A stat, or another thread's scope, is not under the warm-up in the tree. Its calls say how much
 * of it was in there. */
#include "cli/compare/steps.h"

#define NEARLY_ALL 0.99

/* An earlier release's recording has no `warm_total`. */
static bool are_all_warm(const struct lw_calls *calls)
{
    return calls->warm_count >= calls->count &&
           (calls->warm_total == 0 || fabs(calls->warm_total) >= NEARLY_ALL * fabs(calls->total));
}

/* Most repeats decide, since a call at the warm-up's very edge may be placed on either side. */
bool cli_was_in_warmup(const struct cli_figures *figures, bool all)
{
    size_t inside = 0;
    for (size_t i = 0; i < figures->repeat_count; i++) {
        const struct lw_calls *calls = &figures->repeats[i].calls;
        inside += all ? are_all_warm(calls) : calls->warm_count >= 1;
    }
    return 2 * inside >= figures->repeat_count;
}

/* A first call may have been in the warm-up or not, so it becomes one like the rest. */
static struct cli_repeat without_warmup(const struct cli_row *row, struct cli_repeat repeat)
{
    struct lw_calls *calls = &repeat.calls;
    bool is_plain = cli_row_is_plain(row);
    if (!is_plain && calls->warm_total == 0)
        return repeat;
    /* A call that began in the warm-up may have outlasted it. */
    calls->count = fmax(calls->count - calls->warm_count, row->kind == CLI_ROW_SCOPE);
    calls->total = fmax(calls->total - calls->warm_total, is_plain ? -INFINITY : 0);
    calls->self = fmax(calls->self - calls->warm_self, 0);
    calls->first_count = fmin(calls->first_count, calls->count);
    calls->first_total = calls->total * calls->first_count / calls->count;
    calls->first_self = calls->self * calls->first_count / calls->count;
    calls->warm_count = calls->warm_total = calls->warm_self = 0;
    repeat.value = row->kind == CLI_ROW_SCOPE ? calls->self : calls->total / calls->count;
    return repeat;
}

static void take_out_warmup(const struct cli_row *row, struct cli_figures *figures)
{
    struct lw_calls mean = cli_mean_calls(figures);
    if (mean.warm_total == 0 && !(mean.warm_count > 0))
        return;
    size_t count = figures->repeat_count, kept = 0;
    if (mean.warm_total * mean.count > mean.total * mean.warm_count)
        cli_drop_longest_calls(figures, mean.warm_count * (double)count);
    figures->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct cli_repeat repeat = without_warmup(row, figures->repeats[i]);
        figures->count += repeat.calls.count;
        if (repeat.calls.count > 0)
            figures->repeats[kept++] = repeat;
    }
    figures->repeat_count = kept;
}

/* A background thread has the same work however long the warm-up takes, and a shorter one leaves
 * more of it for afterwards. Such a scope is judged whole. */
static bool may_have_moved_out(const struct cli_row *row)
{
    return row->kind == CLI_ROW_SCOPE && !cli_counts_differ(row) &&
           cli_mean_calls(&row->sides[CLI_NEW]).warm_total <
               cli_mean_calls(&row->sides[CLI_BASE]).warm_total;
}

void cli_set_warmups_apart(struct cli_comparison *comparison)
{
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        bool has_calls = cli_row_is_in(row, CLI_BASE) || cli_row_is_in(row, CLI_NEW);
        if (!has_calls || row->phase != LW_NO_INDEX || row->kind < CLI_ROW_DURATIONS ||
            row->kind > CLI_ROW_SCOPE)
            continue;
        bool is_all = cli_was_in_warmup(&row->sides[CLI_BASE], true) &&
                      cli_was_in_warmup(&row->sides[CLI_NEW], true);
        /* A plain value is judged only on request, so the warm-up's own are too. */
        row->is_warmup |= is_all && !cli_row_is_plain(row);
        if (is_all || row->is_warmup || may_have_moved_out(row))
            continue;
        for (int side = 0; side < CLI_SIDES; side++)
            take_out_warmup(row, &row->sides[side]);
    }
}

double cli_peak_in_warmup(const struct cli_comparison *comparison, const struct cli_row *peak)
{
    if (peak->kind != CLI_ROW_MEMORY ||
        (peak->parent != LW_NO_INDEX && !comparison->rows[peak->parent].is_of_trial))
        return NAN;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        if (row->kind == CLI_ROW_MEMORY && row->is_warmup && row->name == peak->name &&
            row->candidate == peak->candidate)
            return row->sides[CLI_NEW].value;
    }
    return NAN;
}
