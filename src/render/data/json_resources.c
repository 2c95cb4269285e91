/* The JSON report's `phases` and `series`. */
#include "render/data/json.h"

static void fill_phase(struct object *object, const struct lw_json_report *report, size_t index)
{
    const struct lw_phase *phase = &report->profile->phases[index];
    struct lw_fields fields = {0};
    lw_fields_of_phase(&fields, phase);
    put_fields(object, &fields);
    size_t stride = lw_json_run_stride(report->most_runs, phase->kept_runs);
    put_run_stride(object, stride);
    lw_json_open(member(object, "run_ns"), '[');
    for (size_t run = 0; run < phase->kept_runs; run += stride)
        lw_json_signed(object->json, phase->run_ns[run]);
    lw_json_close(object->json, ']');
    lw_json_put_repeats(object, report->profile, phase->repeats, LW_REPEATS_OF_PHASE);
}

void lw_json_put_phases(struct object *top, const struct lw_json_report *report)
{
    lw_json_put_list(top, "phases", report, report->profile->phase_count, fill_phase);
}

static void put_reading(struct lw_json *json, const struct lw_series *series, double value)
{
    if (strcmp(series->unit, "bytes") == 0)
        lw_json_rounded(json, value);
    else
        lw_json_real(json, value < 1e9 ? round(value * 1e4) / 1e4 : value);
}

static void fill_series(struct object *object, const struct lw_json_report *report, size_t index)
{
    const struct lw_series *series = &report->profile->series[index];
    lw_json_string(member(object, "name"), series->name);
    lw_json_string(member(object, "unit"), series->unit);
    put_if(object, "process", series->beside != LW_NO_INDEX, series->beside);
    if (series->gpu_uuid)
        lw_json_string(member(object, "gpu_uuid"), series->gpu_uuid);
    lw_json_string(member(object, "sampler"),
                   series->process == LW_NO_INDEX ? "launcher" : "monitor");
    lw_json_unsigned(member(object, "samples"), series->readings);
    lw_json_bool(member(object, "estimated"), series->is_estimated);
    put_reading(member(object, "mean"), series, series->mean);
    put_reading(member(object, "peak"), series, series->peak);
    struct lw_json *json = member(object, "points");
    lw_json_open(json, '[');
    for (size_t i = 0; i < series->point_count; i++) {
        const struct lw_point *point = &series->points[i];
        lw_json_open(json, '[');
        lw_json_signed(json, point->end_ns);
        lw_json_signed(json, point->covered_ns);
        put_reading(json, series, point->mean);
        put_reading(json, series, point->max);
        lw_json_close(json, ']');
    }
    lw_json_close(json, ']');
}

void lw_json_put_series(struct object *top, const struct lw_json_report *report)
{
    lw_json_put_list(top, "series", report, report->profile->series_count, fill_series);
}
