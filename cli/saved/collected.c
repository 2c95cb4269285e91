/* What a benchmark's commands recorded. Each figure of a row's runs is an array. */
#include "cli/saved/reader.h"

#include <math.h>

#define MEMBER(key, field, flags) SAVED_MEMBER(key, lw_repeat, field, flags)

/* A column that is missing was unknown in every run, or does not apply. */
static void read_columns(struct saved_reader *reader, const struct json_value *object,
                         struct lw_repeat *runs, size_t run_count,
                         const struct saved_member *columns, size_t count)
{
    for (const struct saved_member *column = columns; column < columns + count; column++) {
        const struct json_value *values = saved_array(reader, object, column->key);
        for (size_t i = 0; i < run_count; i++)
            *(double *)(void *)((char *)&runs[i] + column->offset) =
                saved_number_of(reader, json_item(values, i), column->key, column->flags);
    }
}

static void read_figures(struct saved_reader *reader, const struct json_value *object,
                         enum lw_collected_kind kind, struct lw_repeat *runs, size_t count)
{
    static const struct saved_member of_runs[] = {MEMBER("started_unix_ns", started_ns, 0),
                                                  MEMBER("p50_ns", time_ns, 0),
                                                  MEMBER("cpu_ns", cpu_ns, 0),
                                                  MEMBER("peak_rss_bytes", peak_rss, 0),
                                                  MEMBER("peak_pss_bytes", peak_pss, 0),
                                                  MEMBER("peak_gpu_bytes", peak_gpu, 0)};
    unsigned sign = lw_collected_is_timed(kind) ? 0 : SAVED_SIGNED;
    const struct saved_member of_calls[] = {
        MEMBER("count", calls.count, SAVED_REQUIRED),
        MEMBER("total", calls.total, sign),
        MEMBER("self", calls.self, kind == LW_COLLECTED_SCOPE ? 0 : SAVED_OR_ZERO),
        MEMBER("first_count", calls.first_count, SAVED_OR_ZERO),
        MEMBER("first_total", calls.first_total, SAVED_OR_ZERO),
        MEMBER("first_self", calls.first_self, SAVED_OR_ZERO),
        MEMBER("warm_count", calls.warm_count, SAVED_OR_ZERO),
        MEMBER("warm_total", calls.warm_total, sign | SAVED_OR_ZERO),
        MEMBER("warm_self", calls.warm_self, SAVED_OR_ZERO),
        MEMBER("p99", calls.p99, sign)};
    read_columns(reader, object, runs, count, of_runs, SAVED_LENGTH(of_runs));
    read_columns(reader, saved_object(reader, object, "calls"), runs, count, of_calls,
                 SAVED_LENGTH(of_calls));
    const struct json_value *ended = saved_array(reader, object, "runs");
    for (size_t i = 0; i < count; i++) {
        runs[i].count =
            kind == LW_COLLECTED_PHASE
                ? (uint64_t)saved_integer_of(reader, json_item(ended, i), "runs", SAVED_REQUIRED)
                : (uint64_t)fmin(runs[i].calls.count, 0x1p63);
        if (kind == LW_COLLECTED_SCOPE)
            runs[i].time_ns = runs[i].calls.self;
    }
}

static const struct json_value *rounds_of(struct saved_reader *reader, const struct json_value *row)
{
    return saved_array(reader, saved_object(reader, row, "runs"), "round");
}

static void read_rounds(struct saved_reader *reader, const struct json_value *rounds,
                        size_t timed_runs, struct lw_repeat *runs)
{
    for (size_t i = 0; i < json_length(rounds); i++) {
        int64_t round = saved_integer_of(reader, json_item(rounds, i), "round", 0);
        runs[i].round = (uint32_t)round;
        if ((uint64_t)round >= timed_runs || (i > 0 && runs[i].round <= runs[i - 1].round))
            saved_refuse(reader, "round", "an array of rising indexes into \"run_ns\"");
    }
}

static void read_names(struct saved_reader *reader, const struct json_value *row,
                       struct lw_candidate *candidate)
{
    const char *kinds[LW_COLLECTED_KINDS];
    for (enum lw_collected_kind kind = 0; kind < LW_COLLECTED_KINDS; kind++)
        kinds[kind] = lw_collected_kind_name(kind);
    const char *wanted = "the index of an earlier scope";
    size_t index = candidate->collected_count++;
    struct lw_collected *named = &candidate->collected[index];
    named->kind = SAVED_CHOICE(reader, row, "kind", kinds, LW_COLLECTED_SCOPE);
    named->name = saved_text(reader, row, "name", SAVED_REQUIRED);
    named->set = saved_text(reader, row, "set", 0);
    named->parent = saved_index(reader, row, "parent", index, wanted);
    if (named->parent != LW_NO_INDEX &&
        (named->kind != LW_COLLECTED_SCOPE ||
         candidate->collected[named->parent].kind != LW_COLLECTED_SCOPE))
        saved_refuse(reader, "parent", wanted);
}

void saved_read_collected(struct saved_reader *reader, const struct json_value *rows,
                          struct lw_candidate *candidate)
{
    size_t row_count = json_length(rows), run_count = 0;
    for (size_t i = 0; i < row_count; i++)
        run_count += json_length(rounds_of(reader, json_item(rows, i)));
    candidate->collected = saved_allocate(reader, row_count, sizeof *candidate->collected);
    struct lw_repeat *runs = saved_allocate(reader, run_count, sizeof *runs);
    candidate->collected_store = runs;
    for (size_t i = 0; runs && candidate->collected && i < row_count; i++) {
        const struct json_value *row = json_item(rows, i), *rounds = rounds_of(reader, row);
        read_names(reader, row, candidate);
        read_rounds(reader, rounds, candidate->runs.count, runs);
        read_figures(reader, saved_object(reader, row, "runs"), candidate->collected[i].kind, runs,
                     json_length(rounds));
        candidate->collected[i].runs = (struct lw_repeats){runs, json_length(rounds)};
        runs += json_length(rounds);
    }
}
