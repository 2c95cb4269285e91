/* What the importer takes from a Chrome trace: each event, and the facts around their list. */
#ifndef LW_CLI_IMPORT_EVENT_H
#define LW_CLI_IMPORT_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TRACE_ABSENT INT64_MIN       /* A number that was missing or null, */
#define TRACE_FAULTY (INT64_MIN + 1) /* or that was no number, or out of range. */

enum {
    TRACE_NAME_BYTES = 64 << 10,
    TRACE_WORD_BYTES = 128,
    TRACE_COUNTER_VALUES = 64
};

static inline bool trace_is_known(int64_t number)
{
    return number > TRACE_FAULTY;
}

/* A pid or a tid. Text that is a whole number counts as that number. */
struct trace_id {
    int64_t number; /* TRACE_ABSENT for other text. */
    uint64_t key;   /* Equal for equal ids. */
};

/* The members of `args` that mean something to the importer. */
enum trace_argument {
    ARGUMENT_CORRELATION,
    ARGUMENT_DEVICE,
    ARGUMENT_STREAM,
    ARGUMENT_AVERAGE,   /* Of Clang's summaries. */
    ARGUMENT_ALLOCATED, /* This and the next two are of PyTorch's memory events. */
    ARGUMENT_DEVICE_TYPE,
    ARGUMENT_DEVICE_ID,
    TRACE_ARGUMENTS
};

/* Each text has a closing NUL, and is empty if it was missing. One that is too long is cut. */
struct trace_event {
    char phase; /* 0 if it has none. */
    bool has_global_id, is_unended;
    int64_t start_ns, length_ns;
    uint64_t id_key; /* Of `id` or `id2`, or 0. */
    int64_t arguments[TRACE_ARGUMENTS];
    size_t name_length, value_count, lost_values;
    struct trace_id pid, tid;
    char category[TRACE_WORD_BYTES], id[TRACE_WORD_BYTES];
    char pid_text[TRACE_WORD_BYTES], tid_text[TRACE_WORD_BYTES]; /* Of those that are no number. */
    char given_name[1024];                                       /* The `name` in `args`. */
    struct trace_value {
        char key[TRACE_WORD_BYTES];
        double value;
    } values[TRACE_COUNTER_VALUES]; /* The numbers in `args`, if it may be a counter. */
    char name[TRACE_NAME_BYTES];
};

struct trace_header {
    bool has_events;     /* It has their list, which may be empty. */
    int64_t base_ns;     /* The date of time 0. */
    int64_t rank, ranks; /* These three may be TRACE_ABSENT. */
    uint64_t stack_samples;
    char host[TRACE_WORD_BYTES], backend[TRACE_WORD_BYTES];
    char runtime_version[TRACE_WORD_BYTES], driver_version[TRACE_WORD_BYTES];
    struct trace_device {
        int64_t id;
        char name[TRACE_WORD_BYTES];
    } * devices; /* The caller frees these. */
    size_t device_count;
};

#endif
