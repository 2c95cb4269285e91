#include "cli/top/rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A call that is long by habit is stuck only past this many times its path's p99. */
#define STUCK_FACTOR 3

struct top_label top_label_of(int64_t rank, int64_t pid, int64_t id, const char *name)
{
    struct top_label label;
    size_t length = (size_t)snprintf(label.text, sizeof label.text, "%s %" PRId64,
                                     rank >= 0 ? "rank" : "pid", rank >= 0 ? rank : pid);
    if (id && id != pid)
        snprintf(label.text + length, sizeof label.text - length, " %s/%" PRId64, name, id);
    return label;
}

struct top_label top_process_label(const struct top_process *process)
{
    return top_label_of(process->rank, process->pid, 0, "");
}

struct top_label top_thread_label(const struct top_job *job, const struct top_thread *thread)
{
    const struct top_process *process = &job->processes[thread->process];
    return top_label_of(process->rank, process->pid, thread->id, thread->name);
}

bool top_thread_is_stuck(const struct top_screen *screen, const struct top_job *job,
                         const struct top_thread *thread)
{
    return job->state == TOP_JOB_RUNNING &&
           thread->quiet_ns >= fmax(screen->stuck_ns, STUCK_FACTOR * thread->usual_ns);
}

static const char *thread_place(const struct top_job *job, const struct top_thread *thread)
{
    return thread->path == LW_NO_INDEX ? "(outside any scope)" : job->paths.list[thread->path].text;
}

/* A filter that ends in a digit ends a number, so that "rank 1" leaves out rank 12. */
bool top_label_matches(const struct top_screen *screen, const char *label)
{
    const char *found = strcasestr(label, screen->filter);
    size_t length = strlen(screen->filter);
    return found && !(length && strspn(found + length - 1, "0123456789") > 1);
}

static bool matches(const struct top_screen *screen, const char *text)
{
    return strcasestr(text, screen->filter);
}

static double largest_first(double value)
{
    return isnan(value) ? INFINITY : -value;
}

static bool describe_scope(struct top_row *row, const struct top_screen *screen,
                           const struct top_job *job)
{
    row->name = job->paths.list[row->index].text;
    if (!matches(screen, row->name))
        return false;
    struct top_rates rates = row->rates = top_paths_rates(&job->paths, row->index);
    const double keys[TOP_ORDERS] = {rates.self, rates.total, rates.calls, rates.p50_ns,
                                     rates.p99_ns};
    row->keys[0] = largest_first(keys[screen->order]);
    return true;
}

/* A library's function that only calls others, as at the root of every stack, says nothing. */
static bool describe_function(struct top_row *row, const struct top_screen *screen,
                              const struct top_job *job)
{
    const struct top_function *function = &job->functions.list[row->index];
    row->name = function->text;
    if (screen->order != TOP_BY_NAME) {
        row->keys[0] = screen->order == TOP_BY_TOTAL ? -function->total : -function->self;
        row->keys[1] = -function->total;
    }
    return matches(screen, row->name) && (function->self > 0 || !function->is_library);
}

static bool describe_thread(struct top_row *row, const struct top_screen *screen,
                            const struct top_job *job)
{
    const struct top_thread *thread = &job->threads[row->index];
    const struct top_process *process = &job->processes[thread->process];
    row->name = thread_place(job, thread);
    row->is_stuck = top_thread_is_stuck(screen, job, thread);
    row->keys[0] = INFINITY;
    row->keys[2] = process->rank >= 0 ? (double)process->rank : 0x1p40 + (double)process->pid;
    row->keys[3] = (double)thread->id;
    return matches(screen, row->name) ||
           top_label_matches(screen, top_thread_label(job, thread).text);
}

static bool describe_process(struct top_row *row, const struct top_screen *screen,
                             const struct top_job *job)
{
    const struct top_process *process = &job->processes[row->index];
    row->name = process->command;
    row->keys[0] = process->rank >= 0 ? (double)process->rank : INFINITY;
    row->keys[1] = (double)process->pid;
    return matches(screen, row->name) || matches(screen, process->host) ||
           top_label_matches(screen, top_process_label(process).text);
}

static bool describe_gpu(struct top_row *row, const struct top_screen *screen,
                         const struct top_job *job)
{
    const struct top_gpu *gpu = &job->gpus[row->index];
    row->name = gpu->name;
    row->keys[0] = lw_strings_id(gpu->host);
    row->keys[1] = gpu->index;
    row->keys[2] = gpu->instance;
    row->keys[3] = lw_strings_id(gpu->uuid);
    return matches(screen, row->name) || matches(screen, gpu->uuid) || matches(screen, gpu->host) ||
           matches(screen, "gpu");
}

static bool describe_counter(struct top_row *row, const struct top_screen *screen,
                             const struct top_job *job)
{
    row->name = job->counters[row->index].name;
    return matches(screen, row->name);
}

/* Where ranks are stuck, one that is outside any scope may be what they wait for. */
static bool put_stuck_first(struct top_rows *rows, const struct top_job *job)
{
    size_t outside = job->paths.count;
    size_t *company = calloc(outside + 1, sizeof *company); /* By path. */
    bool rank_is_stuck = false;
    for (size_t i = 0; i < rows->count; i++)
        rank_is_stuck |= rows->list[i].is_stuck &&
                         job->processes[job->threads[rows->list[i].index].process].rank >= 0;
    for (int pass = 0; company && rows->count && pass < 2; pass++) {
        for (struct top_row *row = rows->list; row < rows->list + rows->count; row++) {
            const struct top_thread *thread = &job->threads[row->index];
            size_t path = thread->path == LW_NO_INDEX ? outside : thread->path;
            if (!row->is_stuck &&
                !(path == outside && rank_is_stuck && job->processes[thread->process].rank >= 0))
                continue;
            company[path] += pass == 0;
            row->keys[0] = (double)company[path];
            row->keys[1] = (double)path;
        }
    }
    bool fits = company;
    free(company);
    return fits;
}

static int compare_rows(const void *left, const void *right)
{
    const struct top_row *a = left;
    const struct top_row *b = right;
    for (size_t i = 0; i < sizeof a->keys / sizeof *a->keys; i++)
        if (a->keys[i] != b->keys[i])
            return a->keys[i] < b->keys[i] ? -1 : 1;
    return strverscmp(a->name, b->name);
}

void top_rows_sort(struct top_rows *rows)
{
    qsort(rows->list, rows->count, sizeof *rows->list, compare_rows);
}

bool top_rows_list(struct top_rows *rows, enum top_view view, const struct top_screen *screen,
                   const struct top_job *job)
{
    const struct {
        size_t count;
        bool (*describe)(struct top_row *, const struct top_screen *, const struct top_job *);
    } kinds[TOP_VIEWS] = {[TOP_SCOPES] = {job->paths.count, describe_scope},
                          [TOP_FUNCTIONS] = {job->functions.count, describe_function},
                          [TOP_THREADS] = {job->thread_count, describe_thread},
                          [TOP_PROCESSES] = {job->process_count, describe_process},
                          [TOP_GPUS] = {job->gpu_count, describe_gpu},
                          [TOP_COUNTERS] = {job->counter_count, describe_counter}};
    *rows = (struct top_rows){.list = calloc(kinds[view].count + 1, sizeof *rows->list)};
    if (!rows->list)
        return false;
    for (uint32_t i = 0; i < kinds[view].count; i++) {
        struct top_row row = {.index = i};
        if (kinds[view].describe(&row, screen, job))
            rows->list[rows->count++] = row;
    }
    if (view == TOP_THREADS && !put_stuck_first(rows, job))
        return false;
    top_rows_sort(rows);
    return true;
}
