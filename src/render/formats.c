#include "render/formats.h"

#include "render/render.h"

#define TRACE_REFUSAL "a trace has no views, order or filters"

/* clang-format off */
const struct lw_format lw_formats[] = {
    {LAPWING_FORMAT_TEXT, "text", "txt text log", lw_render_text, .takes = LW_TAKES_ALL},
    {LW_FORMAT_HTML, "html", "html htm",
     .refusal = "a page has no views, order or filters, since its reader sorts and searches it"},
    {LAPWING_FORMAT_MARKDOWN, "markdown", "md markdown", lw_render_markdown, .takes = LW_TAKES_ALL},
    {LAPWING_FORMAT_CSV, "csv", "csv", lw_render_csv, .takes = LW_TAKES_ALL,
     .traits = LW_FORMAT_IS_ONE_TABLE | LW_FORMAT_LACKS_WARNINGS},
    {LAPWING_FORMAT_JSON, "json", "json", lw_render_json, .takes = LW_TAKES_ALL},
    {LAPWING_FORMAT_FOLDED, "folded", "folded collapsed", lw_render_folded,
     .traits = LW_FORMAT_SHOWS_ONLY_TREES | LW_FORMAT_LACKS_WARNINGS,
     .takes = LW_TAKES_VIEW | LW_TAKES_DEPTH | LW_TAKES_ORDER,
     .refusal = "folded stacks show only the tree or the sums"},
    {LAPWING_FORMAT_PPROF, "pprof", "pprof", lw_render_pprof,
     .traits = LW_FORMAT_IS_BINARY | LW_FORMAT_LACKS_WARNINGS,
     .refusal = "a pprof profile has no views, order or filters, since pprof has its own"},
    {LAPWING_FORMAT_GBENCH, "gbench", "", lw_render_gbench, .traits = LW_FORMAT_LACKS_WARNINGS,
     .refusal = "gbench lists the runs of phases, and has no views, order or filters"},
    {LAPWING_FORMAT_PROMETHEUS, "prometheus", "prom", lw_render_prometheus,
     .traits = LW_FORMAT_IS_SCRAPED, .takes = LW_TAKES_DEPTH,
     .refusal = "metrics have no views, order or shares: only a depth applies to them"},
    {LAPWING_FORMAT_PERFETTO, "perfetto", "pftrace perfetto-trace perfetto",
     .render_trace = lw_render_perfetto, .traits = LW_FORMAT_IS_BINARY, .refusal = TRACE_REFUSAL},
    {LAPWING_FORMAT_CHROME, "chrome", "",
     .render_trace = lw_render_chrome, .refusal = TRACE_REFUSAL},
};
/* clang-format on */

const size_t lw_format_count = sizeof lw_formats / sizeof *lw_formats;

const struct lw_format *lw_format_of(lapwing_format format)
{
    for (size_t i = 0; i < lw_format_count; i++)
        if (lw_formats[i].format == format)
            return &lw_formats[i];
    return NULL;
}

bool lw_format_has(lapwing_format format, unsigned trait)
{
    const struct lw_format *found = lw_format_of(format);
    return found && found->traits & trait;
}

bool lw_format_is_trace(lapwing_format format)
{
    const struct lw_format *found = lw_format_of(format);
    return found && found->render_trace;
}
