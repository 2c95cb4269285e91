/* Traced GPUs, and the work that ran on them. */
#include "cli/saved/reader.h"

#include <math.h>

static void read_gap(struct saved_reader *reader, const struct json_value *row,
                     struct lw_idle_gap *gap)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("start_ns", lw_idle_gap, start_ns, SAVED_REQUIRED | SAVED_SIGNED),
        SAVED_MEMBER("length_ns", lw_idle_gap, length_ns, SAVED_REQUIRED),
        SAVED_MEMBER("scope_ns", lw_idle_gap, scope_ns, 0),
        SAVED_MEMBER("was_queued", lw_idle_gap, was_queued, 0)};
    SAVED_FILL(reader, row, gap, members);
    gap->scope =
        saved_index(reader, row, "scope", reader->profile->scope_count, "the index of a scope");
    if (gap->scope == LW_NO_INDEX && saved_reason(reader, row, "scope"))
        gap->scope_ns = NAN;
}

void saved_read_device(struct saved_reader *reader, const struct json_value *row)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("name", lw_device, name, 0),
        SAVED_MEMBER("index", lw_device, index, SAVED_OR_ZERO),
        SAVED_MEMBER("streams", lw_device, streams, 0)};
    struct lapwing_profile *profile = reader->profile;
    struct lw_device *device = SAVED_PUSH(reader, profile->devices, profile->device_count);
    if (!device)
        return;
    SAVED_FILL(reader, row, device, members);
    saved_fill_figures(reader, row, device, lw_device_figures);
    const char *wanted = "the index of a process";
    device->process = saved_index(reader, row, "process", profile->process_count, wanted);
    if (device->process == LW_NO_INDEX)
        saved_refuse(reader, "process", wanted);
    const struct json_value *gaps = saved_objects(reader, row, "idle_gaps");
    for (size_t i = 0; i < json_length(gaps) && i < LW_DEVICE_GAPS; i++)
        read_gap(reader, json_item(gaps, i), &device->gaps[device->gap_count++]);
}

static void read_work(struct saved_reader *reader, const struct json_value *row,
                      enum lw_work_kind usual_kind)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("name", lw_device_work, name, SAVED_REQUIRED),
        SAVED_MEMBER("count", lw_device_work, time.count, 0),
        SAVED_MEMBER("total_ns", lw_device_work, time.total, SAVED_REQUIRED),
        SAVED_MEMBER("min_ns", lw_device_work, time.min, 0),
        SAVED_MEMBER("max_ns", lw_device_work, time.max, 0)};
    struct lw_device_work *work =
        SAVED_PUSH(reader, reader->profile->work, reader->profile->work_count);
    if (!work)
        return;
    SAVED_FILL(reader, row, work, members);
    work->kind = SAVED_CHOICE(reader, row, "kind", lw_work_kinds, usual_kind);
    saved_read_distribution(reader, row, &saved_of_scope, &work->time);
}

void saved_read_kernel(struct saved_reader *reader, const struct json_value *row)
{
    read_work(reader, row, LW_WORK_COMPUTE);
}

void saved_read_copy(struct saved_reader *reader, const struct json_value *row)
{
    read_work(reader, row, LW_WORK_COPY);
}
