/* Perfetto's protobuf trace: track events on one sequence, with their names interned.
 * The numbers are those of the messages under protos/perfetto/trace in Perfetto's sources. */
#include "render/document/buffer.h"
#include "render/document/protobuf.h"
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

enum sequence_flags {
    STATE_CLEARED = 1,
    NEEDS_STATE = 2
};

enum {
    /* A set's name and a stat's, in which each byte may become three. */
    TEXT_LIMIT = 6 * LW_CUT_NAME_BYTES,
    PACKET_LIMIT = TEXT_LIMIT + 256
};

struct perfetto {
    struct lw_buffer out;
    char packet[PACKET_LIMIT];
};

static char *put_text(char *at, enum field field, const char *text)
{
    return lw_proto_text(at, field, text, TEXT_LIMIT);
}

static char *end_of_packet(struct perfetto *perfetto)
{
    return perfetto->packet + sizeof perfetto->packet;
}

static inline void write_packet(struct perfetto *perfetto, char *at, enum sequence_flags flags)
{
    at = lw_proto_number(at, PACKET_SEQUENCE_FLAGS, flags);
    at = lw_proto_number(at, PACKET_SEQUENCE_ID, 1);
    at = lw_proto_enclose(at, TRACE_PACKET, end_of_packet(perfetto));
    lw_write(&perfetto->out, at, (size_t)(end_of_packet(perfetto) - at));
}

static void write_track(void *context, const struct lw_track *track)
{
    struct perfetto *perfetto = context;
    char *end = end_of_packet(perfetto), *at = end;
    if (track->kind == LW_TRACK_PROCESS) {
        at = put_text(at, PROCESS_NAME, track->name);
        at = lw_proto_number(at, PROCESS_PID, (uint64_t)track->pid);
        at = lw_proto_enclose(at, TRACK_PROCESS, end);
    } else if (track->kind == LW_TRACK_THREAD) {
        at = put_text(at, THREAD_NAME, track->name);
        at = lw_proto_number(at, THREAD_TID, (uint64_t)track->thread_id);
        at = lw_proto_number(at, THREAD_PID, (uint64_t)track->pid);
        at = lw_proto_enclose(at, TRACK_THREAD, end);
    } else {
        if (track->kind == LW_TRACK_COUNTER)
            at = lw_proto_enclose(at, TRACK_COUNTER, end);
        at = put_text(at, TRACK_NAME, track->name);
        at = lw_proto_number(at, TRACK_PARENT_UUID, track->process_id);
    }
    at = lw_proto_number(at, TRACK_UUID, track->id);
    write_packet(perfetto, lw_proto_enclose(at, PACKET_TRACK_DESCRIPTOR, end), NEEDS_STATE);
}

static void write_name(void *context, uint32_t id, const char *name)
{
    struct perfetto *perfetto = context;
    char *end = end_of_packet(perfetto);
    char *at = lw_proto_number(put_text(end, EVENT_NAME_TEXT, name), EVENT_NAME_ID, id);
    at = lw_proto_enclose(at, INTERNED_EVENT_NAMES, end);
    write_packet(perfetto, lw_proto_enclose(at, PACKET_INTERNED_DATA, end), NEEDS_STATE);
}

static char *put_flag(char *end, const char *name)
{
    char *at = lw_proto_number(put_text(end, ANNOTATION_NAME, name), ANNOTATION_BOOL, 1);
    return lw_proto_enclose(at, EVENT_ANNOTATIONS, end);
}

static char *put_description(char *at, const struct lw_moment *moment)
{
    if (moment->unended)
        at = put_flag(at, "unended");
    if (moment->clipped)
        at = put_flag(at, "clipped");
    char title[LW_TITLE_BYTES];
    return moment->is_lap ? put_text(at, EVENT_NAME, lw_moment_title(moment, title))
                          : lw_proto_number(at, EVENT_NAME_BY_ID, moment->name_id);
}

static void write_moment(void *context, const struct lw_moment *moment)
{
    static const uint8_t types[] = {
        [LW_MOMENT_BEGIN] = 1, [LW_MOMENT_END] = 2, [LW_MOMENT_INSTANT] = 3, [LW_MOMENT_VALUE] = 4};
    struct perfetto *perfetto = context;
    char *end = end_of_packet(perfetto), *at = end;
    if (moment->kind == LW_MOMENT_VALUE) {
        at = memcpy(at - sizeof moment->value, &moment->value, sizeof moment->value);
        at = lw_proto_tag(at, EVENT_DOUBLE_VALUE, LW_PROTO_EIGHT_BYTES);
    } else if (moment->kind != LW_MOMENT_END) {
        at = put_description(at, moment);
    }
    at = lw_proto_number(at, EVENT_TRACK_UUID, moment->track->id);
    at = lw_proto_number(at, EVENT_TYPE, types[moment->kind]);
    at = lw_proto_enclose(at, PACKET_TRACK_EVENT, end);
    write_packet(perfetto, lw_proto_number(at, PACKET_TIMESTAMP, (uint64_t)moment->time),
                 NEEDS_STATE);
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
