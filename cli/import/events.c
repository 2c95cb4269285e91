#include "cli/import/events.h"

#include "cli/import/tracers.h"
#include "cli/memory.h"

#include <string.h>

enum {
    FOREIGN_AFTER = 1000 /* Items, none of which is an event. */
};

void events_begin(struct events *events, struct writer *writer, const char *folder,
                  const char *default_command)
{
    *events = (struct events){
        .tracks = {writer, writer_add_name(writer, default_command, strlen(default_command))},
        .slices = {&events->tracks, &events->skipped, {.folder = folder}},
        .latest_ns = INT64_MIN};
}

static writer_name add_name(struct events *events, const char *text)
{
    return writer_add_name(events->tracks.writer, text, strlen(text));
}

static void take_metadata(struct events *events, const struct trace_event *event)
{
    struct tracks *tracks = &events->tracks;
    if (!*event->given_name)
        return;
    if (strcmp(event->name, "process_name") == 0) {
        writer_rename_process(tracks->writer, tracks_process(tracks, event),
                              add_name(events, event->given_name));
    } else if (strcmp(event->name, "thread_name") == 0) {
        size_t length;
        const char *name = tracer_thread_name(event, &length);
        writer_rename_thread(tracks->writer, tracks_thread(tracks, event),
                             writer_add_name(tracks->writer, name, length));
    }
}

static void set_counter(struct events *events, const struct trace_event *event, const char *name,
                        double value)
{
    events->moments++;
    writer_set_counter(events->tracks.writer, tracks_thread(&events->tracks, event),
                       add_name(events, name), event->start_ns, value);
}

/* Each value is a counter, named for the event, its id and the value's key. */
static void take_counter(struct events *events, const struct trace_event *event)
{
    events->skipped.counts[SKIP_BAD_VALUE] +=
        event->lost_values + (!event->lost_values && !event->value_count);
    for (const struct trace_value *at = event->values; at < event->values + event->value_count;
         at++) {
        bool needs_key = strcmp(at->key, "value") != 0 && strcmp(at->key, event->name) != 0;
        char *name = memory_format("%s%s%s%s%s", event->name, *event->id ? " " : "", event->id,
                                   needs_key ? " " : "", needs_key ? at->key : "");
        set_counter(events, event, name, at->value);
        free(name);
    }
}

static enum skip_reason take_instant(struct events *events, struct trace_event *event)
{
    char counter[TRACE_WORD_BYTES];
    struct meaning meaning = tracer_interpret(event);
    if (meaning.skip || meaning.is_work)
        return meaning.skip ? meaning.skip : SKIP_DEVICE_MARK;
    if (tracer_names_memory(event, counter)) {
        set_counter(events, event, counter, (double)event->arguments[ARGUMENT_ALLOCATED]);
        return SKIP_NONE;
    }
    events->moments++;
    writer_add_instant(events->tracks.writer, tracks_thread(&events->tracks, event),
                       add_name(events, event->name), event->start_ns);
    return SKIP_NONE;
}

static enum skip_reason take_timed(struct events *events, struct trace_event *event)
{
    char phase = event->phase;
    int64_t length = phase == 'X' && event->length_ns != TRACE_ABSENT ? event->length_ns : 0;
    if (!trace_is_known(event->start_ns) || length < 0 ||
        length > WRITER_TIME_LIMIT - event->start_ns)
        return SKIP_BAD_TIME;
    if (event->start_ns + length > events->latest_ns)
        events->latest_ns = event->start_ns + length;
    if (phase == 'X')
        slices_add_complete(&events->slices, event);
    else if (phase == 'C')
        take_counter(events, event);
    else if (strchr("BEbeSF", phase))
        slices_add_edge(&events->slices, event, strchr("EeF", phase), !strchr("BE", phase));
    else
        return take_instant(events, event);
    return SKIP_NONE;
}

static enum skip_reason take(struct events *events, struct trace_event *event)
{
    char phase = (char)(event->phase ? event->phase : '?');
    if (phase == 'X' || strchr("BEbeSFCiInRTp", phase))
        return take_timed(events, event);
    if (tracer_is_of_forward_thread(event))
        writer_set_delegating(events->tracks.writer, tracks_thread(&events->tracks, event));
    if (phase == 'M')
        take_metadata(events, event);
    return phase == 'M'                ? SKIP_NONE
           : strchr("stf", phase)      ? SKIP_FLOW
           : phase == 'P'              ? SKIP_SAMPLE
           : phase == 'c'              ? SKIP_PROFILER_MARK
           : strchr("NODVv()=", phase) ? SKIP_OBJECT
                                       : SKIP_UNKNOWN;
}

bool events_are_of_a_trace(const struct events *events)
{
    return events->skipped.counts[SKIP_UNKNOWN] < events->items;
}

bool events_take(void *context, struct trace_event *event)
{
    struct events *events = context;
    events->items++;
    events->skipped.counts[take(events, event)]++;
    return (events->items < FOREIGN_AFTER || events_are_of_a_trace(events)) &&
           !writer_error(events->tracks.writer) && !events->slices.edges.error;
}

void events_free(struct events *events)
{
    slices_free(&events->slices);
    tracks_free(&events->tracks);
}
