#include "profile/merge/gpus.h"

#include "base/hash.h"
#include "base/integer.h"
#include "profile/gpu_label.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_places(const struct lw_gpu_watch *left, const struct lw_gpu_watch *right)
{
    int order = strcmp(left->host, right->host);
    order = order ? order : lw_compare_integers(left->index, right->index);
    return order ? order : lw_compare_integers(left->instance, right->instance);
}

/* Containers number and name one machine's cards differently, so the UUID decides if there is one.
 */
static int compare_cards(const struct lw_gpu_watch *left, const struct lw_gpu_watch *right)
{
    return *left->uuid || *right->uuid ? strcmp(left->uuid, right->uuid)
                                       : compare_places(left, right);
}

static int compare_watches(const void *left, const void *right)
{
    const struct lw_gpu_watch *first = left;
    const struct lw_gpu_watch *second = right;
    int order = compare_cards(first, second);
    return order ? order
                 : lw_compare_integers(first->totals.first_wall_ns, second->totals.first_wall_ns);
}

/* The watches of one card. The earliest says where it is. */
struct group {
    struct lw_gpu_watch *watches;
    size_t count;
};

static int compare_groups(const void *left, const void *right)
{
    const struct lw_gpu_watch *first = ((const struct group *)left)->watches;
    const struct lw_gpu_watch *second = ((const struct group *)right)->watches;
    int order = compare_places(first, second);
    return order ? order : strcmp(first->uuid, second->uuid);
}

struct card {
    struct lw_gpu_sum figures[LW_GPU_FIGURES];
    const char *unknown[LW_GPU_FIGURES];
    double watched_ns;
};

static void add_peaks(struct card *card, const struct lw_gpu_watch *watch)
{
    for (size_t i = 0; i < LW_GPU_FIGURES; i++) {
        card->figures[i].readings |= watch->totals.figures[i].readings;
        card->figures[i].peak = fmax(card->figures[i].peak, watch->totals.figures[i].peak);
        card->unknown[i] = card->unknown[i] ? card->unknown[i] : watch->unknown[i];
    }
}

static void add_sums(struct card *card, const struct lw_gpu_watch *watch)
{
    card->watched_ns += fmax((double)watch->totals.watched_ns, 0);
    for (size_t i = 0; i < LW_GPU_FIGURES; i++) {
        card->figures[i].sum += fmax(watch->totals.figures[i].sum, 0);
        card->figures[i].covered_ns += fmax(watch->totals.figures[i].covered_ns, 0);
    }
}

/* Pollers that overlap saw the same joules, so only the longest of them adds to the sums. */
static struct card merge(const struct lw_gpu_watch *watches, size_t count)
{
    struct card card = {0};
    const struct lw_gpu_watch *longest = watches;
    int64_t until = watches->totals.last_wall_ns;
    for (const struct lw_gpu_watch *watch = watches; watch < watches + count; watch++) {
        add_peaks(&card, watch);
        if (watch > watches && watch->totals.first_wall_ns >= until) {
            add_sums(&card, longest);
            longest = watch;
        } else if (watch->totals.watched_ns > longest->totals.watched_ns) {
            longest = watch;
        }
        until = watch->totals.last_wall_ns > until ? watch->totals.last_wall_ns : until;
    }
    add_sums(&card, longest);
    return card;
}

static struct lw_figure peak_of(const struct card *card, enum lw_gpu_figure figure)
{
    if (!card->figures[figure].readings)
        return (struct lw_figure){NAN, card->unknown[figure]};
    return (struct lw_figure){card->figures[figure].peak, NULL};
}

static struct lw_figure over_time(const struct card *card, enum lw_gpu_figure figure)
{
    const struct lw_gpu_sum *sum = &card->figures[figure];
    if (!(sum->covered_ns > 0))
        return (struct lw_figure){NAN, card->unknown[figure] ? card->unknown[figure]
                                                             : "it takes two samples"};
    if (figure == LW_GPU_ENERGY)
        return (struct lw_figure){sum->sum, NULL};
    return (struct lw_figure){fmin(sum->sum / sum->covered_ns, sum->peak), NULL};
}

/* A process's memory is unknown in a container until it first has some, which is no fault. */
static void warn_of_gaps(struct lw_builder *builder, const struct card *card, const char *label)
{
    for (size_t i = 0; i < LW_GPU_FIGURES; i++)
        if (i != LW_GPU_PROCESS_MEMORY && card->figures[i].readings && card->unknown[i]) {
            lw_builder_warn(builder, "gpu_gap",
                            "GPU %s could not be read for part of the time (%s), and its figures "
                            "cover the rest. Run nvidia-smi to see its state.",
                            label, card->unknown[i]);
            return;
        }
}

/* In containers every card may be number 0. Such twins are neighbours among the sorted groups. */
static const char *label_of(struct lw_builder *builder, const struct group *groups, size_t count,
                            size_t at)
{
    const struct lw_gpu_watch *own = groups[at].watches;
    size_t length = 0;
    for (size_t other = at ? at - 1 : 0; other <= at + 1 && other < count; other++) {
        if (other == at || compare_places(own, groups[other].watches) != 0)
            continue;
        size_t needed = lw_gpu_uuid_length(own->uuid, groups[other].watches->uuid);
        length = needed > length ? needed : length;
    }
    struct lw_gpu_label label = lw_gpu_label(own->index, own->instance, own->uuid, length);
    return lw_builder_text(builder, label.text, sizeof label.text);
}

static void add_gpu(struct lw_builder *builder, struct group group, const char *label)
{
    const struct lw_gpu_watch *watches = group.watches;
    struct card card = merge(watches, group.count);
    warn_of_gaps(builder, &card, label);
    for (size_t i = 0; i < group.count; i++)
        group.watches[i].gpu = builder->profile->gpu_count;
    struct lw_gpu *gpu =
        LW_BUILDER_PUSH(builder, builder->profile->gpus, builder->profile->gpu_count);
    if (!gpu)
        return;
    *gpu = (struct lw_gpu){.uuid = watches->uuid,
                           .name = watches->name,
                           .host = watches->host,
                           .index = watches->index,
                           .instance = watches->instance,
                           .label = label,
                           .watched_ns = card.watched_ns,
                           .total_memory = peak_of(&card, LW_GPU_TOTAL_MEMORY),
                           .reserved_memory = peak_of(&card, LW_GPU_RESERVED_MEMORY),
                           .peak_memory = peak_of(&card, LW_GPU_MEMORY),
                           .mean_memory = over_time(&card, LW_GPU_MEMORY),
                           .peak_process_memory = peak_of(&card, LW_GPU_PROCESS_MEMORY),
                           .peak_utilization = peak_of(&card, LW_GPU_UTILIZATION),
                           .mean_utilization = over_time(&card, LW_GPU_UTILIZATION),
                           .peak_memory_utilization = peak_of(&card, LW_GPU_MEMORY_UTILIZATION),
                           .mean_memory_utilization = over_time(&card, LW_GPU_MEMORY_UTILIZATION),
                           .peak_watts = peak_of(&card, LW_GPU_POWER),
                           .mean_watts = over_time(&card, LW_GPU_POWER),
                           .joules = over_time(&card, LW_GPU_ENERGY)};
}

static void note_if_live(const struct lapwing_profile *profile, const struct lw_gpu_watch *watch,
                         const struct lw_series *series, const char *figure)
{
    struct lw_gpu *gpu = &profile->gpus[watch->gpu];
    const struct {
        const char *name;
        enum lw_gpu_figure figure;
        const struct lw_series **live;
    } kinds[] = {{"memory", LW_GPU_MEMORY, &gpu->live_memory},
                 {"utilization", LW_GPU_UTILIZATION, &gpu->live_utilization},
                 {"power", LW_GPU_POWER, &gpu->live_watts}};
    if (series->beside == LW_NO_INDEX ||
        profile->processes[series->beside].state != LW_PROCESS_RUNNING)
        return;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const struct lw_series *rival = *kinds[i].live;
        if (strcmp(figure, kinds[i].name) == 0 &&
            !(watch->totals.outdated >> kinds[i].figure & 1) &&
            (!rival || series->points[series->point_count - 1].end_ns >
                           rival->points[rival->point_count - 1].end_ns))
            *kinds[i].live = series;
    }
}

/* A series is named for its card's number as its own poller saw it, and now gets the label. */
static void claim_series(struct lw_builder *builder, const struct lw_index *watches,
                         struct lw_series *series)
{
    const char *number = strncmp(series->name, "gpu ", 4) == 0 ? series->name + 4 : "";
    size_t length = strcspn(number, " ");
    uint32_t at = number[length]
                      ? lw_index_get(watches, lw_hash_bytes(number, length, series->file_id))
                      : LW_NO_INDEX;
    if (at == LW_NO_INDEX)
        return;
    const struct lw_gpu_watch *watch = &builder->gpu_watches[at];
    const char *figure = number + length + 1;
    note_if_live(builder->profile, watch, series, figure);
    char name[160];
    snprintf(name, sizeof name, "gpu %s %s", builder->profile->gpus[watch->gpu].label, figure);
    series->name = lw_builder_text(builder, name, sizeof name);
    series->gpu_uuid = *watch->uuid ? watch->uuid : NULL;
}

static void claim_all_series(struct lw_builder *builder)
{
    struct lw_index watches = {0};
    for (size_t i = 0; i < builder->gpu_watch_count; i++) {
        const struct lw_gpu_watch *watch = &builder->gpu_watches[i];
        struct lw_gpu_label number = lw_gpu_label(watch->index, watch->instance, "", 0);
        uint64_t key = lw_hash_bytes(number.text, strlen(number.text), watch->file_id);
        builder->out_of_memory |= lw_index_get_or_put(&watches, key, i) == LW_NO_INDEX;
    }
    for (size_t i = 0; i < builder->profile->series_count && !builder->out_of_memory; i++)
        claim_series(builder, &watches, &builder->profile->series[i]);
    lw_index_free(&watches);
}

void lw_finish_gpus(struct lw_builder *builder)
{
    struct lw_gpu_watch *watches = builder->gpu_watches;
    size_t count = builder->gpu_watch_count, group_count = 0;
    struct group *groups = count ? calloc(count, sizeof *groups) : NULL;
    builder->out_of_memory |= count && !groups;
    if (!groups)
        return;
    qsort(watches, count, sizeof *watches, compare_watches);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && compare_cards(&watches[first], &watches[end]) == 0)
            end++;
        groups[group_count++] = (struct group){&watches[first], end - first};
    }
    qsort(groups, group_count, sizeof *groups, compare_groups);
    for (size_t i = 0; i < group_count; i++)
        add_gpu(builder, groups[i], label_of(builder, groups, group_count, i));
    free(groups);
    claim_all_series(builder);
}
