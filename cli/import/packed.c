#include "cli/import/packed.h"

#include <string.h>

#define NUMBERS_BYTES offsetof(struct trace_event, category)

static char *put(char *to, const void *from, size_t bytes)
{
    return (char *)memcpy(to, from, bytes) + bytes;
}

static const char *get(const char *from, void *to, size_t bytes)
{
    memcpy(to, from, bytes);
    return from + bytes;
}

/* Most are empty. */
static char *put_text(char *to, const char *text)
{
    return *text ? stpcpy(to, text) + 1 : put(to, "", 1);
}

static const char *get_text(const char *from, char *text)
{
    return *from ? from + (stpcpy(text, from) - text) + 1 : get(from, text, 1);
}

bool packed_events_add(struct packed_events *packed, const struct trace_event *event)
{
    if (packed->size + sizeof *event > sizeof packed->bytes)
        return false;
    char *at = put(packed->bytes + packed->size, event, NUMBERS_BYTES);
    at = put_text(put_text(put_text(at, event->category), event->id), event->given_name);
    at = put_text(put_text(at, event->pid_text), event->tid_text);
    if (event->value_count)
        at = put(at, event->values, event->value_count * sizeof *event->values);
    packed->size = (size_t)(put(at, event->name, event->name_length + 1) - packed->bytes);
    return true;
}

size_t packed_events_read(const struct packed_events *packed, size_t offset,
                          struct trace_event *event)
{
    const char *at = get(packed->bytes + offset, event, NUMBERS_BYTES);
    at = get_text(get_text(get_text(at, event->category), event->id), event->given_name);
    at = get_text(get_text(at, event->pid_text), event->tid_text);
    if (event->value_count)
        at = get(at, event->values, event->value_count * sizeof *event->values);
    return (size_t)(get(at, event->name, event->name_length + 1) - packed->bytes);
}
