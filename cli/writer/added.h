/* What a source has added. Internal to cli/writer. */
#ifndef LW_CLI_WRITER_ADDED_H
#define LW_CLI_WRITER_ADDED_H

#include "cli/writer/sorter.h"
#include "cli/writer/track.h"
#include "cli/writer/writer.h"

#include "base/string_pool.h"

/* The `kind` of an item in `events`, whose `group` is its process and `track` its thread. */
enum item_kind {
    ITEM_CALL,
    ITEM_NUMBERED_CALL, /* `value` is its number. */
    ITEM_LAUNCH,        /* `value` is its id. */
    ITEM_SPAN,
    ITEM_INSTANT,
    ITEM_COUNTER, /* `value` is a double's bits. */
    ITEM_KIND_MASK = 15,
    ITEM_UNENDED = 16,
    ITEM_DELEGATED = 32,
    ITEM_GIVES_WAY = 128,
    /* An item in `work` has an lw_work_kind instead, and its stream as its `track`. */
    ITEM_HAS_LAUNCH = 64
};

/* From the first event's start to the last one's end. It is empty while `start` is past `end`. */
struct extent {
    int64_t start, end;
};

#define EMPTY_EXTENT ((struct extent){INT64_MAX, INT64_MIN})

static inline void extent_widen(struct extent *extent, int64_t start, int64_t end)
{
    extent->start = start < extent->start ? start : extent->start;
    extent->end = end > extent->end ? end : extent->end;
}

struct added_process {
    int64_t pid;
    writer_name command;
    bool names_delegating_threads;
    int64_t highest_thread_id;
    struct extent extent;
    bool has_devices;
};

struct added_thread {
    writer_process process;
    bool has_children_first, delegates;
    struct writer_track track;
};

struct added_device {
    writer_process process;
    int32_t index;
    char name[LW_DEVICE_NAME_BYTES];
    struct extent extent;
};

struct added_stream {
    writer_device device;
    int64_t number;
    struct writer_track track;
};

/* A fact or a warning. */
struct added_note {
    enum lw_record_type type;
    char *key, *text;
};

struct writer {
    char *folder;
    struct lw_strings names;
    struct sorter events, work;
    int64_t serial;
    bool has_too_many_tracks;

    struct added_process *processes;
    struct added_thread *threads;
    struct added_device *devices;
    struct added_stream *streams;
    struct added_note *notes;
    size_t process_count, thread_count, device_count, stream_count, note_count;

    struct lw_header header; /* What every file's starts as. */
    int64_t wall_ns_of_zero;
};

bool writer_thread_delegates(const struct writer *writer, writer_thread handle);

#endif
