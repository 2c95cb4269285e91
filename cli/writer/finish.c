/* Turns what a source added into a file for each process. */
#include "cli/memory.h"
#include "cli/writer/threads.h"

#include "base/hash.h"
#include "os/os.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* The lowest number that no other process has. */
static void number_processes(struct writer *writer)
{
    struct lw_index taken = {0};
    for (size_t i = 0; i < writer->process_count; i++)
        memory_place(&taken, (uint64_t)writer->processes[i].pid, 0);
    int64_t pid = 0;
    for (size_t i = 0; i < writer->process_count; i++) {
        if (writer->processes[i].pid != WRITER_NO_ID)
            continue;
        while (lw_index_get(&taken, (uint64_t)++pid) != UINT32_MAX)
            ;
        writer->processes[i].pid = pid;
    }
    lw_index_free(&taken);
}

struct stream_place {
    int32_t device;
    int64_t number;
    struct added_stream *stream;
};

static int compare_streams(const void *left, const void *right)
{
    const struct stream_place *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* Tracks are shown by id, so those that lack one follow their process's threads. */
static void number_tracks(struct writer *writer)
{
    for (size_t i = 0; i < writer->thread_count; i++)
        if (writer->threads[i].track.id == WRITER_NO_ID)
            writer->threads[i].track.id =
                ++writer->processes[writer->threads[i].process].highest_thread_id;
    struct stream_place *places = memory_zeroed(writer->stream_count, sizeof *places);
    for (size_t i = 0; i < writer->stream_count; i++) {
        struct added_stream *stream = &writer->streams[i];
        places[i] =
            (struct stream_place){writer->devices[stream->device].index, stream->number, stream};
    }
    qsort(places, writer->stream_count, sizeof *places, compare_streams);
    for (size_t i = 0; i < writer->stream_count; i++) {
        struct writer_track *track = &places[i].stream->track;
        writer_process process = writer->devices[places[i].stream->device].process;
        track->id = ++writer->processes[process].highest_thread_id;
        char name[64];
        snprintf(name, sizeof name, "GPU %" PRId32 " stream %" PRId64, places[i].device,
                 places[i].number);
        track_rename(track, name);
    }
    free(places);
}

static void join_devices(struct writer *writer)
{
    for (size_t i = 0; i < writer->device_count; i++) {
        const struct added_device *device = &writer->devices[i];
        struct added_process *process = &writer->processes[device->process];
        process->has_devices = true;
        extent_widen(&process->extent, device->extent.start, device->extent.end);
    }
}

static struct lw_anchor anchor_at(const struct writer *writer, int64_t time)
{
    return (struct lw_anchor){(uint64_t)time, time, time + writer->wall_ns_of_zero};
}

static struct lw_header header_of(const struct writer *writer, const struct added_process *process)
{
    static uint64_t files;
    struct lw_header header = writer->header;
    memcpy(header.magic, LW_MAGIC, sizeof header.magic);
    header.version = LW_FORMAT_VERSION;
    header.header_bytes = sizeof header;
    header.required_features = LW_FEATURE_WRITTEN;
    const uint64_t identity[] = {(uint64_t)lw_os_wall_ns(), (uint64_t)getpid(), files++};
    header.file_id = header.process_key = lw_hash_bytes(identity, sizeof identity, 0);
    header.pid = process->pid;
    header.clock = LW_CLOCK_MONOTONIC;
    header.started = header.calibrated = anchor_at(writer, process->extent.start);
    header.latest[0] = anchor_at(writer, process->extent.end);
    header.exited = true;
    header.cpu_ns = header.cpu_before_ns = header.peak_rss = header.kernel_peak_rss = -1;
    return header;
}

static void write_note(struct writer_file *file, enum lw_record_type type, const char *key,
                       const char *text)
{
    file_add_record(file, type, key, strlen(key) + 1, text);
}

static void write_description(const struct writer *writer, const struct added_process *process,
                              struct writer_file *file)
{
    const char *command = writer_name_text(writer, process->command);
    char *hidden = memory_need(lw_without_secrets(command, strlen(command), NULL));
    file_add_record(file, LW_RECORD_ARGUMENTS, NULL, 0, hidden);
    free(hidden);
    for (size_t i = 0; i < writer->note_count; i++)
        write_note(file, writer->notes[i].type, writer->notes[i].key, writer->notes[i].text);
}

static void warn_of_calls(struct writer_file *file, const char *code, uint64_t calls,
                          const char *what)
{
    if (!calls)
        return;
    char *message = memory_format("In process %" PRId64 ", %" PRIu64 " call%s %s", file->header.pid,
                                  calls, calls == 1 ? "" : "s", what);
    write_note(file, LW_RECORD_WARNING, code, message);
    free(message);
}

static void write_warnings(const struct threads *threads, struct writer_file *file)
{
    static_assert(MOST_LEVELS == 1000 && MOST_PATHS == 250000, "the messages give them");
    warn_of_calls(file, "too_deep", threads->too_deep,
                  "lay more than 1,000 levels deep. That time counts as the scope's above.");
    warn_of_calls(file, "merged_names", threads->paths.merged_calls,
                  "came after the first 250,000 paths, and went to '(other names)'. The timeline "
                  "has each under its own name.");
    warn_of_calls(file, "overlapping_calls", threads->overlaps,
                  "overlapped another on the same thread, and neither held the other. What ran "
                  "while both were open is shown under the later one.");
}

/* `item` is the next event, if `*has_item`. Returns 0 or an errno. */
static int write_process(struct writer *writer, writer_process handle, struct sorted_item *item,
                         bool *has_item)
{
    const struct added_process *process = &writer->processes[handle];
    struct writer_file file = {.header = header_of(writer, process)};
    struct timeline timeline = {.writer = writer, .file = &file};
    struct threads threads = {.timeline = &timeline};
    file_create(&file, writer->folder);
    devices_read(&threads.devices, &timeline, handle);
    for (; *has_item && item->group == handle; *has_item = sorter_next(&writer->events, item))
        threads_play(&threads, item);
    threads_end(&threads);
    paths_write(&threads.paths, writer, &file);
    devices_write(&threads.devices, &threads.paths, &timeline);
    write_description(writer, process, &file);
    write_warnings(&threads, &file);
    paths_free(&threads.paths);
    lw_index_free(&timeline.labels);
    return file_close(&file);
}

int writer_error(const struct writer *writer)
{
    if (writer->has_too_many_tracks)
        return EOVERFLOW;
    return writer->events.error ? writer->events.error : writer->work.error;
}

int writer_finish(struct writer *writer)
{
    join_devices(writer);
    number_processes(writer);
    number_tracks(writer);
    sorter_rewind(&writer->events);
    struct sorted_item item;
    bool has_item = sorter_next(&writer->events, &item);
    int error = 0;
    for (writer_process i = 0; i < writer->process_count && !error && !writer_error(writer); i++)
        if (writer->processes[i].extent.start <= writer->processes[i].extent.end)
            error = write_process(writer, i, &item, &has_item);
    error = error ? error : writer_error(writer);
    writer_abandon(writer);
    return error;
}
