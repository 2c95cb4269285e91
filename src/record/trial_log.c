#include "record/trial_log.h"

#include "record/notes.h"
#include "record/recorder.h"
#include "record/store.h"

#include <stdio.h>
#include <string.h>

enum {
    FIRST_PAGE_RUNS = 127,
    LARGEST_PAGE_RUNS = 2047,
    SUFFIX_BYTES = sizeof " #18446744073709551615"
};

/* A `copy` above 1 is added to the text. */
static bool keep_text(const char *text, size_t copy, lw_ref *ref, uint32_t *bytes)
{
    size_t length = strnlen(text, UINT32_MAX / 2);
    char *kept = lw_store_allocate(length + SUFFIX_BYTES);
    if (!kept)
        return false;
    memcpy(kept, text, length);
    if (copy > 1)
        snprintf(kept + length, SUFFIX_BYTES, " #%zu", copy);
    *ref = lw_ref_of(kept);
    *bytes = (uint32_t)strlen(kept) + 1;
    return true;
}

static bool fill(struct lw_trial_record *record, const char *name, const char *const *candidates,
                 const double *items)
{
    for (size_t i = 0; i < record->candidate_count; i++) {
        size_t copy = 1;
        for (size_t earlier = 0; earlier < i; earlier++)
            copy += strcmp(candidates[earlier], candidates[i]) == 0;
        struct lw_trial_entry *entry = &record->candidates[i];
        entry->items = items[i];
        if (!keep_text(candidates[i], copy, &entry->name, &entry->name_bytes))
            return false;
    }
    return !name || keep_text(name, 1, &record->name, &record->name_bytes);
}

struct lw_trial_log lw_trial_log_open(const struct lw_trial_record *head, const char *name,
                                      const char *const *candidates, const double *items)
{
    if (!lw_recorder_start())
        return (struct lw_trial_log){0};
    struct lw_trial_log log = {.generation = lw_recorder_generation()};
    lw_store_lock();
    struct lw_trial_record *record = lw_notes_reserve(
        LW_RECORD_TRIAL, sizeof *record + head->candidate_count * sizeof *record->candidates);
    if (record) {
        *record = *head;
        if (fill(record, name, candidates, items)) {
            lw_notes_publish(record);
            log.record = record;
        } else {
            lw_store_count(LW_INCIDENT_NO_ROOM);
        }
    }
    lw_store_unlock();
    return log;
}

static bool is_writable(const struct lw_trial_log *log)
{
    return log->record && log->generation == lw_recorder_generation();
}

static bool add_page(struct lw_trial_log *log)
{
    uint32_t capacity = log->page ? log->page->capacity * 2 + 1 : FIRST_PAGE_RUNS;
    capacity = capacity < LARGEST_PAGE_RUNS ? capacity : LARGEST_PAGE_RUNS;
    lw_store_lock();
    struct lw_trial_page *page = lw_store_allocate(sizeof *page + capacity * sizeof *page->runs);
    bool has_statuses = log->record->kind == LW_TRIAL_COMMANDS;
    log->statuses = page && has_statuses ? lw_store_allocate(capacity) : NULL;
    lw_store_unlock();
    if (!page || (has_statuses && !log->statuses))
        return false;
    page->capacity = capacity;
    page->statuses = log->statuses ? lw_ref_of(log->statuses) : 0;
    lw_ref *link = log->page ? &log->page->next : &log->record->first_page;
    LW_PUBLISH(*link, lw_ref_of(page));
    log->page = page;
    return true;
}

void lw_trial_log_run(struct lw_trial_log *log, const struct lw_trial_run *run, uint8_t status)
{
    if (!is_writable(log) || log->record->runs_lost)
        return;
    if ((!log->page || log->page->count == log->page->capacity) && !add_page(log)) {
        LW_STORE(log->record->runs_lost, 1);
        return;
    }
    log->page->runs[log->page->count] = *run;
    if (log->statuses)
        log->statuses[log->page->count] = status;
    LW_PUBLISH(log->page->count, log->page->count + 1);
}

void lw_trial_log_idle(struct lw_trial_log *log, size_t candidate, int64_t idle_ns, int64_t cpu_ns)
{
    if (!is_writable(log))
        return;
    LW_ADD(log->record->candidates[candidate].idle_ns, idle_ns);
    LW_ADD(log->record->candidates[candidate].idle_cpu_ns, cpu_ns);
}

void lw_trial_log_unsettled(struct lw_trial_log *log, size_t candidate)
{
    if (is_writable(log))
        LW_STORE(log->record->candidates[candidate].unsettled, 1);
}

void lw_trial_log_end(struct lw_trial_log *log, enum lw_trial_stop stop, int64_t elapsed_ns,
                      const struct lw_trial_conditions *conditions)
{
    if (!is_writable(log))
        return;
    log->record->elapsed_ns = elapsed_ns;
    log->record->conditions = *conditions;
    LW_PUBLISH(log->record->stop, stop);
    lw_store_lock();
    lw_store_anchor();
    lw_store_unlock();
}
