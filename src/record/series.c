#include "record/series.h"

#include "format/series_point.h"
#include "os/each_tick.h"
#include "record/notes.h"
#include "record/recorder.h"
#include "record/store.h"

#include <math.h>
#include <string.h>

static struct {
    uint32_t generation;
    lw_ref first;
} all;

static struct lw_series_record *find_or_create(const char *name, enum lw_series_unit unit)
{
    size_t length = strnlen(name, LW_NAME_LIMIT);
    lw_ref *link = &all.first;
    while (*link) {
        struct lw_series_record *record = lw_at(*link);
        if (strncmp(record->name, name, LW_NAME_LIMIT) == 0)
            return record;
        link = &record->next_series;
    }
    struct lw_series_record *record =
        lw_notes_reserve(LW_RECORD_SERIES, sizeof *record + length + 1);
    if (!record)
        return NULL;
    record->unit = unit;
    memcpy(record->name, name, length);
    lw_notes_publish(record);
    *link = lw_ref_of(record);
    return record;
}

struct lw_series_log lw_series_open(const char *name, enum lw_series_unit unit)
{
    struct lw_series_log series = {NULL, lw_recorder_generation()};
    if (!lw_recorder_start())
        return series;
    lw_store_lock();
    if (all.generation != series.generation) {
        all.generation = series.generation;
        all.first = 0;
    }
    series.record = find_or_create(name, unit);
    lw_store_unlock();
    return series;
}

LW_EACH_TICK static void commit(struct lw_series_record *record,
                                const struct lw_series_state *state)
{
    uint64_t next = record->sequence + 1;
    lw_copy_words(&record->states[next & 1], state, sizeof *state);
    LW_PUBLISH(record->sequence, next);
}

/* Into the copy that no reader uses until the state is committed. */
static void thin(struct lw_series_record *record, struct lw_series_state *state)
{
    const struct lw_series_point *from = record->points[state->thinnings & 1];
    struct lw_series_point *to = record->points[++state->thinnings & 1];
    state->count /= 2;
    for (size_t i = 0; i < state->count; i++) {
        struct lw_series_point merged = lw_series_point_merge(from[2 * i], from[2 * i + 1]);
        lw_copy_words(&to[i], &merged, sizeof merged);
    }
}

/* After n thinnings a point takes 2^n readings, so old and new points are equally fine. */
LW_EACH_TICK static void add(struct lw_series_record *record, struct lw_series_point point)
{
    struct lw_series_state state = record->states[record->sequence & 1];
    state.open = state.open_readings ? lw_series_point_merge(state.open, point) : point;
    state.readings++;
    if (++state.open_readings >> state.thinnings) {
        lw_copy_words(&record->points[state.thinnings & 1][state.count++], &state.open,
                      sizeof state.open);
        state.open_readings = 0;
    }
    if (state.count == LW_SERIES_POINTS)
        thin(record, &state);
    commit(record, &state);
}

LW_EACH_TICK void lw_series_add_point(struct lw_series_log series, struct lw_series_point point)
{
    if (!series.record || series.generation != lw_recorder_generation() || !isfinite(point.mean) ||
        point.mean < 0)
        return;
    point.covered_ns = point.covered_ns > 0 ? point.covered_ns : 0;
    point.max = isfinite(point.max) && point.max > point.mean ? point.max : point.mean;
    lw_store_lock();
    add(series.record, point);
    lw_store_unlock();
}

void lw_series_add(struct lw_series_log series, int64_t end_ns, int64_t covered_ns, double value)
{
    lw_series_add_point(series, (struct lw_series_point){end_ns, covered_ns, value, value});
}

void lw_series_reset(void)
{
    lw_store_lock();
    for (lw_ref ref = all.generation == lw_recorder_generation() ? all.first : 0; ref;) {
        struct lw_series_record *record = lw_at(ref);
        commit(record, &(struct lw_series_state){0});
        ref = record->next_series;
    }
    lw_store_unlock();
}
