/* The trace formats. Each returns 0, or a LAPWING_ERROR code if it could not write everything. */
#ifndef LW_RENDER_TRACE_TRACE_H
#define LW_RENDER_TRACE_TRACE_H

#include "profile/timeline/timeline.h"

int lw_render_chrome(struct lw_timeline_reader *reader, FILE *stream);
int lw_render_perfetto(struct lw_timeline_reader *reader, FILE *stream);

static inline bool lw_format_is_trace(lapwing_format format)
{
    return format == LAPWING_FORMAT_CHROME || format == LAPWING_FORMAT_PERFETTO;
}

static inline int lw_render_trace(struct lw_timeline_reader *reader, lapwing_format format,
                                  FILE *stream)
{
    return (format == LAPWING_FORMAT_CHROME ? lw_render_chrome : lw_render_perfetto)(reader,
                                                                                     stream);
}

#endif
