/* Trace Event JSON. A scope is one complete event, the only kind that may come in any order. */
#include "render/document/json_encoder.h"
#include "render/document/number.h"
#include "render/trace/trace.h"

#include <math.h>

struct chrome {
    struct lw_buffer out;
    bool has_event;
    int64_t ids_pid, ids_thread; /* What `ids` holds as text. */
    size_t ids_length;
    char ids[64];
};

static void write_string(struct chrome *chrome, const char *text)
{
    lw_json_string(&(struct lw_json){.out = &chrome->out}, text);
}

/* Perfetto multiplies by 1000 and drops the fraction, so a decimal whose nearest double is just too
 * small would lose a nanosecond and leave its parent. Such a one gets a trifle more. */
static void write_microseconds(struct lw_buffer *out, int64_t ns)
{
    uint32_t part = (uint32_t)(ns % 1000);
    const char fraction[] = {'.', (char)('0' + part / 100), (char)('0' + part / 10 % 10),
                             (char)('0' + part % 10)};
    lw_write_unsigned(out, (uint64_t)ns / 1000);
    lw_write(out, fraction, sizeof fraction);
    if ((double)ns / 1000 * 1000 < (double)ns)
        lw_write_text(out, ns < 1000000000000 ? "001" : "1");
}

/* Opens an event, up to and with its name. */
static void begin_event(struct chrome *chrome, const struct lw_track *track, char phase,
                        const char *name)
{
    struct lw_buffer *out = &chrome->out;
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
        lw_write_char(out, ',');
    chrome->has_event = true;
    lw_write_text(out, "\n{\"ph\":\"");
    lw_write_char(out, phase);
    lw_write(out, chrome->ids, chrome->ids_length);
    lw_write_text(out, ",\"name\":");
    write_string(chrome, name);
}

static void write_track(void *context, const struct lw_track *track)
{
    struct chrome *chrome = context;
    if (track->kind != LW_TRACK_PROCESS && track->kind != LW_TRACK_THREAD)
        return;
    begin_event(chrome, track, 'M',
                track->kind == LW_TRACK_THREAD ? "thread_name" : "process_name");
    lw_write_text(&chrome->out, ",\"args\":{\"name\":");
    write_string(chrome, track->name);
    lw_write_text(&chrome->out, "}}");
}

static void write_value(struct lw_buffer *out, double value)
{
    lw_write_text(out, ",\"args\":{\"value\":");
    if (fabs(value) < 0x1p53 && value == (double)(int64_t)value)
        lw_write_signed(out, (int64_t)value);
    else
        lw_write_real(out, value);
    lw_write_char(out, '}');
}

static void write_flags(struct lw_buffer *out, const struct lw_moment *moment)
{
    if (moment->unended && moment->clipped)
        lw_write_text(out, ",\"args\":{\"unended\":true,\"clipped\":true}");
    else if (moment->unended)
        lw_write_text(out, ",\"args\":{\"unended\":true}");
    else if (moment->clipped)
        lw_write_text(out, ",\"args\":{\"clipped\":true}");
}

static void write_moment(void *context, const struct lw_moment *moment)
{
    static const char phases[] = {[LW_MOMENT_BEGIN] = 'X',
                                  [LW_MOMENT_END] = 'e',
                                  [LW_MOMENT_INSTANT] = 'i',
                                  [LW_MOMENT_VALUE] = 'C'};
    struct chrome *chrome = context;
    struct lw_buffer *out = &chrome->out;
    bool is_span = moment->track->kind == LW_TRACK_SPANS;
    if (moment->kind == LW_MOMENT_END && !is_span)
        return;
    char phase = phases[moment->kind];
    if (is_span && moment->kind == LW_MOMENT_BEGIN)
        phase = 'b';
    char title[LW_TITLE_BYTES];
    begin_event(chrome, moment->track, phase, lw_moment_title(moment, title));
    lw_write_text(out, ",\"ts\":");
    write_microseconds(out, moment->time);
    if (is_span) {
        lw_write_text(out, ",\"cat\":\"span\",\"id2\":{\"local\":\"");
        lw_write_unsigned(out, moment->track->id);
        lw_write_text(out, "\"}");
    } else if (moment->kind == LW_MOMENT_BEGIN) {
        lw_write_text(out, ",\"dur\":");
        write_microseconds(out, moment->end - moment->start);
    } else if (moment->kind == LW_MOMENT_VALUE) {
        write_value(out, moment->value);
    }
    if (moment->kind == LW_MOMENT_BEGIN)
        write_flags(out, moment);
    lw_write_char(out, '}');
}

int lw_render_chrome(struct lw_timeline_reader *reader, FILE *stream)
{
    struct chrome chrome = {0};
    struct lw_buffer *out = &chrome.out;
    lw_buffer_init(out, stream);
    lw_write_text(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    int error = lw_timeline_play(
        reader, &(struct lw_timeline_sink){&chrome, write_track, NULL, write_moment, &out->status});
    if (error)
        lw_buffer_fail(out, error);
    lw_write_text(out, "\n]}\n");
    return lw_buffer_finish(out);
}
