#include "format/public.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void lw_sized_copy(void *to, const void *from)
{
    size_t to_size = *(const size_t *)to;
    size_t from_size = *(const size_t *)from;
    memcpy((char *)to + sizeof(size_t), (const char *)from + sizeof(size_t),
           (to_size < from_size ? to_size : from_size) - sizeof(size_t));
}

int64_t lw_public_integer(double value)
{
    if (isnan(value))
        return LAPWING_UNKNOWN;
    return value < 0x1p63 ? llround(value) : INT64_MAX;
}

int lw_public_runs(lapwing_phase_result *result, const int64_t *run_ns, size_t count,
                   const struct lw_run_figures *figures)
{
    result->total_ns = lw_public_integer(figures->total);
    result->first_ns = lw_public_integer(figures->first);
    result->min_ns = lw_public_integer(figures->min);
    result->mean_ns = lw_public_integer(figures->mean);
    result->geomean_ns = lw_public_integer(figures->geomean);
    result->p50_ns = lw_public_integer(figures->p50);
    result->p90_ns = lw_public_integer(figures->p90);
    result->p99_ns = lw_public_integer(figures->p99);
    result->max_ns = lw_public_integer(figures->max);
    if (count == 0)
        return 0;
    result->run_ns = malloc(count * sizeof *run_ns);
    if (!result->run_ns)
        return LAPWING_ERROR_MEMORY;
    memcpy(result->run_ns, run_ns, count * sizeof *run_ns);
    return 0;
}

static int64_t growth(int64_t start, int64_t end)
{
    return start < 0 || end < 0 ? LAPWING_UNKNOWN : (end - start) / 1024 * 1024;
}

void lw_public_levels(lapwing_phase_result *result,
                      const struct lw_level_span levels[static LW_LEVELS])
{
    result->start_hwm_bytes = levels[LW_LEVEL_HWM].start;
    result->end_hwm_bytes = levels[LW_LEVEL_HWM].end;
    result->start_pss_bytes = levels[LW_LEVEL_PSS].start;
    result->end_pss_bytes = levels[LW_LEVEL_PSS].end;
    result->peak_pss_bytes = levels[LW_LEVEL_PSS].peak;
    result->start_gpu_bytes = levels[LW_LEVEL_GPU].start;
    result->end_gpu_bytes = levels[LW_LEVEL_GPU].end;
    result->peak_gpu_bytes = levels[LW_LEVEL_GPU].peak;
    result->rss_growth_bytes = growth(result->start_rss_bytes, result->end_rss_bytes);
    result->hwm_growth_bytes = growth(result->start_hwm_bytes, result->end_hwm_bytes);
    result->pss_growth_bytes = growth(result->start_pss_bytes, result->end_pss_bytes);
    result->gpu_growth_bytes = growth(result->start_gpu_bytes, result->end_gpu_bytes);
}
