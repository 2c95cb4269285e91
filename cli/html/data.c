#include "cli/html/data.h"

#include "base/string_pool.h"
#include "format/series_point.h"
#include "render/data/json.h"
#include "render/data/reasons.h"
#include "render/render.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* About 1 MB of points, 1 MB of runs, 2 MB of bins and 7 MB of paths. */
enum {
    MOST_POINTS = 25000,
    MOST_RUN_FIGURES = 120000,
    FIGURES_OF_A_TIMED_RUN = 4, /* Its time, CPU time, peak and block. */
    MOST_BINS = 200000,
    MOST_PATHS = 30000,
    MOST_KERNELS = 600 /* For their full names, in tables of 500 rows. */
};

/* With sides, the flame graphs are theirs, and only small charts use the tree of all threads. */
#define ROOM_BESIDE_SIDES 0.1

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
        lighter.stacks.function_count = 0;
        if (lighter.work_count > MOST_KERNELS)
            lighter.work_count = MOST_KERNELS;
        struct lw_render_options options = {
            .asked = everything, .without_scopes = true, .most_runs = most_runs_of(profile)};
        status = lw_render_json(&lighter, &options, stream);
    }
    free(series);
    free(points);
    return status;
}

/* What the page has room for. */
struct choice {
    struct lw_costs costs;
    struct lw_outline outline;
    bool *has_histogram; /* For each scope. */
    bool *has_path;      /* For each of the profile's strings, as a name in the flat list. */
};

/* The costliest come first, in a `room` of up to 1. Returns false when memory runs out. Free the
 * choice either way. */
static bool choose(const struct lapwing_profile *profile, double room, struct choice *choice)
{
    size_t count = profile->scope_count, bins = 0;
    size_t most_bins = (size_t)(room * MOST_BINS), most_paths = (size_t)(room * MOST_PATHS);
    struct lw_ranked *ranking = calloc(count + 1, sizeof *ranking);
    choice->has_histogram = calloc(count + 1, sizeof(bool));
    choice->has_path = calloc(profile->strings->count + 1, sizeof(bool));
    if (!ranking || !choice->has_histogram || !choice->has_path ||
        !lw_costs_compute(profile, &choice->costs)) {
        free(ranking);
        return false;
    }
    for (uint32_t i = 0; i < count; i++)
        ranking[i] = (struct lw_ranked){0, i, choice->costs.paths[i].total_ns};
    lw_ranked_sort(ranking, count);
    for (size_t i = 0; i < count; i++) {
        const struct lw_summary *time = &profile->scopes[ranking[i].index].time;
        bins += time->distribution.length;
        choice->has_histogram[ranking[i].index] = bins <= most_bins || !time->count;
    }
    lapwing_report_options asked = everything;
    if (count > most_paths)
        asked.min_share = nextafter(lw_costs_share(&choice->costs, ranking[most_paths].key), 2);
    free(ranking);
    if (!lw_outline_choose(profile, &choice->costs, &asked, LW_ROOM_FOR_ALL, &choice->outline))
        return false;
    for (size_t i = 0; i < count; i++)
        if (choice->outline.places[i] != LW_NO_INDEX)
            choice->has_path[lw_strings_id(lw_scope_flat_name(&profile->scopes[i]))] = true;
    return true;
}

static void free_choice(struct choice *choice)
{
    lw_costs_free(&choice->costs);
    lw_outline_free(&choice->outline);
    free(choice->has_histogram);
    free(choice->has_path);
}

/* A table's first row has the keys. The others have the values, and then an object with the rest
 * of the members, which this leaves open. Most rows of a large tree have too few calls for a
 * percentile, so web/scope_tables.js supplies that reason. */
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
            lw_field_write_figure(json->out, at);
        }
    }
    begin_object(rest, json);
    for (const struct lw_field *at = fields->list; at < fields->list + fields->count; at++)
        if (at->type == LW_FIELD_NONE && at->text && strcmp(at->text, LW_FEW_VALUES_REASON) != 0)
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
        lw_fields_of_path(&fields, scope);
        lw_fields_of_launches(&fields, profile, scope);
        struct object rest;
        begin_row(&rest, json, &fields);
        if (has_histogram[row->scope])
            lw_json_put_histogram(&rest, &scope->time);
        lw_json_put_over_ranks(&rest, &scope->ranks, profile->rank_count);
        end_row(&rest);
    }
    lw_json_close(json, ']');
}

/* For each parent of paths that had no room: its row or null, their number and their time. */
static void put_left_out(struct lw_json *json, const struct lw_outline *outline)
{
    lw_json_open(json, '[');
    for (size_t i = 0; i < outline->row_count; i++) {
        const struct lw_outline_row *row = &outline->rows[i];
        if (row->scope != LW_NO_INDEX)
            continue;
        lw_json_open(json, '[');
        if (row->parent == LW_NO_INDEX)
            lw_json_null(json);
        else
            lw_json_unsigned(json, outline->places[row->parent]);
        lw_json_unsigned(json, row->folded);
        lw_json_rounded(json, row->folded_ns);
        lw_json_close(json, ']');
    }
    lw_json_close(json, ']');
}

static void put_names(struct lw_json *json, const struct lapwing_profile *profile,
                      const bool *has_path)
{
    lw_json_open(json, '[');
    for (size_t i = 0; i < profile->flat_count; i++) {
        if (!has_path[lw_strings_id(profile->flat[i].name)])
            continue;
        struct lw_fields fields = {0};
        lw_fields_of_scope(&fields, &profile->flat[i]);
        lw_fields_text(&fields, "candidate", profile->flat[i].candidate);
        lw_fields_of_launches(&fields, profile, &profile->flat[i]);
        struct object rest;
        begin_row(&rest, json, &fields);
        end_row(&rest);
    }
    lw_json_close(json, ']');
}

static void put_tables(struct object *tables, const struct lapwing_profile *profile, double room)
{
    struct choice choice = {0};
    if (choose(profile, room, &choice)) {
        put_paths(member(tables, "scopes"), profile, &choice.outline, choice.has_histogram);
        put_left_out(member(tables, "left_out"), &choice.outline);
        put_names(member(tables, "flat"), profile, choice.has_path);
    } else {
        lw_buffer_fail(tables->json->out, LAPWING_ERROR_MEMORY);
    }
    free_choice(&choice);
}

/* A side leaves the other the room that it does not need. */
static void put_side(struct object *tables, const struct lapwing_profile *profile,
                     enum lw_side side)
{
    double others = (double)profile->sides.of[side == LW_MAIN ? LW_WORKERS : LW_MAIN].scope_count;
    double room = 1 - ROOM_BESIDE_SIDES;
    const struct lapwing_profile part = lw_profile_of_side(profile, side);
    struct object own;
    begin_object(&own, member(tables, side == LW_MAIN ? "main" : "workers"));
    put_tables(&own, &part, fmax(room / 2, room - others / MOST_PATHS));
    end_object(&own);
}

int cli_html_write_scopes(FILE *stream, const void *profile)
{
    bool has_sides = ((const struct lapwing_profile *)profile)->sides.are_apart;
    struct lw_buffer out;
    lw_buffer_init(&out, stream);
    struct lw_json json = {.out = &out};
    struct object tables;
    begin_object(&tables, &json);
    put_tables(&tables, profile, has_sides ? ROOM_BESIDE_SIDES : 1);
    for (enum lw_side side = LW_MAIN; has_sides && side < LW_SIDES; side++)
        put_side(&tables, profile, side);
    end_object(&tables);
    return lw_buffer_finish(&out);
}
