/* Reading single figures out of a profile. */
#include "base/string_pool.h"
#include "format/public.h"
#include "profile/profile.h"
#include "record/recorder.h"

#include <lapwing/stat.h>

#include <math.h>
#include <string.h>

static bool is_named(const lapwing_profile *profile, const char *shown, const char *asked)
{
    return strcmp(shown, lw_strings_shown(profile->strings, asked)) == 0;
}

static int give_scope(const struct lw_scope *scope, lapwing_scope_figures *out)
{
    if (!out || !LW_REACHES(out, estimated))
        return LAPWING_ERROR_ARGUMENT;
    if (!scope)
        return LAPWING_ERROR_NOT_FOUND;
    const struct lw_summary *time = &scope->time;
    const lapwing_scope_figures figures = {
        .size = sizeof figures,
        .name = scope->name,
        .depth = scope->depth,
        .count = time->count,
        .open = scope->open,
        .total_ns = lw_public_integer(lw_scope_total_ns(scope)),
        .self_ns = lw_public_integer(scope->self_ns),
        .min_ns = lw_public_integer(time->min),
        .p50_ns = lw_public_integer(lw_summary_quantile(time, 0.5)),
        .p90_ns = lw_public_integer(lw_summary_quantile(time, 0.9)),
        .p99_ns = lw_public_integer(lw_summary_quantile(time, 0.99)),
        .max_ns = lw_public_integer(time->max),
        .estimated = time->estimated || scope->self_estimated};
    lw_sized_copy(out, &figures);
    return 0;
}

int lapwing_profile_scope_at(const lapwing_profile *profile, size_t index,
                             lapwing_scope_figures *figures)
{
    if (!profile)
        return LAPWING_ERROR_ARGUMENT;
    return give_scope(index < profile->scope_count ? &profile->scopes[index] : NULL, figures);
}

int lapwing_profile_scope(const lapwing_profile *profile, const char *const *path, size_t length,
                          lapwing_scope_figures *figures)
{
    if (!profile || !path)
        return LAPWING_ERROR_ARGUMENT;
    size_t matched = 0;
    for (size_t i = 0; i < profile->scope_count && matched < length && path[matched]; i++) {
        const struct lw_scope *scope = &profile->scopes[i];
        if (scope->depth < matched)
            break;
        if (scope->depth == matched && is_named(profile, scope->name, path[matched]) &&
            ++matched == length)
            return give_scope(scope, figures);
    }
    return give_scope(NULL, figures);
}

int lapwing_profile_flat(const lapwing_profile *profile, const char *name,
                         lapwing_scope_figures *figures)
{
    if (!profile || !name)
        return LAPWING_ERROR_ARGUMENT;
    for (size_t i = 0; i < profile->flat_count; i++)
        if (is_named(profile, profile->flat[i].name, name))
            return give_scope(&profile->flat[i], figures);
    return give_scope(NULL, figures);
}

static void give_stat(const struct lw_stat *stat, const struct lw_stat_thread *row, uint64_t open,
                      lapwing_stat_figures *out)
{
    const struct lw_spread *spread = &row->spread;
    lapwing_stat_figures figures = {.size = sizeof figures,
                                    .of_values = stat->of_values,
                                    .estimated = spread->estimated,
                                    .count = spread->count,
                                    .open = open,
                                    .slow = row->slow,
                                    .total = spread->total,
                                    .mean = lw_spread_mean(spread),
                                    .min = spread->min,
                                    .p50 = spread->p50,
                                    .p90 = spread->p90,
                                    .p99 = spread->p99,
                                    .max = spread->max,
                                    .thread_id = row->thread_id};
    snprintf(figures.thread_name, sizeof figures.thread_name, "%s", row->thread_name);
    lw_sized_copy(out, &figures);
}

int lapwing_profile_stat(const lapwing_profile *profile, const char *set, const char *name,
                         lapwing_stat_figures *figures)
{
    if (!profile || !name || !figures || !LW_REACHES(figures, thread_name))
        return LAPWING_ERROR_ARGUMENT;
    const struct lw_stat *stat = lw_profile_find_stat(profile, set, name);
    if (!stat)
        return LAPWING_ERROR_NOT_FOUND;
    const struct lw_stat_thread all = {
        .thread_name = "", .spread = lw_summary_spread(&stat->summary), .slow = stat->slow};
    give_stat(stat, &all, stat->open, figures);
    return 0;
}

int lapwing_profile_stat_thread_at(const lapwing_profile *profile, const char *set,
                                   const char *name, size_t index, lapwing_stat_figures *figures)
{
    if (!profile || !name || !figures || !LW_REACHES(figures, thread_name))
        return LAPWING_ERROR_ARGUMENT;
    const struct lw_stat *stat = lw_profile_find_stat(profile, set, name);
    if (!stat || index >= stat->thread_count)
        return LAPWING_ERROR_NOT_FOUND;
    give_stat(stat, &stat->threads[index], 0, figures);
    return 0;
}

int lapwing_stat_read(const char *set, const char *name, lapwing_stat_figures *figures)
{
    if (!lw_recorder_start())
        return LAPWING_ERROR_UNAVAILABLE;
    lapwing_profile *profile;
    int error = lapwing_profile_capture(&profile);
    if (error)
        return error;
    error = lapwing_profile_stat(profile, set, name, figures);
    lw_profile_free(profile);
    return error;
}

static struct lw_level_span span_of(const struct lw_phase_level *level)
{
    return (struct lw_level_span){lw_public_integer(level->start.value),
                                  lw_public_integer(level->end.value),
                                  lw_public_integer(level->peak.value)};
}

static int give_phase(const struct lw_phase *phase, lapwing_phase_result *out)
{
    lapwing_phase_result result = {.size = sizeof result,
                                   .runs = phase->runs,
                                   .cpu_cores = phase->cpu_cores.value,
                                   .start_rss_bytes = lw_public_integer(phase->start_rss.value),
                                   .end_rss_bytes = lw_public_integer(phase->end_rss.value),
                                   .peak_rss_bytes = lw_public_integer(phase->peak_rss.value),
                                   .peak_rss_method = phase->peak_rss_method,
                                   .pss_estimated = phase->pss_is_estimated};
    const struct lw_level_span levels[LW_LEVELS] = {[LW_LEVEL_HWM] = span_of(&phase->hwm),
                                                    [LW_LEVEL_PSS] = span_of(&phase->pss),
                                                    [LW_LEVEL_GPU] = span_of(&phase->gpu)};
    lw_public_levels(&result, levels);
    size_t whole_list = phase->kept_runs == phase->runs ? phase->kept_runs : 0;
    int error = lw_public_runs(&result, phase->run_ns, whole_list, &phase->time);
    lw_sized_copy(out, &result);
    return error;
}

int lapwing_profile_phase(const lapwing_profile *profile, const char *name,
                          lapwing_phase_result *result)
{
    if (!profile || !name || !result || !LW_REACHES(result, callback_status))
        return LAPWING_ERROR_ARGUMENT;
    for (size_t i = 0; i < profile->phase_count; i++)
        if (is_named(profile, profile->phases[i].name, name))
            return give_phase(&profile->phases[i], result);
    return LAPWING_ERROR_NOT_FOUND;
}
