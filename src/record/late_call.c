#include "record/late_call.h"

#include "record/interleaving.h"
#include "record/jumps.h"
#include "record/tally.h"
#include "record/thread.h"
#include "record/timeline.h"
#include "record/token_index.h"

#include <stdalign.h>

enum {
    BUCKET_CALLS = 16,
    FIRST_BUCKETS = 8,
    MOST_BUCKETS = 2048
};

struct left_call {
    uint32_t token;      /* 0 if the place is free. */
    lw_ref node, thread; /* 0 if an unwind has ended the call. */
    uint64_t start;      /* 0 if sampling passed over it. After an unwind, when that was. */
    uint64_t lasted;
};

/* Under the store lock, which also keeps a live thread's nodes from being freed. */
static struct {
    struct left_call *left;
    size_t buckets;
} calls;

/* What is taken from a node under the lock, to count its call with afterwards. */
struct ended_call {
    uint64_t start;
    alignas(struct lw_node) char room[sizeof(struct lw_node) + LW_NAME_LIMIT + 1];
};

static struct lw_node *model_of(struct ended_call *call)
{
    return (void *)call->room;
}

static size_t serial_of(uint32_t token)
{
    return token >> LW_TOKEN_SERIAL_SHIFT;
}

static struct left_call *bucket_of(uint32_t token)
{
    return calls.left + serial_of(token) % calls.buckets * BUCKET_CALLS;
}

static void release(struct left_call *call)
{
    if (call->node)
        lw_node_pin(lw_at(call->node), -1);
    *call = (struct left_call){0};
}

static uint64_t worth_of(const struct left_call *call)
{
    return call->node ? call->start | 1ULL << 63 : call->start;
}

/* A free place, or else the oldest that was unwound, or else the oldest. */
static struct left_call *cheapest_place(uint32_t token)
{
    struct left_call *bucket = bucket_of(token), *cheapest = bucket;
    for (size_t i = 1; i < BUCKET_CALLS; i++)
        if (worth_of(&bucket[i]) < worth_of(cheapest))
            cheapest = &bucket[i];
    return cheapest;
}

static void grow(void)
{
    const struct left_call *old = calls.left;
    size_t old_count = calls.buckets * BUCKET_CALLS;
    size_t buckets = old ? 2 * calls.buckets : FIRST_BUCKETS;
    struct left_call *left =
        buckets <= MOST_BUCKETS ? lw_store_allocate(buckets * BUCKET_CALLS * sizeof *left) : NULL;
    if (!left)
        return;
    LW_STORE(calls.left, left);
    calls.buckets = buckets;
    for (size_t i = 0; old && i < old_count; i++)
        if (old[i].token)
            *cheapest_place(old[i].token) = old[i];
}

static void keep(struct left_call call)
{
    if (!calls.left || cheapest_place(call.token)->node)
        grow();
    if (!calls.left)
        return;
    struct left_call *place = cheapest_place(call.token);
    release(place);
    *place = call;
    if (call.node)
        lw_node_pin(lw_at(call.node), 1);
}

static uint64_t start_of(const struct lw_node *node)
{
    return LW_ACQUIRE(node->tally.sequence) & 1 ? LW_LOAD(node->start) : 0;
}

bool lw_late_call_leave(struct lw_node *node, uint64_t lasted)
{
    lw_store_lock();
    bool is_open = !lw_late_call_has_moved(node);
    if (is_open) {
        keep((struct left_call){node->token, lw_ref_of(node), lw_ref_of(lw_local.thread),
                                start_of(node), lasted});
        lw_local.thread->has_left_calls = true;
        lw_tally_abandon(node, lasted);
        lw_token_renew(node);
    }
    lw_store_unlock();
    return is_open;
}

void lw_late_call_cancel(struct lw_node *node, uint64_t now)
{
    lw_store_lock();
    keep((struct left_call){.token = node->token, .start = now});
    lw_token_renew(node);
    lw_store_unlock();
}

void lw_late_call_commit(struct lw_thread *owner, struct lw_node *node)
{
    uint64_t mark = LW_LOAD(node->start), length = mark & LW_START_LENGTH;
    struct lw_tally *tally = &node->tally;
    lw_tally_revive(node);
    if (mark & LW_START_RESET)
        lw_tally_close(tally);
    else if (tally->sequence & 1)
        lw_tally_add(owner, node, length);
    else
        LW_STORE(tally->untimed, tally->untimed + 1);
    LW_PUBLISH(node->start, lw_ticks() - length);
}

static void describe(struct ended_call *call, const struct lw_node *node, uint64_t start)
{
    struct lw_node *model = model_of(call);
    call->start = start;
    memset(model, 0, sizeof *model);
    model->key = node->key;
    model->first_call = start ? start : node->first_call;
    model->lap = node->lap;
    model->later_laps = node->later_laps;
    model->name_cut = node->name_cut;
    model->name_length = node->name_length;
    memcpy(model->name, node->name, node->name_length + 1U);
}

static struct lw_node *outermost_like(const struct lw_node *model)
{
    struct lw_node *root = lw_thread_root();
    if (!root)
        return NULL;
    struct lw_node *node = lw_node_find(lw_local.thread, root, model->key);
    return node ? node : lw_node_copy(lw_local.thread, root, model);
}

static void count(struct ended_call *call, uint64_t now)
{
    struct lw_node *node = outermost_like(model_of(call));
    if (!node) {
        lw_store_count(LW_INCIDENT_NO_ROOM);
    } else if (call->start) {
        uint64_t length = lw_jumps_elapsed(call->start, now);
        lw_tally_add_beside_open(lw_local.thread, node, length);
        lw_timeline_add_overlapping(node, call->start, length);
    } else {
        lw_tally_revive(node);
        LW_ADD(node->tally.untimed, 2);
    }
}

static struct left_call *find_left(uint32_t token)
{
    struct left_call *bucket = bucket_of(token);
    for (size_t i = 0; i < BUCKET_CALLS; i++)
        if (bucket[i].token == token)
            return &bucket[i];
    return NULL;
}

uint64_t lw_late_call_cancelled_at(uint32_t token)
{
    if (!LW_LOAD(calls.left))
        return 0;
    lw_store_lock();
    const struct left_call *call = find_left(token);
    uint64_t at = call && !call->node ? call->start : 0;
    lw_store_unlock();
    return at;
}

bool lw_late_call_end_left(uint32_t token, uint64_t now)
{
    if (!LW_LOAD(calls.left))
        return false;
    struct ended_call ended;
    lw_store_lock();
    struct left_call *call = find_left(token);
    struct lw_node *node = call && call->node ? lw_at(call->node) : NULL;
    if (node) {
        describe(&ended, node, call->start);
        lw_interleaving_note_wait(node);
        lw_tally_take_away(&node->tally.unended, 1);
        lw_tally_take_away(&node->tally.unended_ticks, call->lasted);
    }
    if (call)
        release(call);
    lw_store_unlock();
    if (node)
        count(&ended, now);
    return call != NULL;
}

static bool is_open_call(const struct lw_node *node, uint32_t token)
{
    return LW_LOAD(node->token) == token && !lw_late_call_has_moved(node) &&
           (LW_ACQUIRE(node->tally.sequence) | LW_LOAD(node->tally.untimed)) & 1;
}

static struct lw_node *find_moved(uint32_t token)
{
    struct lw_node *node = lw_token_index_find(token, is_open_call);
    for (lw_ref ref = lw_header->threads; ref && !node;) {
        const struct lw_thread *thread = lw_at(ref);
        lw_ref at = LW_ACQUIRE(thread->state) == LW_THREAD_LIVE ? thread->root : 0;
        for (; at; at = LW_ACQUIRE(((struct lw_node *)lw_at(at))->next))
            if (is_open_call(lw_at(at), token))
                return lw_at(at);
        ref = thread->next;
    }
    return node;
}

/* The guesses from inside a call lead to its owner's place. Without them the owner's next scope
 * takes the slow path, and finds that the call is over. */
static void forget_guesses_inside(struct lw_node *node)
{
    struct lw_node *root = node;
    while (LW_LOAD(root->token))
        root = lw_node_parent(root);
    for (struct lw_link *link = &node->inside;;) {
        struct lw_node *child = lw_node_at(link, LW_ACQUIRE(link->next));
        if (child == root)
            return;
        LW_STORE(link->next, lw_node_distance(link, root));
        link = &child->after;
    }
}

bool lw_late_call_end_moved(uint32_t token, uint64_t now)
{
    lw_store_lock();
    /* Its owner may just have left it. */
    struct lw_node *node = calls.left && find_left(token) ? NULL : find_moved(token);
    if (!node) {
        lw_store_unlock();
        return lw_late_call_end_left(token, now);
    }
    struct ended_call ended;
    describe(&ended, node, start_of(node));
    lw_interleaving_note_wait(node);
    uint64_t length = ended.start ? lw_jumps_elapsed_under_lock(ended.start, now) : 0;
    LW_PUBLISH(node->start, LW_START_MOVED | (length & LW_START_LENGTH));
    forget_guesses_inside(node);
    lw_store_unlock();
    if (ended.start && LW_LOAD(lw_timeline_on) && lw_thread_root())
        lw_timeline_add_overlapping(model_of(&ended), ended.start, length);
    return true;
}

void lw_late_calls_retire(struct lw_thread *thread)
{
    if (!thread || !thread->has_left_calls)
        return;
    lw_store_lock();
    for (size_t i = 0; i < calls.buckets * BUCKET_CALLS; i++)
        if (calls.left[i].thread == lw_ref_of(thread))
            release(&calls.left[i]);
    lw_store_unlock();
}

void lw_late_calls_forget(void)
{
    memset(&calls, 0, sizeof calls);
    lw_token_index_forget();
    lw_interleaving_forget();
}
