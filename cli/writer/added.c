/* Takes what a source adds. */
#include "cli/writer/added.h"

#include "cli/memory.h"

#include "format/name.h"
#include "stats/histogram.h"

enum {
    LONGEST_NAME = 64 << 10
};

struct writer *writer_open(const char *folder)
{
    struct writer *writer = memory_need(calloc(1, sizeof *writer));
    writer->events.folder = writer->work.folder = writer->folder = memory_need(strdup(folder));
    writer->header = (struct lw_header){.rank = -1, .is_undated = true};
    return writer;
}

void writer_abandon(struct writer *writer)
{
    sorter_free(&writer->events);
    sorter_free(&writer->work);
    lw_strings_free(&writer->names);
    for (size_t i = 0; i < writer->note_count; i++) {
        free(writer->notes[i].key);
        free(writer->notes[i].text);
    }
    free(writer->notes);
    free(writer->streams);
    free(writer->devices);
    free(writer->threads);
    free(writer->processes);
    free(writer->folder);
    free(writer);
}

writer_name writer_add_name(struct writer *writer, const char *text, size_t length)
{
    if (length > LONGEST_NAME)
        length = lw_text_kept_length(text, LONGEST_NAME);
    const char *kept = lw_strings_keep(&writer->names, text, length);
    if (!kept)
        memory_ran_out();
    return lw_strings_id(kept);
}

const char *writer_name_text(const struct writer *writer, writer_name name)
{
    return writer->names.texts[name];
}

void writer_set_date(struct writer *writer, int64_t wall_ns_of_zero)
{
    writer->header.is_undated = false;
    writer->wall_ns_of_zero = wall_ns_of_zero;
}

void writer_set_host(struct writer *writer, const char *host)
{
    snprintf(writer->header.host, sizeof writer->header.host, "%s", host);
}

void writer_set_rank(struct writer *writer, int32_t rank, uint32_t job_size)
{
    writer->header.rank = rank;
    writer->header.job_size = job_size;
}

static void add_note(struct writer *writer, enum lw_record_type type, const char *key,
                     const char *text)
{
    *MEMORY_PUSH(writer->notes, writer->note_count) = (struct added_note){
        type, memory_need(strdup(key)), memory_need(lw_without_secrets(text, strlen(text), NULL))};
}

void writer_add_fact(struct writer *writer, const char *key, const char *value)
{
    add_note(writer, LW_RECORD_FACT, key, lw_is_secret_fact(key, value) ? LW_SECRET_MASK : value);
}

void writer_add_warning(struct writer *writer, const char *code, const char *message)
{
    add_note(writer, LW_RECORD_WARNING, code, message);
}

writer_process writer_add_process(struct writer *writer, int64_t pid, writer_name command)
{
    *MEMORY_PUSH(writer->processes, writer->process_count) =
        (struct added_process){.pid = pid, .command = command, .extent = EMPTY_EXTENT};
    return (writer_process)writer->process_count - 1;
}

void writer_rename_process(struct writer *writer, writer_process process, writer_name command)
{
    writer->processes[process].command = command;
}

writer_thread writer_add_thread(struct writer *writer, writer_process process, int64_t id)
{
    writer_thread thread = (writer_thread)writer->thread_count;
    writer->has_too_many_tracks |= thread > SORTED_TRACK_LIMIT;
    *MEMORY_PUSH(writer->threads, writer->thread_count) =
        (struct added_thread){.process = process, .track.id = id};
    struct added_process *owner = &writer->processes[process];
    if (id > owner->highest_thread_id)
        owner->highest_thread_id = id;
    return thread;
}

void writer_rename_thread(struct writer *writer, writer_thread thread, writer_name name)
{
    const char *text = writer_name_text(writer, name);
    char *hidden = memory_need(lw_without_secrets(text, strlen(text), NULL));
    track_rename(&writer->threads[thread].track, hidden); /* A cut could hide what marks one. */
    free(hidden);
}

void writer_set_delegating(struct writer *writer, writer_thread thread)
{
    writer->threads[thread].delegates = true;
    writer->processes[writer->threads[thread].process].names_delegating_threads = true;
}

bool writer_thread_delegates(const struct writer *writer, writer_thread handle)
{
    const struct added_thread *thread = &writer->threads[handle];
    const struct added_process *process = &writer->processes[thread->process];
    return process->names_delegating_threads ? thread->delegates : thread->track.id == process->pid;
}

void writer_set_children_first(struct writer *writer, writer_thread thread)
{
    writer->threads[thread].has_children_first = true;
}

static void add_event(struct writer *writer, writer_thread thread, unsigned kind,
                      struct sorted_item item)
{
    item.group = writer->threads[thread].process;
    item.order = item.order < 0 ? -++writer->serial : ++writer->serial;
    item.track = thread & SORTED_TRACK_LIMIT;
    item.kind = kind & UINT8_MAX;
    extent_widen(&writer->processes[item.group].extent, item.start, item.end);
    sorter_add(&writer->events, &item);
}

void writer_add_call(struct writer *writer, writer_thread thread, const struct writer_call *call)
{
    unsigned kind = call->is_launch     ? ITEM_LAUNCH
                    : call->is_numbered ? ITEM_NUMBERED_CALL
                                        : ITEM_CALL;
    add_event(writer, thread,
              kind | (call->is_unended ? ITEM_UNENDED : 0) |
                  (call->is_delegated ? ITEM_DELEGATED : 0) |
                  (call->gives_way ? ITEM_GIVES_WAY : 0),
              (struct sorted_item){.start = call->start,
                                   .end = call->end,
                                   .order = call->is_outer ? -1 : 1,
                                   .value = call->is_launch ? call->launch : call->number,
                                   .name = call->name});
}

void writer_add_span(struct writer *writer, writer_thread thread, writer_name name, int64_t start,
                     int64_t end, bool is_unended)
{
    add_event(writer, thread, ITEM_SPAN | (is_unended ? ITEM_UNENDED : 0),
              (struct sorted_item){.start = start, .end = is_unended ? start : end, .name = name});
}

void writer_add_instant(struct writer *writer, writer_thread thread, writer_name name, int64_t time)
{
    add_event(writer, thread, ITEM_INSTANT,
              (struct sorted_item){.start = time, .end = time, .name = name});
}

void writer_set_counter(struct writer *writer, writer_thread thread, writer_name name, int64_t time,
                        double value)
{
    add_event(writer, thread, ITEM_COUNTER,
              (struct sorted_item){
                  .start = time, .end = time, .value = lw_real_bits(value), .name = name});
}

writer_device writer_add_device(struct writer *writer, int32_t index)
{
    *MEMORY_PUSH(writer->devices, writer->device_count) =
        (struct added_device){.process = WRITER_NONE, .index = index, .extent = EMPTY_EXTENT};
    return (writer_device)writer->device_count - 1;
}

void writer_give_device(struct writer *writer, writer_device device, writer_process process,
                        const char *name)
{
    writer->devices[device].process = process;
    snprintf(writer->devices[device].name, LW_DEVICE_NAME_BYTES, "%s", name);
}

writer_stream writer_add_stream(struct writer *writer, writer_device device, int64_t number)
{
    writer->has_too_many_tracks |= writer->stream_count > SORTED_TRACK_LIMIT;
    *MEMORY_PUSH(writer->streams, writer->stream_count) =
        (struct added_stream){.device = device, .number = number};
    return (writer_stream)writer->stream_count - 1;
}

void writer_add_work(struct writer *writer, writer_stream stream, const struct writer_work *work)
{
    writer_device device = writer->streams[stream].device;
    extent_widen(&writer->devices[device].extent, work->start, work->end);
    sorter_add(&writer->work,
               &(struct sorted_item){
                   .group = device,
                   .start = work->start,
                   .end = work->end,
                   .order = ++writer->serial,
                   .value = work->launch,
                   .name = work->name,
                   .track = stream & SORTED_TRACK_LIMIT,
                   .kind = (work->kind | (work->has_launch ? ITEM_HAS_LAUNCH : 0)) & UINT8_MAX});
}
