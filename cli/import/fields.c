#include "cli/import/fields.h"

#include "cli/import/decimal.h"

#include "base/hash.h"
#include "format/name.h"

#include <math.h>
#include <stdlib.h>

enum {
    MICROSECONDS = 3 /* The digits from them to nanoseconds. */
};

#define IS(word) (length == sizeof(word) - 1 && memcmp(key, word, sizeof(word) - 1) == 0)
#define ARGUMENT(which) ((enum trace_field)(FIELD_FIRST_ARGUMENT + (which)))
#define COPY(to) field_copy_text(to, sizeof(to), text, length)

/* A gigabyte has fifty million keys, so these are comparisons of constants and not a table. */
static enum trace_field field_of_event(const char *key, size_t length)
{
    return IS("ph")     ? FIELD_PHASE
           : IS("ts")   ? FIELD_START
           : IS("id")   ? FIELD_ID
           : IS("pid")  ? FIELD_PID
           : IS("tid")  ? FIELD_TID
           : IS("cat")  ? FIELD_CATEGORY
           : IS("dur")  ? FIELD_LENGTH
           : IS("id2")  ? FIELD_ID2
           : IS("name") ? FIELD_NAME
           : IS("args") ? FIELD_ARGUMENTS
                        : FIELD_OTHER;
}

static enum trace_field field_of_arguments(const char *key, size_t length)
{
    return IS("name")              ? FIELD_GIVEN_NAME
           : IS("device")          ? ARGUMENT(ARGUMENT_DEVICE)
           : IS("stream")          ? ARGUMENT(ARGUMENT_STREAM)
           : IS("avg ms")          ? ARGUMENT(ARGUMENT_AVERAGE)
           : IS("unended")         ? FIELD_UNENDED
           : IS("Device Id")       ? ARGUMENT(ARGUMENT_DEVICE_ID)
           : IS("correlation")     ? ARGUMENT(ARGUMENT_CORRELATION)
           : IS("Device Type")     ? ARGUMENT(ARGUMENT_DEVICE_TYPE)
           : IS("Total Allocated") ? ARGUMENT(ARGUMENT_ALLOCATED)
                                   : FIELD_OTHER;
}

static enum trace_field field_of_trace(const char *key, size_t length)
{
    return IS("traceEvents")            ? FIELD_EVENTS
           : IS("samples")              ? FIELD_SAMPLES
           : IS("baseTimeNanoseconds")  ? FIELD_BASE_NS
           : IS("beginningOfTime")      ? FIELD_BASE_US
           : IS("host_name")            ? FIELD_HOST
           : IS("cuda_runtime_version") ? FIELD_RUNTIME_VERSION
           : IS("cuda_driver_version")  ? FIELD_DRIVER_VERSION
           : IS("distributedInfo")      ? FIELD_JOB
           : IS("deviceProperties")     ? FIELD_DEVICES
                                        : FIELD_OTHER;
}

enum trace_field field_of_key(enum trace_field object, const char *key, size_t length)
{
    switch (object) {
    case FIELD_EVENT:
        return field_of_event(key, length);
    case FIELD_ARGUMENTS:
        return field_of_arguments(key, length);
    case FIELD_ID2:
        return IS("local") ? FIELD_ID : IS("global") ? FIELD_GLOBAL_ID : FIELD_OTHER;
    case FIELD_TRACE:
        return field_of_trace(key, length);
    case FIELD_JOB:
        return IS("rank")         ? FIELD_RANK
               : IS("world_size") ? FIELD_RANKS
               : IS("backend")    ? FIELD_BACKEND
                                  : FIELD_OTHER;
    case FIELD_DEVICE:
        return IS("id") ? FIELD_DEVICE_ID : IS("name") ? FIELD_DEVICE_NAME : FIELD_OTHER;
    default:
        return FIELD_OTHER;
    }
}

enum trace_field field_of_item(enum trace_field array)
{
    return array == FIELD_EVENTS    ? FIELD_EVENT
           : array == FIELD_SAMPLES ? FIELD_SAMPLE
           : array == FIELD_DEVICES ? FIELD_DEVICE
                                    : FIELD_OTHER;
}

void field_copy_text(char *to, size_t size, const char *text, size_t length)
{
    length = length < size ? length : lw_text_kept_length(text, size - 1);
    memcpy(to, text, length);
    to[length] = '\0';
}

static int64_t number_of(const char *text, size_t length, int shift)
{
    int64_t value;
    return decimal_parse(text, length, shift, &value) ? value : TRACE_FAULTY;
}

/* A tool that knows only doubles writes 7 as 7.0. */
static bool is_whole(const char *text, size_t length)
{
    length -= length > 2 && memcmp(text + length - 2, ".0", 2) == 0 ? 2 : 0;
    for (size_t i = 0; i < length; i++)
        if (text[i] == '.' || (text[i] | ' ') == 'e')
            return false;
    return true;
}

static void store_id(struct trace_id *id, char *id_text, const char *text, size_t length)
{
    if (decimal_parse(text, length, 0, &id->number) && is_whole(text, length)) {
        id->key = (uint64_t)id->number;
        return;
    }
    id->number = TRACE_ABSENT;
    id->key = lw_hash_bytes(text, length, 0);
    field_copy_text(id_text, TRACE_WORD_BYTES, text, length);
}

static void store_in_header(struct trace_header *header, enum trace_field field, const char *text,
                            size_t length)
{
    if (field == FIELD_BASE_NS || field == FIELD_BASE_US)
        header->base_ns = number_of(text, length, field == FIELD_BASE_US ? MICROSECONDS : 0);
    else if (field == FIELD_RANK || field == FIELD_RANKS)
        *(field == FIELD_RANK ? &header->rank : &header->ranks) = number_of(text, length, 0);
    else if (field == FIELD_HOST)
        COPY(header->host);
    else if (field == FIELD_BACKEND)
        COPY(header->backend);
    else if (field == FIELD_RUNTIME_VERSION)
        COPY(header->runtime_version);
    else if (field == FIELD_DRIVER_VERSION)
        COPY(header->driver_version);
    else if (field == FIELD_DEVICE_ID)
        header->devices[header->device_count - 1].id = number_of(text, length, 0);
    else if (field == FIELD_DEVICE_NAME)
        COPY(header->devices[header->device_count - 1].name);
}

void field_store(struct trace_event *event, struct trace_header *header, enum trace_field field,
                 const char *text, size_t length)
{
    switch (field) {
    case FIELD_PHASE:
        event->phase = (char)(length == 1 ? *text : '?');
        break;
    case FIELD_NAME:
        COPY(event->name);
        event->name_length = strlen(event->name);
        break;
    case FIELD_CATEGORY:
        COPY(event->category);
        break;
    case FIELD_PID:
        store_id(&event->pid, event->pid_text, text, length);
        break;
    case FIELD_TID:
        store_id(&event->tid, event->tid_text, text, length);
        break;
    case FIELD_START:
        event->start_ns = number_of(text, length, MICROSECONDS);
        break;
    case FIELD_LENGTH:
        event->length_ns = number_of(text, length, MICROSECONDS);
        break;
    case FIELD_ID:
    case FIELD_GLOBAL_ID:
        event->has_global_id = field == FIELD_GLOBAL_ID;
        event->id_key = lw_hash_bytes(text, length, 0);
        COPY(event->id);
        break;
    case FIELD_GIVEN_NAME:
        COPY(event->given_name);
        break;
    default:
        if (field >= FIELD_FIRST_ARGUMENT)
            event->arguments[field - FIELD_FIRST_ARGUMENT] = number_of(text, length, 0);
        else
            store_in_header(header, field, text, length);
    }
}

void field_store_value(struct trace_event *event, const char *key, const char *text, size_t length)
{
    char number[TRACE_WORD_BYTES], *end;
    COPY(number);
    double value = strtod(number, &end);
    if (end == number || *end || length >= sizeof number || !isfinite(value) ||
        event->value_count == TRACE_COUNTER_VALUES) {
        event->lost_values++;
        return;
    }
    struct trace_value *slot = &event->values[event->value_count++];
    field_copy_text(slot->key, sizeof slot->key, key, strlen(key));
    slot->value = value;
}

void trace_event_clear(struct trace_event *event)
{
    event->phase = event->name[0] = event->category[0] = event->id[0] = event->given_name[0] = '\0';
    event->pid_text[0] = event->tid_text[0] = '\0';
    event->has_global_id = event->is_unended = false;
    event->start_ns = event->length_ns = TRACE_ABSENT;
    event->id_key = event->pid.key = event->tid.key = 0;
    event->pid.number = event->tid.number = 0;
    event->name_length = event->value_count = event->lost_values = 0;
    for (size_t i = 0; i < TRACE_ARGUMENTS; i++)
        event->arguments[i] = TRACE_ABSENT;
}
