#include "profile/timeline/tracks.h"

#include "base/array.h"

#include <stdlib.h>

enum {
    FIRST_UNUSED_PID = 1 << 22, /* Linux gives out none from here up. */
    /* Past this a new track is used once and forgotten, which bounds the memory. */
    REMEMBERED_LANES = 1 << 18
};

struct lw_lane {
    uint64_t track_id;
    int64_t free_before;
};

static void announce(struct lw_tracks *tracks, const struct lw_track *track)
{
    tracks->sink->track(tracks->sink->context, track);
}

static struct lw_track track_in_process(const struct lw_tracks *tracks, enum lw_track_kind kind,
                                        uint64_t id, const char *name)
{
    return (struct lw_track){
        kind, id,    tracks->process.id, tracks->process.pid, tracks->process.pid,
        name, false, tracks->real_pid};
}

/* An imported trace may have any number for an id, and viewers put those beyond this on one track.
 */
static bool suits_viewers(int64_t id)
{
    return id >= 0 && id <= INT32_MAX;
}

static void forget_process(struct lw_tracks *tracks)
{
    for (size_t i = 0; i < tracks->series_count; i++) {
        if (tracks->series[i])
            free(tracks->series[i]->lanes);
        free(tracks->series[i]);
    }
    free((void *)tracks->series);
    tracks->series = NULL;
    tracks->series_count = tracks->lane_count = 0;
    lw_index_free(&tracks->threads);
    lw_index_free(&tracks->series_by_name);
}

void lw_tracks_begin_process(struct lw_tracks *tracks, const struct lw_process *process,
                             uint32_t index)
{
    forget_process(tracks);
    bool is_replaced = lw_index_get_or_put(&tracks->pids, (uint64_t)process->pid, index) != index ||
                       !suits_viewers(process->pid);
    char rank[32] = "", identity[128] = "", name[512];
    if (process->rank >= 0)
        snprintf(rank, sizeof rank, "rank %" PRId64 ": ", process->rank);
    if (is_replaced)
        snprintf(identity, sizeof identity, " (pid %" PRId64 "%s%.64s)", process->pid,
                 *process->host ? " on " : "", process->host);
    snprintf(name, sizeof name, "%s%.*s%s", rank, (int)lw_text_kept_length(process->command, 256),
             process->command, identity);
    tracks->real_pid = process->pid;
    tracks->process.id = ++tracks->last_id;
    tracks->process.pid = is_replaced ? (int64_t)FIRST_UNUSED_PID + index : process->pid;
    struct lw_track track = track_in_process(tracks, LW_TRACK_PROCESS, tracks->process.id, name);
    announce(tracks, &track);
}

bool lw_tracks_name(struct lw_tracks *tracks, struct lw_moment *moment, const char *name)
{
    size_t known = tracks->names.count;
    moment->name = lw_strings_keep(&tracks->names, name, SIZE_MAX);
    if (!moment->name) {
        tracks->out_of_memory = true;
        return false;
    }
    moment->name_id = lw_strings_id(moment->name) + 1;
    if (tracks->names.count > known && tracks->sink->name)
        tracks->sink->name(tracks->sink->context, moment->name_id, moment->name);
    return true;
}

/* A thread may be in several files: after an exec, or with two copies of the library. */
struct lw_track lw_tracks_thread(struct lw_tracks *tracks, int64_t thread_id, const char *name,
                                 bool is_stream)
{
    uint64_t next = tracks->last_id + 1 - tracks->process.id;
    uint32_t place = lw_index_get_or_put(&tracks->threads, (uint64_t)thread_id, next);
    tracks->out_of_memory |= place == LW_NO_INDEX;
    struct lw_track track =
        track_in_process(tracks, LW_TRACK_THREAD, tracks->process.id + place, name);
    track.is_stream = is_stream;
    track.real_thread_id = thread_id;
    bool is_replaced = thread_id != tracks->real_pid && !suits_viewers(thread_id);
    if (thread_id != tracks->real_pid)
        track.thread_id = is_replaced ? (int64_t)INT32_MAX - place : thread_id;
    if (place != next)
        return track;
    char title[128];
    struct lw_track announced = track;
    if (is_replaced && !is_stream) {
        snprintf(title, sizeof title, "%.80s%s(thread %" PRId64 ")", name, *name ? " " : "",
                 thread_id);
        announced.name = title;
    }
    tracks->last_id++;
    announce(tracks, &announced);
    return track;
}

struct lw_track_source *lw_tracks_series(struct lw_tracks *tracks, enum lw_track_kind kind,
                                         const struct lw_moment *named)
{
    uint32_t at = lw_index_get_or_put(&tracks->series_by_name,
                                      (uint64_t)kind << 32 | named->name_id, tracks->series_count);
    if (at < tracks->series_count)
        return tracks->series[at];
    struct lw_track_source **slot =
        at == LW_NO_INDEX
            ? NULL
            : lw_array_push((void *)&tracks->series, &tracks->series_count, sizeof(void *));
    struct lw_track_source *series = slot ? *slot = calloc(1, sizeof *series) : NULL;
    tracks->out_of_memory |= !series;
    if (!series)
        return NULL;
    series->track = track_in_process(tracks, kind, 0, named->name);
    if (kind == LW_TRACK_COUNTER) {
        series->track.id = ++tracks->last_id;
        announce(tracks, &series->track);
    }
    return series;
}

static void replace_first_lane(struct lw_track_source *series, struct lw_lane lane)
{
    struct lw_lane *lanes = series->lanes;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < series->lane_count; at = child) {
        if (child + 1 < series->lane_count &&
            lanes[child + 1].free_before > lanes[child].free_before)
            child++;
        if (lanes[child].free_before <= lane.free_before)
            break;
        lanes[at] = lanes[child];
    }
    lanes[at] = lane;
}

static void add_lane(struct lw_tracks *tracks, struct lw_track_source *series, struct lw_lane lane)
{
    if (tracks->lane_count == REMEMBERED_LANES || !LW_PUSH(series->lanes, series->lane_count))
        return;
    tracks->lane_count++;
    size_t at = series->lane_count - 1;
    for (; at && series->lanes[(at - 1) / 2].free_before < lane.free_before; at = (at - 1) / 2)
        series->lanes[at] = series->lanes[(at - 1) / 2];
    series->lanes[at] = lane;
}

void lw_tracks_send_span(struct lw_tracks *tracks, struct lw_track_source *series,
                         struct lw_moment span)
{
    struct lw_track track = series->track;
    if (series->lane_count && span.end < series->lanes[0].free_before) {
        track.id = series->lanes[0].track_id;
        replace_first_lane(series, (struct lw_lane){track.id, span.start});
    } else {
        track.id = ++tracks->last_id;
        add_lane(tracks, series, (struct lw_lane){track.id, span.start});
        announce(tracks, &track);
    }
    span.track = &track;
    span.kind = LW_MOMENT_BEGIN;
    span.time = span.start;
    tracks->sink->moment(tracks->sink->context, &span);
    span.kind = LW_MOMENT_END;
    span.time = span.end;
    tracks->sink->moment(tracks->sink->context, &span);
}

void lw_tracks_free(struct lw_tracks *tracks)
{
    forget_process(tracks);
    lw_strings_free(&tracks->names);
    lw_index_free(&tracks->pids);
}
