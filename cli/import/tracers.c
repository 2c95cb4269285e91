#include "cli/import/tracers.h"

#include "cli/import/decimal.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define BEGINS(text, start) (strncmp(text, start, sizeof(start) - 1) == 0)

enum {
    MOST_DEVICES = 1024 /* A larger pid is a process's, and no device's index. */
};

/* PyTorch's, with the names that its early releases and ONNX Runtime use. */
static struct meaning meaning_of_category(const char *category)
{
    static const struct {
        const char *category;
        struct meaning meaning;
    } known[] = {
        {"kernel", {.is_work = true, .work = LW_WORK_COMPUTE}},
        {"Kernel", {.is_work = true, .work = LW_WORK_COMPUTE}},
        {"gpu_memcpy", {.is_work = true, .work = LW_WORK_COPY}},
        {"Memcpy", {.is_work = true, .work = LW_WORK_COPY}},
        {"gpu_memset", {.is_work = true, .work = LW_WORK_FILL}},
        {"Memset", {.is_work = true, .work = LW_WORK_FILL}},
        /* The frame that begins or ends an annotation lies partly inside it. */
        {"python_function", {.gives_way = true}},
        {"gpu_user_annotation", {.skip = SKIP_DEVICE_MARK}},
        {"cuda_sync", {.skip = SKIP_DEVICE_MARK}},
        {"cuda_event", {.skip = SKIP_DEVICE_MARK}},
        {"cuda_profiler_range", {.skip = SKIP_DEVICE_MARK}},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (*category == *known[i].category && strcmp(category, known[i].category) == 0)
            return known[i].meaning;
    return (struct meaning){0};
}

/* PyTorch gives these processes of their own, which never existed. */
static bool is_profilers_mark(const struct trace_event *event)
{
    if (event->pid.number == -1)
        return strcmp(event->category, "overhead") == 0;
    return event->pid.number == TRACE_ABSENT &&
           (strcmp(event->category, "Trace") == 0 || BEGINS(event->name, "Iteration Start: ") ||
            strcmp(event->name, "Record Window End") == 0);
}

static void shorten_name(struct trace_event *event, size_t from, size_t to)
{
    memmove(event->name + from, event->name + to, event->name_length - to + 1);
    event->name_length -= to - from;
}

static void take_step_number(struct trace_event *event, struct meaning *meaning)
{
    size_t digits = strlen("ProfilerStep#");
    int64_t number;
    if (!decimal_parse(event->name + digits, event->name_length - digits, 0, &number) ||
        number < 0 || number > UINT32_MAX)
        return;
    shorten_name(event, digits - 1, event->name_length);
    meaning->is_numbered = true;
    meaning->number = (uint32_t)number;
}

/* As in "<built-in method item of Tensor object at 0x7f3c5a1e2b60>". */
static void drop_address(struct trace_event *event)
{
    const char *at = strstr(event->name, " at 0x");
    if (!at)
        return;
    const char *end = at + strlen(" at 0x");
    end += strspn(end, "0123456789abcdefABCDEF");
    if (*end == '>')
        shorten_name(event, (size_t)(at - event->name), (size_t)(end - event->name));
}

/* A loop may ask its loader once more, only to learn that it has ended. */
static bool is_step_work(const struct trace_event *event)
{
    return (strcmp(event->category, "cpu_op") == 0 ||
            strcmp(event->category, "user_annotation") == 0) &&
           !BEGINS(event->name, "enumerate(DataLoader)");
}

struct meaning tracer_interpret(struct trace_event *event)
{
    struct meaning meaning = meaning_of_category(event->category);
    if (is_profilers_mark(event))
        meaning.skip = SKIP_PROFILER_MARK;
    else if (event->arguments[ARGUMENT_AVERAGE] != TRACE_ABSENT && BEGINS(event->name, "Total "))
        meaning.skip = SKIP_SUMMARY;
    else if (BEGINS(event->name, "ProfilerStep#") || BEGINS(event->name, "ProfilerStep "))
        take_step_number(event, &meaning);
    else if (*event->name == '<')
        drop_address(event);
    meaning.is_step_work = !meaning.is_numbered && is_step_work(event);
    meaning.is_delegated = BEGINS(event->name, "autograd::engine::evaluate_function");
    return meaning;
}

enum lw_work_kind tracer_kernel_kind(const char *name)
{
    static const char *const libraries[] = {"nccl",    "rccl",      "msccl",
                                            "nvshmem", "deep_ep::", "cross_device_reduce"};
    if (BEGINS(name, "Memcpy") || BEGINS(name, "Memset"))
        return BEGINS(name, "Memcpy") ? LW_WORK_COPY : LW_WORK_FILL;
    size_t own_length = strcspn(name, "<"); /* A template's arguments may name anything. */
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        const char *found = strstr(name, libraries[i]);
        if (found && found < name + own_length)
            return LW_WORK_COMMUNICATION;
    }
    return LW_WORK_COMPUTE;
}

/* The argument, or else the id, which may be text such as "stream 7". */
static int64_t number_of(int64_t argument, const struct trace_id *id, const char *text)
{
    if (trace_is_known(argument) || trace_is_known(id->number))
        return trace_is_known(argument) ? argument : id->number;
    const char *digits = text + strcspn(text, "0123456789");
    int64_t number;
    return decimal_parse(digits, strspn(digits, "0123456789"), 0, &number) ? number : 0;
}

int32_t tracer_device_index(const struct trace_event *event)
{
    int64_t index = number_of(event->arguments[ARGUMENT_DEVICE], &event->pid, event->pid_text);
    return index >= 0 && index < MOST_DEVICES ? (int32_t)index : 0;
}

int64_t tracer_stream_number(const struct trace_event *event)
{
    return number_of(event->arguments[ARGUMENT_STREAM], &event->tid, event->tid_text);
}

/* PyTorch writes "thread 4007 (pt_autograd_0)". */
const char *tracer_thread_name(const struct trace_event *event, size_t *length)
{
    char start[40];
    size_t skipped =
        (size_t)snprintf(start, sizeof start, "thread %" PRId64 " (", event->tid.number);
    const char *name = event->given_name;
    *length = strlen(name);
    if (strncmp(name, start, skipped) != 0 || name[*length - 1] != ')')
        return name;
    *length -= skipped + 1;
    return name + skipped;
}

bool tracer_is_of_forward_thread(const struct trace_event *event)
{
    return event->phase == 's' && (strcmp(event->category, "fwdbwd") == 0 ||
                                   strcmp(event->category, "forward_backward") == 0);
}

bool tracer_names_memory(const struct trace_event *event, char name[static TRACE_WORD_BYTES])
{
    const int64_t *arguments = event->arguments;
    if (!trace_is_known(arguments[ARGUMENT_ALLOCATED]) || strcmp(event->name, "[memory]") != 0)
        return false;
    if (arguments[ARGUMENT_DEVICE_TYPE] > 0 && arguments[ARGUMENT_DEVICE_ID] >= 0)
        snprintf(name, TRACE_WORD_BYTES, "bytes allocated on GPU %" PRId64,
                 arguments[ARGUMENT_DEVICE_ID]);
    else
        snprintf(name, TRACE_WORD_BYTES, "bytes allocated on the host");
    return true;
}
