/* From a trace's pids and tids to the writer's processes, threads, devices and streams. */
#ifndef LW_CLI_IMPORT_TRACKS_H
#define LW_CLI_IMPORT_TRACKS_H

#include "cli/import/event.h"
#include "cli/writer/writer.h"

#include "base/index.h"

struct imported_thread {
    writer_process process;
    int64_t latest_start, latest_end;
    int64_t children_first; /* How many more of its calls came after a child than before one. */
};

struct imported_process {
    bool has_calls, has_launches;
};

/* Set the first two, and zero the rest. The arrays go by the writer's handles. */
struct tracks {
    struct writer *writer;
    writer_name default_command;
    struct imported_process *processes;
    struct imported_thread *threads;
    struct imported_device *devices;
    size_t process_count, thread_count, device_count;
    struct lw_index by_pid, by_tid, by_device, by_stream;
};

/* Equal for the events of one thread. */
uint64_t tracks_thread_key(const struct trace_event *event);

/* Each finds or adds the event's. */
writer_process tracks_process(struct tracks *tracks, const struct trace_event *event);
writer_thread tracks_thread(struct tracks *tracks, const struct trace_event *event);
writer_stream tracks_stream(struct tracks *tracks, const struct trace_event *event);

/* Gives each device its name and the process that used it. False if a device could have been any
 * of several processes'. It then stands alone. */
bool tracks_give_devices(struct tracks *tracks, const struct trace_header *header);

void tracks_free(struct tracks *tracks);

#endif
