#include "profile/timeline/snapshot.h"

#include "base/array.h"
#include "format/event.h"
#include "format/tally.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    LIVE_ATTEMPTS = 4,
    /* Scratch follows these, and the writer changes a chunk's without care for a reader. */
    CHUNK_HEAD_BYTES = offsetof(struct lw_chunk, next_queued),
    SEGMENT_HEAD_BYTES = offsetof(struct lw_segment, extras)
};

static uint64_t offset_of(lw_ref ref)
{
    return (uint64_t)ref * LW_REF_UNIT;
}

/* Whole words. A file is read and not mapped, since mapped pages would count as our memory. */
static bool fetch(struct lw_snapshot *snapshot, uint64_t offset, void *to, size_t bytes)
{
    struct lw_file *file = &snapshot->file;
    if (!file->own) {
        bool whole = lw_os_view_read(&snapshot->view, offset, to, bytes);
        file->missed |= !whole;
        return whole;
    }
    const lw_word *from = lw_file_peek(file, (lw_ref)(offset / LW_REF_UNIT), bytes);
    for (size_t i = 0; from && i < bytes / sizeof *from; i++)
        ((lw_word *)to)[i] = LW_ACQUIRE(from[i]);
    return from;
}

static void *push(struct lw_snapshot *snapshot, void *array, size_t *count, size_t item_bytes)
{
    void *item = lw_array_push(array, count, item_bytes);
    snapshot->out_of_memory |= !item;
    return item;
}
#define PUSH(snapshot, array, count) push(snapshot, (void *)&(array), &(count), sizeof *(array))

static const char *keep(struct lw_snapshot *snapshot, const char *text, size_t limit)
{
    const char *kept = lw_strings_keep_name(&snapshot->strings, text, limit);
    snapshot->out_of_memory |= !kept;
    return kept;
}

static const char *keep_name(struct lw_snapshot *snapshot, const char *set, const char *name,
                             size_t length, bool cut, uint64_t key)
{
    char shown[LW_CUT_NAME_BYTES], whole[2 * LW_CUT_NAME_BYTES];
    if (cut)
        length = strlen(name = lw_name_show_cut(shown, name, length, key));
    snprintf(whole, sizeof whole, "%.*s%s%.*s", LW_CUT_NAME_BYTES, set, *set ? "/" : "",
             (int)length, name);
    return keep(snapshot, whole, sizeof whole);
}

static uint64_t serial_at(struct lw_snapshot *snapshot, uint64_t offset)
{
    uint64_t serial;
    return fetch(snapshot, offset, &serial, sizeof serial) ? serial : 0;
}

static void list_segments(struct lw_snapshot *snapshot, lw_ref chunk, size_t bytes)
{
    uint64_t chunk_serial = 0;
    struct lw_segment head;
    for (size_t at = sizeof(struct lw_chunk); at + sizeof head <= bytes;
         at += sizeof head + head.capacity * sizeof(struct lw_event)) {
        /* The serial first and alone, as it commits the rest. */
        uint64_t serial = serial_at(snapshot, offset_of(chunk) + at);
        if (!serial || !fetch(snapshot, offset_of(chunk) + at, &head, SEGMENT_HEAD_BYTES))
            return;
        if (serial == LW_PIECE_OF_TREE || head.count > head.capacity ||
            head.capacity > (bytes - at - sizeof head) / sizeof(struct lw_event)) {
            snapshot->file.missed = true;
            return;
        }
        chunk_serial = chunk_serial ? chunk_serial : serial;
        struct lw_piece *piece = PUSH(snapshot, snapshot->pieces, snapshot->piece_count);
        if (!piece)
            return;
        *piece = (struct lw_piece){head.thread_id, serial,       chunk_serial,
                                   chunk,          (uint16_t)at, (uint16_t)head.count};
    }
}

/* Each chunk links to one that lies wholly before it, which rules out a cycle. */
static void list_chunks(struct lw_snapshot *snapshot)
{
    struct lw_chunk head;
    uint64_t limit = UINT64_MAX;
    for (lw_ref ref = LW_ACQUIRE(snapshot->file.header->timeline.chunks);
         ref && fetch(snapshot, offset_of(ref), &head, CHUNK_HEAD_BYTES); ref = head.next) {
        if (head.next >= ref || head.bytes > LW_LARGEST_CHUNK ||
            offset_of(ref) + head.bytes > limit) {
            snapshot->file.missed = true;
            return;
        }
        list_segments(snapshot, ref, head.bytes);
        limit = offset_of(ref);
    }
}

static void see(struct lw_snapshot *snapshot, uint64_t ticks)
{
    if (ticks > snapshot->last_seen)
        snapshot->last_seen = ticks;
}

static void add_open_scope(struct lw_snapshot *snapshot, lw_ref ref, const struct lw_node *node,
                           uint32_t depth)
{
    size_t length = LW_LOAD(node->name_length);
    if (length > LW_NAME_LIMIT || !lw_file_peek(&snapshot->file, ref, sizeof *node + length))
        return;
    const char *name = keep_name(snapshot, "", node->name, length, node->name_cut, node->key);
    struct lw_open_scope *scope = PUSH(snapshot, snapshot->open, snapshot->open_count);
    if (scope)
        *scope = (struct lw_open_scope){
            {name, node->kind, depth}, LW_LOAD(node->start), LW_LOAD(node->lap_in_call)};
}

/* A parent comes before its children, so one pass finds the chain of open scopes. */
static void list_open_scopes(struct lw_snapshot *snapshot, const struct lw_thread *thread,
                             bool is_live)
{
    uint32_t index = 0, innermost = 0, depth = 0;
    const struct lw_node *node;
    for (lw_ref ref = thread->root; (node = lw_file_visit(&snapshot->file, ref, sizeof *node));
         ref = LW_ACQUIRE(node->next)) {
        if (node->index != index++) {
            snapshot->file.missed = true;
            return;
        }
        bool timed = LW_ACQUIRE(node->tally.sequence) & 1;
        if (node->kind == LW_NODE_COUNTER)
            see(snapshot, LW_LOAD(node->start));
        if (!lw_kind_is_scope(node->kind))
            continue;
        bool has_ended = !timed && !LW_LOAD(node->tally.unended);
        uint64_t length = has_ended ? LW_ACQUIRE(node->tally.last) : 0;
        see(snapshot, LW_LOAD(node->start) + (snapshot->file.live ? 0 : length));
        if (!is_live || node->parent_index != innermost ||
            !(timed || LW_LOAD(node->tally.untimed) & 1))
            continue;
        innermost = node->index;
        depth++;
        if (timed)
            add_open_scope(snapshot, ref, node, depth);
    }
}

static void list_tree(struct lw_snapshot *snapshot, const struct lw_thread *thread)
{
    uint32_t state = LW_ACQUIRE(thread->state);
    size_t first_open = snapshot->open_count;
    if (state == LW_THREAD_LIVE || state == LW_THREAD_EXITED)
        list_open_scopes(snapshot, thread, state == LW_THREAD_LIVE);
    if (state != LW_THREAD_LIVE)
        return;
    alignas(lw_word) char name[LW_THREAD_NAME_BYTES];
    lw_copy_words(name, thread->name, sizeof name);
    struct lw_snapshot_tree *tree = PUSH(snapshot, snapshot->trees, snapshot->tree_count);
    struct lw_piece *piece = PUSH(snapshot, snapshot->pieces, snapshot->piece_count);
    if (!tree || !piece)
        return;
    *tree = (struct lw_snapshot_tree){keep(snapshot, name, sizeof name), first_open,
                                      snapshot->open_count - first_open};
    *piece = (struct lw_piece){.thread_id = thread->id,
                               .serial = LW_PIECE_OF_TREE,
                               .chunk = (lw_ref)snapshot->tree_count - 1};
}

static int compare_pieces(const void *left, const void *right)
{
    const struct lw_piece *a = left;
    const struct lw_piece *b = right;
    if (a->thread_id != b->thread_id)
        return a->thread_id < b->thread_id ? -1 : 1;
    return (a->serial < b->serial) - (a->serial > b->serial);
}

/* An instant leaves no trace in the trees, and may be the last thing that a process did. */
static void see_newest_event(struct lw_snapshot *snapshot, const struct lw_piece *piece)
{
    struct lw_event slots[2];
    uint32_t count = piece->count < 2 ? piece->count : 2;
    uint64_t offset = offset_of(piece->chunk) + piece->offset + sizeof(struct lw_segment) +
                      (piece->count - count) * sizeof *slots;
    if (count && fetch(snapshot, offset, slots, count * sizeof *slots) && slots[count - 1].label &&
        !lw_event_extra(slots, count - 1))
        see(snapshot, slots[count - 1].time + slots[count - 1].length);
}

/* Events before trees: a scope that ends in between is then missed, and never shown twice. */
static void survey(struct lw_snapshot *snapshot)
{
    struct lw_file *file = &snapshot->file;
    const char *problem;
    if (lw_file_open(file, &problem) != 0) {
        *file = (struct lw_file){.missed = true};
        return;
    }
    snapshot->last_seen = file->latest.ticks;
    list_chunks(snapshot);
    const struct lw_thread *thread;
    lw_ref ref = LW_ACQUIRE(file->header->threads);
    for (size_t left = lw_file_list_length(file, ref);
         left && (thread = lw_file_visit(file, ref, sizeof *thread)); left--, ref = thread->next)
        list_tree(snapshot, thread);
    snapshot->read_wall_ns = lw_os_wall_ns();
    lw_copy_words(&snapshot->timeline, &file->header->timeline, sizeof snapshot->timeline);
    if (snapshot->piece_count)
        qsort(snapshot->pieces, snapshot->piece_count, sizeof *snapshot->pieces, compare_pieces);
    for (size_t i = 1; i < snapshot->piece_count && !file->live; i++)
        if (snapshot->pieces[i - 1].serial == LW_PIECE_OF_TREE)
            see_newest_event(snapshot, &snapshot->pieces[i]);
}

static struct lw_snapshot *unless_out_of_memory(struct lw_snapshot *snapshot)
{
    if (!snapshot->out_of_memory)
        return snapshot;
    lw_snapshot_free(snapshot);
    return NULL;
}

struct lw_snapshot *lw_snapshot_take(const char *path)
{
    for (int attempt = 1;; attempt++) {
        struct lw_snapshot *snapshot = calloc(1, sizeof *snapshot);
        if (!snapshot)
            return NULL;
        const struct lw_os_view *view = &snapshot->view;
        lw_os_view_open(&snapshot->view, path); /* A failure leaves it empty, which is refused. */
        snapshot->file = lw_file_of(view);
        survey(snapshot);
        if (!view->in_use || !snapshot->file.missed || attempt == LIVE_ATTEMPTS)
            return unless_out_of_memory(snapshot);
        lw_snapshot_free(snapshot);
    }
}

struct lw_snapshot *lw_snapshot_take_own(const struct lw_header *header)
{
    struct lw_snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        return NULL;
    snapshot->file = (struct lw_file){
        .header = header, .size = LW_ACQUIRE(header->size), .live = true, .own = true};
    survey(snapshot);
    return unless_out_of_memory(snapshot);
}

void lw_snapshot_free(struct lw_snapshot *snapshot)
{
    if (!snapshot)
        return;
    lw_os_view_close(&snapshot->view);
    lw_strings_free(&snapshot->strings);
    free(snapshot->pieces);
    free(snapshot->trees);
    free(snapshot->open);
    free(snapshot);
}

bool lw_snapshot_read_segment(struct lw_snapshot *snapshot, const struct lw_piece *piece,
                              struct lw_segment *to)
{
    uint64_t chunk = offset_of(piece->chunk);
    uint64_t head = chunk + piece->offset;
    return fetch(snapshot, head, to, SEGMENT_HEAD_BYTES) &&
           (!piece->count ||
            fetch(snapshot, head + sizeof *to, to->slots, piece->count * sizeof *to->slots)) &&
           serial_at(snapshot, chunk + sizeof(struct lw_chunk)) == piece->chunk_serial;
}

struct lw_label lw_snapshot_read_label(struct lw_snapshot *snapshot, lw_ref ref)
{
    alignas(lw_word) char payload[sizeof(struct lw_label_record) + 2 * LW_CUT_NAME_BYTES + 16] = "";
    struct lw_record record;
    bool found = fetch(snapshot, offset_of(ref), payload, sizeof record);
    memcpy(&record, payload, sizeof record);
    if (!found || record.type != LW_RECORD_LABEL || record.bytes < sizeof(struct lw_label_record) ||
        record.bytes > sizeof payload - 16 ||
        !fetch(snapshot, offset_of(ref) + sizeof record, payload, (record.bytes + 7) & ~7ULL)) {
        snapshot->file.missed = true;
        return (struct lw_label){0};
    }
    struct lw_label_record label;
    memcpy(&label, payload, sizeof label);
    const char *name = payload + sizeof label;
    return (struct lw_label){keep_name(snapshot, name + strlen(name) + 1, name,
                                       strnlen(name, LW_NAME_LIMIT), label.name_cut, label.key),
                             label.kind, label.depth};
}
