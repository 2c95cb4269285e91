/* Gives out the stream's tracks and names, and announces each to the sink. Internal. */
#ifndef LW_PROFILE_TIMELINE_TRACKS_H
#define LW_PROFILE_TIMELINE_TRACKS_H

#include "base/string_pool.h"
#include "profile/timeline/timeline.h"

/* A process's spans or counter values of one name. */
struct lw_track_source {
    struct lw_track track;
    struct lw_lane *lanes; /* Spans: a heap, whose first has the most room before it. */
    size_t lane_count;
    struct lw_moment
        carried; /* Values: the last one up to the window's start, if `track` is set. */
};

struct lw_tracks {
    const struct lw_timeline_sink *sink;
    uint64_t last_id;
    struct lw_strings names;
    struct lw_index pids;
    bool out_of_memory;

    /* The rest is the current process's. */
    struct lw_track process;
    int64_t real_pid;
    struct lw_index threads, series_by_name;
    struct lw_track_source **series;
    size_t series_count, lane_count;
};

/* Ends the process before it. `index` is its place in the profile. */
void lw_tracks_begin_process(struct lw_tracks *tracks, const struct lw_process *process,
                             uint32_t index);

/* Sets a moment's `name` and `name_id`. False when memory runs out. */
bool lw_tracks_name(struct lw_tracks *tracks, struct lw_moment *moment, const char *name);

struct lw_track lw_tracks_thread(struct lw_tracks *tracks, int64_t thread_id, const char *name,
                                 bool is_stream);

/* The series of a named moment, until the process ends. Null when memory runs out. */
struct lw_track_source *lw_tracks_series(struct lw_tracks *tracks, enum lw_track_kind kind,
                                         const struct lw_moment *named);

/* Sends both ends of a span, on a track where it touches no other. */
void lw_tracks_send_span(struct lw_tracks *tracks, struct lw_track_source *series,
                         struct lw_moment span);

void lw_tracks_free(struct lw_tracks *tracks);

#endif
