#include "record/key_table.h"
#include "record/name_budget.h"
#include "record/peak.h"
#include "record/recorder.h"
#include "record/settings.h"
#include "record/stat.h"

enum {
    POOL_BYTES = 16 << 10,
    /* Handles may take this fraction of the memory limit, beside the recording. */
    HANDLE_SHARE_DIVISOR = 8
};

static struct lw_key_table handles;
static struct lw_name_budget annotated_names; /* Handles outlive resets, and so does this. */
static struct {
    char *next;
    size_t left, taken;
    uint32_t generation;
} pool;

void *lw_handle_allocate(size_t bytes)
{
    bytes = (bytes + sizeof(lw_word) - 1) / sizeof(lw_word) * sizeof(lw_word);
    /* A fork may have caught the pool half changed. */
    if (pool.left < bytes || pool.generation != lw_recorder_generation()) {
        bool allowed = pool.taken < lw_settings.memory_limit / HANDLE_SHARE_DIVISOR;
        char *pages = allowed ? lw_peak_allocate_own(POOL_BYTES) : NULL;
        if (!pages)
            return NULL;
        pool.next = pages;
        pool.left = POOL_BYTES;
        pool.generation = lw_recorder_generation();
        pool.taken += POOL_BYTES;
    }
    pool.left -= bytes;
    pool.next += bytes;
    return pool.next - bytes;
}

/* One byte past the limit is kept, so that a node can tell that its name was cut. */
static lapwing_stat *create(uint64_t key, uint64_t set_key, const char *set, const char *name)
{
    size_t name_length = strnlen(name, LW_NAME_LIMIT + 1);
    size_t set_length = strnlen(set, LW_NAME_LIMIT + 1);
    lapwing_stat *stat = lw_handle_allocate(sizeof *stat + name_length + set_length + 2);
    if (!stat)
        return NULL;
    stat->key = key;
    stat->set_key = set_key;
    stat->slot = handles.count % LW_RECENT_STATS;
    memcpy(stat->name, name, name_length);
    stat->set = memcpy(stat->name + name_length + 1, set, set_length);
    return lw_key_table_put(&handles, key, stat) ? stat : NULL;
}

lapwing_stat *lw_stat_handle(const char *set, const char *name, uint64_t name_hash)
{
    uint64_t set_key = lw_set_key(set);
    uint64_t key = lw_stat_key(set_key, name_hash);
    lapwing_stat *stat = lw_key_table_get(&handles, key);
    if (stat)
        return stat;
    if (lw_is_busy()) {
        lw_store_count(LW_INCIDENT_REENTERED);
        return NULL;
    }
    if (!lw_recorder_start())
        return NULL;
    lw_store_lock();
    stat = lw_key_table_get(&handles, key);
    if (!stat)
        stat = create(key, set_key, set ? set : "", name);
    lw_store_unlock();
    if (!stat)
        lw_store_count(LW_INCIDENT_NO_ROOM);
    return stat;
}

lapwing_stat *lw_stat_handle_or_merged(const char *set, const char *name, uint64_t name_hash)
{
    uint64_t set_key = lw_set_key(set);
    uint64_t key = lw_stat_key(set_key, name_hash);
    lapwing_stat *stat = lw_key_table_get(&handles, key);
    if (stat)
        return stat;
    struct lw_name_patterns merged;
    if (lw_is_busy() || !lw_recorder_start() ||
        lw_name_budget_admit(&annotated_names, &(struct lw_name_place){.parent = set_key}, key,
                             name, &merged))
        return lw_stat_handle(set, name, name_hash);
    return lw_stat_handle(set, merged.text, lw_hash_text(merged.text));
}

lapwing_stat *lw_stat_handle_of_scope(uint64_t key)
{
    return lw_key_table_get(&handles, lw_stat_key(0, key));
}
