#include "cli/report/timeline.h"

#include "cli/cli.h"
#include "cli/options/formats.h"
#include "cli/report/output.h"

#include "record/settings.h"
#include "render/document/units.h"
#include "render/formats.h"
#include "text/typed.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

int cli_timeline_enable(const char *size)
{
    uint64_t bytes = LW_TIMELINE_DEFAULT;
    if (size &&
        !(lw_parse_size(size, &bytes) && bytes >= LW_TIMELINE_LEAST && bytes <= LW_TIMELINE_MOST))
        return cli_fail("--timeline takes a size from 64K to 7G, such as 256M, not '%s'", size);
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, bytes);
    return setenv("LAPWING_TIMELINE", text, 1) == 0 ? CLI_OK : cli_fail("out of memory");
}

int cli_timeline_require(void)
{
    lw_settings_read();
    return lw_settings.timeline ? CLI_OK : cli_timeline_enable(NULL);
}

static void explain_emptiness(const struct lw_timeline_reader *reader)
{
    const struct lapwing_profile *profile = reader->profile;
    bool is_whole = reader->window.from_ns == 0 && reader->window.to_ns == INT64_MAX;
    const char *lack = reader->outcome.readings ? "has only sampled resources" : "is empty";
    if (!profile->timeline.was_on)
        cli_fail("warning: The trace %s: the timeline was off, or no process used Lapwing. "
                 "Record with lapwing run --timeline, or set LAPWING_TIMELINE=64M.",
                 lack);
    else if (is_whole)
        cli_fail("warning: The trace %s: the timeline holds no events.", lack);
    else
        cli_fail("warning: The trace %s: no event lies in that window. The recording lasted %s.",
                 lack, lw_units_time(profile->usage.wall_ns.value).text);
}

static void warn(const struct lw_timeline_reader *reader)
{
    const struct lw_timeline_outcome *outcome = &reader->outcome;
    for (size_t i = 0; i < reader->profile->warning_count; i++)
        cli_fail("warning: %s", reader->profile->warnings[i].message);
    if (outcome->damaged)
        cli_fail("warning: Part of the timeline is cut short or damaged, and was left out.");
    if (outcome->overtaken)
        cli_fail("warning: The program overwrote its oldest events before they were read.");
    if (outcome->crowded)
        cli_fail("warning: %" PRIu64 " events were left out for lying more than %d levels deep, or "
                 "for crowding one tick of the clock.",
                 outcome->crowded, LW_TIMELINE_DEPTH);
    if (!outcome->events)
        explain_emptiness(reader);
}

int cli_timeline_write(const struct lapwing_profile *profile, lapwing_format format,
                       struct lw_window window, const char *file)
{
    static char buffer[256 << 10];
    struct cli_output output;
    if (cli_output_open(&output, file) != CLI_OK)
        return CLI_ERROR;
    if (lw_format_has(format, LW_FORMAT_IS_BINARY) && isatty(fileno(output.stream))) {
        cli_output_close(&output, 0);
        return cli_fail("a %s trace is binary: save it with -o FILE, such as trace.%s",
                        cli_format_name(format), cli_format_extension(format).text);
    }
    setvbuf(output.stream, buffer, _IOFBF, sizeof buffer);
    struct lw_timeline_reader reader = {.profile = profile, .window = window};
    int error = lw_format_of(format)->render_trace(&reader, output.stream);
    int status = cli_output_close(&output, error);
    if (status == CLI_OK && !error)
        warn(&reader);
    return status;
}
