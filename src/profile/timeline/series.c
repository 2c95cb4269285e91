#include "profile/timeline/series.h"

#include <string.h>

/* A counter's value holds until its next. */
struct steps {
    struct lw_timeline_reader *reader;
    struct lw_tracks *tracks;
    const struct lw_series *series;
    struct lw_moment moment; /* Its track is announced with the first value. */
    bool has_carried;        /* A value from before the window, which holds at its start. */
    double carried;
};

static bool find_track(struct steps *steps)
{
    char name[LW_TITLE_BYTES];
    snprintf(name, sizeof name, "%.1024s (%s)", steps->series->name, steps->series->unit);
    struct lw_track_source *source =
        lw_tracks_name(steps->tracks, &steps->moment, name)
            ? lw_tracks_series(steps->tracks, LW_TRACK_COUNTER, &steps->moment)
            : NULL;
    steps->moment.track = source ? &source->track : NULL;
    return source != NULL;
}

static void send(struct steps *steps, int64_t time, double value)
{
    if (!steps->moment.track && !find_track(steps))
        return;
    steps->moment.time = steps->moment.start = steps->moment.end = time;
    steps->moment.value = value;
    steps->reader->outcome.readings++;
    steps->tracks->sink->moment(steps->tracks->sink->context, &steps->moment);
}

static void step(struct steps *steps, int64_t time, double value)
{
    struct lw_window window = steps->reader->window;
    if (time < window.from_ns) {
        steps->has_carried = true;
        steps->carried = value;
        return;
    }
    if (steps->has_carried && time > window.from_ns)
        send(steps, window.from_ns, steps->carried);
    steps->has_carried = false;
    if (time < window.to_ns)
        send(steps, time, value);
}

/* A rate is drawn over the time that it covers. Memory is drawn from the moment it was read, after
 * any spike since the last; once its points are merged, it is drawn at their peaks. */
static void play(struct steps *steps)
{
    const struct lw_series *series = steps->series;
    bool is_memory = strcmp(series->unit, "bytes") == 0;
    bool is_merged = series->readings > series->point_count;
    int64_t reached = 0;
    for (size_t i = 0; i < series->point_count; i++) {
        const struct lw_point *point = &series->points[i];
        int64_t start = point->end_ns - point->covered_ns;
        start = start > reached ? start : reached;
        reached = point->end_ns;
        if (is_memory && !is_merged) {
            if (point->max > point->mean)
                step(steps, start + (reached - start) / 2, point->max);
            step(steps, reached, point->mean);
            continue;
        }
        double value = is_memory ? point->max : point->mean;
        step(steps, start, value);
        if (i + 1 == series->point_count && reached > start)
            step(steps, reached, value);
    }
}

void lw_play_series(struct lw_timeline_reader *reader, struct lw_tracks *tracks, uint32_t process)
{
    const struct lapwing_profile *profile = reader->profile;
    for (size_t i = 0; i < profile->series_count && !*tracks->sink->status; i++)
        if (profile->series[i].beside == process)
            play(&(struct steps){.reader = reader,
                                 .tracks = tracks,
                                 .series = &profile->series[i],
                                 .moment.kind = LW_MOMENT_VALUE});
}
