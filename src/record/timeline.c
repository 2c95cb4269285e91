#include "record/timeline.h"

#include "base/hash.h"
#include "format/tally.h"
#include "record/key_table.h"
#include "record/name_budget.h"
#include "record/node.h"
#include "record/notes.h"
#include "record/recorder.h"
#include "record/scope.h"
#include "record/settings.h"
#include "record/thread.h"
#include "stats/histogram.h"

#include <lapwing/timeline.h>

bool lw_timeline_on;

/* Events outlive the nodes of a folded thread, so they refer to labels, which all threads share. */
static struct lw_key_table labels;
static struct lw_name_budget label_names; /* Labels outlive resets, and so does this. */

static struct lw_record *create_label(uint64_t key, uint32_t depth, const char *name, bool cut,
                                      const char *set)
{
    size_t name_length = lw_name_kept_length(name);
    size_t set_length = strlen(set);
    struct lw_label_record *label =
        lw_notes_try_reserve(LW_RECORD_LABEL, sizeof *label + name_length + set_length + 2);
    if (!label)
        return NULL;
    label->key = key;
    label->kind = key & LW_KIND_MASK;
    label->depth = depth;
    label->name_cut = cut || name[name_length] != '\0';
    memcpy(label->names, name, name_length);
    memcpy(label->names + name_length + 1, set, set_length + 1);
    lw_notes_publish(label);
    return (struct lw_record *)label - 1;
}

/* Each depth has its own label, which places an event of no length. */
static uint64_t key_at(uint64_t key, uint32_t depth)
{
    return lw_key(lw_hash_mix(key + lw_hash_mix(depth)), key & LW_KIND_MASK);
}

/* 0 when there is no room. */
static lw_ref find_label(uint64_t key, uint32_t depth, const char *name, bool cut, const char *set)
{
    uint64_t key_at_depth = key_at(key, depth);
    struct lw_record *record = lw_key_table_get(&labels, key_at_depth);
    if (!record && !lw_store_is_full()) {
        lw_store_lock();
        record = lw_key_table_get(&labels, key_at_depth);
        if (!record) {
            record = create_label(key, depth, name, cut, set);
            if (record && lw_key_table_put(&labels, key_at_depth, record))
                lw_store_charge(LW_KEY_TABLE_BYTES_EACH);
        }
        lw_store_unlock();
    }
    return record ? lw_ref_of(record) : 0;
}

/* For a name that is made at run time. */
static lw_ref find_label_or_merged(uint64_t key, uint32_t depth, const char *name, bool cut)
{
    enum lw_node_kind kind = key & LW_KIND_MASK;
    struct lw_name_patterns merged;
    if (lw_key_table_get(&labels, key_at(key, depth)) ||
        lw_name_budget_admit(&label_names, &(struct lw_name_place){.parent = lw_key(0, kind)}, key,
                             name, &merged))
        return find_label(key, depth, name, cut, "");
    return find_label(lw_key(lw_hash_text(merged.text), kind), depth, merged.text, false, "");
}

static lw_ref label_of(struct lw_node *node)
{
    if (node->label)
        return node->label;
    const struct lw_node *parent = lw_node_parent(node);
    uint32_t depth = lw_kind_is_scope(node->kind) ? lw_node_depth(node) : 0;
    if (lw_node_tail(node)->pattern)
        node->label = find_label_or_merged(node->key, depth, node->name, node->name_cut);
    else
        node->label = find_label(node->key, depth, node->name, node->name_cut,
                                 parent->kind == LW_NODE_SET ? parent->name : "");
    return node->label;
}

/* `extra` may be null. */
static void add_event(struct lw_event event, const struct lw_event *extra)
{
    bool labelled = event.label & ~(lw_ref)LW_EVENT_FLAGS;
    struct lw_segment *segment = labelled ? lw_ring_make_room(extra ? 2 : 1) : NULL;
    if (!segment) {
        lw_ring_count_lost(1, lw_ticks());
        return;
    }
    if (extra) {
        LW_ADD(segment->extras, 1);
        lw_timeline_put(segment, *extra);
    }
    lw_timeline_put(segment, event);
}

void lw_timeline_add_scope(struct lw_node *node, uint64_t length, uint32_t flags)
{
    if (!LW_LOAD(lw_timeline_on))
        return;
    const struct lw_event extra = {length, node->lap_in_call, 0};
    add_event((struct lw_event){node->start, (uint32_t)length, label_of(node) | flags},
              length > UINT32_MAX || node->kind == LW_NODE_LAP ? &extra : NULL);
}

void lw_timeline_add_counter(struct lw_node *node, double value)
{
    if (LW_LOAD(lw_timeline_on))
        add_event((struct lw_event){node->start, 0, label_of(node)},
                  &(struct lw_event){lw_real_bits(value), 0, 0});
}

void lw_timeline_add_span(struct lw_node *stat, int64_t start_ns, int64_t duration_ns)
{
    if (LW_LOAD(lw_timeline_on))
        add_event(
            (struct lw_event){lw_clock_ticks_at(lw_header->started, start_ns), 0, label_of(stat)},
            &(struct lw_event){(uint64_t)duration_ns, 0, 0});
}

void lw_timeline_add_overlapping(const struct lw_node *node, uint64_t start, uint64_t length)
{
    if (!LW_LOAD(lw_timeline_on))
        return;
    uint64_t key = lw_key(node->key, LW_NODE_DURATIONS);
    add_event((struct lw_event){start, 0, find_label_or_merged(key, 0, node->name, node->name_cut)},
              &(struct lw_event){(uint64_t)lw_clock_ns_in(length), 0, 0});
}

void lapwing_instant_(lapwing_site_ *site, const char *name)
{
    uint32_t depth = lw_scope_depth() + 1;
    struct lw_link *cursor = lw_enter();
    if (lw_thread_root_or_count(cursor) && LW_LOAD(lw_timeline_on)) {
        uint64_t now = lw_ticks();
        uint64_t key = lw_site_key(site, name, LW_NODE_INSTANT);
        lw_ref label = lw_site_varies(site)
                           ? find_label_or_merged(key, depth, lw_name_or_null(name), false)
                           : find_label(key, depth, lw_name_or_null(name), false, "");
        add_event((struct lw_event){now, 0, label}, NULL);
    }
    lw_move(cursor);
}

static uint64_t limit;

static void switch_timeline(bool on)
{
    __atomic_store_n(&lw_timeline_on, on, __ATOMIC_SEQ_CST);
    lw_fast_paths_follow_timeline();
}

void lw_timeline_begin_recording(void)
{
    if (!limit) {
        limit = lw_settings.timeline;
        switch_timeline(limit != 0);
    }
    labels = (struct lw_key_table){0};
    label_names = (struct lw_name_budget){0};
    lw_ring_forget();
    lw_ring_set_limit(limit);
}

int lapwing_timeline_start(size_t bytes)
{
    if (bytes && bytes < LW_TIMELINE_LEAST)
        return LAPWING_ERROR_ARGUMENT;
    if (!lw_recorder_start())
        return LAPWING_ERROR_UNAVAILABLE;
    if (bytes > lw_settings_timeline_room())
        return LAPWING_ERROR_MEMORY;
    lw_store_lock();
    if (bytes || !limit)
        limit = bytes ? bytes : LW_TIMELINE_DEFAULT;
    lw_ring_set_limit(limit);
    switch_timeline(true);
    lw_store_unlock();
    return 0;
}

void lapwing_timeline_stop(void)
{
    if (lw_recorder_start())
        switch_timeline(false);
}

void lapwing_timeline_clear(void)
{
    if (!lw_recorder_start())
        return;
    lw_store_lock();
    lw_ring_clear();
    lw_store_unlock();
}
