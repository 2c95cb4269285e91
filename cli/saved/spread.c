/* How a figure varies: histograms, percentiles and repeats. */
#include "cli/saved/reader.h"

#include "render/data/reasons.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct saved_percentiles saved_of_scope = {{"p50_ns", "p90_ns", "p99_ns"}, 0};
const struct saved_percentiles saved_of_durations = {{"p50", "p90", "p99"}, 0};
const struct saved_percentiles saved_of_values = {{"p50", "p90", "p99"}, SAVED_SIGNED};

void saved_read_percentiles(struct saved_reader *reader, const struct json_value *row,
                            const struct saved_percentiles *of, struct lw_spread *spread)
{
    static const double fractions[] = {0.5, 0.9, 0.99};
    double *values[] = {&spread->p50, &spread->p90, &spread->p99};
    /* The report shows only which percentiles the timed calls were too few for. */
    uint64_t timed = spread->estimated && isnan(spread->min) ? 0 : spread->count;
    for (size_t i = 0; i < SAVED_LENGTH(values); i++) {
        const char *key = of->keys[i];
        *values[i] = saved_number_of(reader, json_member(row, key), key, of->flags);
        while (lw_percentile_has_enough(fractions[i], (double)timed) &&
               saved_is_null_because(row, key, LW_FEW_VALUES_REASON))
            timed /= 2;
    }
    spread->untimed = spread->count - timed;
}

static int compare_bins(const void *left, const void *right)
{
    const struct lw_bin *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

static bool make_bins(struct saved_reader *reader, struct lw_distribution *distribution,
                      size_t count)
{
    distribution->bins = count ? saved_allocate(reader, count, sizeof *distribution->bins) : NULL;
    distribution->length = distribution->capacity = distribution->bins ? (uint32_t)count : 0;
    return distribution->bins;
}

/* The values stay as they were saved, which the grid would move. */
void saved_read_histogram(struct saved_reader *reader, const struct json_value *bins,
                          struct lw_distribution *distribution)
{
    if (!make_bins(reader, distribution, json_length(bins)))
        return;
    for (size_t i = 0; i < distribution->length; i++) {
        const struct json_value *bin = json_item(bins, i);
        double ns = saved_number_of(reader, json_item(bin, 0), "histogram", 0);
        double count = saved_number_of(reader, json_item(bin, 1), "histogram", 0);
        if (isnan(ns) || !(count < 0x1p63))
            saved_refuse(reader, "histogram", "an array of [nanoseconds, count] pairs");
        else
            distribution->bins[i] = (struct lw_bin){ns, (uint64_t)count};
    }
    qsort(distribution->bins, distribution->length, sizeof *distribution->bins, compare_bins);
}

static void keep_percentiles(struct saved_reader *reader, const struct lw_spread *spread,
                             struct lw_summary *summary)
{
    const struct lw_bin bins[] = {{spread->p50, 50}, {spread->p90, 40}, {spread->p99, 10}};
    summary->only_percentiles = summary->count > 0;
    if (!isnan(spread->p50) && make_bins(reader, &summary->distribution, SAVED_LENGTH(bins)))
        memcpy(summary->distribution.bins, bins, sizeof bins);
}

void saved_read_distribution(struct saved_reader *reader, const struct json_value *row,
                             const struct saved_percentiles *of, struct lw_summary *summary)
{
    struct lw_spread spread = {
        .count = summary->count, .min = summary->min, .estimated = summary->estimated};
    saved_read_percentiles(reader, row, of, &spread);
    summary->untimed = spread.untimed;
    summary->histogram_lost = saved_is_null_because(row, of->keys[0], LW_NO_ROOM_REASON);
    const struct json_value *bins = saved_array(reader, row, "histogram");
    if (!bins)
        keep_percentiles(reader, &spread, summary);
    else if (summary->count)
        saved_read_histogram(reader, bins, &summary->distribution);
}

bool saved_read_calls(struct saved_reader *reader, const struct json_value *row,
                      struct lw_calls *calls)
{
#define MEMBER(field, flags) SAVED_MEMBER(#field, lw_calls, field, flags)
    static const struct saved_member members[] = {MEMBER(count, SAVED_OR_ZERO),
                                                  MEMBER(total, SAVED_SIGNED),
                                                  MEMBER(self, SAVED_OR_ZERO),
                                                  MEMBER(first_count, SAVED_OR_ZERO),
                                                  MEMBER(first_total, SAVED_OR_ZERO),
                                                  MEMBER(first_self, SAVED_OR_ZERO),
                                                  MEMBER(p99, SAVED_SIGNED),
                                                  MEMBER(warm_count, SAVED_OR_ZERO),
                                                  MEMBER(warm_total, SAVED_SIGNED | SAVED_OR_ZERO),
                                                  MEMBER(warm_self, SAVED_OR_ZERO)};
#undef MEMBER
    const struct json_value *object = saved_object(reader, row, "calls");
    *calls = (struct lw_calls){.p99 = NAN};
    if (object)
        SAVED_FILL(reader, object, calls, members);
    return object;
}

static void read_repeat(struct saved_reader *reader, const struct json_value *item,
                        enum saved_repeats_of of, struct lw_repeat *repeat)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("cpu_ns", lw_repeat, cpu_ns, 0),
        SAVED_MEMBER("peak_rss_bytes", lw_repeat, peak_rss, 0),
        SAVED_MEMBER("peak_pss_bytes", lw_repeat, peak_pss, 0),
        SAVED_MEMBER("peak_gpu_bytes", lw_repeat, peak_gpu, 0)};
    bool of_usage = of == SAVED_OF_USAGE, of_phase = of == SAVED_OF_PHASES;
    SAVED_FILL(reader, item, repeat, members);
    repeat->started_ns = saved_start(reader, item);
    repeat->count = saved_count(reader, item, of_usage ? "processes" : of_phase ? "runs" : "count");
    repeat->time_ns = saved_number(reader, item,
                                   of_usage   ? "wall_ns"
                                   : of_phase ? "p50_ns"
                                              : "self_ns");
    if (saved_read_calls(reader, item, &repeat->calls) || of_usage || !repeat->count)
        return;
    /* An earlier release's. scopes.c knows the total of a scope with no children. */
    repeat->calls.count = (double)repeat->count;
    repeat->calls.total = of_phase ? repeat->calls.count * repeat->time_ns : NAN;
    repeat->calls.self = of == SAVED_OF_SCOPES ? repeat->time_ns : 0;
}

struct lw_repeats saved_read_repeats(struct saved_reader *reader, const struct json_value *row,
                                     enum saved_repeats_of of)
{
    const struct json_value *items = saved_objects(reader, row, "repeats");
    struct lw_repeats repeats = {0};
    for (; repeats.count < json_length(items); repeats.count++) {
        struct lw_repeat *repeat =
            SAVED_PUSH(reader, reader->profile->repeat_store, reader->repeat_count);
        if (!repeat)
            break;
        if (!reader->first_repeats_plus_one[of])
            reader->first_repeats_plus_one[of] = reader->repeat_count;
        read_repeat(reader, json_item(items, repeats.count), of, repeat);
    }
    return repeats;
}

static void link_repeats(struct saved_reader *reader, enum saved_repeats_of of,
                         struct lw_repeats *repeats)
{
    if (!repeats->count)
        return;
    repeats->list = &reader->profile->repeat_store[reader->first_repeats_plus_one[of] - 1];
    reader->first_repeats_plus_one[of] += repeats->count;
}

void saved_link_repeats(struct saved_reader *reader)
{
    struct lapwing_profile *profile = reader->profile;
    link_repeats(reader, SAVED_OF_USAGE, &profile->repeats);
    for (size_t i = 0; i < profile->phase_count; i++)
        link_repeats(reader, SAVED_OF_PHASES, &profile->phases[i].repeats);
    for (size_t i = 0; i < profile->scope_count; i++)
        link_repeats(reader, SAVED_OF_SCOPES, &profile->scopes[i].repeats);
    for (size_t i = 0; i < profile->stat_count; i++)
        link_repeats(reader, SAVED_OF_STATS, &profile->stats[i].repeats);
    for (size_t i = 0; i < profile->counter_count; i++)
        link_repeats(reader, SAVED_OF_COUNTERS, &profile->counters[i].repeats);
}
