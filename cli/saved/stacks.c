/* What sampled stacks were added up to. A report does not have the stacks themselves. */
#include "profile/merge/stacks.h"
#include "cli/saved/reader.h"
#include "profile/merge/places.h"

#define FUNCTION_INDEX "the index of a function"

/* LW_NO_INDEX if there is no such object. */
static uint32_t function_of(struct saved_reader *reader, const struct json_value *object)
{
    uint32_t function = saved_index(reader, object, "function",
                                    reader->profile->stacks.function_count, FUNCTION_INDEX);
    if (object && function == LW_NO_INDEX)
        saved_refuse(reader, "function", FUNCTION_INDEX);
    return function;
}

static struct lw_place read_place(struct saved_reader *reader, const struct json_value *object)
{
    static const struct saved_member members[] = {SAVED_MEMBER("file", lw_place, file, 0),
                                                  SAVED_MEMBER("line", lw_place, line, 0)};
    struct lw_place place = {.function = function_of(reader, object)};
    SAVED_FILL(reader, object, &place, members);
    return place;
}

static void read_function(struct saved_reader *reader, const struct json_value *row, void *into)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("name", lw_function, name, SAVED_REQUIRED),
        SAVED_MEMBER("module", lw_function, module, 0), SAVED_MEMBER("file", lw_function, file, 0),
        SAVED_MEMBER("line", lw_function, line, 0)};
    struct lw_function *function = into;
    SAVED_FILL(reader, row, function, members);
    saved_fill_figures(reader, row, function, lw_function_figures);
    function->kind = SAVED_CHOICE(reader, row, "kind", lw_function_kinds, LW_FUNCTION_NATIVE);
    const struct json_value *origin = saved_object(reader, row, "origin");
    function->origin = read_place(reader, origin);
    function->origin_cpu_ns =
        saved_number_of(reader, json_member(origin, "cpu_ns"), "cpu_ns", SAVED_OR_ZERO);
}

static void read_command(struct saved_reader *reader, const struct json_value *row, void *into)
{
    static const struct saved_member rate = SAVED_MEMBER("rate_hz", lw_sampling, rate_hz, 0);
    saved_fill(reader, row, into, &rate, 1);
    saved_fill_figures(reader, row, into, lw_sampling_figures);
}

#define THREAD(key, field, flags) SAVED_MEMBER(key, lw_sampled_thread, field, flags)

static void read_thread(struct saved_reader *reader, const struct json_value *row, void *into)
{
    static const struct saved_member members[] = {THREAD("pid", pid, SAVED_SIGNED),
                                                  THREAD("thread_id", id, SAVED_SIGNED),
                                                  THREAD("rank", rank, 0),
                                                  THREAD("program", program, 0),
                                                  THREAD("name", name, 0),
                                                  THREAD("main", is_main, 0),
                                                  THREAD("members", members, 0),
                                                  THREAD("cpu_ns", ns[LW_RUNNING], SAVED_OR_ZERO),
                                                  THREAD("idle_ns", idle_ns, SAVED_OR_ZERO),
                                                  THREAD("queued_ns", queued_ns, SAVED_OR_ZERO)};
    struct lw_sampled_thread *thread = into;
    SAVED_FILL(reader, row, thread, members);
    const char *wanted = "the index of a sampled command";
    thread->sampling =
        saved_index(reader, row, "command", reader->profile->stacks.sampling_count, wanted);
    if (thread->sampling == LW_NO_INDEX)
        saved_refuse(reader, "command", wanted);
    const struct json_value *blocked = saved_object(reader, row, "blocked_ns");
    for (size_t i = LW_RUNNING + 1; i < LW_ACTIVITIES; i++)
        thread->ns[i] = saved_number_of(reader, json_member(blocked, lw_activities[i]),
                                        lw_activities[i], SAVED_OR_ZERO);
    thread->hottest = function_of(reader, saved_object(reader, row, "hottest"));
}

static void read_wait(struct saved_reader *reader, const struct json_value *row, void *into)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("idle", lw_wait, is_idle, 0), SAVED_MEMBER("threads", lw_wait, threads, 0),
        SAVED_MEMBER("blocked_ns", lw_wait, ns, SAVED_OR_ZERO)};
    struct lw_wait *wait = into;
    SAVED_FILL(reader, row, wait, members);
    wait->place = read_place(reader, row);
    wait->called = function_of(reader, saved_object(reader, row, "called"));
    wait->activity = SAVED_CHOICE(reader, row, "activity", lw_activities, LW_WAITS_OTHER);
}

static void read_scope_function(struct saved_reader *reader, const struct json_value *row,
                                void *into)
{
    struct lw_scope_function *part = into;
    part->scope =
        saved_index(reader, row, "scope", reader->profile->scope_count, "the index of a scope");
    part->function = function_of(reader, row);
    part->side = saved_flag(reader, row, "workers") ? LW_WORKERS : LW_MAIN;
    part->activity = SAVED_CHOICE(reader, row, "activity", lw_activities, LW_RUNNING);
    part->ns = saved_number_of(reader, json_member(row, "self_ns"), "self_ns", SAVED_OR_ZERO);
}

/* Sets `*count` first, since a function may refer to a later one. */
static void *read_list(struct saved_reader *reader, const struct json_value *rows, size_t *count,
                       size_t item_bytes,
                       void (*read)(struct saved_reader *, const struct json_value *, void *))
{
    char *items = saved_allocate(reader, json_length(rows), item_bytes);
    *count = items ? json_length(rows) : 0;
    for (size_t i = 0; i < *count; i++)
        read(reader, json_item(rows, i), items + i * item_bytes);
    return items;
}

#define READ_LIST(object, key, list, count, read)                                        \
    stacks->list = read_list(reader, saved_objects(reader, object, key), &stacks->count, \
                             sizeof *stacks->list, read)

void saved_read_stacks(struct saved_reader *reader)
{
    struct lw_stacks *stacks = &reader->profile->stacks;
    const struct json_value *sampling = saved_object(reader, reader->report, "sampling");
    READ_LIST(reader->report, "functions", functions, function_count, read_function);
    READ_LIST(sampling, "commands", samplings, sampling_count, read_command);
    READ_LIST(sampling, "threads", threads, thread_count, read_thread);
    READ_LIST(sampling, "waits", waits, wait_count, read_wait);
    READ_LIST(sampling, "scope_functions", scope_functions, scope_function_count,
              read_scope_function);
    lw_sum_samplings(stacks);
    lw_order_scope_functions(stacks);
}
