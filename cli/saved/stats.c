/* Stats and counters. */
#include "cli/saved/reader.h"

#include <math.h>
#include <stdlib.h>

/* A stat, or one of its threads. */
static struct lw_spread read_spread(struct saved_reader *reader, const struct json_value *row,
                                    bool of_values)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("count", lw_spread, count, 0),
        SAVED_MEMBER("total", lw_spread, total, SAVED_SIGNED),
        SAVED_MEMBER("min", lw_spread, min, SAVED_SIGNED),
        SAVED_MEMBER("max", lw_spread, max, SAVED_SIGNED),
        SAVED_MEMBER("estimated", lw_spread, estimated, 0)};
    struct lw_spread spread = {0};
    SAVED_FILL(reader, row, &spread, members);
    if (of_values)
        return spread;
    spread.total = saved_number(reader, row, "total");
    /* Only the mean shows the time of recursive calls. */
    double mean = saved_number(reader, row, "mean"), count = (double)spread.count;
    if (islessgreater(mean, round(spread.total / count)))
        spread.nested = mean * count - spread.total;
    return spread;
}

static void read_summary(struct saved_reader *reader, const struct json_value *row, bool of_values,
                         struct lw_summary *summary)
{
    struct lw_spread spread = read_spread(reader, row, of_values);
    *summary = (struct lw_summary){.count = spread.count,
                                   .total = spread.total,
                                   .min = spread.min,
                                   .max = spread.max,
                                   .nested = spread.nested,
                                   .estimated = spread.estimated};
    saved_read_distribution(reader, row, of_values ? &saved_of_values : &saved_of_durations,
                            summary);
}

static void read_thread(struct saved_reader *reader, const struct json_value *row,
                        struct lw_stat *stat)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("process", lw_stat_thread, process, 0),
        SAVED_MEMBER("thread_id", lw_stat_thread, thread_id, SAVED_OR_ZERO),
        SAVED_MEMBER("thread_name", lw_stat_thread, thread_name, 0),
        SAVED_MEMBER("slow", lw_stat_thread, slow, 0)};
    struct lw_stat_thread *thread = SAVED_PUSH(reader, stat->threads, stat->thread_count);
    if (!thread)
        return;
    SAVED_FILL(reader, row, thread, members);
    thread->spread = read_spread(reader, row, stat->of_values);
    saved_read_percentiles(reader, row, stat->of_values ? &saved_of_values : &saved_of_durations,
                           &thread->spread);
}

static void read_calls_of_values(struct saved_reader *reader, const struct json_value *row,
                                 const struct lw_summary *values, struct lw_calls *calls)
{
    if (!saved_read_calls(reader, row, calls) && values->count)
        *calls =
            (struct lw_calls){.count = (double)values->count, .total = values->total, .p99 = NAN};
}

void saved_read_stat(struct saved_reader *reader, const struct json_value *row)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("set", lw_stat, set, 0),
        SAVED_MEMBER("name", lw_stat, name, SAVED_REQUIRED),
        SAVED_MEMBER("open", lw_stat, open, 0),
        SAVED_MEMBER("slow", lw_stat, slow, 0),
        SAVED_MEMBER("added", lw_stat, added, 0),
        SAVED_MEMBER("added_ns", lw_stat, added_ns, 0),
        SAVED_MEMBER("workers_added", lw_stat, workers_added, 0),
        SAVED_MEMBER("workers_added_ns", lw_stat, workers_added_ns, SAVED_OR_ZERO),
        SAVED_MEMBER("only_scopes", lw_stat, only_scopes, 0)};
    static const char *const units[] = {"ns"};
    struct lw_stat *stat = SAVED_PUSH(reader, reader->profile->stats, reader->profile->stat_count);
    if (!stat)
        return;
    SAVED_FILL(reader, row, stat, members);
    stat->of_values = SAVED_CHOICE(reader, row, "unit", units, true);
    read_summary(reader, row, stat->of_values, &stat->summary);
    if (stat->of_values) {
        stat->added_ns = 0;
        read_calls_of_values(reader, row, &stat->summary, &stat->calls);
    } else {
        saved_read_calls(reader, row, &stat->calls);
    }
    stat->repeats = saved_read_repeats(reader, row, SAVED_OF_STATS);
    const struct json_value *threads = saved_objects(reader, row, "threads");
    for (size_t i = 0; i < json_length(threads); i++)
        read_thread(reader, json_item(threads, i), stat);
}

void saved_read_counter(struct saved_reader *reader, const struct json_value *row)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("name", lw_counter, name, SAVED_REQUIRED),
        SAVED_MEMBER("last", lw_counter, last, SAVED_SIGNED)};
    struct lw_counter *counter =
        SAVED_PUSH(reader, reader->profile->counters, reader->profile->counter_count);
    if (!counter)
        return;
    SAVED_FILL(reader, row, counter, members);
    read_summary(reader, row, true, &counter->values);
    read_calls_of_values(reader, row, &counter->values, &counter->calls);
    counter->repeats = saved_read_repeats(reader, row, SAVED_OF_COUNTERS);
}

/* What the flat list has under one of the profile's strings. */
struct of_scopes {
    double total_ns;
    uint64_t count;
};

static struct of_scopes *sum_by_name(struct saved_reader *reader)
{
    const struct lapwing_profile *profile = reader->profile;
    struct of_scopes *names = saved_allocate(reader, profile->strings->count, sizeof *names);
    for (size_t i = 0; names && i < profile->flat_count; i++) {
        struct of_scopes *name = &names[lw_strings_id(profile->flat[i].name)];
        name->count += profile->flat[i].time.count;
        name->total_ns += profile->flat[i].time.total;
    }
    return names;
}

/* An earlier release's report does not say which of a stat's durations are its scopes'. */
static void infer_added(struct lw_stat *stat, struct of_scopes scopes)
{
    stat->added = stat->summary.count > scopes.count ? stat->summary.count - scopes.count : 0;
    stat->added_ns = stat->added ? fmax(stat->summary.total - scopes.total_ns, 0) : 0;
    stat->only_scopes = !*stat->set && scopes.count && !stat->added && !stat->slow;
    if (stat->calls.count == 0 && stat->added)
        stat->calls =
            (struct lw_calls){.count = (double)stat->added, .total = stat->added_ns, .p99 = NAN};
}

static void settle_stat(struct saved_reader *reader, struct lw_stat *stat)
{
    saved_settle_name(reader, &stat->set);
    saved_settle_name(reader, &stat->name);
    for (size_t i = 0; i < stat->thread_count; i++) {
        saved_settle_name(reader, &stat->threads[i].thread_name);
        if (stat->threads[i].process >= reader->profile->process_count)
            saved_refuse(reader, "process", "the index of a process");
    }
}

void saved_finish_stats(struct saved_reader *reader)
{
    struct lapwing_profile *profile = reader->profile;
    for (size_t i = 0; i < profile->stat_count; i++)
        settle_stat(reader, &profile->stats[i]);
    struct of_scopes *names = reader->builder.out_of_memory ? NULL : sum_by_name(reader);
    for (size_t i = 0; names && i < profile->stat_count; i++)
        if (isnan(profile->stats[i].added_ns))
            infer_added(&profile->stats[i], names[lw_strings_id(profile->stats[i].name)]);
    free(names);
}
