/* Trace Event JSON. A scope is one complete event, the only kind that may come in any order. */
#include "render/json_writer.h"
#include "render/number.h"
#include "render/trace/trace.h"

#include <math.h>

struct chrome {
    struct lw_writer writer;
    bool has_event;
    int64_t ids_pid, ids_thread; /* What `ids` holds as text. */
    size_t ids_length;
    char ids[64];
};

static void write_string(struct chrome *chrome, const char *text)
{
    lw_json_string(&(struct lw_json){.writer = &chrome->writer}, text);
}

/* Perfetto multiplies by 1000 and drops the fraction, so a decimal whose nearest double is just too
 * small would lose a nanosecond and leave its parent. Such a one gets a trifle more. */
static void write_microseconds(struct lw_writer *writer, int64_t ns)
{
    uint32_t part = (uint32_t)(ns % 1000);
    const char fraction[] = {'.', (char)('0' + part / 100), (char)('0' + part / 10 % 10),
                             (char)('0' + part % 10)};
    lw_write_unsigned(writer, (uint64_t)ns / 1000);
    lw_write(writer, fraction, sizeof fraction);
    if ((double)ns / 1000 * 1000 < (double)ns)
        lw_write_text(writer, ns < 1000000000000 ? "001" : "1");
}

/* Opens an event, up to and with its name. */
static void begin_event(struct chrome *chrome, const struct lw_track *track, char phase,
                        const char *name)
{
    struct lw_writer *writer = &chrome->writer;
    /* A process's own tracks are known by the pid, so any of its threads will do for them. */
    if (!chrome->ids_length || track->pid != chrome->ids_pid ||
        (track->kind == LW_TRACK_THREAD && track->thread_id != chrome->ids_thread)) {
        chrome->ids_pid = track->pid;
        chrome->ids_thread = track->thread_id;
        chrome->ids_length = (size_t)snprintf(chrome->ids, sizeof chrome->ids,
                                              "\",\"pid\":%" PRId64 ",\"tid\":%" PRId64, track->pid,
                                              track->thread_id);
    }
    if (chrome->has_event)
        lw_write_char(writer, ',');
    chrome->has_event = true;
    lw_write_text(writer, "\n{\"ph\":\"");
    lw_write_char(writer, phase);
    lw_write(writer, chrome->ids, chrome->ids_length);
    lw_write_text(writer, ",\"name\":");
    write_string(chrome, name);
}

static void write_track(void *context, const struct lw_track *track)
{
    struct chrome *chrome = context;
    if (track->kind != LW_TRACK_PROCESS && track->kind != LW_TRACK_THREAD)
        return;
    begin_event(chrome, track, 'M',
                track->kind == LW_TRACK_THREAD ? "thread_name" : "process_name");
    lw_write_text(&chrome->writer, ",\"args\":{\"name\":");
    write_string(chrome, track->name);
    lw_write_text(&chrome->writer, "}}");
}

static void write_value(struct lw_writer *writer, double value)
{
    lw_write_text(writer, ",\"args\":{\"value\":");
    if (fabs(value) < 0x1p53 && value == (double)(int64_t)value)
        lw_write_signed(writer, (int64_t)value);
    else
        lw_write_real(writer, value);
    lw_write_char(writer, '}');
}

static void write_flags(struct lw_writer *writer, const struct lw_moment *moment)
{
    if (moment->unended && moment->clipped)
        lw_write_text(writer, ",\"args\":{\"unended\":true,\"clipped\":true}");
    else if (moment->unended)
        lw_write_text(writer, ",\"args\":{\"unended\":true}");
    else if (moment->clipped)
        lw_write_text(writer, ",\"args\":{\"clipped\":true}");
}

static void write_moment(void *context, const struct lw_moment *moment)
{
    static const char phases[] = {[LW_MOMENT_BEGIN] = 'X',
                                  [LW_MOMENT_END] = 'e',
                                  [LW_MOMENT_INSTANT] = 'i',
                                  [LW_MOMENT_VALUE] = 'C'};
    struct chrome *chrome = context;
    struct lw_writer *writer = &chrome->writer;
    bool is_span = moment->track->kind == LW_TRACK_SPANS;
    if (moment->kind == LW_MOMENT_END && !is_span)
        return;
    char phase = phases[moment->kind];
    if (is_span && moment->kind == LW_MOMENT_BEGIN)
        phase = 'b';
    char title[LW_TITLE_BYTES];
    begin_event(chrome, moment->track, phase, lw_moment_title(moment, title));
    lw_write_text(writer, ",\"ts\":");
    write_microseconds(writer, moment->time);
    if (is_span) {
        lw_write_text(writer, ",\"cat\":\"span\",\"id2\":{\"local\":\"");
        lw_write_unsigned(writer, moment->track->id);
        lw_write_text(writer, "\"}");
    } else if (moment->kind == LW_MOMENT_BEGIN) {
        lw_write_text(writer, ",\"dur\":");
        write_microseconds(writer, moment->end - moment->start);
    } else if (moment->kind == LW_MOMENT_VALUE) {
        write_value(writer, moment->value);
    }
    if (moment->kind == LW_MOMENT_BEGIN)
        write_flags(writer, moment);
    lw_write_char(writer, '}');
}

int lw_render_chrome(struct lw_timeline_reader *reader, FILE *stream)
{
    struct chrome chrome = {0};
    struct lw_writer *writer = &chrome.writer;
    lw_writer_init(writer, stream);
    lw_write_text(writer, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    int error = lw_timeline_play(reader, &(struct lw_timeline_sink){&chrome, write_track, NULL,
                                                                    write_moment, &writer->status});
    if (error)
        lw_writer_fail(writer, error);
    lw_write_text(writer, "\n]}\n");
    return lw_writer_finish(writer);
}
