#include "record/phase_log.h"

#include "base/hash.h"
#include "format/level_span.h"
#include "format/name.h"
#include "format/rss_span.h"
#include "os/os.h"
#include "record/name_budget.h"
#include "record/node.h"
#include "record/notes.h"
#include "record/recorder.h"
#include "record/settings.h"
#include "record/store.h"

enum {
    CHAINS = 256,
    FIRST_BLOCK_RUNS = 6,
    LARGEST_BLOCK_RUNS = 8190,
    /* Run times may fill this fraction of the recording, so that they cannot crowd out scopes. */
    RUN_SHARE_DIVISOR = 4
};

static struct {
    uint32_t generation;
    lw_ref chains[CHAINS];
    size_t run_bytes;
    struct lw_name_budget names; /* Records outlive resets, and so does this. */
} phases;

static struct lw_phase_record *create_record(const char *name, size_t length)
{
    struct lw_phase_record *record = lw_notes_reserve(LW_RECORD_PHASE, sizeof *record + length + 1);
    if (!record)
        return NULL;
    record->started_wall_ns = lw_os_wall_ns();
    record->totals[0].rss = LW_RSS_SPAN_UNKNOWN;
    memcpy(record->name, name, length);
    lw_notes_publish(record);
    return record;
}

static struct lw_phase_record *find_or_create(const char *name)
{
    char shown[LW_CUT_NAME_BYTES];
    if (strlen(name) > LW_NAME_LIMIT)
        name = lw_name_show_cut(shown, name, lw_name_kept_length(name),
                                lw_key(lw_hash_text(name), LW_NODE_BLOCK));
    size_t length = strlen(name);
    lw_ref *link = &phases.chains[lw_hash_bytes(name, length, 0) % CHAINS];
    while (*link) {
        struct lw_phase_record *record = lw_at(*link);
        if (strcmp(record->name, name) == 0)
            return record;
        link = &record->same_hash;
    }
    struct lw_phase_record *record = create_record(name, length);
    if (record)
        *link = lw_ref_of(record);
    return record;
}

static void start_afresh(uint32_t generation)
{
    lw_store_lock();
    if (phases.generation != generation) {
        memset(phases.chains, 0, sizeof phases.chains);
        phases.run_bytes = 0;
        phases.names = (struct lw_name_budget){0};
        LW_PUBLISH(phases.generation, generation);
    }
    lw_store_unlock();
}

struct lw_phase_log lw_phase_log_open(const char *name)
{
    struct lw_phase_log log = {NULL, lw_recorder_generation()};
    if (!lw_recorder_start())
        return log;
    if (LW_ACQUIRE(phases.generation) != log.generation)
        start_afresh(log.generation);
    name = lw_name_or_null(name);
    struct lw_name_patterns merged;
    bool is_kept = lw_name_budget_admit(&phases.names, &(struct lw_name_place){0},
                                        lw_hash_text(name), name, &merged);
    lw_store_lock();
    log.record = find_or_create(is_kept ? name : merged.text);
    lw_store_unlock();
    return log;
}

static struct lw_run_block *add_block(struct lw_phase_record *record, struct lw_run_block *newest)
{
    uint32_t capacity = newest ? newest->capacity * 2 + 2 : FIRST_BLOCK_RUNS;
    capacity = capacity < LARGEST_BLOCK_RUNS ? capacity : LARGEST_BLOCK_RUNS;
    size_t bytes = sizeof *newest + capacity * sizeof(int64_t);
    if (phases.run_bytes + bytes > lw_settings.memory_limit / RUN_SHARE_DIVISOR)
        return NULL;
    struct lw_run_block *block = lw_store_allocate(bytes);
    if (!block)
        return NULL;
    phases.run_bytes += bytes;
    block->capacity = capacity;
    record->newest_runs = lw_ref_of(block);
    lw_ref *link = newest ? &newest->next : &record->first_runs;
    LW_PUBLISH(*link, record->newest_runs);
    return block;
}

static void keep_run(struct lw_phase_record *record, int64_t run_ns)
{
    struct lw_run_block *block = record->newest_runs ? lw_at(record->newest_runs) : NULL;
    if (block && block->count == block->capacity && block->next) { /* Emptied by a reset. */
        record->newest_runs = block->next;
        block = lw_at(block->next);
    }
    if (!block || block->count == block->capacity)
        block = add_block(record, block);
    if (!block)
        return;
    LW_STORE(block->run_ns[block->count], run_ns);
    LW_PUBLISH(block->count, block->count + 1);
}

static void commit(struct lw_phase_record *record, const struct lw_phase_totals *totals)
{
    uint64_t next = record->sequence + 1;
    lw_copy_words(&record->totals[next & 1], totals, sizeof *totals);
    LW_PUBLISH(record->sequence, next);
}

static bool is_writable(struct lw_phase_log log)
{
    return log.record && log.generation == lw_recorder_generation();
}

void lw_phase_log_run(struct lw_phase_log log, int64_t started_ns, int64_t run_ns)
{
    if (!is_writable(log))
        return;
    lw_store_lock();
    struct lw_phase_totals totals = log.record->totals[log.record->sequence & 1];
    if (totals.runs == 0 || started_ns < totals.began_ns)
        totals.began_ns = started_ns;
    if (started_ns + run_ns > totals.ended_ns)
        totals.ended_ns = started_ns + run_ns;
    if (totals.runs++ == 0)
        totals.first_ns = totals.min_ns = run_ns;
    totals.min_ns = run_ns < totals.min_ns ? run_ns : totals.min_ns;
    totals.max_ns = run_ns > totals.max_ns ? run_ns : totals.max_ns;
    totals.total_ns += (double)run_ns;
    keep_run(log.record, run_ns);
    commit(log.record, &totals);
    lw_store_unlock();
}

void lw_phase_log_usage(struct lw_phase_log log, const struct lw_phase_usage *usage)
{
    if (!is_writable(log))
        return;
    lw_store_lock();
    struct lw_phase_totals totals = log.record->totals[log.record->sequence & 1];
    if (usage->runs)
        lw_levels_extend(totals.levels, usage->levels, totals.measured_runs == 0);
    totals.wanted_levels |= usage->wanted_levels;
    totals.estimated_levels |= usage->pss_estimated ? LW_LEVEL_BIT(LW_LEVEL_PSS) : 0;
    if (usage->gpu_unknown && !*log.record->gpu_unknown)
        snprintf(log.record->gpu_unknown, sizeof log.record->gpu_unknown, "%s", usage->gpu_unknown);
    totals.measured_runs += usage->runs;
    totals.polled_runs += usage->polled ? usage->runs : 0;
    totals.failures += usage->failed;
    totals.cpu_ns += (double)usage->cpu_ns;
    totals.cpu_wall_ns += (double)usage->cpu_wall_ns;
    lw_rss_span_extend(&totals.rss, &usage->rss);
    commit(log.record, &totals);
    lw_store_anchor();
    lw_store_unlock();
}

static void empty(struct lw_phase_record *record)
{
    commit(record, &(struct lw_phase_totals){.rss = LW_RSS_SPAN_UNKNOWN});
    record->newest_runs = record->first_runs;
    for (lw_ref ref = record->first_runs; ref;) {
        struct lw_run_block *block = lw_at(ref);
        LW_STORE(block->count, 0);
        ref = block->next;
    }
    LW_STORE(record->was_reset, 1);
}

void lw_phase_log_reset(void)
{
    lw_store_lock();
    for (size_t i = 0; i < CHAINS && phases.generation == lw_recorder_generation(); i++) {
        for (lw_ref ref = phases.chains[i]; ref;) {
            struct lw_phase_record *record = lw_at(ref);
            empty(record);
            ref = record->same_hash;
        }
    }
    lw_store_unlock();
}
