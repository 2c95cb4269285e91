/* What a benchmark's commands recorded, with an array for each figure of a row's runs. */
#include "render/data/json.h"

#include <math.h>

#define KIND(name) (1U << LW_COLLECTED_##name)
#define PLAIN (KIND(VALUES) | KIND(COUNTER))
#define TIMED_CALLS (KIND(SCOPE) | KIND(DURATIONS))
#define AT(figure) offsetof(struct lw_repeat, figure)

struct column {
    const char *key;
    size_t offset; /* Of a double. */
    unsigned kinds;
};

static const struct column of_runs[] = {
    {"started_unix_ns", AT(started_ns), ~0U},      {"p50_ns", AT(time_ns), KIND(PHASE)},
    {"cpu_ns", AT(cpu_ns), KIND(PHASE)},           {"peak_rss_bytes", AT(peak_rss), KIND(PHASE)},
    {"peak_gpu_bytes", AT(peak_gpu), KIND(PHASE)}, {0}};

static const struct column of_calls[] = {{"count", AT(calls.count), ~0U},
                                         {"total", AT(calls.total), ~0U},
                                         {"self", AT(calls.self), KIND(SCOPE)},
                                         {"first_count", AT(calls.first_count), TIMED_CALLS},
                                         {"first_total", AT(calls.first_total), TIMED_CALLS},
                                         {"first_self", AT(calls.first_self), KIND(SCOPE)},
                                         {"warm_count", AT(calls.warm_count), TIMED_CALLS | PLAIN},
                                         {"warm_total", AT(calls.warm_total), TIMED_CALLS | PLAIN},
                                         {"warm_self", AT(calls.warm_self), KIND(SCOPE)},
                                         {"p99", AT(calls.p99), TIMED_CALLS | PLAIN},
                                         {0}};

static double figure_of(const struct lw_repeat *run, const struct column *column)
{
    return *(const double *)(const void *)((const char *)run + column->offset);
}

static bool is_ever_known(struct lw_repeats runs, const struct column *column)
{
    for (size_t i = 0; i < runs.count; i++)
        if (isfinite(figure_of(&runs.list[i], column)))
            return true;
    return false;
}

static void put_columns(struct object *object, const struct lw_collected *row,
                        const struct column *columns, void (*put)(struct lw_json *, double))
{
    for (const struct column *column = columns; column->key; column++) {
        if (!(column->kinds & 1U << row->kind) || !is_ever_known(row->runs, column))
            continue;
        lw_json_open(member(object, column->key), '[');
        for (size_t i = 0; i < row->runs.count; i++)
            put(object->json, figure_of(&row->runs.list[i], column));
        lw_json_close(object->json, ']');
    }
}

static void put_runs(struct lw_json *json, const struct lw_collected *row)
{
    struct object runs, calls;
    begin_object(&runs, json);
    lw_json_open(member(&runs, "round"), '[');
    for (size_t i = 0; i < row->runs.count; i++)
        lw_json_unsigned(json, row->runs.list[i].round);
    lw_json_close(json, ']');
    if (row->kind == LW_COLLECTED_PHASE) {
        lw_json_open(member(&runs, "runs"), '[');
        for (size_t i = 0; i < row->runs.count; i++)
            lw_json_unsigned(json, row->runs.list[i].count);
        lw_json_close(json, ']');
    }
    put_columns(&runs, row, of_runs, lw_json_rounded);
    begin_object(&calls, member(&runs, "calls"));
    put_columns(&calls, row, of_calls,
                lw_collected_is_timed(row->kind) ? lw_json_rounded : lw_json_real);
    end_object(&calls);
    end_object(&runs);
}

void lw_json_put_collected(struct object *parent, const struct lw_candidate *candidate)
{
    struct lw_json *json = member(parent, "collected");
    lw_json_open(json, '[');
    for (size_t i = 0; i < candidate->collected_count; i++) {
        const struct lw_collected *row = &candidate->collected[i];
        struct object object;
        begin_object(&object, json);
        lw_json_string(member(&object, "kind"), lw_collected_kind_name(row->kind));
        lw_json_string(member(&object, "name"), row->name);
        lw_json_string(member(&object, "set"), row->set);
        if (row->parent == LW_NO_INDEX)
            lw_json_null(member(&object, "parent"));
        else
            lw_json_unsigned(member(&object, "parent"), row->parent);
        put_runs(member(&object, "runs"), row);
        end_object(&object);
    }
    lw_json_close(json, ']');
}
