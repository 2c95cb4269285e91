/* Perfetto's protobuf trace: track events on one sequence, with their names interned.
 * The numbers are those of the messages under protos/perfetto/trace in Perfetto's sources. */
#include "base/utf8.h"
#include "render/document/buffer.h"
#include "render/trace/trace.h"

#include <stdlib.h>

enum field {
    TRACE_PACKET = 1,

    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE_ID = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_INTERNED_DATA = 12,
    PACKET_SEQUENCE_FLAGS = 13,
    PACKET_TRACK_DESCRIPTOR = 60,

    INTERNED_EVENT_NAMES = 2,
    EVENT_NAME_ID = 1,
    EVENT_NAME_TEXT = 2,

    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT_UUID = 5,
    TRACK_COUNTER = 8,
    PROCESS_PID = 1,
    PROCESS_NAME = 6,
    THREAD_PID = 1,
    THREAD_TID = 2,
    THREAD_NAME = 5,

    EVENT_ANNOTATIONS = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_BY_ID = 10,
    EVENT_TRACK_UUID = 11,
    EVENT_NAME = 23,
    EVENT_DOUBLE_VALUE = 44,
    ANNOTATION_BOOL = 2,
    ANNOTATION_NAME = 10
};

enum wire_type {
    VARINT = 0,
    EIGHT_BYTES = 1,
    SIZED = 2
};

enum sequence_flags {
    STATE_CLEARED = 1,
    NEEDS_STATE = 2
};

enum {
    /* A set's name and a stat's, in which each byte may become three. */
    TEXT_LIMIT = 6 * LW_CUT_NAME_BYTES,
    PACKET_LIMIT = TEXT_LIMIT + 256
};

/* A packet is built from its end, so that each size is known before it is written. The functions
 * that do so take the first byte so far, and return the new one. */
struct perfetto {
    struct lw_buffer out;
    char packet[PACKET_LIMIT], text[TEXT_LIMIT];
};

static inline char *put_varint(char *at, uint64_t value)
{
    char *first = at - (70 - __builtin_clzll(value | 1)) / 7;
    for (char *byte = first; byte < at - 1; value >>= 7)
        *byte++ = (char)(value | 0x80);
    at[-1] = (char)value;
    return first;
}

static inline char *put_tag(char *at, enum field field, enum wire_type type)
{
    return put_varint(at, (uint64_t)field << 3 | type);
}

static inline char *put_number(char *at, enum field field, uint64_t value)
{
    return put_tag(put_varint(at, value), field, VARINT);
}

/* Makes one field of the bytes from `at` to `end`. */
static inline char *enclose(char *at, enum field field, const char *end)
{
    return put_tag(put_varint(at, (uint64_t)(end - at)), field, SIZED);
}

/* Protobuf's strings are UTF-8, so each invalid byte becomes U+FFFD. */
static char *put_text(struct perfetto *perfetto, char *at, enum field field, const char *text)
{
    size_t length = 0;
    while (*text && length + 4 <= TEXT_LIMIT) {
        uint32_t code;
        size_t size = lw_utf8_decode(text, &code);
        const char *bytes = code == LW_UTF8_INVALID ? "\xef\xbf\xbd" : text;
        for (size_t i = 0; i < (code == LW_UTF8_INVALID ? 3 : size); i++)
            perfetto->text[length++] = bytes[i];
        text += size;
    }
    return enclose(memcpy(at - length, perfetto->text, length), field, at);
}

static char *end_of_packet(struct perfetto *perfetto)
{
    return perfetto->packet + sizeof perfetto->packet;
}

static inline void write_packet(struct perfetto *perfetto, char *at, enum sequence_flags flags)
{
    at = put_number(at, PACKET_SEQUENCE_FLAGS, flags);
    at = put_number(at, PACKET_SEQUENCE_ID, 1);
    at = enclose(at, TRACE_PACKET, end_of_packet(perfetto));
    lw_write(&perfetto->out, at, (size_t)(end_of_packet(perfetto) - at));
}

static void write_track(void *context, const struct lw_track *track)
{
    struct perfetto *perfetto = context;
    char *end = end_of_packet(perfetto), *at = end;
    if (track->kind == LW_TRACK_PROCESS) {
        at = put_text(perfetto, at, PROCESS_NAME, track->name);
        at = put_number(at, PROCESS_PID, (uint64_t)track->pid);
        at = enclose(at, TRACK_PROCESS, end);
    } else if (track->kind == LW_TRACK_THREAD) {
        at = put_text(perfetto, at, THREAD_NAME, track->name);
        at = put_number(at, THREAD_TID, (uint64_t)track->thread_id);
        at = put_number(at, THREAD_PID, (uint64_t)track->pid);
        at = enclose(at, TRACK_THREAD, end);
    } else {
        if (track->kind == LW_TRACK_COUNTER)
            at = enclose(at, TRACK_COUNTER, end);
        at = put_text(perfetto, at, TRACK_NAME, track->name);
        at = put_number(at, TRACK_PARENT_UUID, track->process_id);
    }
    at = put_number(at, TRACK_UUID, track->id);
    write_packet(perfetto, enclose(at, PACKET_TRACK_DESCRIPTOR, end), NEEDS_STATE);
}

static void write_name(void *context, uint32_t id, const char *name)
{
    struct perfetto *perfetto = context;
    char *end = end_of_packet(perfetto);
    char *at = put_number(put_text(perfetto, end, EVENT_NAME_TEXT, name), EVENT_NAME_ID, id);
    at = enclose(at, INTERNED_EVENT_NAMES, end);
    write_packet(perfetto, enclose(at, PACKET_INTERNED_DATA, end), NEEDS_STATE);
}

static char *put_flag(struct perfetto *perfetto, char *end, const char *name)
{
    char *at = put_number(put_text(perfetto, end, ANNOTATION_NAME, name), ANNOTATION_BOOL, 1);
    return enclose(at, EVENT_ANNOTATIONS, end);
}

static char *put_description(struct perfetto *perfetto, char *at, const struct lw_moment *moment)
{
    if (moment->unended)
        at = put_flag(perfetto, at, "unended");
    if (moment->clipped)
        at = put_flag(perfetto, at, "clipped");
    char title[LW_TITLE_BYTES];
    return moment->is_lap ? put_text(perfetto, at, EVENT_NAME, lw_moment_title(moment, title))
                          : put_number(at, EVENT_NAME_BY_ID, moment->name_id);
}

static void write_moment(void *context, const struct lw_moment *moment)
{
    static const uint8_t types[] = {
        [LW_MOMENT_BEGIN] = 1, [LW_MOMENT_END] = 2, [LW_MOMENT_INSTANT] = 3, [LW_MOMENT_VALUE] = 4};
    struct perfetto *perfetto = context;
    char *end = end_of_packet(perfetto), *at = end;
    if (moment->kind == LW_MOMENT_VALUE) {
        at = memcpy(at - sizeof moment->value, &moment->value, sizeof moment->value);
        at = put_tag(at, EVENT_DOUBLE_VALUE, EIGHT_BYTES);
    } else if (moment->kind != LW_MOMENT_END) {
        at = put_description(perfetto, at, moment);
    }
    at = put_number(at, EVENT_TRACK_UUID, moment->track->id);
    at = put_number(at, EVENT_TYPE, types[moment->kind]);
    at = enclose(at, PACKET_TRACK_EVENT, end);
    write_packet(perfetto, put_number(at, PACKET_TIMESTAMP, (uint64_t)moment->time), NEEDS_STATE);
}

int lw_render_perfetto(struct lw_timeline_reader *reader, FILE *stream)
{
    struct perfetto *perfetto = malloc(sizeof *perfetto);
    if (!perfetto)
        return LAPWING_ERROR_MEMORY;
    struct lw_buffer *out = &perfetto->out;
    lw_buffer_init(out, stream);
    write_packet(perfetto, end_of_packet(perfetto), STATE_CLEARED);
    int error =
        lw_timeline_play(reader, &(struct lw_timeline_sink){perfetto, write_track, write_name,
                                                            write_moment, &out->status});
    if (error)
        lw_buffer_fail(out, error);
    error = lw_buffer_finish(out);
    free(perfetto);
    return error;
}
