#include "step_log.h"

#include "api/private.h"
#include "format/shared.h"

#include <lapwing/stat.h>

#include <pthread.h>
#include <string.h>

enum {
    MOST_LOGS_OF_A_KIND = 16
};

struct step_log {
    uint64_t actor;
    struct lw_steps_record *record;
    lapwing_stat *stat;
    uint64_t memory_stride;
};

static struct step_log logs[LW_STEP_ENDS][MOST_LOGS_OF_A_KIND];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* For them all. */

/* Its first step counts from now, so that no other thread's is taken for it. */
static void open_log(struct step_log *log, enum lw_step_end ends_with, uint64_t actor)
{
    const uint64_t head[] = {ends_with, 1};
    log->actor = actor;
    log->memory_stride = 1;
    log->record = lapwing_private_record(LW_RECORD_STEPS, head, sizeof head,
                                         sizeof *log->record - sizeof head);
    if (ends_with == LW_STEP_ENDS_WITH_OPTIMIZER)
        log->stat = lapwing_stat_get("torch", "training step");
}

struct step_log *step_log_find(enum lw_step_end ends_with, uint64_t actor, bool *is_new)
{
    pthread_mutex_lock(&mutex);
    struct step_log *log = logs[ends_with], *end = log + MOST_LOGS_OF_A_KIND;
    while (log < end && log->record && log->actor != actor)
        log++;
    *is_new = log < end && !log->record;
    if (*is_new)
        open_log(log, ends_with, actor);
    bool is_open = log < end && log->record;
    pthread_mutex_unlock(&mutex);
    return is_open ? log : NULL;
}

void step_log_grow_first(struct step_log *log, int64_t more_ns)
{
    if (log)
        LW_ADD(log->record->first_ns, more_ns);
}

static void thin_memory(struct step_log *log)
{
    struct lw_steps_record *record = log->record;
    LW_PUBLISH(record->memory_count, 0);
    for (size_t i = 0; i < LW_STEP_MEMORY_POINTS / 2; i++)
        lw_copy_words(&record->memory[i], &record->memory[2 * i + 1], sizeof *record->memory);
    LW_PUBLISH(record->memory_count, LW_STEP_MEMORY_POINTS / 2);
    log->memory_stride *= 2;
}

/* Readings grow ever rarer, so that a million steps take about 500. */
static void read_memory_if_due(struct step_log *log, uint64_t later_steps)
{
    struct lw_steps_record *record = log->record;
    struct lw_step_memory point = {.step = later_steps + 1};
    if (later_steps % log->memory_stride != 0 ||
        !lapwing_private_memory(&point.resident, &point.anonymous))
        return;
    lw_copy_words(&record->memory[record->memory_count], &point, sizeof point);
    LW_PUBLISH(record->memory_count, record->memory_count + 1);
    if (record->memory_count == LW_STEP_MEMORY_POINTS)
        thin_memory(log);
}

void step_log_add(struct step_log *log, int64_t began_ns, int64_t ended_ns,
                  const int64_t parts_ns[static LW_STEP_PARTS])
{
    if (!log)
        return;
    struct lw_steps_record *record = log->record;
    const int64_t longest_ns = ((int64_t)LW_PAGE_BUCKETS << LW_STEP_PAGES) - LW_PAGE_BUCKETS - 1;
    int64_t ns = ended_ns - began_ns;
    uint64_t counted = (uint64_t)(ns < longest_ns ? ns : longest_ns);
    uint32_t page = lw_integer_page(counted);
    pthread_mutex_lock(&mutex);
    LW_ADD(record->buckets[page][lw_integer_place_in_page(counted)], 1);
    for (size_t part = 0; part < LW_STEP_PARTS; part++)
        LW_ADD(record->parts_ns[page][part], parts_ns[part]);
    if (record->steps == 1 || ns < record->min_ns)
        LW_STORE(record->min_ns, ns);
    if (ns > record->max_ns)
        LW_STORE(record->max_ns, ns);
    LW_PUBLISH(record->steps, record->steps + 1);
    read_memory_if_due(log, record->steps - 1);
    pthread_mutex_unlock(&mutex);
    lapwing_stat_add_interval(log->stat, began_ns, ended_ns);
}

void step_log_add_evaluation(struct step_log *log, int64_t ns)
{
    if (!log)
        return;
    pthread_mutex_lock(&mutex);
    LW_ADD(log->record->evaluations, 1);
    LW_ADD(log->record->evaluation_ns, ns);
    pthread_mutex_unlock(&mutex);
}

void step_log_forget(void)
{
    memset(logs, 0, sizeof logs);
    pthread_mutex_init(&mutex, NULL);
}
