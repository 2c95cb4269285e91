#include "cli/import/tracks.h"

#include "cli/import/tracers.h"
#include "cli/memory.h"

#include "base/hash.h"

struct imported_device {
    writer_process process; /* That of its events' pid, which in PyTorch's traces is the index. */
    int32_t index;
};

static uint64_t pair_key(uint64_t first, uint64_t second)
{
    return lw_hash_mix(first) + second;
}

uint64_t tracks_thread_key(const struct trace_event *event)
{
    return pair_key(event->pid.key, event->tid.key);
}

static writer_name name_of(struct tracks *tracks, const char *text)
{
    return writer_add_name(tracks->writer, text, strlen(text));
}

writer_process tracks_process(struct tracks *tracks, const struct trace_event *event)
{
    writer_process process = memory_place(&tracks->by_pid, event->pid.key, tracks->process_count);
    if (process < tracks->process_count)
        return process;
    MEMORY_PUSH(tracks->processes, tracks->process_count)->has_calls = false;
    bool is_text = event->pid.number == TRACE_ABSENT;
    return writer_add_process(tracks->writer, is_text ? WRITER_NO_ID : event->pid.number,
                              *event->pid_text ? name_of(tracks, event->pid_text)
                                               : tracks->default_command);
}

writer_thread tracks_thread(struct tracks *tracks, const struct trace_event *event)
{
    writer_thread thread =
        memory_place(&tracks->by_tid, tracks_thread_key(event), tracks->thread_count);
    if (thread < tracks->thread_count)
        return thread;
    writer_process process = tracks_process(tracks, event);
    *MEMORY_PUSH(tracks->threads, tracks->thread_count) =
        (struct imported_thread){process, INT64_MIN, INT64_MIN, 0};
    bool is_text = event->tid.number == TRACE_ABSENT;
    writer_add_thread(tracks->writer, process, is_text ? WRITER_NO_ID : event->tid.number);
    if (is_text)
        writer_rename_thread(tracks->writer, thread, name_of(tracks, event->tid_text));
    return thread;
}

static writer_device device_of(struct tracks *tracks, const struct trace_event *event)
{
    int32_t index = tracer_device_index(event);
    writer_device device = memory_place(
        &tracks->by_device, pair_key(event->pid.key, (uint64_t)index), tracks->device_count);
    if (device < tracks->device_count)
        return device;
    writer_process process = tracks_process(tracks, event);
    *MEMORY_PUSH(tracks->devices, tracks->device_count) = (struct imported_device){process, index};
    return writer_add_device(tracks->writer, index);
}

writer_stream tracks_stream(struct tracks *tracks, const struct trace_event *event)
{
    writer_device device = device_of(tracks, event);
    int64_t number = tracer_stream_number(event);
    size_t count = tracks->by_stream.count;
    writer_stream stream =
        memory_place(&tracks->by_stream, pair_key(device, (uint64_t)number), count);
    return stream < count ? stream : writer_add_stream(tracks->writer, device, number);
}

static const char *device_name(const struct trace_header *header, int32_t index)
{
    for (size_t i = 0; i < header->device_count; i++)
        if (header->devices[i].id == index)
            return header->devices[i].name;
    return "";
}

bool tracks_give_devices(struct tracks *tracks, const struct trace_header *header)
{
    size_t hosts = 0, launchers = 0;
    writer_process host = WRITER_NONE, launcher = WRITER_NONE;
    for (writer_process i = 0; i < tracks->process_count; i++) {
        hosts += tracks->processes[i].has_calls;
        launchers += tracks->processes[i].has_launches;
        host = tracks->processes[i].has_calls ? i : host;
        launcher = tracks->processes[i].has_launches ? i : launcher;
    }
    writer_process user = launchers == 1 ? launcher : hosts == 1 ? host : WRITER_NONE;
    bool is_certain = true;
    for (writer_device i = 0; i < tracks->device_count; i++) {
        const struct imported_device *device = &tracks->devices[i];
        bool is_own = user == WRITER_NONE || tracks->processes[device->process].has_launches;
        is_certain &= launchers < 2 || tracks->processes[device->process].has_launches;
        writer_give_device(tracks->writer, i, is_own ? device->process : user,
                           device_name(header, device->index));
    }
    return is_certain;
}

void tracks_free(struct tracks *tracks)
{
    free(tracks->processes);
    free(tracks->threads);
    free(tracks->devices);
    lw_index_free(&tracks->by_pid);
    lw_index_free(&tracks->by_tid);
    lw_index_free(&tracks->by_device);
    lw_index_free(&tracks->by_stream);
}
