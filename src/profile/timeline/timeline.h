/* A recording's timeline as a stream, on one axis: nanoseconds from the recording's start.
 *
 * Processes come one after another, and so do a process's threads. A thread's events run from its
 * newest moment back to its oldest, since the oldest are the first that a running program
 * overwrites. Events of one moment come in the order they happened. So a stable sort by `time`
 * gives the true order, in which the slices of a track nest and every BEGIN has its END. */
#ifndef LW_PROFILE_TIMELINE_TIMELINE_H
#define LW_PROFILE_TIMELINE_TIMELINE_H

#include "format/name.h"
#include "profile/profile.h"

enum {
    LW_TIMELINE_DEPTH = 255, /* Levels of slices on a track, which is all that Perfetto takes. */
    LW_TITLE_BYTES = LW_CUT_NAME_BYTES + 16
};

enum lw_track_kind {
    LW_TRACK_PROCESS, /* It has no events of its own. */
    LW_TRACK_THREAD,  /* Scopes, laps and instants. */
    LW_TRACK_SPANS,   /* Spans of one name that do not touch. Others get further tracks. */
    LW_TRACK_COUNTER
};

struct lw_track {
    enum lw_track_kind kind;
    uint64_t id;         /* From 1. */
    uint64_t process_id; /* Of its process's track. */
    /* The real ones, unless two processes had one pid, or a viewer's 31 bits cannot hold one. The
     * name that the track is announced with then gives it. */
    int64_t pid, thread_id;
    const char *name;
    bool is_stream; /* The "thread" is a GPU's stream, and its slices are kernels and copies. */
    int64_t real_thread_id;
};

enum lw_moment_kind {
    LW_MOMENT_BEGIN,
    LW_MOMENT_END,
    LW_MOMENT_INSTANT,
    LW_MOMENT_VALUE
};

/* One event of the stream. A slice gives two, which differ only in `kind` and `time`. */
struct lw_moment {
    const struct lw_track *track;
    const char *name;
    int64_t time, start, end;
    double value;
    uint32_t name_id;
    uint32_t lap;
    uint8_t kind;
    uint8_t depth; /* Slices around it on its track. */
    bool is_lap;
    bool unended; /* It lasted at least until `end`. */
    bool clipped; /* It went on past an edge of the window. */
};

/* Its name, with the number of a lap, which `buffer` then holds. */
const char *lw_moment_title(const struct lw_moment *moment, char buffer[static LW_TITLE_BYTES]);

/* Each track and name is announced before its first use. Pointers last for the call. */
struct lw_timeline_sink {
    void *context;
    void (*track)(void *context, const struct lw_track *track);
    void (*name)(void *context, uint32_t id, const char *name); /* From 1. It may be null. */
    void (*moment)(void *context, const struct lw_moment *moment);
    const int *status; /* The stream stops soon after this becomes non-zero. */
};

/* From `from_ns` up to but without `to_ns`. */
struct lw_window {
    int64_t from_ns, to_ns;
};

#define LW_WHOLE_WINDOW ((struct lw_window){0, INT64_MAX})

/* What a stream held and lacked. Loss is also in the stream, as spans named for its cause. */
struct lw_timeline_outcome {
    uint64_t events;   /* A slice counts once. */
    uint64_t readings; /* Values of polled series, which need no timeline. */
    uint64_t crowded;  /* Left out: too deep, or too many at one moment. */
    bool overtaken;    /* A running program overwrote events before they were read. */
    bool damaged;      /* Part of a file could not be read. */
};

struct lw_timeline_reader {
    const struct lapwing_profile *profile;
    struct lw_window window;
    struct lw_snapshot *own; /* For a profile of this process's own block. */
    /* A thread's slice comes once, as an END, just before its children, even if they share its
     * moment. Polled series are left out. */
    bool parents_first;
    struct lw_timeline_outcome outcome;
};

/* Notes where this process's events and open scopes are, under the tree lock. Playing them needs
 * no lock. Null when memory runs out. */
struct lw_snapshot *lw_snapshot_take_own(const struct lw_header *header);
void lw_snapshot_free(struct lw_snapshot *snapshot);

/* Sends the window's events to `sink`, and sets `outcome`. Returns 0 or LAPWING_ERROR_MEMORY. */
int lw_timeline_play(struct lw_timeline_reader *reader, const struct lw_timeline_sink *sink);

#endif
