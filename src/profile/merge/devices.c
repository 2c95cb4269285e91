#include "profile/merge/devices.h"

#include <stdlib.h>
#include <string.h>

struct ranked_device {
    int64_t rank;
    struct lw_device device;
};

static int compare_devices(const void *left, const void *right)
{
    const struct ranked_device *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->device.process != b->device.process)
        return a->device.process < b->device.process ? -1 : 1;
    return (a->device.index > b->device.index) - (a->device.index < b->device.index);
}

static void order_devices(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    struct ranked_device *sorted = calloc(profile->device_count + 1, sizeof *sorted);
    builder->out_of_memory |= !sorted;
    if (!sorted)
        return;
    for (size_t i = 0; i < profile->device_count; i++)
        sorted[i] = (struct ranked_device){profile->processes[profile->devices[i].process].rank,
                                           profile->devices[i]};
    qsort(sorted, profile->device_count, sizeof *sorted, compare_devices);
    for (size_t i = 0; i < profile->device_count; i++) {
        struct lw_device *device = &profile->devices[i];
        *device = sorted[i].device;
        for (struct lw_idle_gap *gap = device->gaps; gap < device->gaps + device->gap_count; gap++)
            gap->start_ns =
                (int64_t)((uint64_t)gap->start_ns - (uint64_t)profile->timeline.origin_wall_ns);
    }
    free(sorted);
}

static int compare_work(const void *left, const void *right)
{
    const struct lw_device_work *a = left, *b = right;
    if (a->time.total != b->time.total)
        return a->time.total > b->time.total ? -1 : 1;
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : (int)a->kind - (int)b->kind;
}

void lw_order_work(struct lapwing_profile *profile)
{
    if (profile->work_count)
        qsort(profile->work, profile->work_count, sizeof *profile->work, compare_work);
}

void lw_finish_devices(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    if (!profile->work_count && !profile->device_count)
        return;
    order_devices(builder);
    lw_order_work(profile);
    lw_sum_device_times(profile);
}

void lw_sum_device_times(struct lapwing_profile *profile)
{
    for (size_t i = profile->scope_count; i-- > 0;) {
        struct lw_scope *scope = &profile->scopes[i];
        scope->device_ns += scope->device_self_ns;
        if (scope->parent != LW_NO_INDEX)
            profile->scopes[scope->parent].device_ns += scope->device_ns;
    }
}
