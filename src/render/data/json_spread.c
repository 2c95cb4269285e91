/* The parts of the JSON report that show how a figure varies: histograms and repeats. */
#include "render/data/json.h"
#include "render/data/reasons.h"

#include <math.h>

void lw_json_put_histogram(struct object *object, const struct lw_summary *time)
{
    if (time->histogram_lost || time->only_percentiles) {
        put_unknown(object, "histogram",
                    time->histogram_lost ? LW_NO_ROOM_REASON : "the saved report does not have it");
        return;
    }
    struct lw_json *json = member(object, "histogram");
    lw_json_open(json, '[');
    for (uint32_t i = 0; i < time->distribution.length; i++) {
        const struct lw_bin *bin = &time->distribution.bins[i];
        double ns = round(bin->value);
        uint64_t count = bin->count;
        for (; i + 1 < time->distribution.length && round(bin[1].value) == ns; i++)
            count += (++bin)->count;
        lw_json_open(json, '[');
        lw_json_rounded(json, ns);
        lw_json_unsigned(json, count);
        lw_json_close(json, ']');
    }
    lw_json_close(json, ']');
}

static void put_known(struct object *object, const char *key, double value)
{
    if (isfinite(value))
        lw_json_rounded(member(object, key), value);
}

void lw_json_put_calls(struct object *parent, const struct lw_calls *calls, enum lw_repeats_of of)
{
    if (!(calls->count > 0))
        return;
    struct object object;
    begin_object(&object, member(parent, "calls"));
    put_known(&object, "count", calls->count);
    if (of != LW_REPEATS_OF_VALUES)
        put_known(&object, "total", calls->total);
    else if (isfinite(calls->total))
        lw_json_real(member(&object, "total"), calls->total);
    if (of == LW_REPEATS_OF_SCOPE)
        put_known(&object, "self", calls->self);
    if (calls->first_count > 0) {
        put_known(&object, "first_count", calls->first_count);
        put_known(&object, "first_total", calls->first_total);
    }
    if (calls->first_count > 0 && of == LW_REPEATS_OF_SCOPE)
        put_known(&object, "first_self", calls->first_self);
    if (calls->warm_count > 0)
        put_known(&object, "warm_count", calls->warm_count);
    if (calls->warm_total != 0 && of != LW_REPEATS_OF_VALUES)
        put_known(&object, "warm_total", calls->warm_total);
    else if (calls->warm_total != 0 && isfinite(calls->warm_total))
        lw_json_real(member(&object, "warm_total"), calls->warm_total);
    if (calls->warm_self > 0)
        put_known(&object, "warm_self", calls->warm_self);
    put_known(&object, "p99", calls->p99);
    end_object(&object);
}

void lw_json_put_repeats(struct object *parent, const struct lapwing_profile *profile,
                         struct lw_repeats repeats, enum lw_repeats_of of)
{
    static const char *const keys[][2] = {[LW_REPEATS_OF_USAGE] = {"processes", "wall_ns"},
                                          [LW_REPEATS_OF_PHASE] = {"runs", "p50_ns"},
                                          [LW_REPEATS_OF_SCOPE] = {"count", "self_ns"},
                                          [LW_REPEATS_OF_DURATIONS] = {"count"},
                                          [LW_REPEATS_OF_VALUES] = {"count"}};
    if (repeats.count < 2)
        return;
    lw_json_open(member(parent, "repeats"), '[');
    for (const struct lw_repeat *at = repeats.list; at < repeats.list + repeats.count; at++) {
        struct object object;
        begin_object(&object, parent->json);
        put_known(&object, profile->is_undated ? "started_ns" : "started_unix_ns", at->started_ns);
        lw_json_unsigned(member(&object, keys[of][0]), at->count);
        if (keys[of][1])
            put_known(&object, keys[of][1], at->time_ns);
        if (of == LW_REPEATS_OF_USAGE || of == LW_REPEATS_OF_PHASE) {
            put_known(&object, "cpu_ns", at->cpu_ns);
            put_known(&object, "peak_rss_bytes", at->peak_rss);
            put_known(&object, "peak_pss_bytes", at->peak_pss);
            put_known(&object, "peak_gpu_bytes", at->peak_gpu);
        }
        lw_json_put_calls(&object, &at->calls, of);
        end_object(&object);
    }
    lw_json_close(parent->json, ']');
}
