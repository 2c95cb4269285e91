/* A track's blocks are one string of numbers. Each digit holds five bits, lowest first, and a sixth
 * that says that more follow. A block is:
 *
 *     depth * 16 + flags, gap, length     The gap runs from its end to the next sibling's start, or
 *                                         else to its parent's end. Its lowest bit is its sign.
 *     name [, lap]                        But for a counter, whose figures are in `values`.
 *     [count [, busy, longest]]           If it is merged. */
#include "cli/html/data.h"

#include "base/hash.h"
#include "cli/html/thin.h"
#include "render/data/json_object.h"
#include "render/sections/kernel_names.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* About 3 MB of blocks, 1 MB of tracks and 1 MB of names at the most. */
enum {
    MOST_WEIGHT = 280000,
    MOST_TRACKS = 8192,
    MOST_NAME_BYTES = 1 << 20,
    MOST_STRETCHES = 4096
};

enum {
    MERGED = 1,
    MIXED = 2,
    UNENDED = 4,
    LAP = 8,
    FLAG_BITS = 4
};

static void write_number(struct lw_buffer *out, uint64_t value)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    for (; value >= 32; value >>= 5)
        lw_write_char(out, digits[32 + value % 32]);
    lw_write_char(out, digits[value]);
}

static void write_block(struct lw_buffer *out, const struct cli_thin_block *block, bool of_counter,
                        int64_t *edges)
{
    bool merged = block->count > 1;
    write_number(out, (uint64_t)block->depth << FLAG_BITS | (merged ? MERGED : 0) |
                          (block->mixed ? MIXED : 0) | (block->unended ? UNENDED : 0) |
                          (block->is_lap ? LAP : 0));
    int64_t gap = edges[block->depth] - block->end;
    write_number(out, (uint64_t)llabs(gap) * 2 + (gap < 0));
    write_number(out, (uint64_t)(block->end - block->start));
    edges[block->depth] = block->start;
    edges[block->depth + 1] = block->end;
    if (!of_counter)
        write_number(out, block->name);
    if (block->is_lap)
        write_number(out, block->lap);
    if (merged)
        write_number(out, block->count);
    if (merged && !of_counter) {
        write_number(out, (uint64_t)block->busy_ns);
        write_number(out, (uint64_t)block->longest_ns);
    }
}

/* Each block's last value, then for a merged one its least and greatest. */
static void put_values(struct lw_json *json, const struct cli_thin_track *track)
{
    lw_json_open(json, '[');
    for (size_t i = 0; i < track->block_count; i++) {
        lw_json_real(json, track->blocks[i].last);
        if (track->blocks[i].count > 1) {
            lw_json_real(json, track->blocks[i].min);
            lw_json_real(json, track->blocks[i].max);
        }
    }
    lw_json_close(json, ']');
}

static void put_track(struct lw_json *json, const struct cli_thin_track *track)
{
    static const char *const kinds[] = {[CLI_THIN_THREAD] = "thread",
                                        [CLI_THIN_INSTANTS] = "instants",
                                        [CLI_THIN_STREAM] = "stream",
                                        [CLI_THIN_SPANS] = "spans",
                                        [CLI_THIN_COUNTER] = "counter"};
    struct object object;
    begin_object(&object, json);
    lw_json_string(member(&object, "kind"), kinds[track->kind]);
    lw_json_unsigned(member(&object, "process"), track->process);
    lw_json_signed(member(&object, "thread_id"), track->thread_id);
    lw_json_unsigned(member(&object, "name"), track->name);
    lw_json_begin_member(member(&object, "blocks"));
    lw_write_char(json->out, '"');
    int64_t edges[LW_TIMELINE_DEPTH + 2] = {0};
    for (size_t i = 0; i < track->block_count; i++)
        write_block(json->out, &track->blocks[i], track->kind == CLI_THIN_COUNTER, edges);
    lw_write_char(json->out, '"');
    if (track->kind == CLI_THIN_COUNTER)
        put_values(member(&object, "values"), track);
    end_object(&object);
}

/* Every name is cut to one length, if they would not fit whole. */
static size_t name_limit(const struct lw_strings *names)
{
    size_t limit = LW_CUT_NAME_BYTES;
    for (; limit > 16; limit /= 2) {
        size_t bytes = 0;
        for (size_t i = 0; i < names->count; i++)
            bytes += strnlen(names->texts[i], limit);
        if (bytes <= MOST_NAME_BYTES)
            break;
    }
    return limit;
}

static void put_names(struct lw_json *json, const struct lw_strings *names)
{
    size_t limit = name_limit(names);
    lw_json_open(json, '[');
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->texts[i];
        size_t kept = lw_text_kept_length(name, limit);
        char shown[LW_CUT_NAME_BYTES + 4];
        snprintf(shown, sizeof shown, "%.*s%s", (int)kept, name, name[kept] ? "\xe2\x80\xa6" : "");
        lw_json_string(json, shown);
    }
    lw_json_close(json, ']');
}

/* As the events have it. */
static const char *event_name(char cut[static LW_CUT_NAME_BYTES], const char *name)
{
    size_t kept = lw_name_kept_length(name);
    return name[kept] ? lw_name_show_cut(cut, name, kept, lw_hash_text(name)) : name;
}

/* Pairs of an index into `names` and what the page's table of kernels has for it. */
static void put_short_names(struct lw_json *json, const struct lapwing_profile *profile,
                            struct lw_strings *names)
{
    char **shortened = lw_shorten_kernel_names(profile->work, profile->work_count, INT_MAX);
    if (!shortened)
        lw_buffer_fail(json->out, LAPWING_ERROR_MEMORY);
    size_t known = names->count, bytes = 0;
    lw_json_open(json, '[');
    for (size_t i = 0; shortened && i < profile->work_count && bytes < MOST_NAME_BYTES; i++) {
        char cut[LW_CUT_NAME_BYTES];
        const char *name = lw_strings_keep(names, event_name(cut, profile->work[i].name), SIZE_MAX);
        if (!name || lw_strings_id(name) >= known || strlen(shortened[i]) >= strlen(name))
            continue;
        bytes += strlen(shortened[i]);
        lw_json_open(json, '[');
        lw_json_unsigned(json, lw_strings_id(name));
        lw_json_string(json, shortened[i]);
        lw_json_close(json, ']');
    }
    lw_json_close(json, ']');
    free((void *)shortened);
}

static void put_events(struct object *object, const struct lapwing_profile *profile)
{
    struct lw_json *json = object->json;
    struct cli_thin thin = {0};
    struct lw_timeline_reader reader = {.profile = profile, .window = LW_WHOLE_WINDOW};
    int error =
        profile->timeline.was_on
            ? cli_thin_read(&thin, &reader, (struct cli_thin_limits){MOST_WEIGHT, MOST_TRACKS})
            : 0;
    if (error)
        lw_buffer_fail(json->out, error);
    lw_json_unsigned(member(object, "left_out"), thin.left_out);
    lw_json_bool(member(object, "damaged"), reader.outcome.damaged);
    put_names(member(object, "names"), &thin.names);
    put_short_names(member(object, "short_names"), profile, &thin.names);
    lw_json_open(member(object, "tracks"), '[');
    for (size_t i = 0; i < thin.track_count; i++)
        put_track(json, &thin.tracks[i]);
    lw_json_close(json, ']');
    cli_thin_free(&thin);
}

static int64_t on_axis(const struct lapwing_profile *profile, uint32_t process, int64_t wall_ns)
{
    int64_t ns = lw_clock_offset_remove(&profile->processes[process].clock_offset, wall_ns, 0);
    return (int64_t)((uint64_t)ns - (uint64_t)profile->timeline.origin_wall_ns);
}

static void put_stretch(struct lw_json *json, const struct lapwing_profile *profile, size_t phase,
                        const struct lw_phase_stretch *stretch)
{
    struct object object;
    begin_object(&object, json);
    lw_json_unsigned(member(&object, "phase"), phase);
    lw_json_unsigned(member(&object, "process"), stretch->process);
    lw_json_unsigned(member(&object, "runs"), stretch->runs);
    lw_json_rounded(member(&object, "total_ns"), stretch->total_ns);
    int64_t start = on_axis(profile, stretch->process, stretch->began_wall_ns);
    double end = (double)on_axis(profile, stretch->process, stretch->ended_wall_ns);
    const struct lw_process *process = &profile->processes[stretch->process];
    if (!stretch->runs)
        end = fmax(end, process->started_ns - (double)profile->timeline.origin_wall_ns +
                            process->wall_ns);
    lw_json_signed(member(&object, "start_ns"), start);
    lw_json_rounded(member(&object, "end_ns"), fmax(end, (double)start));
    end_object(&object);
}

static size_t count_stretches(const struct lapwing_profile *profile, size_t last_process)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->phase_count; i++)
        for (size_t j = 0; j < profile->phases[i].stretch_count; j++)
            count += profile->phases[i].stretches[j].process <= last_process;
    return count;
}

/* The process whose stretches fill the room, so that each process has all or none. */
static size_t last_with_stretches(const struct lapwing_profile *profile)
{
    size_t low = 0, high = profile->process_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (count_stretches(profile, middle) < MOST_STRETCHES)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void put_stretches(struct object *object, const struct lapwing_profile *profile)
{
    size_t last = last_with_stretches(profile);
    lw_json_bool(member(object, "lacks_stretches"),
                 count_stretches(profile, last) < count_stretches(profile, SIZE_MAX));
    lw_json_open(member(object, "stretches"), '[');
    for (size_t i = 0; i < profile->phase_count; i++) {
        const struct lw_phase *phase = &profile->phases[i];
        for (size_t j = 0; j < phase->stretch_count; j++)
            if (phase->stretches[j].process <= last)
                put_stretch(object->json, profile, i, &phase->stretches[j]);
    }
    lw_json_close(object->json, ']');
}

int cli_html_write_timeline(FILE *stream, const void *profile)
{
    struct lw_buffer out;
    lw_buffer_init(&out, stream);
    struct lw_json json = {.out = &out};
    struct object object;
    begin_object(&object, &json);
    lw_json_bool(member(&object, "of_saved_report"),
                 ((const struct lapwing_profile *)profile)->is_of_saved_report);
    put_events(&object, profile);
    put_stretches(&object, profile);
    end_object(&object);
    return lw_buffer_finish(&out);
}
