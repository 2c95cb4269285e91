#include "html/data.h"

#include "format/series_point.h"
#include "render/json_object.h"
#include "render/render.h"

#include <stdlib.h>

/* About 1 MB of points, 1 MB of runs and 2 MB of bins. */
enum {
    MOST_POINTS = 25000,
    MOST_RUN_FIGURES = 120000,
    FIGURES_OF_A_TIMED_RUN = 4, /* Its time, CPU time, peak and block. */
    MOST_BINS = 200000
};

static const lapwing_report_options everything = {.size = sizeof everything};

static struct lw_point merged(const struct lw_point *points, size_t count)
{
    struct lw_series_point sum = {0};
    for (const struct lw_point *at = points; at < points + count; at++) {
        struct lw_series_point next = {at->end_ns, at->covered_ns, at->mean, at->max};
        sum = at == points ? next : lw_series_point_merge(sum, next);
    }
    return (struct lw_point){sum.end_ns, sum.covered_ns, sum.mean, sum.max};
}

/* Gives the series at most `room` points, in `points`. */
static void shorten(struct lw_series *series, struct lw_point *points, size_t room)
{
    size_t stride = (series->point_count + room - 1) / room, count = 0;
    for (size_t at = 0; at < series->point_count; at += stride) {
        size_t left = series->point_count - at;
        points[count++] = merged(series->points + at, left < stride ? left : stride);
    }
    series->points = points;
    series->point_count = count;
}

static size_t count_run_figures(const struct lapwing_profile *profile, size_t most_runs)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->phase_count; i++) {
        size_t runs = profile->phases[i].kept_runs;
        count += runs / lw_json_run_stride(most_runs, runs);
    }
    for (size_t i = 0; i < profile->trial_count; i++) {
        const struct lw_trial *trial = &profile->trials[i];
        size_t runs = trial->candidates[0].runs.count;
        count += FIGURES_OF_A_TIMED_RUN * trial->candidate_count *
                 (runs / lw_json_run_stride(most_runs, runs));
    }
    return count;
}

/* The length to which every list of runs must be cut, so that short ones stay whole. */
static size_t most_runs_of(const struct lapwing_profile *profile)
{
    size_t most = MOST_RUN_FIGURES;
    while (most > 1 && count_run_figures(profile, most) > MOST_RUN_FIGURES)
        most /= 2;
    return most;
}

int cli_html_write_report(FILE *stream, const void *profile)
{
    struct lapwing_profile lighter = *(const struct lapwing_profile *)profile;
    size_t count = lighter.series_count, room = count ? MOST_POINTS / count + 1 : 1;
    struct lw_series *series = calloc(count + 1, sizeof *series);
    struct lw_point *points = calloc(count + 1, room * sizeof *points);
    int status = LAPWING_ERROR_MEMORY;
    if (series && points) {
        for (size_t i = 0; i < count; i++) {
            series[i] = lighter.series[i];
            shorten(&series[i], points + i * room, room);
        }
        lighter.series = series;
        struct lw_render_options options = {
            .asked = everything, .without_scopes = true, .most_runs = most_runs_of(profile)};
        status = lw_render_json(&lighter, &options, stream);
    }
    free(series);
    free(points);
    return status;
}

static int compare_costliest_first(const void *left, const void *right)
{
    const struct lw_scope *a = *(const struct lw_scope *const *)left;
    const struct lw_scope *b = *(const struct lw_scope *const *)right;
    return (a->time.total < b->time.total) - (a->time.total > b->time.total);
}

/* Whether each scope's histogram has room, the costliest first. Null when memory runs out. */
static bool *choose_histograms(const struct lapwing_profile *profile)
{
    size_t count = profile->scope_count, bins = 0;
    const struct lw_scope **order = (const struct lw_scope **)calloc(count + 1, sizeof(void *));
    bool *chosen = order ? calloc(count + 1, sizeof *chosen) : NULL;
    for (size_t i = 0; chosen && i < count; i++)
        order[i] = &profile->scopes[i];
    if (chosen)
        qsort((void *)order, count, sizeof(void *), compare_costliest_first);
    for (size_t i = 0; chosen && i < count; i++) {
        bins += order[i]->time.distribution.length;
        chosen[order[i] - profile->scopes] = bins <= MOST_BINS || !order[i]->time.count;
    }
    free((void *)order);
    return chosen;
}

/* A table's first row has the keys. The others have the values, and then an object with the rest
 * of the members, which this leaves open. */
static void begin_row(struct object *rest, struct lw_json *json, const struct lw_fields *fields)
{
    if (!json->has_member) {
        lw_json_open(json, '[');
        for (size_t i = 0; i < fields->count; i++)
            lw_json_string(json, fields->list[i].key);
        lw_json_close(json, ']');
    }
    lw_json_open(json, '[');
    for (const struct lw_field *at = fields->list; at < fields->list + fields->count; at++) {
        if (at->type == LW_FIELD_NONE || at->type == LW_FIELD_TEXT) {
            lw_json_string(json, at->type == LW_FIELD_TEXT ? at->text : NULL);
        } else {
            lw_json_begin_member(json);
            lw_field_write_figure(json->writer, at);
        }
    }
    begin_object(rest, json);
    for (const struct lw_field *at = fields->list; at < fields->list + fields->count; at++)
        if (at->type == LW_FIELD_NONE && at->text)
            put_unknown(rest, at->key, at->text);
}

static void end_row(struct object *rest)
{
    end_object(rest);
    lw_json_close(rest->json, ']');
}

static void put_paths(struct lw_json *json, const struct lapwing_profile *profile,
                      const struct lw_outline *outline, const bool *has_histogram)
{
    lw_json_open(json, '[');
    for (size_t i = 0; i < outline->row_count; i++) {
        const struct lw_outline_row *row = &outline->rows[i];
        if (row->scope == LW_NO_INDEX)
            continue;
        const struct lw_scope *scope = &profile->scopes[row->scope];
        struct lw_fields fields = {0};
        if (row->parent == LW_NO_INDEX)
            lw_fields_none(&fields, "parent", NULL);
        else
            lw_fields_count(&fields, "parent", outline->places[row->parent]);
        lw_fields_text(&fields, "step", scope->step);
        lw_fields_count(&fields, "threads", scope->threads);
        lw_fields_of_scope(&fields, scope);
        struct object rest;
        begin_row(&rest, json, &fields);
        if (has_histogram[row->scope])
            lw_json_put_histogram(&rest, &scope->time);
        lw_json_put_over_ranks(&rest, &scope->ranks, profile->rank_count);
        end_row(&rest);
    }
    lw_json_close(json, ']');
}

static void put_names(struct lw_json *json, const struct lapwing_profile *profile)
{
    lw_json_open(json, '[');
    for (size_t i = 0; i < profile->flat_count; i++) {
        struct lw_fields fields = {0};
        lw_fields_of_scope(&fields, &profile->flat[i]);
        lw_fields_text(&fields, "candidate", profile->flat[i].candidate);
        struct object rest;
        begin_row(&rest, json, &fields);
        end_row(&rest);
    }
    lw_json_close(json, ']');
}

int cli_html_write_scopes(FILE *stream, const void *profile)
{
    struct lw_writer writer;
    lw_writer_init(&writer, stream);
    struct lw_view view;
    bool *has_histogram = choose_histograms(profile);
    if (lw_view_compute(profile, &everything, false, &view) && has_histogram) {
        struct lw_json json = {.writer = &writer};
        struct object tables;
        begin_object(&tables, &json);
        put_paths(member(&tables, "scopes"), profile, &view.outline, has_histogram);
        put_names(member(&tables, "flat"), profile);
        end_object(&tables);
    } else {
        lw_writer_fail(&writer, LAPWING_ERROR_MEMORY);
    }
    lw_view_free(&view);
    free(has_histogram);
    return lw_writer_finish(&writer);
}
