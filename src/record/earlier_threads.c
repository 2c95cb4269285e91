#include "record/earlier_threads.h"

#include "record/fold.h"
#include "record/late_call.h"
#include "record/node.h"
#include "record/tally.h"
#include "record/thread.h"

static struct lw_node *node_at(lw_ref ref)
{
    return ref ? lw_at(ref) : NULL;
}

static struct lw_thread *thread_at(lw_ref ref)
{
    return ref ? lw_at(ref) : NULL;
}

/* The latest tick that the tree shows, or `known` if that is later. */
static uint64_t last_tick_of(const struct lw_thread *thread, uint64_t known)
{
    for (const struct lw_node *node = lw_at(thread->root); node; node = node_at(node->next)) {
        const struct lw_tally *tally = &node->tally;
        uint64_t end = node->start + (tally->sequence & 1 || tally->unended ? 0 : tally->last);
        if (lw_kind_is_scope(node->kind) && !(node->start & LW_START_MOVED) && end > known)
            known = end;
    }
    return known;
}

/* It died between adding a call to the total and counting it. */
static void undo_half_commit(struct lw_tally *tally)
{
    if ((tally->total[0] ^ lw_tally_timed(tally)) & 1)
        LW_STORE(tally->total[0], tally->total[0] - (2 * tally->last + 1));
}

/* The dead thread's own allocator may be half changed, so new pages come from `sum`. */
static void settle_open_call(struct lw_thread *sum, struct lw_node *node, uint64_t last_tick)
{
    bool is_timed = node->tally.sequence & 1;
    if (node->start & LW_START_MOVED)
        lw_late_call_commit(sum, node);
    else
        lw_tally_abandon(node, is_timed ? last_tick - node->start : 0);
}

static void settle_calls(struct lw_thread *sum, const struct lw_thread *thread, uint64_t last_tick)
{
    for (struct lw_node *node = lw_at(thread->root); node; node = node_at(node->next)) {
        if (node->valid && !lw_kind_is_real(node->kind))
            undo_half_commit(&node->tally);
        if ((node->tally.sequence | node->tally.untimed) & 1)
            settle_open_call(sum, node, last_tick);
    }
}

static struct lw_thread *create_sum(void)
{
    lw_store_lock();
    struct lw_thread *sum = lw_store_allocate(sizeof *sum);
    lw_store_unlock();
    if (!sum)
        return NULL;
    sum->state = LW_THREAD_FOLDED;
    sum->slab_order = LW_SMALLEST_EXTENT_ORDER;
    return lw_node_plant_root(sum) ? sum : NULL;
}

bool lw_earlier_threads_fold(struct lw_shared_file *file, uint64_t last_anchor_ticks)
{
    struct lw_thread *sum = file->earlier_threads ? lw_at(file->earlier_threads) : create_sum();
    if (!sum)
        return false;
    LW_PUBLISH(file->earlier_threads, lw_ref_of(sum));
    /* The backup's pages may be those of a folded thread, whose memory is about to be freed. */
    struct lw_tally *backup = &lw_header->fold_backup;
    backup->histogram[0] = file->backup_histogram[0];
    backup->histogram[1] = file->backup_histogram[1];
    uint64_t last_tick = last_anchor_ticks;
    struct lw_thread *const first = thread_at(lw_header->threads);
    for (const struct lw_thread *thread = first; thread; thread = thread_at(thread->next))
        if (thread->state != LW_THREAD_FREE && thread->state != LW_THREAD_FOLDED)
            last_tick = last_tick_of(thread, last_tick);
    bool is_folded = true;
    for (struct lw_thread *thread = first; thread && is_folded; thread = thread_at(thread->next)) {
        if (thread->state == LW_THREAD_FREE) {
            thread->extents = 0; /* They have been given back. */
        } else {
            settle_calls(sum, thread, last_tick);
            is_folded = lw_fold_thread(sum, thread);
            LW_ADD(sum->members, is_folded ? thread->members : 0);
        }
        if (is_folded)
            lw_thread_release_slot(thread);
    }
    file->backup_histogram[0] = backup->histogram[0];
    file->backup_histogram[1] = backup->histogram[1];
    backup->histogram[0] = backup->histogram[1] = 0;
    return is_folded;
}
