#include "profile/read/written.h"

#include "profile/builder/scopes.h"
#include "profile/read/tally.h"

#include <stdlib.h>

struct reader {
    struct lw_builder *builder;
    struct lw_file *file;
};

static uint32_t scope_of(const struct reader *reader, lw_ref node)
{
    return lw_index_get(&reader->builder->scopes_by_node, node);
}

static bool read_device(struct reader *reader, const struct lw_device_record *record, size_t bytes)
{
    struct lw_builder *builder = reader->builder;
    if (bytes < sizeof *record || record->gap_count > LW_DEVICE_GAPS)
        return false;
    struct lw_device *device =
        LW_BUILDER_PUSH(builder, builder->profile->devices, builder->profile->device_count);
    if (!device)
        return true;
    *device =
        (struct lw_device){.process = builder->process,
                           .index = record->index,
                           .name = lw_builder_text(builder, record->name, sizeof record->name),
                           .streams = record->streams,
                           .window_ns = (double)record->window_ns,
                           .busy_ns = (double)record->busy_ns,
                           .compute_ns = (double)record->compute_ns,
                           .communication_ns = (double)record->communication_ns,
                           .copy_ns = (double)record->copy_ns,
                           .hidden_ns = (double)record->hidden_ns,
                           .gap_count = record->gap_count};
    for (size_t i = 0; i < device->gap_count; i++) {
        const struct lw_gap_entry *gap = &record->gaps[i];
        /* A wall time, until the timeline's origin is known. */
        device->gaps[i] = (struct lw_idle_gap){lw_file_ns_from(reader->file, gap->start, 0),
                                               (double)gap->length_ns, scope_of(reader, gap->scope),
                                               (double)gap->scope_ns, gap->was_queued};
    }
    return true;
}

static bool read_work(struct reader *reader, const struct lw_device_work_record *record,
                      size_t bytes)
{
    struct lw_builder *builder = reader->builder;
    struct lapwing_profile *profile = builder->profile;
    if (bytes <= sizeof *record || record->kind >= LW_WORK_KINDS)
        return false;
    const char *name = lw_builder_text(builder, record->name, bytes - sizeof *record);
    if (builder->out_of_memory)
        return true;
    struct lw_keyed_array work = {.index = &builder->work,
                                  .count = &profile->work_count,
                                  .array = (void *)&profile->work,
                                  .item_bytes = sizeof *profile->work};
    bool is_new;
    uint32_t at = lw_builder_place(builder, work,
                                   (uint64_t)record->kind << 32 | lw_strings_id(name), &is_new);
    if (is_new) {
        profile->work[at] = (struct lw_device_work){.name = name, .kind = record->kind};
        lw_summary_init(&profile->work[at].time);
    }
    if (at != LW_NO_INDEX)
        lw_tally_read(builder, reader->file, &record->tally, 0, LW_NODE_DURATIONS,
                      &profile->work[at].time);
    return true;
}

static bool read_launches(struct reader *reader, const struct lw_launches_entry *entries,
                          size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof *entries; i++) {
        uint32_t at = scope_of(reader, entries[i].scope);
        if (at == LW_NO_INDEX)
            return false;
        bool is_main =
            lw_index_get(&reader->builder->worker_nodes, entries[i].scope) == LW_NO_INDEX;
        lw_add_to_scope(
            reader->builder, at, is_main ? LW_MAIN : LW_WORKERS,
            &(struct lw_scope_addition){.launches = entries[i].count,
                                        .device_self_ns = (double)entries[i].device_ns});
    }
    return true;
}

/* Returns false if the payload makes no sense. */
static bool read_payload(struct reader *reader, uint32_t type, const void *payload, size_t bytes)
{
    return type == LW_RECORD_DEVICE        ? read_device(reader, payload, bytes)
           : type == LW_RECORD_DEVICE_WORK ? read_work(reader, payload, bytes)
           : type == LW_RECORD_LAUNCHES    ? read_launches(reader, payload, bytes)
                                           : true;
}

bool lw_read_concurrent(struct lw_builder *builder, const struct lw_concurrent_entry *entries,
                        size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof *entries; i++) {
        if (entries[i].caller == LW_NO_INDEX)
            return false;
        builder->out_of_memory |= lw_index_get_or_put(&builder->callers_by_node, entries[i].node,
                                                      entries[i].caller) == LW_NO_INDEX;
    }
    return true;
}

void lw_read_written_records(struct lw_builder *builder, struct lw_file *file)
{
    struct reader reader = {.builder = builder, .file = file};
    for (size_t i = 0; i < builder->late_record_count && !builder->out_of_memory; i++) {
        const struct lw_late_record *record = &builder->late_records[i];
        file->missed |= !read_payload(&reader, record->type, record->payload, record->bytes);
    }
    free(builder->late_records);
    builder->late_records = NULL;
    builder->late_record_count = 0;
    lw_index_free(&builder->scopes_by_node);
    lw_index_free(&builder->worker_nodes);
    lw_index_free(&builder->callers_by_node);
}
