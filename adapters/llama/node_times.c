#include "node_times.h"

#include "api.h"

#include "worker/status.h"

#include <lapwing/base.h>

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct node_sum {
    const char *type, *name; /* The type is one of ggml's constants. */
    uint32_t calls;
    int64_t time_ns;
    struct node_sum *next;
};

/* These only describe another node's memory. */
static bool does_work(const char *type)
{
    static const char *const idle[] = {"NONE", "VIEW", "RESHAPE", "PERMUTE", "TRANSPOSE"};
    for (size_t i = 0; i < sizeof idle / sizeof *idle; i++)
        if (strcmp(type, idle[i]) == 0)
            return false;
    return true;
}

static int compare_sums(const void *left, const void *right)
{
    const struct node_sum *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->type, b->type);
}

/* Null when memory runs out. */
static struct node_sum *find_sum(struct node_sums *sums, const char *type, const char *name)
{
    struct node_sum key = {.type = type, .name = *name ? name : "unnamed"};
    struct node_sum **found = (struct node_sum **)tfind(&key, &sums->tree, compare_sums);
    if (found)
        return *found;
    size_t name_bytes = strlen(key.name) + 1;
    struct node_sum *sum = malloc(sizeof *sum + name_bytes);
    if (!sum)
        return NULL;
    *sum = (struct node_sum){.type = type, .name = memcpy(sum + 1, key.name, name_bytes)};
    if (!tsearch(sum, &sums->tree, compare_sums)) {
        free(sum);
        return NULL;
    }
    *(sums->last ? &sums->last->next : &sums->first) = sum;
    return sums->last = sum;
}

/* The scheduler asks about each node until one is wanted, computes up to it, waits for the device,
 * and then calls again. */
bool node_times_watch(struct ggml_tensor *node, bool asks, void *context)
{
    struct node_times *times = context;
    if (asks) {
        times->was_called = true;
        if (!times->current || !does_work(api.ggml_op_desc(node)))
            return false;
        times->since_ns = lapwing_now_ns();
        return true;
    }
    int64_t time_ns = lapwing_now_ns() - times->since_ns;
    struct node_sum *sum =
        find_sum(times->current, api.ggml_op_desc(node), api.ggml_get_name(node));
    if (sum) {
        sum->calls++;
        sum->time_ns += time_ns;
    }
    times->is_out_of_memory |= !sum;
    return true;
}

static void forget(struct node_sums *sums)
{
    tdestroy(sums->tree, free);
    *sums = (struct node_sums){0};
}

bool node_times_end_run(struct node_times *times, int64_t start_ns,
                        const struct runtime_tokens *tokens)
{
    bool ok = !times->is_out_of_memory;
    int64_t stage_start_ns = start_ns;
    for (enum lw_stage stage = 0; stage < LW_STAGES; stage++) {
        struct node_sums *sums = &times->stages[stage];
        int64_t at_ns = stage_start_ns;
        for (const struct node_sum *sum = sums->first; ok && sum; sum = sum->next) {
            ok = operator_events_add(&times->events,
                                     (struct operator_event){at_ns, sum->time_ns, sum->name,
                                                             sum->type, stage, sum->calls - 1});
            at_ns += sum->time_ns;
        }
        forget(sums);
        stage_start_ns += runtime_stage_ns(tokens, stage);
    }
    struct operator_event whole = {.start_ns = start_ns, .length_ns = stage_start_ns - start_ns};
    return (ok && operator_events_add(&times->events, whole)) || STATUS_FAIL("out of memory");
}

void node_times_free(struct node_times *times)
{
    for (size_t stage = 0; stage < LW_STAGES; stage++)
        forget(&times->stages[stage]);
    operator_events_free(&times->events);
}
