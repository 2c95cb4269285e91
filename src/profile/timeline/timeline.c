/* Plays each file's events: through the nest for a thread's own track, or straight to the sink. */
#include "base/array.h"
#include "format/event.h"
#include "format/tally.h"
#include "profile/timeline/nest.h"
#include "profile/timeline/series.h"
#include "profile/timeline/snapshot.h"
#include "profile/timeline/tracks.h"
#include "stats/histogram.h"

#include <math.h>
#include <stdlib.h>

#define LONGEST_NS (INT64_MAX / 4)

/* What the events of one label share. */
struct pattern {
    struct lw_moment moment; /* With no name, the events are skipped. */
    struct lw_track_source *series;
    uint32_t kind, depth;
};

struct player {
    struct lw_timeline_reader *reader;
    struct lw_tracks tracks;
    struct lw_nest nest;
    struct lw_segment *segment;

    /* The rest is the current file's. */
    struct lw_snapshot *snapshot;
    int64_t origin_wall_ns; /* The axis's 0, on this file's wall clock before any drift. */
    struct lw_clock_offset drift;
    int64_t end_ns; /* The last moment that it is known to have run. */
    int64_t overtaken_until, crowded_until;
    struct lw_track thread;
    struct lw_index patterns_by_label;
    struct pattern *patterns;
    size_t pattern_count;
};

const char *lw_moment_title(const struct lw_moment *moment, char buffer[static LW_TITLE_BYTES])
{
    if (!moment->is_lap)
        return moment->name;
    char digits[12], *first = digits + sizeof digits;
    *--first = '\0';
    uint32_t lap = moment->lap;
    do
        *--first = (char)('0' + lap % 10);
    while (lap /= 10);
    *--first = ' ';
    size_t length = strnlen(moment->name, LW_TITLE_BYTES - sizeof digits);
    memcpy(buffer, moment->name, length);
    memcpy(buffer + length, first, (size_t)(digits + sizeof digits - first));
    return buffer;
}

static bool has_stopped(const struct player *player)
{
    return player->tracks.out_of_memory || *player->tracks.sink->status;
}

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t time_of(const struct player *player, uint64_t ticks)
{
    int64_t ns = lw_file_ns_from(&player->snapshot->file, ticks, player->origin_wall_ns);
    return lw_clock_offset_remove(&player->drift, ns, player->origin_wall_ns);
}

static struct pattern pattern_of(struct player *player, struct lw_label label)
{
    struct pattern pattern = {
        .moment = {.track = &player->thread}, .kind = label.kind, .depth = label.depth};
    struct lw_moment *moment = &pattern.moment;
    bool is_series = label.kind == LW_NODE_COUNTER || label.kind == LW_NODE_DURATIONS;
    bool is_known = is_series || label.kind == LW_NODE_INSTANT ||
                    label.kind == LW_NODE_DEVICE_WORK || lw_kind_is_scope(label.kind);
    if (!label.name || !is_known || !lw_tracks_name(&player->tracks, moment, label.name))
        return pattern;
    moment->is_lap = label.kind == LW_NODE_LAP;
    moment->kind = label.kind == LW_NODE_INSTANT   ? LW_MOMENT_INSTANT
                   : label.kind == LW_NODE_COUNTER ? LW_MOMENT_VALUE
                                                   : LW_MOMENT_BEGIN;
    if (!is_series)
        return pattern;
    pattern.series = lw_tracks_series(
        &player->tracks, label.kind == LW_NODE_COUNTER ? LW_TRACK_COUNTER : LW_TRACK_SPANS, moment);
    if (!pattern.series)
        return (struct pattern){0};
    moment->track = &pattern.series->track;
    return pattern;
}

/* Null when memory runs out. */
static const struct pattern *find_pattern(struct player *player, lw_ref label)
{
    uint32_t at = lw_index_get(&player->patterns_by_label, label);
    if (at != LW_NO_INDEX)
        return &player->patterns[at];
    struct pattern *pattern = LW_PUSH(player->patterns, player->pattern_count);
    if (!pattern || lw_index_get_or_put(&player->patterns_by_label, label,
                                        player->pattern_count - 1) == LW_NO_INDEX) {
        player->tracks.out_of_memory = true;
        return NULL;
    }
    *pattern = pattern_of(player, lw_snapshot_read_label(player->snapshot, label));
    return pattern;
}

static void nest(struct player *player, const struct lw_moment *moment, uint32_t depth)
{
    uint64_t crowded = player->reader->outcome.crowded;
    lw_nest_add(&player->nest, moment, depth);
    if (player->reader->outcome.crowded != crowded)
        player->crowded_until = later(player->crowded_until, moment->end);
}

/* The newest value up to the window's start holds there, unless it is in the window itself. */
static void play_value(struct player *player, struct lw_track_source *series,
                       struct lw_moment *moment)
{
    if (moment->start <= player->reader->window.from_ns &&
        (!series->carried.track || moment->start > series->carried.start))
        series->carried = *moment;
    nest(player, moment, 0);
}

static void send_carried_values(struct player *player)
{
    int64_t from = player->reader->window.from_ns;
    const struct lw_timeline_sink *sink = player->tracks.sink;
    for (size_t i = 0; i < player->tracks.series_count && !has_stopped(player); i++) {
        struct lw_moment *value = &player->tracks.series[i]->carried;
        if (!value->track || value->start == from)
            continue;
        value->time = value->start = value->end = from;
        sink->moment(sink->context, value);
    }
}

static void play_event(struct player *player, const struct lw_event *event,
                       const struct lw_event *extra)
{
    const struct lw_snapshot *snapshot = player->snapshot;
    const struct pattern *pattern = find_pattern(player, lw_event_label(event));
    if (!pattern || !pattern->moment.name ||
        (snapshot->timeline.cleared &&
         lw_event_ended_before(event, extra, pattern->kind, snapshot->timeline.cleared,
                               snapshot->file.ns_per_tick)))
        return;
    struct lw_moment moment = pattern->moment;
    uint64_t length = lw_event_length(event, extra, pattern->kind);
    moment.start = moment.end = time_of(player, event->time);
    if (pattern->kind == LW_NODE_DURATIONS) {
        moment.end += (int64_t)(length < LONGEST_NS ? length : LONGEST_NS);
        if (!lw_window_clip(player->reader->window, &moment))
            return;
        player->reader->outcome.events++;
        lw_tracks_send_span(&player->tracks, pattern->series, moment);
    } else if (pattern->kind == LW_NODE_COUNTER) {
        moment.value = extra ? lw_bits_real(extra->time) : NAN;
        if (isfinite(moment.value))
            play_value(player, pattern->series, &moment);
    } else {
        if (moment.kind == LW_MOMENT_BEGIN)
            moment.end = time_of(player, event->time + length);
        moment.lap = extra ? extra->length : 0;
        moment.unended = event->label & LW_EVENT_UNENDED;
        nest(player, &moment, pattern->depth);
    }
}

static void play_open_scopes(struct player *player, const struct lw_snapshot_tree *tree)
{
    for (size_t i = 0; i < tree->open_count; i++) {
        const struct lw_open_scope *scope = &player->snapshot->open[tree->first_open + i];
        struct lw_moment moment = pattern_of(player, scope->label).moment;
        moment.start = time_of(player, scope->start);
        moment.end = player->end_ns;
        moment.lap = scope->lap;
        moment.unended = true;
        if (moment.name)
            nest(player, &moment, scope->label.depth);
    }
}

/* A stream's newest event is always device work. */
static bool is_of_stream(struct player *player, const struct lw_piece *newest)
{
    lw_ref label = newest->count ? lw_event_label(&player->segment->slots[newest->count - 1]) : 0;
    const struct pattern *pattern =
        label && player->snapshot->file.header->required_features & LW_FEATURE_WRITTEN
            ? find_pattern(player, label)
            : NULL;
    return pattern && pattern->kind == LW_NODE_DEVICE_WORK;
}

/* `count` pieces of one thread, newest first. */
static void play_thread(struct player *player, const struct lw_piece *pieces, size_t count)
{
    struct lw_snapshot *snapshot = player->snapshot;
    struct lw_segment *segment = player->segment;
    char name[LW_THREAD_NAME_BYTES + 1] = "";
    for (const struct lw_piece *piece = pieces; piece < pieces + count && !has_stopped(player);
         piece++) {
        const struct lw_snapshot_tree *tree =
            piece->serial == LW_PIECE_OF_TREE ? &snapshot->trees[piece->chunk] : NULL;
        if (!tree && !lw_snapshot_read_segment(snapshot, piece, segment)) {
            int64_t until = player->nest.reached;
            player->overtaken_until =
                later(player->overtaken_until, until < player->end_ns ? until : player->end_ns);
            break;
        }
        if (piece == pieces) {
            snprintf(name, sizeof name, "%.32s", tree ? tree->thread_name : segment->thread_name);
            player->thread = lw_tracks_thread(&player->tracks, piece->thread_id, name,
                                              !tree && is_of_stream(player, piece));
        }
        if (tree)
            play_open_scopes(player, tree);
        for (uint32_t at = piece->count; at-- > 0;)
            if (segment->slots[at].label)
                play_event(player, &segment->slots[at], lw_event_extra(segment->slots, at));
    }
    lw_nest_finish(&player->nest);
}

/* A span over the stretch in which events are missing. */
static void mark_loss(struct player *player, const char *name, int64_t until)
{
    const struct lw_snapshot *snapshot = player->snapshot;
    uint64_t since = snapshot->timeline.cleared;
    struct pattern pattern = pattern_of(player, (struct lw_label){name, LW_NODE_DURATIONS, 0});
    struct lw_moment *span = &pattern.moment;
    span->start = time_of(player, since ? since : snapshot->file.header->started.ticks);
    span->end = later(span->start, until);
    if (pattern.series && lw_window_clip(player->reader->window, span))
        lw_tracks_send_span(&player->tracks, pattern.series, *span);
}

static void mark_losses(struct player *player)
{
    const struct lw_snapshot *snapshot = player->snapshot;
    if (snapshot->timeline.lost) {
        char name[80];
        snprintf(name, sizeof name, "Lapwing: the timeline was full and lost %" PRIu64 " events",
                 snapshot->timeline.lost);
        mark_loss(player, name, time_of(player, snapshot->timeline.lost_until));
    }
    if (snapshot->file.live && player->overtaken_until >= 0) {
        player->reader->outcome.overtaken = true;
        mark_loss(player, "Lapwing: events were overwritten before they were read",
                  player->overtaken_until);
    }
    if (player->crowded_until >= 0)
        mark_loss(player, "Lapwing: events were too deep or too dense to show",
                  player->crowded_until);
}

static int64_t end_of(const struct player *player, const struct lw_source *source)
{
    const struct lw_snapshot *snapshot = player->snapshot;
    int64_t seen = time_of(player, snapshot->last_seen);
    int64_t until = snapshot->file.live ? snapshot->read_wall_ns : source->killed_wall_ns;
    double more = until ? lw_file_ns_until(&snapshot->file, snapshot->last_seen, until) : 0;
    return seen + (int64_t)fmin(fmax(more, 0), (double)LONGEST_NS);
}

static void play_snapshot(struct player *player, const struct lw_source *source)
{
    const struct lw_snapshot *snapshot = player->snapshot;
    const struct lapwing_profile *profile = player->reader->profile;
    player->drift = profile->processes[source->process].clock_offset;
    player->origin_wall_ns =
        (int64_t)((uint64_t)profile->timeline.origin_wall_ns + (uint64_t)player->drift.ns);
    player->drift.ns = 0;
    player->end_ns = end_of(player, source);
    player->overtaken_until = player->crowded_until = -1;
    const struct lw_piece *pieces = snapshot->pieces;
    for (size_t first = 0, next = 0; first < snapshot->piece_count; first = next) {
        while (next < snapshot->piece_count && pieces[next].thread_id == pieces[first].thread_id)
            next++;
        play_thread(player, pieces + first, next - first);
    }
    mark_losses(player);
    lw_index_free(&player->patterns_by_label);
    free(player->patterns);
    player->patterns = NULL;
    player->pattern_count = 0;
}

static void play_source(struct player *player, const struct lw_source *source)
{
    struct lw_timeline_reader *reader = player->reader;
    struct lw_snapshot *snapshot = reader->own ? reader->own : lw_snapshot_take(source->path);
    player->snapshot = snapshot;
    if (snapshot && snapshot->file.header)
        play_snapshot(player, source);
    player->tracks.out_of_memory |= !snapshot || snapshot->out_of_memory;
    reader->outcome.damaged |= snapshot && snapshot->file.missed && !snapshot->file.live;
    if (!reader->own)
        lw_snapshot_free(snapshot);
}

static void play_processes(struct player *player)
{
    const struct lapwing_profile *profile = player->reader->profile;
    for (uint32_t process = 0; process < profile->process_count; process++) {
        lw_tracks_begin_process(&player->tracks, &profile->processes[process], process);
        for (size_t i = 0; i < profile->source_count && !has_stopped(player); i++)
            if (profile->sources[i].process == process)
                play_source(player, &profile->sources[i]);
        send_carried_values(player);
        if (!player->reader->parents_first)
            lw_play_series(player->reader, &player->tracks, process);
    }
}

int lw_timeline_play(struct lw_timeline_reader *reader, const struct lw_timeline_sink *sink)
{
    reader->outcome = (struct lw_timeline_outcome){0};
    struct player *player = calloc(1, sizeof *player);
    if (!player)
        return LAPWING_ERROR_MEMORY;
    player->reader = reader;
    player->tracks.sink = player->nest.sink = sink;
    player->nest.window = reader->window;
    player->nest.parents_first = reader->parents_first;
    player->nest.outcome = &reader->outcome;
    player->segment = malloc(LW_LARGEST_CHUNK);
    bool ready = lw_nest_init(&player->nest) && player->segment;
    if (ready)
        play_processes(player);
    int error = !ready || player->tracks.out_of_memory ? LAPWING_ERROR_MEMORY : 0;
    lw_nest_free(&player->nest);
    lw_tracks_free(&player->tracks);
    free(player->segment);
    free(player);
    return error;
}
