#include "profile/read/series.h"

#include "format/series_point.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SNAPSHOT_ATTEMPTS = 100
};

/* Gives how many of LW_SERIES_POINTS it filled. */
static size_t snapshot(const struct lw_series_record *record, struct lw_series_point *points,
                       uint64_t *readings)
{
    size_t count = 0;
    for (int attempt = 0; attempt < SNAPSHOT_ATTEMPTS; attempt++) {
        uint64_t sequence = LW_ACQUIRE(record->sequence);
        struct lw_series_state state;
        lw_copy_words(&state, &record->states[sequence & 1], sizeof state);
        count = state.count < LW_SERIES_POINTS ? state.count : 0;
        lw_copy_words(points, record->points[state.thinnings & 1], count * sizeof *points);
        if (state.open_readings)
            points[count++] = state.open;
        *readings = state.readings;
        if (LW_ACQUIRE(record->sequence) == sequence)
            break;
    }
    return count;
}

static bool is_sound(struct lw_series_point point)
{
    return point.covered_ns >= 0 && point.covered_ns < INT64_MAX / 4 && point.mean >= 0 &&
           point.max >= 0 && isfinite(point.mean) && isfinite(point.max);
}

/* Until lw_finish_series, a reading ends on the wall clock. */
static void keep_points(struct lw_builder *builder, struct lw_file *file, struct lw_series *series,
                        const struct lw_series_point *points, size_t count)
{
    const struct lw_anchor *started = &file->header->started;
    struct lw_series_point whole = {0};
    for (size_t i = 0; i < count; i++) {
        if (!is_sound(points[i])) {
            file->missed = true;
            continue;
        }
        whole = series->point_count ? lw_series_point_merge(whole, points[i]) : points[i];
        struct lw_point *point = LW_BUILDER_PUSH(builder, series->points, series->point_count);
        if (!point)
            return;
        uint64_t end = (uint64_t)points[i].end_ns - (uint64_t)started->monotonic_ns +
                       (uint64_t)started->wall_ns;
        *point =
            (struct lw_point){(int64_t)end, points[i].covered_ns, points[i].mean, points[i].max};
    }
    series->mean = series->point_count ? whole.mean : NAN;
    series->peak = series->point_count ? whole.max : NAN;
}

void lw_read_series(struct lw_builder *builder, struct lw_file *file, uint32_t process,
                    const struct lw_series_record *record, size_t name_limit)
{
    static const char *const units[LW_SERIES_UNITS] = {[LW_SERIES_BYTES] = "bytes",
                                                       [LW_SERIES_CORES] = "cores",
                                                       [LW_SERIES_FRACTION] = "fraction",
                                                       [LW_SERIES_WATTS] = "watts"};
    struct lapwing_profile *profile = builder->profile;
    struct lw_series_point *points = malloc(LW_SERIES_POINTS * sizeof *points);
    builder->out_of_memory |= !points;
    uint32_t unit = LW_LOAD(record->unit);
    uint64_t readings = 0;
    size_t count = points && unit < LW_SERIES_UNITS ? snapshot(record, points, &readings) : 0;
    struct lw_series *series =
        count ? LW_BUILDER_PUSH(builder, profile->series, profile->series_count) : NULL;
    if (series) {
        *series = (struct lw_series){.name = lw_builder_text(builder, record->name, name_limit),
                                     .unit = units[unit],
                                     .process = process,
                                     .file_id = file->header->file_id,
                                     .readings = readings};
        series->is_estimated = LW_LOAD(file->header->pss_estimates) && strstr(series->name, "PSS");
        keep_points(builder, file, series, points, count);
        profile->series_count -= series->point_count ? 0 : 1;
    }
    free(points);
}
