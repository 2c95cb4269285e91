#include "profile/read/collected.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_COUNT 0x1p63

struct lw_collected_row {
    struct lw_collected named;
    uint32_t owner_plus_one; /* The latest candidate that had it, */
    uint32_t place;          /* and where it is in that one's list. */
};

struct lw_collected_run {
    const struct lw_collected_entry *entries;
    size_t count;
    uint32_t candidate, round;
    double started_ns;
};

/* One candidate's entries, in the order of the file. */
struct gathering {
    struct lw_builder *builder;
    struct lw_collected_reader *reader;
    struct lw_candidate *candidate;
    uint32_t owner_plus_one;
    struct gathered {
        uint32_t place;
        struct lw_repeat repeat;
    } * list;
    size_t count;
};

static struct lw_trial *trial_of(struct lw_builder *builder,
                                 const struct lw_collected_reader *reader)
{
    return &builder->profile->trials[reader->trial_plus_one - 1];
}

static void read_endings(struct lw_candidate *candidate, const struct lw_worker_endings *endings)
{
    candidate->abrupt_runs_lack_calls = LW_LOAD(endings->lack_calls);
    for (int status = 0; status <= UINT8_MAX; status++)
        candidate->worker_statuses[status] =
            LW_LOAD(endings->statuses[status / 64]) >> status % 64 & 1;
}

static bool read_head(struct lw_builder *builder, struct lw_collected_reader *reader,
                      const struct lw_collection_record *head, size_t bytes)
{
    if (!reader->trial_plus_one || reader->head)
        return false;
    struct lw_trial *trial = trial_of(builder, reader);
    if (bytes < sizeof *head + trial->candidate_count * sizeof *head->faults)
        return false;
    reader->head = head;
    trial->collects = true;
    const struct lw_worker_endings *endings = (const void *)&head->faults[trial->candidate_count];
    bool has_endings =
        bytes >= sizeof *head + trial->candidate_count * (sizeof *head->faults + sizeof *endings);
    for (size_t i = 0; i < trial->candidate_count; i++) {
        struct lw_candidate *candidate = &trial->candidates[i];
        size_t unclean = LW_LOAD(head->faults[i].unclean), abrupt = LW_LOAD(head->faults[i].abrupt);
        candidate->unclean_runs = unclean < candidate->runs.count ? unclean : candidate->runs.count;
        candidate->abrupt_runs = abrupt < candidate->runs.count ? abrupt : candidate->runs.count;
        if (has_endings)
            read_endings(candidate, &endings[i]);
    }
    return true;
}

static bool may_be_parent(const struct lw_collected_reader *reader, uint32_t parent)
{
    return parent < reader->row_count - 1 && reader->rows[parent].named.name &&
           reader->rows[parent].named.kind == LW_COLLECTED_SCOPE;
}

/* A row that makes no sense keeps its number, and has no name. */
static bool read_row(struct lw_builder *builder, struct lw_collected_reader *reader,
                     const struct lw_collected_row_record *record, size_t bytes)
{
    if (reader->row_count == LW_MOST_COLLECTED_ROWS)
        return false;
    struct lw_collected_row *row = LW_BUILDER_PUSH(builder, reader->rows, reader->row_count);
    if (!row || bytes < sizeof *record)
        return false;
    uint32_t kind = record->kind, parent = record->parent;
    size_t limit = bytes - sizeof *record, split = strnlen(record->names, limit) + 1;
    if (kind >= LW_COLLECTED_KINDS || split >= limit ||
        (parent != LW_NO_ROW && (kind != LW_COLLECTED_SCOPE || !may_be_parent(reader, parent))))
        return false;
    row->named =
        (struct lw_collected){.kind = (enum lw_collected_kind)kind,
                              .name = lw_builder_text(builder, record->names, split),
                              .set = lw_builder_text(builder, record->names + split, limit - split),
                              .parent = parent};
    return true;
}

static bool read_run(struct lw_builder *builder, struct lw_collected_reader *reader,
                     const struct lw_collected_run_record *record, size_t bytes)
{
    if (bytes < sizeof *record)
        return false;
    struct lw_collected_run run = {
        record->entries, (bytes - sizeof *record) / sizeof *record->entries, record->candidate,
        record->round, (double)record->started_wall_ns};
    const struct lw_trial *trial = trial_of(builder, reader);
    if (run.candidate >= trial->candidate_count)
        return false;
    /* A run's time is written after this, and was read before it. */
    if (run.round >= trial->candidates[run.candidate].runs.count)
        return true;
    struct lw_collected_run *kept = LW_BUILDER_PUSH(builder, reader->runs, reader->run_count);
    if (kept)
        *kept = run;
    return true;
}

bool lw_read_collected(struct lw_builder *builder, struct lw_collected_reader *reader,
                       uint32_t type, const void *payload, size_t bytes)
{
    if (type == LW_RECORD_COLLECTION)
        return read_head(builder, reader, payload, bytes);
    if (!reader->head)
        return false;
    return type == LW_RECORD_COLLECTED_ROW ? read_row(builder, reader, payload, bytes)
                                           : read_run(builder, reader, payload, bytes);
}

static bool is_count(double value)
{
    return value >= 0 && value < MOST_COUNT;
}

static double if_finite(double value)
{
    return isfinite(value) ? value : NAN;
}

static double amount(double value)
{
    return value >= 0 ? if_finite(value) : NAN;
}

static bool unpack(const struct lw_collected_entry *entry, enum lw_collected_kind kind,
                   struct lw_repeat *repeat)
{
    double count = kind == LW_COLLECTED_PHASE ? entry->phase.runs : entry->count;
    if (!is_count(entry->count) || !is_count(count))
        return false;
    double (*clean)(double) = lw_collected_is_timed(kind) ? amount : if_finite;
    repeat->count = (uint64_t)count;
    repeat->time_ns = repeat->cpu_ns = repeat->peak_rss = repeat->peak_pss = repeat->peak_gpu = NAN;
    repeat->calls = (struct lw_calls){entry->count, clean(entry->total), .p99 = NAN};
    if (kind == LW_COLLECTED_PHASE) {
        repeat->time_ns = amount(entry->phase.p50_ns);
        repeat->cpu_ns = amount(entry->phase.cpu_ns);
        repeat->peak_rss = amount(entry->phase.peak_rss);
        repeat->peak_gpu = amount(entry->phase.peak_gpu);
        return true;
    }
    repeat->calls.first_count = entry->calls.first_count;
    repeat->calls.warm_count = entry->warm_count;
    repeat->calls.first_total = clean(entry->calls.first_total);
    repeat->calls.p99 = clean(entry->calls.p99);
    if (kind == LW_COLLECTED_SCOPE) {
        repeat->time_ns = repeat->calls.self = amount(entry->calls.self);
        repeat->calls.first_self = amount(entry->calls.first_self);
    }
    return is_count(entry->calls.first_count);
}

/* Gives the row a place in the candidate's list, where its parent must have one already. */
static bool adopt(struct gathering *gathering, struct lw_collected_row *row)
{
    if (row->owner_plus_one == gathering->owner_plus_one)
        return true;
    struct lw_collected named = row->named;
    if (named.parent != LW_NO_ROW) {
        const struct lw_collected_row *parent = &gathering->reader->rows[named.parent];
        if (parent->owner_plus_one != gathering->owner_plus_one)
            return false;
        named.parent = parent->place;
    }
    struct lw_candidate *candidate = gathering->candidate;
    struct lw_collected *added =
        LW_BUILDER_PUSH(gathering->builder, candidate->collected, candidate->collected_count);
    if (!added)
        return false;
    *added = named;
    row->owner_plus_one = gathering->owner_plus_one;
    row->place = (uint32_t)candidate->collected_count - 1;
    return true;
}

static bool add_warmup_part(struct gathering *gathering, const struct lw_collected_entry *entry)
{
    if (gathering->count == 0)
        return false;
    struct gathered *last = &gathering->list[gathering->count - 1];
    bool is_timed = lw_collected_is_timed(gathering->candidate->collected[last->place].kind);
    last->repeat.calls.warm_total = is_timed ? amount(entry->total) : if_finite(entry->total);
    last->repeat.calls.warm_self = amount(entry->calls.self);
    return true;
}

static bool gather(struct gathering *gathering, const struct lw_collected_run *run,
                   struct lw_collected_entry entry)
{
    if (entry.row == LW_WARMUP_PART)
        return add_warmup_part(gathering, &entry);
    if (entry.row >= gathering->reader->row_count)
        return false;
    struct lw_collected_row *row = &gathering->reader->rows[entry.row];
    struct lw_repeat repeat = {.started_ns = run->started_ns, .round = run->round};
    if (!row->named.name || !unpack(&entry, row->named.kind, &repeat) || !adopt(gathering, row))
        return false;
    struct gathered *added = LW_BUILDER_PUSH(gathering->builder, gathering->list, gathering->count);
    if (!added)
        return false;
    *added = (struct gathered){row->place, repeat};
    gathering->candidate->collected[row->place].runs.count++;
    return true;
}

/* Puts each row's runs together. Returns false if some were not in the order of their rounds. */
static bool arrange(struct gathering *gathering)
{
    struct lw_candidate *candidate = gathering->candidate;
    struct lw_repeat *store = calloc(gathering->count + 1, sizeof *store);
    gathering->builder->out_of_memory |= !store;
    if (!store)
        return true;
    candidate->collected_store = store;
    for (size_t i = 0, from = 0; i < candidate->collected_count; i++) {
        struct lw_repeats *runs = &candidate->collected[i].runs;
        runs->list = store + from;
        from += runs->count;
        runs->count = 0;
    }
    bool is_sound = true;
    for (size_t i = 0; i < gathering->count; i++) {
        const struct gathered *next = &gathering->list[i];
        struct lw_repeats *runs = &candidate->collected[next->place].runs;
        if (runs->count && runs->list[runs->count - 1].round >= next->repeat.round)
            is_sound = false;
        else
            store[(size_t)(runs->list - store) + runs->count++] = next->repeat;
    }
    return is_sound;
}

static bool fill_candidate(struct lw_builder *builder, struct lw_collected_reader *reader,
                           uint32_t index, uint64_t full_from)
{
    struct gathering gathering = {.builder = builder,
                                  .reader = reader,
                                  .candidate = &trial_of(builder, reader)->candidates[index],
                                  .owner_plus_one = index + 1};
    bool is_sound = true;
    for (size_t at = 0; at < reader->run_count; at++) {
        const struct lw_collected_run *run = &reader->runs[at];
        for (size_t i = 0; i < run->count && run->candidate == index && run->round < full_from; i++)
            is_sound &= gather(&gathering, run, run->entries[i]);
    }
    is_sound &= arrange(&gathering);
    free(gathering.list);
    return is_sound;
}

void lw_finish_collected(struct lw_builder *builder, struct lw_collected_reader *reader,
                         struct lw_file *file)
{
    if (reader->head) {
        uint64_t full_from = LW_LOAD(reader->head->full_from);
        for (uint32_t i = 0; i < trial_of(builder, reader)->candidate_count; i++)
            file->missed |= !fill_candidate(builder, reader, i, full_from);
    }
    free(reader->rows);
    free(reader->runs);
    *reader = (struct lw_collected_reader){0};
}
