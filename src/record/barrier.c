/* Barriers' handles, and the lock that lets one thread at a time into each one's log. */
#include "record/barrier.h"

#include "os/os.h"
#include "record/barrier_log.h"
#include "record/key_table.h"
#include "record/notes.h"
#include "record/recorder.h"
#include "record/stat.h"

#include <lapwing/barrier.h>

#include <pthread.h>
#include <time.h>

enum {
    PATIENCE_SECONDS = 2
};

/* Outside the recording, so that it survives a fork. It is never freed. */
struct lapwing_barrier {
    const lapwing_stat *names;
    size_t size;
    lapwing_barrier *older, *older_in_set, *older_of_name;
    uint64_t life; /* The rest is good only while this is `this_life()`. */
    pthread_mutex_t mutex;
    bool is_stuck; /* The last wait for `mutex` ran out. */
    struct lw_barrier_log log;
};

static struct lw_key_table handles;
static lapwing_barrier *newest;
/* By the key of a set or a name, so that a reset walks no others. */
static struct lw_key_table newest_by_key;

static uint64_t this_life(void)
{
    return lw_recorder_generation() + 1ULL;
}

/* Gives it a record in this process. A fork may have caught its lock held. */
static bool attach(lapwing_barrier *barrier)
{
    if (!lw_recorder_start())
        return false;
    lw_store_lock();
    if (barrier->life != this_life() && lw_barrier_log_open(&barrier->log, barrier->names->set,
                                                            barrier->names->name, barrier->size)) {
        barrier->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        barrier->is_stuck = false;
        LW_PUBLISH(barrier->life, this_life());
    }
    bool is_attached = barrier->life == this_life();
    lw_store_unlock();
    return is_attached;
}

/* Holding signals would cost more than the report. So a handler may jump out of one and leave the
 * lock held, and the other participants must then go on without it. */
static bool take_mutex(lapwing_barrier *barrier)
{
    bool taken = pthread_mutex_trylock(&barrier->mutex) == 0;
    if (!taken && LW_LOAD(barrier->is_stuck))
        return false;
    if (!taken) {
        struct timespec until = {.tv_sec = time(NULL) + PATIENCE_SECONDS};
        taken = pthread_mutex_timedlock(&barrier->mutex, &until) == 0;
    }
    LW_STORE(barrier->is_stuck, !taken);
    return taken;
}

/* Returns what `unlock` needs, or null if the call must be dropped. The thread is busy meanwhile,
 * so that a signal handler does not wait for the lock that it interrupted. */
static struct lw_link *lock(lapwing_barrier *barrier)
{
    if (!barrier)
        return NULL;
    if (lw_is_busy()) {
        lw_store_count(LW_INCIDENT_REENTERED);
        return NULL;
    }
    if (LW_ACQUIRE(barrier->life) != this_life() && !attach(barrier))
        return NULL;
    struct lw_link *cursor = lw_enter();
    if (take_mutex(barrier))
        return cursor;
    lw_move(cursor);
    lw_store_count(LW_INCIDENT_REENTERED);
    return NULL;
}

static void unlock(lapwing_barrier *barrier, struct lw_link *cursor)
{
    pthread_mutex_unlock(&barrier->mutex);
    lw_move(cursor);
}

/* Under the store lock. */
static void warn_of_size(void)
{
    static uint64_t warned_in;
    if (warned_in == this_life())
        return;
    warned_in = this_life();
    lw_notes_add(LW_RECORD_WARNING, "barrier_size",
                 "A barrier was left out for its size. Give lapwing_barrier_get from 2 to 65,536 "
                 "participants.");
}

static uint64_t key_of_set(uint64_t set_key)
{
    return set_key ? set_key : LW_NODE_SET;
}

/* Under the store lock. */
static lapwing_barrier *create(uint64_t key, const lapwing_stat *names, int size)
{
    if (size < 2 || size > LW_BARRIER_MOST_PARTICIPANTS) {
        warn_of_size();
        return NULL;
    }
    lapwing_barrier *barrier = lw_handle_allocate(sizeof *barrier);
    uint64_t set_key = key_of_set(names->set_key);
    if (barrier)
        *barrier = (lapwing_barrier){.names = names,
                                     .size = (size_t)size,
                                     .older = newest,
                                     .older_in_set = lw_key_table_get(&newest_by_key, set_key),
                                     .older_of_name = lw_key_table_get(&newest_by_key, names->key)};
    if (!barrier || !lw_key_table_put(&newest_by_key, set_key, barrier) ||
        !lw_key_table_put(&newest_by_key, names->key, barrier) ||
        !lw_key_table_put(&handles, key, barrier)) {
        lw_store_count(LW_INCIDENT_NO_ROOM);
        return NULL;
    }
    LW_PUBLISH(newest, barrier);
    return barrier;
}

static lapwing_barrier *find_or_create(const lapwing_stat *names, int size)
{
    uint64_t key = lw_hash_mix(names->key + lw_hash_mix((uint64_t)size)) | 1;
    lapwing_barrier *barrier = lw_key_table_get(&handles, key);
    if (barrier)
        return barrier;
    if (lw_is_busy()) {
        lw_store_count(LW_INCIDENT_REENTERED);
        return NULL;
    }
    if (!lw_recorder_start())
        return NULL;
    lw_store_lock();
    barrier = lw_key_table_get(&handles, key);
    if (!barrier)
        barrier = create(key, names, size);
    lw_store_unlock();
    return barrier;
}

lapwing_barrier *lapwing_barrier_get(const char *set, const char *name, int size)
{
    const char *text = lw_name_or_null(name);
    const lapwing_stat *names = lw_stat_handle(set, text, lw_hash_text(text));
    if (!names)
        return NULL;
    if (!name)
        lw_store_count(LW_INCIDENT_NULL_NAME);
    lapwing_barrier *barrier = find_or_create(names, size);
    struct lw_link *cursor = lock(barrier);
    if (!cursor)
        return NULL;
    lw_barrier_log_revive(&barrier->log);
    unlock(barrier, cursor);
    return barrier;
}

static void report(lapwing_barrier *barrier, struct lw_barrier_report what)
{
    struct lw_link *cursor = lock(barrier);
    if (!cursor)
        return;
    lw_barrier_log_report(&barrier->log, what);
    unlock(barrier, cursor);
}

void lapwing_barrier_arrive(lapwing_barrier *barrier, int id, int64_t round)
{
    if (barrier)
        lapwing_barrier_arrive_at(barrier, id, round, lw_os_monotonic_ns());
}

void lapwing_barrier_arrive_at(lapwing_barrier *barrier, int id, int64_t round, int64_t stamp_ns)
{
    report(barrier, (struct lw_barrier_report){LW_REPORTED_ARRIVALS, id, round, stamp_ns});
}

void lapwing_barrier_add_duration(lapwing_barrier *barrier, int id, int64_t round,
                                  int64_t duration_ns)
{
    report(barrier, (struct lw_barrier_report){LW_REPORTED_DURATIONS, id, round, duration_ns});
}

/* Returns whether it was known. A child that has not used it has nothing to reset. */
static bool reset(lapwing_barrier *barrier, enum lw_barrier_reset how)
{
    struct lw_link *cursor = LW_ACQUIRE(barrier->life) == this_life() ? lock(barrier) : NULL;
    if (!cursor)
        return false;
    bool was_known = !barrier->log.state.removed;
    lw_barrier_log_reset(&barrier->log, how);
    unlock(barrier, cursor);
    return was_known;
}

void lapwing_barrier_reset(lapwing_barrier *barrier, lapwing_open_round open)
{
    if (barrier)
        reset(barrier,
              open == LAPWING_OPEN_ROUND_CLEAR ? LW_BARRIER_CLEAR_OPEN : LW_BARRIER_KEEP_OPEN);
}

bool lw_barriers_reset(uint64_t set_key, uint64_t key, bool remove)
{
    bool found = false;
    lapwing_barrier *barrier = lw_key_table_get(&newest_by_key, key ? key : key_of_set(set_key));
    for (; barrier; barrier = key ? barrier->older_of_name : barrier->older_in_set)
        found |= reset(barrier, remove ? LW_BARRIER_REMOVE : LW_BARRIER_KEEP_OPEN);
    return found;
}

void lw_barriers_reset_all(void)
{
    for (lapwing_barrier *barrier = LW_ACQUIRE(newest); barrier; barrier = barrier->older)
        reset(barrier, LW_BARRIER_KEEP_OPEN);
}
