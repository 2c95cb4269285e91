/* Which members of a trace are read, and where each value goes. */
#ifndef LW_CLI_IMPORT_FIELDS_H
#define LW_CLI_IMPORT_FIELDS_H

#include "cli/import/event.h"

/* What a value is, by the key before it and the object or array around it. */
enum trace_field {
    FIELD_OTHER,
    FIELD_TRACE,
    FIELD_EVENTS,
    FIELD_EVENT,
    FIELD_PHASE,
    FIELD_NAME,
    FIELD_CATEGORY,
    FIELD_PID,
    FIELD_TID,
    FIELD_START,
    FIELD_LENGTH,
    FIELD_ID,
    FIELD_ID2,
    FIELD_GLOBAL_ID,
    FIELD_ARGUMENTS,
    FIELD_GIVEN_NAME,
    FIELD_UNENDED,
    FIELD_SAMPLES,
    FIELD_SAMPLE,
    FIELD_BASE_NS,
    FIELD_BASE_US,
    FIELD_HOST,
    FIELD_RUNTIME_VERSION,
    FIELD_DRIVER_VERSION,
    FIELD_JOB,
    FIELD_RANK,
    FIELD_RANKS,
    FIELD_BACKEND,
    FIELD_DEVICES,
    FIELD_DEVICE,
    FIELD_DEVICE_ID,
    FIELD_DEVICE_NAME,
    FIELD_FIRST_ARGUMENT /* Then each trace_argument. */
};

enum trace_field field_of_key(enum trace_field object, const char *key, size_t length);
enum trace_field field_of_item(enum trace_field array);

/* Each takes a string or a number alike, as text. */
void field_store(struct trace_event *event, struct trace_header *header, enum trace_field field,
                 const char *text, size_t length);
void field_store_value(struct trace_event *event, const char *key, const char *text, size_t length);

void field_copy_text(char *to, size_t size, const char *text, size_t length);

void trace_event_clear(struct trace_event *event);

#endif
