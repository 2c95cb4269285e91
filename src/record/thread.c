#include "record/thread.h"

#include "base/hash.h"
#include "record/clock.h"
#include "record/fold.h"
#include "record/holes.h"
#include "record/key_table.h"
#include "record/late_call.h"
#include "record/node.h"
#include "record/recorder.h"
#include "record/ring.h"
#include "record/scope.h"
#include "record/settings.h"
#include "record/stack_agent.h"

#include <errno.h>
#include <pthread.h>
#include <stdalign.h>

enum {
    LARGEST_SLAB_ORDER = 16,
    /* POSIX promises four, and the sanitizers end their own state in the fourth. */
    EXIT_ROUNDS = 3
};

#define STAND_IN                                   \
    {                                              \
        .key = LW_KEY_NONE, .valid = LW_TOKEN_SLOW \
    }
struct lw_node lw_unattached = STAND_IN, lw_busy = STAND_IN, lw_dropping = STAND_IN;

LW_THREAD_LOCAL struct lw_thread_place lw_thread_place = {
    .cursor = LW_UNATTACHED, .generation = LW_NEW_THREAD, .segment = &lw_no_segment};

static struct {
    lw_ref free;              /* Under the store lock. */
    struct lw_thread *folded; /* This and `kept` are under the tree lock. */
    uint64_t kept;
    struct lw_key_table given_names; /* By thread id. An empty one was an exited thread's. */
} threads;

static pthread_key_t exit_key;
static bool has_exit_key;
static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;

static struct lw_extent *add_extent(struct lw_thread *thread, uint32_t order, uint32_t least)
{
    if (lw_store_is_full())
        return NULL;
    lw_store_lock();
    struct lw_extent *extent = lw_store_take_extent(order, least);
    lw_store_unlock();
    if (extent) {
        extent->next = thread->extents;
        thread->extents = lw_ref_of(extent);
    }
    return extent;
}

/* Slabs double, so a small thread stays small and a large one seldom takes the lock. */
static bool add_slab(struct lw_thread *thread)
{
    struct lw_extent *slab = add_extent(thread, thread->slab_order, LW_SMALLEST_EXTENT_ORDER);
    if (!slab)
        return false;
    thread->slab_next = lw_ref_of((char *)slab + LW_CACHE_LINE);
    thread->slab_end = lw_ref_of((char *)slab + ((size_t)1 << slab->order));
    if (thread->slab_order < LARGEST_SLAB_ORDER)
        thread->slab_order++;
    return true;
}

void *lw_thread_allocate(struct lw_thread *thread, size_t bytes)
{
    lw_ref units =
        (lw_ref)((bytes + LW_CACHE_LINE - 1) / LW_CACHE_LINE * LW_CACHE_LINE / LW_REF_UNIT);
    if (thread->slab_end - thread->slab_next < units && !lw_holes_take(thread, units) &&
        !add_slab(thread))
        return NULL;
    void *place = lw_at(thread->slab_next);
    thread->slab_next += units;
    return place;
}

void *lw_thread_allocate_large(struct lw_thread *thread, size_t bytes)
{
    uint32_t order = LW_SMALLEST_EXTENT_ORDER;
    if (bytes + LW_CACHE_LINE <= (size_t)1 << order)
        return lw_thread_allocate(thread, bytes);
    while (bytes + sizeof(struct lw_extent) > (size_t)1 << order)
        order++;
    struct lw_extent *extent = add_extent(thread, order, order);
    return extent ? extent + 1 : NULL;
}

static uint64_t key_of_id(int64_t id)
{
    return lw_hash_mix((uint64_t)id) | LW_KEY_MARK;
}

void lw_thread_note_name(struct lw_thread *thread)
{
    alignas(lw_word) char name[LW_THREAD_NAME_BYTES] = "";
    const char *given = lw_key_table_get(&threads.given_names, key_of_id(thread->id));
    if (given)
        lw_copy_words(name, given, sizeof name);
    if (!*name)
        lw_os_thread_name(name, sizeof name);
    lw_copy_words(thread->name, name, sizeof name);
}

void lw_thread_give_name(int64_t id, const char *text)
{
    alignas(lw_word) char name[LW_THREAD_NAME_BYTES] = "";
    memcpy(name, text, lw_text_kept_length(text, sizeof name - 1));
    lw_store_lock();
    char *given = lw_key_table_get(&threads.given_names, key_of_id(id));
    if (!given && (given = lw_store_allocate(sizeof name)))
        lw_key_table_put(&threads.given_names, key_of_id(id), given);
    if (given)
        lw_copy_words(given, name, sizeof name);
    for (lw_ref ref = lw_header->threads; ref && *name;) {
        struct lw_thread *thread = lw_at(ref);
        if (LW_ACQUIRE(thread->state) == LW_THREAD_LIVE && thread->id == id)
            lw_copy_words(thread->name, name, sizeof name);
        ref = thread->next;
    }
    lw_store_unlock();
}

/* The kernel will give the id to another thread. */
static void withdraw_given_name(const struct lw_thread *thread)
{
    lw_word *given = lw_key_table_get(&threads.given_names, key_of_id(thread->id));
    if (given)
        LW_STORE(*given, 0);
}

/* A slot stays on the header's list for good, so that a reader never follows a stale link. */
static struct lw_thread *take_slot(void)
{
    lw_store_lock();
    struct lw_thread *thread;
    if (threads.free) {
        thread = lw_at(threads.free);
        threads.free = thread->next_free;
    } else {
        thread = lw_store_allocate(sizeof *thread);
        if (thread) {
            thread->next = lw_header->threads;
            LW_PUBLISH(lw_header->threads, lw_ref_of(thread));
        }
    }
    lw_store_unlock();
    return thread;
}

void lw_thread_release_slot(struct lw_thread *thread)
{
    LW_PUBLISH(thread->state, LW_THREAD_FREE);
    lw_store_lock();
    lw_store_return_extents(thread->extents);
    thread->next_free = threads.free;
    threads.free = lw_ref_of(thread);
    lw_store_unlock();
}

static struct lw_thread *create_thread(enum lw_thread_state state)
{
    struct lw_thread *thread = lw_store_is_full() ? NULL : take_slot();
    if (!thread)
        return NULL;
    memset(&thread->id, 0, sizeof *thread - offsetof(struct lw_thread, id));
    static uint64_t serials;
    thread->serial = __atomic_add_fetch(&serials, 1, __ATOMIC_RELAXED);
    thread->slab_order = LW_SMALLEST_EXTENT_ORDER;
    if (!lw_node_plant_root(thread)) {
        lw_thread_release_slot(thread);
        return NULL;
    }
    if (state == LW_THREAD_LIVE) {
        thread->id = lw_os_thread_id();
        thread->members = 1;
        thread->random = lw_hash_mix(lw_ticks() ^ (uint64_t)thread->id << 40);
        lw_thread_note_name(thread);
    }
    LW_PUBLISH(thread->state, state);
    return thread;
}

static void fold_and_release(struct lw_thread *thread)
{
    if (!threads.folded)
        threads.folded = create_thread(LW_THREAD_FOLDED);
    if (!threads.folded)
        return;
    lw_store_advance_epoch();
    if (lw_fold_thread(threads.folded, thread)) {
        lw_thread_release_slot(thread);
        LW_ADD(threads.folded->members, 1);
    }
    lw_store_advance_epoch();
}

static void retire_thread(struct lw_thread *thread)
{
    lw_scope_abandon_all();
    lw_enter();
    lw_thread_note_name(thread);
    withdraw_given_name(thread);
    lw_ring_leave();
    lw_local.trees_left++;
    lw_local.thread = NULL;
    lw_local.recent_stats = NULL;
    lw_recorder_lock_trees();
    LW_PUBLISH(thread->state, LW_THREAD_EXITED);
    if (threads.kept < lw_settings.keep_threads)
        threads.kept++;
    else
        fold_and_release(thread);
    lw_recorder_unlock_trees();
    lw_move(LW_UNATTACHED);
}

static void await_exit(void)
{
    if (LW_LOAD(has_exit_key))
        pthread_setspecific(exit_key, &exit_key);
}

/* A scope in a later destructor attaches the thread afresh, until the last round. After that no one
 * would give its tree back, and the C library still calls free, which may have a scope. */
static void run_exit_round(void *unused)
{
    (void)unused;
    lw_check_fork();
    if (lw_local.thread)
        retire_thread(lw_local.thread);
    if (++lw_local.exit_rounds < EXIT_ROUNDS)
        await_exit();
    else
        lw_move(LW_BUSY);
}

static void create_exit_key(void)
{
    LW_STORE(has_exit_key, pthread_key_create(&exit_key, run_exit_round) == 0);
}

/* At load time too, since glibc calls malloc to set any key but the first 32. */
__attribute__((constructor(101))) static void ensure_exit_key(void)
{
    pthread_once(&exit_key_once, create_exit_key);
}

/* A plugin that links the static library may be unloaded before its threads exit. */
__attribute__((destructor(101))) static void delete_exit_key(void)
{
    if (__atomic_exchange_n(&has_exit_key, false, __ATOMIC_RELAXED))
        pthread_key_delete(exit_key);
}

static void attach_thread(void)
{
    int saved_errno = errno;
    if (lw_recorder_start())
        lw_local.thread = create_thread(LW_THREAD_LIVE);
    if (lw_local.thread) {
        ensure_exit_key();
        await_exit();
        lw_stack_agent_tell();
    }
    errno = saved_errno;
}

struct lw_node *lw_thread_root(void)
{
    if (!lw_local.thread)
        attach_thread();
    return lw_local.thread ? lw_at(lw_local.thread->root) : NULL;
}

struct lw_node *lw_thread_root_or_count(const struct lw_link *cursor)
{
    struct lw_node *root = cursor == LW_BUSY ? NULL : lw_thread_root();
    if (!root)
        lw_store_count(cursor == LW_BUSY ? LW_INCIDENT_REENTERED : LW_INCIDENT_NO_ROOM);
    return root;
}

void lw_threads_forget(void)
{
    memset(&threads, 0, sizeof threads);
    lw_nodes_forget();
    lw_late_calls_forget();
}
