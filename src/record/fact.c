/* A program's own facts. Each change is a new record, so they get only a share of the memory. */
#include "record/key_table.h"
#include "record/node.h"
#include "record/notes.h"
#include "record/recorder.h"
#include "record/settings.h"

#include <lapwing/binding.h>

enum {
    SHARE_DIVISOR = 16
};

/* Under the store lock. */
static struct facts {
    struct lw_key_table value_hashes;
    size_t bytes;
    uint32_t generation;
} facts;

static void add_if_changed(const char *key, const char *value)
{
    if (facts.generation != lw_recorder_generation())
        facts = (struct facts){.generation = lw_recorder_generation()};
    uint64_t key_hash = lw_hash_text(key) | LW_KEY_MARK;
    uint64_t value_hash = lw_hash_text(value) | LW_KEY_MARK;
    if (lw_key_table_number(&facts.value_hashes, key_hash) == value_hash)
        return;
    size_t bytes = facts.bytes + strlen(key) + strlen(value) + LW_KEY_TABLE_BYTES_EACH;
    if (bytes > lw_settings.memory_limit / SHARE_DIVISOR) {
        lw_store_count(LW_INCIDENT_NO_ROOM);
        return;
    }
    facts.bytes = bytes;
    lw_key_table_set_number(&facts.value_hashes, key_hash, value_hash);
    lw_notes_add(LW_RECORD_FACT, key, value);
}

void lapwing_fact_set(const char *key, const char *value)
{
    if (lw_is_busy() || !lw_recorder_start())
        return;
    lw_store_lock();
    add_if_changed(lw_name_or_null(key), lw_name_or_null(value));
    lw_store_unlock();
}
