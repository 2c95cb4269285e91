#include "cli/writer/track.h"

#include "cli/memory.h"

#include "format/name.h"

enum {
    HEAD_BYTES = sizeof(struct lw_chunk) + sizeof(struct lw_segment),
    CHUNK_SLOTS = (LW_LARGEST_CHUNK - HEAD_BYTES) / sizeof(struct lw_event)
};

void track_rename(struct writer_track *track, const char *name)
{
    memset(track->name, 0, sizeof track->name);
    memcpy(track->name, name, lw_text_kept_length(name, sizeof track->name - 1));
}

static void write_chunk(struct writer_track *track, struct writer_file *file)
{
    uint32_t count = (uint32_t)track->slot_count;
    lw_ref place = file_align(file, LW_REF_UNIT);
    struct lw_chunk chunk = {.next = file->header.timeline.chunks,
                             .bytes = (uint32_t)(HEAD_BYTES + count * sizeof *track->slots)};
    struct lw_segment segment = {
        .serial = place, .count = count, .capacity = count, .thread_id = track->id};
    memcpy(segment.thread_name, track->name, sizeof track->name);
    file_append(file, &chunk, sizeof chunk);
    file_append(file, &segment, sizeof segment);
    file_append(file, track->slots, count * sizeof *track->slots);
    file->header.timeline.chunks = place;
    file->header.timeline.limit += chunk.bytes;
    track->slot_count = 0;
}

static void add_slot(struct writer_track *track, struct lw_event slot)
{
    *MEMORY_PUSH(track->slots, track->slot_count) = slot;
}

void track_add_with_extra(struct writer_track *track, struct writer_file *file, lw_ref label,
                          int64_t start, uint64_t length_or_value, uint32_t lap)
{
    if (track->slot_count + 2 > CHUNK_SLOTS)
        write_chunk(track, file);
    add_slot(track, (struct lw_event){length_or_value, lap, 0});
    add_slot(track, (struct lw_event){(uint64_t)start, 0, label});
}

void track_add_slice(struct writer_track *track, struct writer_file *file, lw_ref label,
                     int64_t start, int64_t end)
{
    uint64_t length = (uint64_t)(end - start);
    if (length > UINT32_MAX) {
        track_add_with_extra(track, file, label, start, length, 0);
        return;
    }
    if (track->slot_count == CHUNK_SLOTS)
        write_chunk(track, file);
    add_slot(track, (struct lw_event){(uint64_t)start, (uint32_t)length, label});
}

void track_close(struct writer_track *track, struct writer_file *file)
{
    if (track->slot_count)
        write_chunk(track, file);
    free(track->slots);
    track->slots = NULL;
}
