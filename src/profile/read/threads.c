#include "profile/read/threads.h"

#include "format/concurrent.h"
#include "format/name.h"
#include "format/tally.h"
#include "format/warmup.h"
#include "os/os.h"
#include "profile/builder/scopes.h"
#include "profile/builder/subtotals.h"
#include "profile/read/first_calls.h"
#include "profile/read/nesting.h"
#include "profile/read/stacks.h"
#include "profile/read/tally.h"
#include "profile/read/warmups.h"
#include "stats/histogram.h"

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>

/* How long it has lasted is settled last, when the file's final moment is known. */
struct open_call {
    uint32_t scope, path;
    enum lw_side side;
    bool timed, has_open_child;
    uint64_t serial, start;
    uint64_t children_until; /* When the last child that began inside it ended. */
    int64_t thread_id;
    const char *thread_name;
};

/* Laps that each ran once are one step's calls, of which only the earliest is a first call. */
enum lap_order {
    NO_LONE_LAP,
    FIRST_LAP,
    LATER_LAP
};

/* What a node of the current thread became. An index may be LW_NO_INDEX. */
struct placement {
    uint32_t scope, open_call, stat_use;
    const char *set; /* Of its children, if they are stats. */
    uint32_t path;   /* An index into the reader's `paths`. */
    struct lw_first_call first;
    enum lap_order lap; /* Its own, or that of the lap around it. */
    uint64_t path_hash;
    bool is_concurrent; /* And so are the scopes under it. */
    enum lw_side side;  /* Its thread's, or that of the caller for which it ran. */
};

struct reader {
    struct lw_builder *builder;
    struct lw_file *file;
    uint32_t process;
    uint64_t last_seen; /* The latest tick that the file shows. */
    struct open_call *open_calls;
    struct placement *placements;
    struct lw_thread_path *paths;
    size_t open_call_count, placement_count, path_count;
    int64_t thread_id;
    const char *thread_name;
    uint64_t thread_members;
    enum lw_side thread_side;
    bool has_own_scopes;
    bool lacks_first_thread; /* As a trace may, whose ids need not be the kernel's. */
    bool is_pruned, has_one_thread;
    bool is_of_earlier_processes; /* Their calls were cut short by an exit, and by no misuse. */
    struct lw_index positions;    /* Of the nodes of a pruned tree, by ref. */
    struct lw_index steps;        /* The scope of each step's first lap, by its parent and name. */
    struct placement *scopes;     /* Of all its threads so far, if any is concurrent, */
    size_t scope_count;
    struct lw_index scope_places; /* by ref. */
    struct lw_stat_reader stats;
    const char *global_set;
};

static const char *name_of(struct reader *reader, const struct lw_node *node, size_t length)
{
    if (!node->name_cut)
        return lw_builder_text(reader->builder, node->name, length);
    char name[LW_CUT_NAME_BYTES];
    lw_name_show_cut(name, node->name, length, node->key);
    return lw_builder_text(reader->builder, name, sizeof name);
}

static const char *lap_name(struct reader *reader, const struct lw_node *node, const char *step)
{
    char name[LW_CUT_NAME_BYTES + 16];
    snprintf(name, sizeof name, "%s %" PRIu32 "%s", step, node->lap, node->later_laps ? "+" : "");
    return lw_builder_text(reader->builder, name, sizeof name);
}

static uint32_t place_scope(struct reader *reader, uint32_t parent, const char *name)
{
    struct lw_builder *builder = reader->builder;
    struct lapwing_profile *profile = builder->profile;
    struct lw_keyed_array scopes = {&builder->scopes,         &profile->scope_count,
                                    (void *)&profile->scopes, (void *)&builder->scope_notes,
                                    sizeof *profile->scopes,  sizeof *builder->scope_notes};
    bool is_new;
    uint32_t at =
        lw_builder_place(builder, scopes, (uint64_t)parent << 32 | lw_strings_id(name), &is_new);
    if (is_new) {
        uint32_t depth = parent == LW_NO_INDEX ? 0 : profile->scopes[parent].depth + 1;
        profile->scopes[at] =
            (struct lw_scope){.name = name, .parent = parent, .depth = depth, .first_call_ns = NAN};
        lw_summary_init(&profile->scopes[at].time);
    }
    return at;
}

static void note_missing_ends(struct reader *reader, const char *name, uint64_t count)
{
    if (count && !reader->builder->missing_end_name)
        reader->builder->missing_end_name = name;
    reader->builder->missing_ends += count;
}

static bool is_running(const struct lw_file *file)
{
    return file->live && !LW_ACQUIRE(file->header->exited);
}

static uint32_t add_path(struct reader *reader, struct lw_thread_path path)
{
    struct lw_thread_path *added =
        LW_BUILDER_PUSH(reader->builder, reader->paths, reader->path_count);
    if (!added)
        return LW_NO_INDEX;
    *added = path;
    return (uint32_t)reader->path_count - 1;
}

static void add_calls(struct reader *reader, const struct placement *placed,
                      const struct lw_node *node, const struct lw_tally *tally,
                      const struct lw_summary *summary)
{
    struct lw_builder *builder = reader->builder;
    uint32_t at = placed->scope;
    struct lw_scope_notes *notes = &builder->scope_notes[at];
    double unended_ns = (double)tally->unended_ticks * reader->file->ns_per_tick;
    struct lw_scope_addition more = {
        .calls = summary,
        .first_call_ns = lw_file_wall_ns(reader->file, LW_LOAD(node->first_call)),
        .self_estimated = summary->count && LW_LOAD(node->self_blurred),
        .open = tally->unended,
        .open_ns = unended_ns,
        .inside_open_ns = unended_ns};
    if (is_running(reader->file) && !reader->is_of_earlier_processes)
        more.running = tally->unended;
    if (node->kind == LW_NODE_TIMER) {
        more.timer_calls = summary->count;
        more.timer_ns = summary->total;
    }
    if ((tally->sequence || tally->untimed || tally->unended) &&
        notes->last_thread != builder->thread_serial) {
        notes->last_thread = builder->thread_serial;
        /* A folded tree knows only how many of its threads timed a call of this path. */
        more.threads = reader->thread_members > 1 && tally->firsts ? (uint32_t)tally->firsts : 1;
        reader->has_own_scopes |= placed->side == reader->thread_side;
    }
    lw_add_to_scope(builder, at, placed->side, &more);
    lw_note_scope_subtotal(builder, at, summary);
    lw_note_open_subtotal(builder, at, tally->unended, unended_ns);
    if (node->kind == LW_NODE_PAIR && !reader->is_of_earlier_processes)
        note_missing_ends(reader, builder->profile->scopes[at].name, tally->unended);
}

static uint32_t add_open_call(struct reader *reader, uint32_t scope, const struct lw_node *node,
                              struct open_call call)
{
    const struct lw_header *header = reader->file->header;
    if (node->kind == LW_NODE_PAIR && LW_ACQUIRE(header->exited) &&
        LW_LOAD(header->exit_thread) == reader->thread_id)
        note_missing_ends(reader, reader->builder->profile->scopes[scope].name, 1);
    struct open_call *added =
        LW_BUILDER_PUSH(reader->builder, reader->open_calls, reader->open_call_count);
    if (!added)
        return LW_NO_INDEX;
    *added = call;
    return (uint32_t)reader->open_call_count - 1;
}

/* Returns the stat's use, or the one around it if this node is no part of a stat. */
static uint32_t add_to_stat(struct reader *reader, const struct lw_node *node,
                            const struct lw_tally *tally, const struct lw_summary *summary,
                            const char *name, struct placement parent)
{
    uint64_t open = tally->unended + ((tally->sequence | tally->untimed) & 1);
    bool removed = !LW_ACQUIRE(node->valid) && LW_LOAD(node->removed);
    if (node->kind == LW_NODE_TIMER ||
        (reader->builder->skips_scope_stats && lw_kind_is_scope(node->kind)))
        return parent.stat_use;
    uint64_t slow = node->kind == LW_NODE_RANGE ? 0 : tally->slow;
    const struct lw_stat_node figures = {parent.set,      name,    node->kind, summary, open, slow,
                                         parent.stat_use, removed, parent.side};
    return lw_stat_reader_add(reader->builder, &reader->stats, &figures);
}

static enum lap_order order_lone_lap(struct reader *reader, const struct lw_node *node,
                                     uint32_t parent, uint32_t scope, const char *step)
{
    uint64_t key = (uint64_t)parent << 32 | lw_strings_id(step);
    bool is_earliest = lw_index_get_or_put(&reader->steps, key, scope) == scope;
    return is_earliest && !node->later_laps ? FIRST_LAP : LATER_LAP;
}

static struct placement read_scope(struct reader *reader, const struct lw_node *node,
                                   const struct lw_tally *tally, const struct lw_summary *summary,
                                   const char *name, struct placement parent)
{
    bool is_lap = node->kind == LW_NODE_LAP;
    struct placement placed = {
        place_scope(reader, parent.scope, is_lap ? lap_name(reader, node, name) : name),
        LW_NO_INDEX,
        add_to_stat(reader, node, tally, summary, name, parent),
        reader->global_set,
        LW_NO_INDEX,
        {0, 0},
        parent.lap,
        0,
        parent.is_concurrent || lw_node_is_concurrent(node),
        parent.side};
    if (placed.scope == LW_NO_INDEX)
        return placed;
    if (is_lap)
        reader->builder->profile->scopes[placed.scope].step = name;
    if (is_lap && parent.lap != LATER_LAP && (summary->count <= tally->firsts || node->later_laps))
        placed.lap = order_lone_lap(reader, node, parent.scope, placed.scope, name);
    add_calls(reader, &placed, node, tally, summary);
    struct lw_thread_path path = lw_thread_path_of(reader->file, tally, summary);
    path.was_reset_alone = LW_LOAD(node->reset_alone);
    path.is_concurrent = placed.is_concurrent;
    if (lw_node_is_concurrent(node))
        lw_thread_path_add_turns(&path, reader->file, tally);
    path.side = placed.side;
    path.parent = parent.path;
    path.scope = placed.scope;
    path.stat_use = placed.stat_use == parent.stat_use ? LW_NO_INDEX : placed.stat_use;
    placed.path = add_path(reader, path);

    bool open = (tally->sequence | tally->untimed) & 1;
    uint64_t start = LW_LOAD(node->start);
    if (start & LW_START_MOVED)
        start = LW_LOAD(node->first_call);
    uint64_t end = start + (tally->sequence & 1 || tally->unended ? 0 : tally->last);
    if (reader->thread_members == 1 && end > reader->last_seen)
        reader->last_seen = end;
    if (parent.open_call != LW_NO_INDEX) {
        struct open_call *outer = &reader->open_calls[parent.open_call];
        outer->has_open_child |= open;
        if (start >= outer->start && end > outer->children_until)
            outer->children_until = end;
    }
    if (open)
        placed.open_call =
            add_open_call(reader, placed.scope, node,
                          (struct open_call){.scope = placed.scope,
                                             .path = placed.path,
                                             .side = placed.side,
                                             .timed = tally->sequence & 1,
                                             .serial = tally->sequence + tally->untimed,
                                             .start = start,
                                             .children_until = start,
                                             .thread_id = reader->thread_id,
                                             .thread_name = reader->thread_name});
    return placed;
}

static uint32_t read_counter(struct reader *reader, const struct lw_node *node,
                             const struct lw_tally *tally, const struct lw_summary *summary,
                             const char *name)
{
    if (lw_tally_timed(tally) == 0)
        return LW_NO_INDEX;
    struct lw_builder *builder = reader->builder;
    struct lapwing_profile *profile = builder->profile;
    struct lw_keyed_array counters = {.index = &builder->counters,
                                      .count = &profile->counter_count,
                                      .array = (void *)&profile->counters,
                                      .item_bytes = sizeof *profile->counters};
    bool is_new;
    uint32_t at = lw_builder_place(builder, counters, lw_strings_id(name), &is_new);
    if (at == LW_NO_INDEX)
        return at;
    struct lw_counter *counter = &profile->counters[at];
    if (is_new)
        lw_summary_init(&counter->values);
    counter->name = name;
    builder->out_of_memory |= !lw_summary_merge(&counter->values, summary);
    double set_ns = lw_file_wall_ns(reader->file, LW_LOAD(node->start));
    if (is_new || set_ns >= counter->last_set_ns) {
        counter->last_set_ns = set_ns;
        counter->last = lw_bits_real(tally->last);
    }
    return at;
}

static struct placement nowhere(const struct reader *reader)
{
    return (struct placement){
        LW_NO_INDEX, LW_NO_INDEX, LW_NO_INDEX, reader->global_set, LW_NO_INDEX, {0, 0},
        NO_LONE_LAP, 0,           false,       reader->thread_side};
}

/* The summary's distribution loses the warm-up's calls. `has_first` says if the first is left. */
static struct lw_calls calls_of(const struct reader *reader, const struct lw_node *node,
                                const struct lw_tally *tally, struct lw_summary *summary,
                                uint64_t path_hash, bool *has_first)
{
    struct lw_calls calls = lw_node_calls(reader->file, node, tally, summary);
    calls.warm_count =
        lw_calls_in_warmup(reader->file, node, tally, &calls, &reader->builder->warmup);
    *has_first = !lw_take_warmup_calls(reader->builder, reader->file, node, tally, path_hash,
                                       &calls, summary);
    return calls;
}

/* This and the next take the summary's distribution. */
static struct lw_first_call note_scope_calls(struct reader *reader, struct placement placed,
                                             const struct lw_node *node,
                                             const struct lw_tally *tally,
                                             struct lw_summary *summary, struct placement parent)
{
    struct lw_builder *builder = reader->builder;
    bool has_first;
    struct lw_calls calls = calls_of(reader, node, tally, summary, placed.path_hash, &has_first);
    uint32_t scope = placed.scope;
    lw_note_warmup_scope(builder, placed.path_hash, scope);
    double in_callers_first = lw_time_in_first_call(node, &calls, &parent.first);
    if (placed.lap == LATER_LAP)
        calls.first_count = calls.first_total = 0;
    lw_note_first_subtotal(builder, scope, &calls, in_callers_first);
    builder->out_of_memory |=
        !(placed.lap == FIRST_LAP && calls.count <= calls.first_count) &&
        !lw_take_later_calls(&builder->scope_notes[scope].later, summary, &calls, has_first);
    if (reader->has_one_thread)
        lw_close_scope_subtotal(builder, scope);
    return lw_first_call_of(node, tally, &calls, reader->thread_members > 1);
}

static void note_values(struct reader *reader, uint32_t row, const struct lw_node *node,
                        const struct lw_tally *tally, struct lw_summary *summary,
                        uint64_t path_hash)
{
    if (row == LW_NO_INDEX || !summary->count)
        return;
    bool has_first;
    struct lw_calls calls = calls_of(reader, node, tally, summary, path_hash, &has_first);
    struct lw_subtotal *subtotal = lw_note_value_subtotal(
        reader->builder, node->kind == LW_NODE_COUNTER ? LW_SUBTOTAL_COUNTER : LW_SUBTOTAL_STAT,
        row, &calls);
    if (subtotal && node->kind == LW_NODE_DURATIONS)
        reader->builder->out_of_memory |=
            !lw_take_later_calls(&subtotal->later, summary, &calls, has_first);
}

static struct placement place_node(struct reader *reader, lw_ref ref, const struct lw_node *node,
                                   const char *name, struct placement parent)
{
    struct placement placed = nowhere(reader);
    uint32_t row = LW_NO_INDEX; /* Of a stat or a counter. */
    struct lw_tally tally = lw_tally_snapshot(reader->file, ref, node);
    if (lw_node_is_concurrent(node) && tally.unended)
        tally.unended -= tally.sequence & 1;
    struct lw_summary summary;
    lw_summary_init(&summary);
    lw_tally_read(reader->builder, reader->file, &tally, lw_tally_queue(reader->file, node),
                  node->kind, &summary);
    if (lw_kind_is_scope(node->kind))
        lw_tally_read_moved_call(reader->builder, reader->file, node, &tally, &summary);
    if (lw_kind_is_scope(node->kind))
        placed = read_scope(reader, node, &tally, &summary, name, parent);
    else if (lw_kind_is_stat(node->kind))
        row = lw_stat_reader_stat(&reader->stats,
                                  add_to_stat(reader, node, &tally, &summary, name, parent));
    else if (node->kind == LW_NODE_COUNTER)
        row = read_counter(reader, node, &tally, &summary, name);
    else if (node->kind == LW_NODE_SET)
        placed.set = name;
    else if (node->kind == LW_NODE_OVERRUN && parent.path != LW_NO_INDEX)
        reader->paths[parent.path].overrun_ns += summary.total * reader->file->ns_per_tick;
    placed.path_hash = lw_path_of(parent.path_hash, LW_LOAD(node->key));
    if (placed.scope != LW_NO_INDEX)
        lw_note_sampled_scope(reader->builder, placed.path_hash, placed.scope);
    if (placed.scope != LW_NO_INDEX)
        placed.first = note_scope_calls(reader, placed, node, &tally, &summary, parent);
    note_values(reader, row, node, &tally, &summary, placed.path_hash);
    lw_distribution_free(&summary.distribution);
    return placed;
}

/* The position of a node's parent, or SIZE_MAX if the node is out of place. */
static size_t find_parent(struct reader *reader, lw_ref ref, const struct lw_node *node)
{
    size_t position = reader->placement_count;
    if (!reader->is_pruned)
        return node->index == position ? LW_LOAD(node->parent_index) : SIZE_MAX;
    uint32_t placed = lw_index_get_or_put(&reader->positions, ref, position);
    reader->builder->out_of_memory |= placed == LW_NO_INDEX;
    if (placed != position)
        return SIZE_MAX;
    lw_ref link = ref + offsetof(struct lw_node, after) / LW_REF_UNIT;
    return lw_index_get(&reader->positions, link + (lw_ref)LW_LOAD(node->after.open));
}

/* A scope that ran for another thread is under its caller in the tree, but not in the stats. */
static struct placement placement_around(struct reader *reader, lw_ref ref, size_t parent)
{
    lw_ref caller = lw_index_get(&reader->builder->callers_by_node, ref);
    struct placement around = reader->placements[parent];
    if (caller == LW_NO_INDEX)
        return around;
    uint32_t at = lw_index_get(&reader->scope_places, caller);
    if (at < reader->scope_count) {
        around = reader->scopes[at];
        around.stat_use = around.open_call = LW_NO_INDEX;
    } else if (caller) {
        reader->file->missed = true;
    }
    around.is_concurrent = true;
    return around;
}

/* Keeps what the records of a written file will look up by the node's ref. */
static void remember_scope(struct reader *reader, lw_ref ref, const struct placement *placed)
{
    struct lw_builder *builder = reader->builder;
    if (builder->late_record_count)
        builder->out_of_memory |=
            lw_index_get_or_put(&builder->scopes_by_node, ref, placed->scope) == LW_NO_INDEX;
    if (builder->late_record_count && placed->side == LW_WORKERS)
        builder->out_of_memory |=
            lw_index_get_or_put(&builder->worker_nodes, ref, 0) == LW_NO_INDEX;
    struct placement *kept = builder->callers_by_node.count
                                 ? LW_BUILDER_PUSH(builder, reader->scopes, reader->scope_count)
                                 : NULL;
    if (!kept)
        return;
    *kept = *placed;
    builder->out_of_memory |=
        lw_index_get_or_put(&reader->scope_places, ref, reader->scope_count - 1) == LW_NO_INDEX;
}

/* Returns null at the end of the list, or where it stops making sense. */
static const struct lw_node *read_node(struct reader *reader, lw_ref ref)
{
    const struct lw_node *node = lw_file_visit(reader->file, ref, sizeof *node);
    if (!node)
        return NULL;
    size_t length = LW_LOAD(node->name_length);
    size_t parent = find_parent(reader, ref, node);
    size_t index = reader->placement_count;
    if (parent == SIZE_MAX || (index && parent >= index) || length > LW_NAME_LIMIT ||
        !lw_file_peek(reader->file, ref, sizeof *node + length)) {
        reader->file->missed = true;
        return NULL;
    }
    struct placement placed = nowhere(reader);
    if (index)
        placed = place_node(reader, ref, node, name_of(reader, node, length),
                            placement_around(reader, ref, parent));
    else
        placed.path = add_path(reader, lw_thread_path_of_root(reader->thread_members));
    if (placed.scope != LW_NO_INDEX)
        remember_scope(reader, ref, &placed);
    struct placement *slot =
        LW_BUILDER_PUSH(reader->builder, reader->placements, reader->placement_count);
    if (!slot)
        return NULL;
    *slot = placed;
    return node;
}

/* The sum of a shared file's earlier processes cannot tell their threads apart. */
static enum lw_side side_of(const struct reader *reader, const struct lw_thread *thread)
{
    bool is_first = thread->id == LW_LOAD(reader->file->header->pid) ||
                    reader->is_of_earlier_processes || reader->lacks_first_thread;
    return is_first && !reader->builder->process_notes[reader->process].is_worker ? LW_MAIN
                                                                                  : LW_WORKERS;
}

static void read_thread(struct reader *reader, const struct lw_thread *thread)
{
    alignas(lw_word) char name[LW_THREAD_NAME_BYTES];
    lw_copy_words(name, thread->name, sizeof name);
    reader->thread_name = lw_builder_text(reader->builder, name, sizeof name);
    reader->thread_id = thread->id;
    reader->thread_members = LW_LOAD(thread->members);
    reader->thread_side = side_of(reader, thread);
    reader->has_own_scopes = false;
    reader->builder->thread_serial++;
    reader->builder->profile->processes[reader->process].threads += reader->thread_members;
    reader->placement_count = 0;
    reader->is_pruned = LW_ACQUIRE(reader->file->header->required_features) & LW_FEATURE_PRUNED;
    const struct lw_node *node = read_node(reader, thread->root);
    while (node && !reader->builder->out_of_memory)
        node = read_node(reader, LW_ACQUIRE(node->next));
    if (reader->has_own_scopes)
        reader->builder->side_threads[reader->thread_side] += reader->thread_members;
    lw_index_free(&reader->positions);
    lw_index_free(&reader->steps);
    lw_stat_reader_end_thread(reader->builder, &reader->stats,
                              &(struct lw_stat_thread){.process = reader->process,
                                                       .thread_id = reader->thread_id,
                                                       .thread_name = reader->thread_name});
}

static double counted_ns(const struct reader *reader, uint64_t start)
{
    const struct lw_file *file = reader->file;
    double seen =
        reader->last_seen > start ? (double)(reader->last_seen - start) * file->ns_per_tick : 0;
    if (file->live)
        return fmax(seen, lw_file_ns_until_now(file, start));
    int64_t until = reader->builder->process_notes[reader->process].killed_wall_ns;
    return until ? fmax(seen, lw_file_ns_until(file, start, until)) : seen;
}

/* Where the counter has jumped, the system's clocks still bound it by the process's age. */
static double lasted_ns(const struct reader *reader, uint64_t start)
{
    const struct lw_file *file = reader->file;
    if (!file->rate_disagrees)
        return counted_ns(reader, start);
    int64_t until = file->live ? lw_os_wall_ns()
                               : reader->builder->process_notes[reader->process].killed_wall_ns;
    double age_ns = (double)file->latest.monotonic_ns - (double)file->header->started.monotonic_ns;
    age_ns += until ? (double)until - (double)file->latest.wall_ns : 0;
    return fmin(counted_ns(reader, start), fmax(age_ns, 0));
}

static void settle_open_call(struct reader *reader, const struct open_call *call, double lasted)
{
    struct lw_builder *builder = reader->builder;
    struct lapwing_profile *profile = builder->profile;
    double active_ns = (double)(call->children_until - call->start) * reader->file->ns_per_tick;
    struct lw_scope_addition more = {.open = 1, .running = is_running(reader->file)};
    if (call->timed) {
        if (call->path != LW_NO_INDEX)
            reader->paths[call->path].open_ns = lasted;
        more.open_ns = lasted;
        more.inside_open_ns = call->has_open_child ? lasted : fmin(lasted, active_ns);
    }
    lw_add_to_scope(builder, call->scope, call->side, &more);
    lw_note_open_subtotal(builder, call->scope, 1, more.open_ns);
    struct lw_open_stack *stack =
        call->has_open_child
            ? NULL
            : LW_BUILDER_PUSH(builder, profile->open_stacks, profile->open_stack_count);
    if (!stack)
        return;
    *stack = (struct lw_open_stack){.process = reader->process,
                                    .thread_id = call->thread_id,
                                    .thread_name = call->thread_name,
                                    .scope = call->scope,
                                    .elapsed_ns = call->timed ? lasted : NAN,
                                    .quiet_ns = call->timed ? fmax(lasted - active_ns, 0) : NAN,
                                    .call = call->serial};
}

static bool has_first_thread(struct lw_file *file, lw_ref ref, size_t left)
{
    const struct lw_thread *thread;
    for (; left && (thread = lw_file_peek(file, ref, sizeof *thread)); left--, ref = thread->next)
        if (thread->id == file->header->pid)
            return true;
    return false;
}

void lw_read_threads(struct lw_builder *builder, struct lw_file *file, uint32_t process)
{
    struct reader reader = {.builder = builder,
                            .file = file,
                            .process = process,
                            .last_seen = file->latest.ticks,
                            .global_set = lw_builder_text(builder, "", 0)};
    size_t first_subtotal = builder->subtotal_count;
    const struct lw_thread *thread;
    lw_ref ref = LW_ACQUIRE(file->header->threads);
    size_t left = lw_file_list_length(file, ref);
    reader.has_one_thread = left == 1 && !file->shared;
    reader.lacks_first_thread =
        builder->process_notes[process].is_written && !has_first_thread(file, ref, left);
    for (; left && (thread = lw_file_visit(file, ref, sizeof *thread)); left--, ref = thread->next)
        if (LW_ACQUIRE(thread->state) != LW_THREAD_FREE)
            read_thread(&reader, thread);
    ref = file->shared && !file->own ? LW_ACQUIRE(file->shared->earlier_threads) : 0;
    reader.is_of_earlier_processes = true;
    if ((thread = lw_file_visit(file, ref, sizeof *thread)))
        read_thread(&reader, thread);

    /* One final moment for all, so that no open call outlasts the one around it. */
    uint64_t started = file->header->started.ticks;
    double life_ns = lasted_ns(&reader, started);
    for (size_t i = 0; i < reader.open_call_count; i++) {
        double began_ns = (double)(reader.open_calls[i].start - started) * file->ns_per_tick;
        settle_open_call(&reader, &reader.open_calls[i], fmax(life_ns - began_ns, 0));
    }
    lw_settle_thread_paths(builder, reader.paths, reader.path_count, life_ns, &reader.stats);
    lw_stat_reader_end_file(builder, &reader.stats);
    lw_drop_outlasting_calls(builder, file->ns_per_tick);
    lw_close_subtotals(builder, first_subtotal);
    struct lw_process_notes *notes = &builder->process_notes[process];
    double from_ns = (double)file->header->started.wall_ns;
    notes->recorded_from_ns = fmin(notes->recorded_from_ns, from_ns);
    notes->recorded_until_ns = fmax(notes->recorded_until_ns, from_ns + life_ns);
    if (!notes->is_launched)
        notes->ended_ns = fmax(notes->ended_ns, from_ns + life_ns);
    free(reader.open_calls);
    free(reader.placements);
    free(reader.paths);
    free(reader.scopes);
    lw_index_free(&reader.scope_places);
}
