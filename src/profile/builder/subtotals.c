#include "profile/builder/subtotals.h"

#include <math.h>
#include <stdlib.h>

static struct lw_scope_subtotal *find_subtotal(struct lw_builder *builder, uint32_t scope)
{
    size_t *latest = &builder->scope_notes[scope].subtotal_plus_one;
    if (*latest && builder->scope_subtotals[*latest - 1].process == builder->process)
        return &builder->scope_subtotals[*latest - 1];
    struct lw_scope_subtotal *subtotal =
        LW_BUILDER_PUSH(builder, builder->scope_subtotals, builder->scope_subtotal_count);
    if (subtotal) {
        *subtotal =
            (struct lw_scope_subtotal){.scope = scope, .process = builder->process, .p99_ns = NAN};
        *latest = builder->scope_subtotal_count;
    }
    return subtotal;
}

void lw_note_scope_subtotal(struct lw_builder *builder, uint32_t scope,
                            const struct lw_summary *calls)
{
    uint32_t parent = builder->profile->scopes[scope].parent;
    struct lw_scope_subtotal *subtotal = find_subtotal(builder, scope);
    if (subtotal) {
        subtotal->count += calls->count;
        subtotal->self_ns += calls->total;
        subtotal->total_ns += calls->total;
    }
    if (parent != LW_NO_INDEX && (subtotal = find_subtotal(builder, parent)))
        subtotal->self_ns -= calls->total;
}

void lw_note_open_subtotal(struct lw_builder *builder, uint32_t scope, uint64_t calls,
                           double open_ns)
{
    uint32_t parent = builder->profile->scopes[scope].parent;
    struct lw_scope_subtotal *subtotal =
        calls || open_ns != 0 ? find_subtotal(builder, scope) : NULL;
    if (!subtotal)
        return;
    subtotal->open += (uint32_t)calls;
    subtotal->total_ns += open_ns;
    subtotal->open_self_ns += open_ns;
    if (parent != LW_NO_INDEX && (subtotal = find_subtotal(builder, parent)))
        subtotal->open_self_ns -= open_ns;
}

void lw_note_shared_subtotal(struct lw_builder *builder, uint32_t scope, double shared_ns)
{
    struct lw_scope_subtotal *subtotal = find_subtotal(builder, scope);
    if (subtotal)
        subtotal->shared_ns += shared_ns;
}

void lw_note_first_subtotal(struct lw_builder *builder, uint32_t scope,
                            const struct lw_calls *calls, double in_callers_first_ns)
{
    uint32_t parent = builder->profile->scopes[scope].parent;
    struct lw_scope_subtotal *subtotal = find_subtotal(builder, scope);
    if (!subtotal)
        return;
    subtotal->first_count += (uint32_t)fmin(calls->first_count, UINT32_MAX);
    subtotal->warm_count += (uint32_t)fmin(calls->warm_count, UINT32_MAX);
    subtotal->first_total_ns += (float)calls->first_total;
    subtotal->first_self_ns += (float)calls->first_total;
    subtotal->warm_total_ns += (float)calls->warm_total;
    subtotal->warm_self_ns += (float)calls->warm_total;
    if (parent == LW_NO_INDEX || !(subtotal = find_subtotal(builder, parent)))
        return;
    subtotal->first_self_ns -= (float)in_callers_first_ns;
    subtotal->warm_self_ns -= (float)calls->warm_total;
}

struct lw_subtotal *lw_note_value_subtotal(struct lw_builder *builder, enum lw_subtotal_kind kind,
                                           uint32_t row, const struct lw_calls *calls)
{
    struct lw_subtotal *subtotal =
        LW_BUILDER_PUSH(builder, builder->subtotals, builder->subtotal_count);
    if (subtotal)
        *subtotal = (struct lw_subtotal){.kind = kind,
                                         .row = row,
                                         .process = builder->process,
                                         .count = (uint64_t)fmin(calls->count, 0x1p63),
                                         .calls = *calls};
    return subtotal;
}

void lw_note_phase_subtotal(struct lw_builder *builder, uint32_t phase,
                            const struct lw_phase_totals *totals, size_t first_run)
{
    struct lw_subtotal *subtotal =
        builder->process == LW_NO_INDEX
            ? NULL
            : LW_BUILDER_PUSH(builder, builder->subtotals, builder->subtotal_count);
    if (!subtotal)
        return;
    *subtotal =
        (struct lw_subtotal){.kind = LW_SUBTOTAL_PHASE, .row = phase, .process = builder->process};
    subtotal->count = totals->runs;
    subtotal->calls = (struct lw_calls){(double)totals->runs, totals->total_ns, .p99 = NAN};
    subtotal->cpu_ns = totals->measured_runs == totals->runs ? totals->cpu_ns : NAN;
    subtotal->first_run = first_run;
    subtotal->kept_runs = builder->profile->phases[phase].kept_runs - first_run;
    subtotal->peak_rss = totals->measured_runs ? lw_known(totals->rss.peak_seen) : NAN;
    subtotal->peak_gpu = totals->measured_runs ? lw_known(totals->levels[LW_LEVEL_GPU].peak) : NAN;
}

int lw_subtotal_order(const void *left, const void *right)
{
    const struct lw_subtotal *a = left;
    const struct lw_subtotal *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->started_ns > b->started_ns) - (a->started_ns < b->started_ns);
}

static double take_p99(struct lw_distribution *later)
{
    double p99 = lw_distribution_quantile(later, 0.99);
    lw_distribution_free(later);
    return p99;
}

/* Each thread has added a subtotal of its own, and the process keeps one. */
static void close_value_subtotals(struct lw_builder *builder, size_t first)
{
    struct lw_subtotal *subtotals = builder->subtotals;
    size_t kept = first;
    qsort(subtotals + first, builder->subtotal_count - first, sizeof *subtotals, lw_subtotal_order);
    for (size_t from = first, next; from < builder->subtotal_count; from = next) {
        struct lw_subtotal sum = subtotals[from];
        for (next = from + 1;
             next < builder->subtotal_count && !lw_subtotal_order(&sum, &subtotals[next]); next++) {
            sum.count += subtotals[next].count;
            lw_calls_add(&sum.calls, &subtotals[next].calls);
            builder->out_of_memory |= !lw_distribution_merge(&sum.later, &subtotals[next].later);
            lw_distribution_free(&subtotals[next].later);
        }
        sum.calls.p99 = take_p99(&sum.later);
        subtotals[kept++] = sum;
    }
    builder->subtotal_count = kept;
}

void lw_close_scope_subtotal(struct lw_builder *builder, uint32_t scope)
{
    struct lw_distribution *later = &builder->scope_notes[scope].later;
    struct lw_scope_subtotal *subtotal = later->bins ? find_subtotal(builder, scope) : NULL;
    double p99 = take_p99(later);
    if (subtotal)
        subtotal->p99_ns = fmaxf(subtotal->p99_ns, (float)p99);
}

void lw_close_subtotals(struct lw_builder *builder, size_t first_subtotal)
{
    for (size_t i = builder->scope_subtotal_count;
         i-- > 0 && builder->scope_subtotals[i].process == builder->process;)
        lw_close_scope_subtotal(builder, builder->scope_subtotals[i].scope);
    if (builder->subtotal_count > first_subtotal)
        close_value_subtotals(builder, first_subtotal);
}

struct lw_calls lw_scope_subtotal_calls(const struct lw_scope_subtotal *subtotal)
{
    double self = fmax(subtotal->self_ns + subtotal->open_self_ns, 0);
    return (struct lw_calls){.count = (double)subtotal->count + subtotal->open,
                             .total = subtotal->total_ns,
                             .self = self,
                             .first_count = subtotal->first_count,
                             .first_total = fmin(subtotal->first_total_ns, subtotal->total_ns),
                             .first_self = fmin(fmaxf(subtotal->first_self_ns, 0), self),
                             .p99 = subtotal->p99_ns,
                             .warm_count = subtotal->warm_count,
                             .warm_total =
                                 fmin(fmaxf(subtotal->warm_total_ns, 0), subtotal->total_ns),
                             .warm_self = fmin(fmaxf(subtotal->warm_self_ns, 0), self)};
}
