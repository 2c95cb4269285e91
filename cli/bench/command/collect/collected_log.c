#include "cli/bench/command/collect/collected_log.h"

#include "record/notes.h"
#include "record/settings.h"
#include "record/store.h"

#include <string.h>

enum {
    MOST_ROOM = 64 << 20,
    SHARE_OF_LIMIT = 4
};

/* As lw_notes_reserve, but it takes the lock itself. */
static void *reserve(struct cli_collected_log *log, enum lw_record_type type, size_t bytes)
{
    size_t lines = (sizeof(struct lw_record) + bytes + LW_CACHE_LINE - 1) / LW_CACHE_LINE;
    size_t taken = lines * LW_CACHE_LINE;
    if (taken > log->room - log->used)
        return NULL;
    lw_store_lock();
    struct lw_record *record = lw_store_allocate_chunk(taken);
    lw_store_unlock();
    if (!record)
        return NULL;
    log->used += taken;
    *record = (struct lw_record){.type = type, .bytes = bytes};
    return record + 1;
}

static bool publish(void *payload)
{
    lw_store_lock();
    lw_notes_publish(payload);
    lw_store_unlock();
    return true;
}

bool cli_collected_log_open(struct cli_collected_log *log, size_t candidate_count)
{
    uint64_t share = lw_settings.memory_limit / SHARE_OF_LIMIT;
    *log = (struct cli_collected_log){.room = share < MOST_ROOM ? (size_t)share : MOST_ROOM};
    log->record = reserve(log, LW_RECORD_COLLECTION,
                          sizeof *log->record + candidate_count * (sizeof *log->record->faults +
                                                                   sizeof *log->endings));
    if (!log->record)
        return false;
    log->record->full_from = UINT64_MAX;
    log->endings = (void *)&log->record->faults[candidate_count];
    return publish(log->record);
}

bool cli_collected_log_row(struct cli_collected_log *log, uint32_t kind, uint32_t parent,
                           const char *name, const char *set)
{
    size_t name_bytes = strlen(name) + 1, set_bytes = strlen(set) + 1;
    struct lw_collected_row_record *row =
        reserve(log, LW_RECORD_COLLECTED_ROW, sizeof *row + name_bytes + set_bytes);
    if (!row)
        return false;
    row->kind = kind;
    row->parent = parent;
    memcpy(row->names, name, name_bytes);
    memcpy(row->names + name_bytes, set, set_bytes);
    return publish(row);
}

bool cli_collected_log_run(struct cli_collected_log *log,
                           const struct lw_collected_run_record *head,
                           const struct lw_collected_entry *entries, size_t count)
{
    struct lw_collected_run_record *run =
        reserve(log, LW_RECORD_COLLECTED_RUN, sizeof *run + count * sizeof *entries);
    if (!run)
        return false;
    *run = *head;
    memcpy(run->entries, entries, count * sizeof *entries);
    return publish(run);
}

void cli_collected_log_unclean(struct cli_collected_log *log, size_t candidate)
{
    LW_ADD(log->record->faults[candidate].unclean, 1);
}

void cli_collected_log_abrupt(struct cli_collected_log *log, size_t candidate)
{
    LW_ADD(log->record->faults[candidate].abrupt, 1);
}

void cli_collected_log_status(struct cli_collected_log *log, size_t candidate, uint8_t status)
{
    uint64_t *word = &log->endings[candidate].statuses[status / 64];
    LW_STORE(*word, *word | 1ULL << status % 64);
}

void cli_collected_log_lack(struct cli_collected_log *log, size_t candidate, bool lacks_calls)
{
    LW_STORE(log->endings[candidate].lack_calls, lacks_calls);
}

void cli_collected_log_full(struct cli_collected_log *log, uint64_t round)
{
    LW_STORE(log->record->full_from, round);
}
