#include "render/data/fields.h"

#include "render/data/figures.h"
#include "render/data/reasons.h"
#include "render/document/number.h"

#include <math.h>

const char *const lw_suggestions[LW_SUGGESTIONS] = {[LW_SUGGEST_C] = "c",
                                                    [LW_SUGGEST_PYTHON] = "python",
                                                    [LW_SUGGEST_MPI] = "mpi",
                                                    [LW_SUGGEST_TORCH] = "torch"};

static void add(struct lw_fields *fields, struct lw_field field)
{
    if (fields->count < LW_MOST_FIELDS)
        fields->list[fields->count++] = field;
}

void lw_fields_count(struct lw_fields *fields, const char *key, uint64_t count)
{
    add(fields, (struct lw_field){key, LW_FIELD_COUNT, .count = count});
}

void lw_fields_text(struct lw_fields *fields, const char *key, const char *text)
{
    add(fields, (struct lw_field){key, text ? LW_FIELD_TEXT : LW_FIELD_NONE, .text = text});
}

void lw_fields_none(struct lw_fields *fields, const char *key, const char *reason)
{
    add(fields, (struct lw_field){key, LW_FIELD_NONE, .text = reason});
}

void lw_fields_flag(struct lw_fields *fields, const char *key, bool flag)
{
    add(fields, (struct lw_field){key, LW_FIELD_FLAG, .count = flag});
}

void lw_fields_number(struct lw_fields *fields, enum lw_field_type type, const char *key,
                      double value, const char *reason)
{
    if (isfinite(value))
        add(fields, (struct lw_field){key, type, .real = value});
    else
        lw_fields_none(fields, key, reason);
}

static void add_rounded(struct lw_fields *fields, const char *key, double value, const char *reason)
{
    lw_fields_number(fields, LW_FIELD_ROUNDED, key, value, reason);
}

static void add_real(struct lw_fields *fields, const char *key, double value, const char *reason)
{
    lw_fields_number(fields, LW_FIELD_REAL, key, value, reason);
}

void lw_fields_figure(struct lw_fields *fields, const char *key, const struct lw_figure *figure)
{
    add_rounded(fields, key, figure->value, lw_figure_reason(figure));
}

void lw_fields_share(struct lw_fields *fields, const char *key, double share)
{
    add_real(fields, key, round(share * 1e8) / 1e8, "the times are not finite");
}

void lw_fields_percentiles(struct lw_fields *fields, enum lw_field_type type,
                           const char *const *keys, struct lw_spread spread, const char *reason)
{
    const double fractions[] = {0.5, 0.9, 0.99}, values[] = {spread.p50, spread.p90, spread.p99};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        bool has_few = lw_percentile_is_withheld(fractions[i], spread.count, spread.untimed);
        lw_fields_number(fields, type, keys[i], values[i], has_few ? LW_FEW_VALUES_REASON : reason);
    }
}

static const char *const percentile_keys[] = {"p50", "p90", "p99"};

void lw_fields_of_scope(struct lw_fields *fields, const struct lw_scope *scope)
{
    lw_fields_text(fields, "name", scope->name);
    lw_fields_of_figures(fields, lw_scope_figures, scope, lw_time_reason(&scope->time));
}

void lw_fields_of_path(struct lw_fields *fields, const struct lw_scope *scope)
{
    lw_fields_text(fields, "step", scope->step);
    lw_fields_count(fields, "threads", scope->threads);
    lw_fields_of_scope(fields, scope);
    add_rounded(fields, "stretched_ns", scope->stretched_ns, "the sum is not finite");
    add_rounded(fields, "shared_ns", scope->shared_ns, "the sum is not finite");
}

static void add_self_time(struct lw_fields *fields, const struct lw_costs *costs,
                          const struct lw_group *figures)
{
    lw_fields_text(fields, "name", figures->name);
    lw_fields_count(fields, "count", figures->count);
    lw_fields_count(fields, "open", figures->open);
    add_rounded(fields, "self_ns", figures->self_ns, "the sum is not finite");
    lw_fields_share(fields, "share", lw_costs_share(costs, figures->self_ns));
    lw_fields_flag(fields, "self_estimated", figures->estimated);
}

static void add_cost(struct lw_fields *fields, const struct lw_costs *costs,
                     const struct lw_cost *cost)
{
    const struct lw_scope *scope = cost->scope;
    add_self_time(fields, costs,
                  &(struct lw_group){.name = scope->name,
                                     .count = scope->time.count,
                                     .open = scope->open,
                                     .self_ns = cost->self_ns,
                                     .estimated = scope->self_estimated});
}

void lw_fields_of_sum(struct lw_fields *fields, const struct lw_costs *costs,
                      const struct lw_cost *sum)
{
    add_cost(fields, costs, sum);
    add_rounded(fields, "total_ns", sum->total_ns, "the sum is not finite");
}

void lw_fields_of_group(struct lw_fields *fields, const struct lw_costs *costs,
                        const struct lw_group *group)
{
    add_self_time(fields, costs, group);
}

void lw_fields_of_member(struct lw_fields *fields, const struct lw_costs *costs,
                         const struct lw_group *group, const struct lw_cost *member)
{
    add_cost(fields, costs, member);
    lw_fields_text(fields, "candidate", member->scope->candidate);
    lw_fields_share(fields, "group_share", lw_group_share(group, member->self_ns));
}

void lw_fields_of_stat(struct lw_fields *fields, const struct lw_stat *stat)
{
    lw_fields_text(fields, "set", stat->set);
    lw_fields_text(fields, "name", stat->name);
    lw_fields_text(fields, "unit", stat->of_values ? NULL : "ns");
}

void lw_fields_of_values(struct lw_fields *fields, const struct lw_stat *stat,
                         const struct lw_stat_thread *thread)
{
    struct lw_spread spread = thread ? thread->spread : lw_summary_spread(&stat->summary);
    enum lw_field_type type = stat->of_values ? LW_FIELD_REAL : LW_FIELD_ROUNDED;
    const char *reason = lw_stat_reason(stat);
    lw_fields_count(fields, "count", spread.count);
    lw_fields_count(fields, "slow", thread ? thread->slow : stat->slow);
    lw_fields_number(fields, type, "total", spread.total, reason);
    lw_fields_number(fields, type, "min", spread.min, reason);
    lw_fields_number(fields, type, "mean", lw_spread_mean(&spread), reason);
    lw_fields_percentiles(fields, type, percentile_keys, spread, reason);
    lw_fields_number(fields, type, "max", spread.max, reason);
    lw_fields_flag(fields, "estimated", spread.estimated);
}

void lw_fields_of_thread(struct lw_fields *fields, const struct lw_stat_thread *thread)
{
    if (thread->thread_id)
        lw_fields_count(fields, "thread_id", (uint64_t)thread->thread_id);
    else
        lw_fields_none(fields, "thread_id", NULL);
    lw_fields_text(fields, "thread_name", thread->thread_id ? thread->thread_name : NULL);
}

static void add_growth(struct lw_fields *fields, const char *key, const struct lw_figure *start,
                       const struct lw_figure *end)
{
    add_rounded(fields, key, end->value - start->value,
                lw_figure_reason(isnan(start->value) ? start : end));
}

static void add_memory(struct lw_fields *fields, const struct lw_phase *phase)
{
    add_growth(fields, "rss_growth_bytes", &phase->start_rss, &phase->end_rss);
    lw_fields_figure(fields, "start_hwm_bytes", &phase->hwm.start);
    lw_fields_figure(fields, "end_hwm_bytes", &phase->hwm.end);
    add_growth(fields, "hwm_growth_bytes", &phase->hwm.start, &phase->hwm.end);
    lw_fields_figure(fields, "start_pss_bytes", &phase->pss.start);
    lw_fields_figure(fields, "end_pss_bytes", &phase->pss.end);
    lw_fields_figure(fields, "peak_pss_bytes", &phase->pss.peak);
    add_growth(fields, "pss_growth_bytes", &phase->pss.start, &phase->pss.end);
    lw_fields_figure(fields, "start_gpu_bytes", &phase->gpu.start);
    lw_fields_figure(fields, "end_gpu_bytes", &phase->gpu.end);
    lw_fields_figure(fields, "peak_gpu_bytes", &phase->gpu.peak);
    add_growth(fields, "gpu_growth_bytes", &phase->gpu.start, &phase->gpu.end);
}

void lw_fields_of_phase(struct lw_fields *fields, const struct lw_phase *phase)
{
    static const char *const peak_methods[] = {
        [LAPWING_PEAK_UNKNOWN] = "unknown",
        [LAPWING_PEAK_SAMPLED] = "sampled",
        [LAPWING_PEAK_EXACT] = "exact",
    };
    const char *reason = lw_phase_reason(phase);
    lw_fields_text(fields, "name", phase->name);
    lw_fields_text(fields, "candidate", phase->candidate);
    lw_fields_count(fields, "runs", phase->runs);
    lw_fields_flag(fields, "failed", phase->failed);
    add_rounded(fields, "total_ns", phase->time.total, reason);
    add_rounded(fields, "first_ns", phase->time.first, reason);
    add_rounded(fields, "min_ns", phase->time.min, reason);
    add_rounded(fields, "mean_ns", phase->time.mean, reason);
    add_rounded(fields, "geomean_ns", phase->time.geomean, reason);
    add_rounded(fields, "p50_ns", phase->time.p50, reason);
    add_rounded(fields, "p90_ns", phase->time.p90, reason);
    add_rounded(fields, "p99_ns", phase->time.p99, reason);
    add_rounded(fields, "max_ns", phase->time.max, reason);
    add_real(fields, "cpu_cores", phase->cpu_cores.value, lw_figure_reason(&phase->cpu_cores));
    lw_fields_figure(fields, "start_rss_bytes", &phase->start_rss);
    lw_fields_figure(fields, "end_rss_bytes", &phase->end_rss);
    lw_fields_figure(fields, "peak_rss_bytes", &phase->peak_rss);
    lw_fields_text(fields, "peak_rss_method", peak_methods[phase->peak_rss_method]);
    add_memory(fields, phase);
    lw_fields_flag(fields, "pss_estimated", phase->pss_is_estimated);
}

void lw_fields_of_counter(struct lw_fields *fields, const struct lw_counter *counter)
{
    const struct lw_summary *values = &counter->values;
    const char *reason = lw_counter_reason(counter);
    lw_fields_text(fields, "name", counter->name);
    lw_fields_count(fields, "count", values->count);
    add_real(fields, "last", counter->last, reason);
    add_real(fields, "total", values->total, reason);
    add_real(fields, "min", values->min, reason);
    add_real(fields, "mean", values->total / (double)values->count, reason);
    lw_fields_percentiles(fields, LW_FIELD_REAL, percentile_keys, lw_summary_spread(values),
                          reason);
    add_real(fields, "max", values->max, reason);
}

void lw_field_write_figure(struct lw_buffer *out, const struct lw_field *field)
{
    if (field->type == LW_FIELD_COUNT)
        lw_write_unsigned(out, field->count);
    else if (field->type == LW_FIELD_FLAG)
        lw_write_text(out, field->count ? "true" : "false");
    else if (field->type == LW_FIELD_ROUNDED)
        lw_write_rounded(out, field->real);
    else if (field->type == LW_FIELD_REAL)
        lw_write_real(out, field->real);
}

size_t lw_path_names(const struct lw_scope *scopes, uint32_t scope, const char **names)
{
    size_t length = (size_t)scopes[scope].depth + 1;
    if (length > LW_LONGEST_PATH)
        return 0;
    for (size_t i = length; i-- > 0; scope = scopes[scope].parent)
        names[i] = scopes[scope].name;
    return length;
}
