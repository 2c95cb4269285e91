#include "cli/top/waits.h"

#include "base/hash.h"
#include "cli/top/reading.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMED = 4
};

/* Once the window of a barrier of ranks is full, its count of rounds stands still. */
static uint64_t hash_round(const struct lw_barrier *barrier)
{
    const double progress[] = {(double)barrier->pid, (double)barrier->rounds, barrier->total_ns,
                               (double)barrier->faults.incomplete_rounds,
                               (double)barrier->open_round};
    uint64_t names = lw_hash_mix(lw_hash_text(barrier->set)) + lw_hash_text(barrier->name);
    return lw_hash_bytes(progress, sizeof progress, names);
}

static void name_awaited(struct top_wait *wait, const struct lw_barrier *barrier)
{
    char *text = wait->awaited;
    size_t count = barrier->awaited_count, room = sizeof wait->awaited;
    snprintf(text, room, "%s%s", barrier->of_ranks ? "rank" : "participant", count > 1 ? "s" : "");
    for (size_t i = 0; i < count && i <= MOST_NAMED; i++) {
        size_t length = strlen(text);
        if (i < MOST_NAMED)
            snprintf(text + length, room - length, "%s %" PRId64, i ? "," : "",
                     barrier->awaited[i]);
        else
            snprintf(text + length, room - length, " and %zu more", count - i);
    }
}

void top_waits_renew(struct top_job *job, const struct lapwing_profile *profile, int64_t read_ns)
{
    struct top_wait *earlier = job->waits;
    struct lw_index by_round = {0};
    for (size_t i = 0; i < job->wait_count; i++)
        lw_index_get_or_put(&by_round, earlier[i].round, i);
    job->waits = NULL;
    job->wait_count = 0;
    for (size_t i = 0; i < profile->barrier_count; i++) {
        const struct lw_barrier *barrier = &profile->barriers[i];
        struct top_wait *wait =
            barrier->awaited_count ? TOP_PUSH(job, job->waits, job->wait_count) : NULL;
        if (!wait)
            continue;
        wait->round = hash_round(barrier);
        uint32_t before = lw_index_get(&by_round, wait->round);
        wait->seen_ns = before == LW_NO_INDEX ? read_ns : earlier[before].seen_ns;
        wait->lasted_ns = (double)(read_ns - wait->seen_ns);
        wait->set = top_job_text(job, barrier->set);
        wait->name = top_job_text(job, barrier->name);
        name_awaited(wait, barrier);
    }
    lw_index_free(&by_round);
    free(earlier);
}
