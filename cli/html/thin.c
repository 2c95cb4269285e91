#include "cli/html/thin.h"

#include "base/array.h"

#include <math.h>
#include <stdlib.h>

#define COARSEST_NS (INT64_C(1) << 62)

enum {
    MOST_LANES = 32 /* Tracks for the overlapping spans of one name in one process. */
};

/* A track's latest block, and the blocks around it: those that the next may join. */
struct branch {
    size_t blocks[LW_TIMELINE_DEPTH + 1];
    size_t length;
};

struct thinner {
    struct cli_thin *thin;
    struct cli_thin_limits limits;
    size_t weight;
    bool is_full; /* No grain can make more room. */
    int status;

    uint32_t processes;
    struct lw_index tracks_by_id, lanes; /* Of the current process. */
    uint32_t *names;                     /* By the stream's id, less one. */
    size_t name_count;

    uint32_t thread; /* The track that `branch` belongs to. */
    struct branch branch;
};

static size_t weight_of(const struct cli_thin_track *track, const struct cli_thin_block *block)
{
    return (size_t)(block->count > 1 ? 2 : 1) * (track->kind == CLI_THIN_COUNTER ? 3 : 1);
}

static bool is_short(const struct cli_thin_track *track, const struct cli_thin_block *block)
{
    return track->kind == CLI_THIN_COUNTER ||
           (block->longest_ns < track->grain_ns && !block->unended);
}

static bool can_join(const struct cli_thin_track *track, const struct cli_thin_block *a,
                     const struct cli_thin_block *b)
{
    return (a->start ^ b->start) < track->grain_ns && is_short(track, a) && is_short(track, b);
}

static void join(const struct cli_thin_track *track, struct cli_thin_block *sum,
                 const struct cli_thin_block *part)
{
    if (track->kind == CLI_THIN_COUNTER) {
        sum->min = fmin(sum->min, part->min);
        sum->max = fmax(sum->max, part->max);
        sum->last = part->end > sum->end ? part->last : sum->last;
    } else {
        sum->mixed |= part->mixed || part->name != sum->name;
        sum->busy_ns = (int64_t)((uint64_t)sum->busy_ns + (uint64_t)part->busy_ns);
        if (part->longest_ns > sum->longest_ns) {
            sum->longest_ns = part->longest_ns;
            sum->name = part->name;
            sum->lap = part->lap;
            sum->is_lap = part->is_lap;
        }
    }
    sum->start = part->start < sum->start ? part->start : sum->start;
    sum->end = part->end > sum->end ? part->end : sum->end;
    sum->count += part->count;
}

/* Joins the block to its neighbour or appends it. False when memory runs out. */
static bool place(struct cli_thin_track *track, struct branch *branch,
                  const struct cli_thin_block *block)
{
    size_t depth = block->depth;
    if (depth < branch->length && can_join(track, &track->blocks[branch->blocks[depth]], block)) {
        struct cli_thin_block *sum = &track->blocks[branch->blocks[depth]];
        track->weight -= weight_of(track, sum);
        join(track, sum, block);
        track->weight += weight_of(track, sum);
        return true;
    }
    struct cli_thin_block *added = LW_PUSH(track->blocks, track->block_count);
    if (!added)
        return false;
    *added = *block;
    track->weight += weight_of(track, added);
    if (depth <= branch->length) {
        branch->blocks[depth] = track->block_count - 1;
        branch->length = depth + 1;
    }
    return true;
}

static int compare_newest_first(const void *left, const void *right)
{
    const struct cli_thin_block *a = left;
    const struct cli_thin_block *b = right;
    return (a->end < b->end) - (a->end > b->end);
}

/* Places a track's blocks anew. A counter's come from one thread after another. */
static void regroup(struct thinner *thinner, uint32_t index)
{
    struct cli_thin_track *track = &thinner->thin->tracks[index], old = *track;
    if (old.kind == CLI_THIN_COUNTER && old.block_count)
        qsort(old.blocks, old.block_count, sizeof *old.blocks, compare_newest_first);
    struct branch own, *branch = index == thinner->thread ? &thinner->branch : &own;
    track->blocks = NULL;
    track->block_count = track->weight = branch->length = 0;
    for (size_t i = 0; i < old.block_count && !thinner->status; i++)
        if (!place(track, branch, &old.blocks[i]))
            thinner->status = LAPWING_ERROR_MEMORY;
    free(old.blocks);
    thinner->weight += track->weight - old.weight;
}

/* Doubles the grain of the fullest tracks. False if none is left to double. */
static bool coarsen(struct thinner *thinner)
{
    struct cli_thin *thin = thinner->thin;
    size_t fullest = 0;
    for (size_t i = 0; i < thin->track_count; i++)
        if (thin->tracks[i].grain_ns < COARSEST_NS && thin->tracks[i].weight > fullest)
            fullest = thin->tracks[i].weight;
    for (uint32_t i = 0; i < thin->track_count && fullest; i++) {
        struct cli_thin_track *track = &thin->tracks[i];
        if (track->grain_ns < COARSEST_NS && track->weight > fullest / 4 * 3) {
            track->grain_ns = track->grain_ns ? track->grain_ns * 2 : 1;
            regroup(thinner, i);
        }
    }
    return fullest != 0;
}

/* Goes well below the limit, so that this is rare. */
static void make_room(struct thinner *thinner)
{
    while (!thinner->is_full && thinner->weight > thinner->limits.weight / 8 * 7)
        thinner->is_full = !coarsen(thinner);
}

static uint32_t keep_name(struct thinner *thinner, const char *name)
{
    const char *kept = lw_strings_keep(&thinner->thin->names, name, SIZE_MAX);
    if (!kept)
        thinner->status = LAPWING_ERROR_MEMORY;
    return kept ? lw_strings_id(kept) : 0;
}

static void take_name(void *context, uint32_t id, const char *name)
{
    (void)id; /* They come in order. */
    struct thinner *thinner = context;
    uint32_t *slot = LW_PUSH(thinner->names, thinner->name_count);
    if (slot)
        *slot = keep_name(thinner, name);
    else
        thinner->status = LAPWING_ERROR_MEMORY;
}

static void take_track(void *context, const struct lw_track *track)
{
    struct thinner *thinner = context;
    if (track->kind != LW_TRACK_PROCESS)
        return;
    thinner->processes++;
    lw_index_free(&thinner->tracks_by_id);
    lw_index_free(&thinner->lanes);
}

static bool claim_lane(struct thinner *thinner, uint32_t name)
{
    size_t next = thinner->thin->track_count;
    for (uint64_t lane = 0; lane < MOST_LANES; lane++)
        if (lw_index_get_or_put(&thinner->lanes, lane << 32 | name, next) == next)
            return true;
    return false;
}

static enum cli_thin_kind kind_of(const struct lw_moment *moment)
{
    if (moment->kind == LW_MOMENT_VALUE)
        return CLI_THIN_COUNTER;
    if (moment->kind == LW_MOMENT_INSTANT)
        return CLI_THIN_INSTANTS;
    if (moment->track->kind == LW_TRACK_SPANS)
        return CLI_THIN_SPANS;
    return moment->track->is_stream ? CLI_THIN_STREAM : CLI_THIN_THREAD;
}

static bool nests(enum cli_thin_kind kind)
{
    return kind == CLI_THIN_THREAD || kind == CLI_THIN_STREAM;
}

/* A track is made at its first event. LW_NO_INDEX if there is no room for it. */
static uint32_t find_track(struct thinner *thinner, const struct lw_moment *moment)
{
    struct cli_thin *thin = thinner->thin;
    enum cli_thin_kind kind = kind_of(moment);
    uint64_t key = moment->track->id * 2 + (kind == CLI_THIN_INSTANTS);
    uint32_t index = lw_index_get(&thinner->tracks_by_id, key);
    size_t spare = kind == CLI_THIN_STREAM ? thinner->limits.tracks / 8 : 0;
    if (index != LW_NO_INDEX || thin->track_count >= thinner->limits.tracks + spare)
        return index;
    uint32_t name = keep_name(thinner, moment->track->name);
    if (kind == CLI_THIN_SPANS && !claim_lane(thinner, name))
        return LW_NO_INDEX;
    struct cli_thin_track *track = LW_PUSH(thin->tracks, thin->track_count);
    if (track) {
        *track = (struct cli_thin_track){.kind = kind,
                                         .process = thinner->processes - 1,
                                         .name = name,
                                         .thread_id = moment->track->real_thread_id};
        index = lw_index_get_or_put(&thinner->tracks_by_id, key, thin->track_count - 1);
    }
    if (index == LW_NO_INDEX)
        thinner->status = LAPWING_ERROR_MEMORY;
    return index;
}

static struct cli_thin_block block_of(const struct thinner *thinner, const struct lw_moment *moment)
{
    struct cli_thin_block block = {.start = moment->start, .end = moment->end, .count = 1};
    if (moment->kind == LW_MOMENT_VALUE) {
        block.min = block.max = block.last = moment->value;
        return block;
    }
    block.busy_ns = block.longest_ns = moment->end - moment->start;
    block.name = thinner->names[moment->name_id - 1];
    block.lap = moment->lap;
    block.is_lap = moment->is_lap;
    block.unended = moment->unended;
    block.depth = nests(kind_of(moment)) ? moment->depth : 0;
    return block;
}

static void add(struct thinner *thinner, uint32_t index, const struct cli_thin_block *block)
{
    struct cli_thin_track *track = &thinner->thin->tracks[index];
    struct branch flat, *branch = &thinner->branch;
    if (!nests(track->kind)) {
        flat.length = track->block_count > 0;
        flat.blocks[0] = track->block_count - 1;
        branch = &flat;
    } else if (index != thinner->thread) {
        thinner->thread = index;
        branch->length = 0;
    }
    size_t before = track->weight;
    if (!place(track, branch, block))
        thinner->status = LAPWING_ERROR_MEMORY;
    thinner->weight += track->weight - before;
    if (thinner->weight > thinner->limits.weight)
        make_room(thinner);
}

static void take_moment(void *context, const struct lw_moment *moment)
{
    struct thinner *thinner = context;
    if (moment->kind == LW_MOMENT_BEGIN || thinner->status)
        return;
    bool has_room = !thinner->is_full || thinner->weight < thinner->limits.weight;
    uint32_t index = has_room ? find_track(thinner, moment) : LW_NO_INDEX;
    if (index == LW_NO_INDEX) {
        thinner->thin->left_out++;
        return;
    }
    struct cli_thin_block block = block_of(thinner, moment);
    add(thinner, index, &block);
}

int cli_thin_read(struct cli_thin *thin, struct lw_timeline_reader *reader,
                  struct cli_thin_limits limits)
{
    *thin = (struct cli_thin){0};
    struct thinner thinner = {.thin = thin, .limits = limits, .thread = LW_NO_INDEX};
    reader->parents_first = true;
    int error = lw_timeline_play(reader, &(struct lw_timeline_sink){&thinner, take_track, take_name,
                                                                    take_moment, &thinner.status});
    for (uint32_t i = 0; i < thin->track_count; i++)
        if (thin->tracks[i].kind == CLI_THIN_COUNTER)
            regroup(&thinner, i);
    lw_index_free(&thinner.tracks_by_id);
    lw_index_free(&thinner.lanes);
    free(thinner.names);
    return error ? error : thinner.status;
}

void cli_thin_free(struct cli_thin *thin)
{
    for (size_t i = 0; i < thin->track_count; i++)
        free(thin->tracks[i].blocks);
    free(thin->tracks);
    lw_strings_free(&thin->names);
}
