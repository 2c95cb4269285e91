#include "record/fold.h"

#include "format/concurrent.h"
#include "record/node.h"
#include "record/tally.h"
#include "record/thread.h"

/* The one backup serves tallies of every kind, so it has the longest table. */
static bool prepare_backup(struct lw_thread *owner)
{
    struct lw_tally *backup = &lw_header->fold_backup;
    for (int word = 0; word < 2; word++) {
        if (backup->histogram[word])
            continue;
        lw_ref *table = lw_thread_allocate(owner, LW_REAL_PAGES * sizeof *table);
        if (!table)
            return false;
        LW_PUBLISH(backup->histogram[word], lw_ref_of(table));
    }
    return true;
}

/* While `fold` names the pair and the source is valid, readers take the backup for the target.
 * So the one store that voids the source also switches them to the sum. */
static void move_tally(struct lw_thread *owner, struct lw_node *target, struct lw_node *source)
{
    lw_tally_revive(target);
    lw_tally_clear(&lw_header->fold_backup, true);
    LW_STORE(lw_header->fold_backup.unended, 0);
    lw_tally_merge(owner, &lw_header->fold_backup, target);
    LW_PUBLISH(lw_header->fold, (uint64_t)lw_ref_of(source) << 32 | lw_ref_of(target));
    LW_IN_ORDER();

    uint64_t last = target->tally.last;
    lw_tally_merge(owner, &target->tally, source);
    if (source->start >= target->start)
        LW_STORE(target->start, source->start);
    else
        LW_STORE(target->tally.last, last);
    if (source->first_call < target->first_call)
        LW_STORE(target->first_call, source->first_call);

    LW_STORE(target->self_blurred, target->self_blurred | source->self_blurred);
    LW_STORE(target->reset_alone, target->reset_alone | source->reset_alone);

    LW_PUBLISH(source->valid, 0);
    LW_PUBLISH(lw_header->fold, 0);
    LW_IN_ORDER();
}

/* The source's thread has gone, so each node's guess is free to lead to its counterpart. */
static struct lw_node *counterpart(struct lw_node *source)
{
    return lw_node_guessed_at(&source->inside);
}

bool lw_fold_thread(struct lw_thread *target, struct lw_thread *source)
{
    if (!prepare_backup(target))
        return false;
    struct lw_node *node = lw_at(source->root);
    node->inside.next = lw_node_distance(&node->inside, lw_at(target->root));
    while (node->next) {
        node = lw_at(node->next);
        struct lw_node *parent = counterpart(lw_node_parent(node));
        struct lw_node *sum = lw_node_find(target, parent, node->key);
        if (!sum)
            sum = lw_node_copy(target, parent, node);
        if (!sum)
            return false;
        node->inside.next = lw_node_distance(&node->inside, sum);
        sum->removed &= node->removed;
        if (lw_node_is_concurrent(node))
            LW_STORE(sum->is_concurrent, 1);
        if (node->valid)
            move_tally(target, sum, node);
        else if (lw_kind_is_stat(node->kind)) /* Open spans outlive a reset. */
            LW_ADD(sum->tally.unended, node->tally.unended);
        LW_STORE(node->tally.unended, 0);
    }
    return true;
}
