/* The JSON report's `stats` and `counters`. */
#include "render/data/json.h"

static void put_stat(struct lw_json *json, const struct lapwing_profile *profile,
                     const struct lw_stat *stat)
{
    struct lw_fields fields = {0};
    lw_fields_of_stat(&fields, stat);
    lw_fields_of_values(&fields, stat, NULL);
    lw_fields_count(&fields, "open", stat->open);
    if (!stat->of_values) {
        lw_fields_count(&fields, "added", stat->added);
        lw_fields_number(&fields, LW_FIELD_ROUNDED, "added_ns", stat->added_ns, NULL);
        lw_fields_flag(&fields, "only_scopes", stat->only_scopes);
    }
    if (profile->sides.are_apart && stat->workers_added) {
        lw_fields_count(&fields, "workers_added", stat->workers_added);
        lw_fields_number(&fields, LW_FIELD_ROUNDED, "workers_added_ns", stat->workers_added_ns,
                         NULL);
    }
    struct object object;
    begin_object(&object, json);
    put_fields(&object, &fields);
    if (!stat->of_values)
        lw_json_put_histogram(&object, &stat->summary);
    enum lw_repeats_of of = stat->of_values ? LW_REPEATS_OF_VALUES : LW_REPEATS_OF_DURATIONS;
    lw_json_put_calls(&object, &stat->calls, of);
    lw_json_put_repeats(&object, profile, stat->repeats, of);
    lw_json_open(member(&object, "threads"), '[');
    for (size_t i = 0; i < stat->thread_count; i++) {
        fields.count = 0;
        lw_fields_count(&fields, "process", stat->threads[i].process);
        lw_fields_of_thread(&fields, &stat->threads[i]);
        lw_fields_of_values(&fields, stat, &stat->threads[i]);
        put_object(json, &fields);
    }
    lw_json_close(json, ']');
    end_object(&object);
}

void lw_json_put_stats(struct object *top, const struct lw_json_report *report)
{
    if (report->without_scopes)
        return;
    lw_json_open(member(top, "stats"), '[');
    for (size_t i = 0; i < report->profile->stat_count; i++) {
        if (lw_view_has_stat(report->asked, &report->profile->stats[i]))
            put_stat(top->json, report->profile, &report->profile->stats[i]);
    }
    lw_json_close(top->json, ']');
}

static void fill_counter(struct object *object, const struct lw_json_report *report, size_t index)
{
    struct lw_fields fields = {0};
    const struct lw_counter *counter = &report->profile->counters[index];
    lw_fields_of_counter(&fields, counter);
    put_fields(object, &fields);
    lw_json_put_calls(object, &counter->calls, LW_REPEATS_OF_VALUES);
    lw_json_put_repeats(object, report->profile, counter->repeats, LW_REPEATS_OF_VALUES);
}

void lw_json_put_counters(struct object *top, const struct lw_json_report *report)
{
    lw_json_put_list(top, "counters", report, report->profile->counter_count, fill_counter);
}
