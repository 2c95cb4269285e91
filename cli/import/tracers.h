/* What particular tracers mean by their events, beyond what the format says. */
#ifndef LW_CLI_IMPORT_TRACERS_H
#define LW_CLI_IMPORT_TRACERS_H

#include "cli/import/event.h"
#include "cli/import/skipped.h"

#include "format/device.h"

/* What a slice or an instant is. */
struct meaning {
    enum skip_reason skip;
    bool is_work; /* On a device. A kernel counts as compute: see tracer_kernel_kind. */
    enum lw_work_kind work;
    bool is_delegated, is_numbered, is_step_work, gives_way;
    uint32_t number;
};

/* Leaving PyTorch's profiler ends a last step in which nothing ran. It must not count as one. */
#define TRACER_EMPTY_STEP "ProfilerStep (empty)"

/* It also takes out of the event's name what would keep equal calls apart. */
struct meaning tracer_interpret(struct trace_event *event);

enum lw_work_kind tracer_kernel_kind(const char *name);

/* The device and the stream that work ran on. */
int32_t tracer_device_index(const struct trace_event *event);
int64_t tracer_stream_number(const struct trace_event *event);

/* The part of a thread's given name that does not repeat its id. */
const char *tracer_thread_name(const struct trace_event *event, size_t *length);

/* Whether the event shows that its thread ran a forward pass. */
bool tracer_is_of_forward_thread(const struct trace_event *event);

/* Whether an instant gives an allocator's total, and if so the counter's name. */
bool tracer_names_memory(const struct trace_event *event, char name[static TRACE_WORD_BYTES]);

#endif
