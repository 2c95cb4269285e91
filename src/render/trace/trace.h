/* The trace formats. */
#ifndef LW_RENDER_TRACE_TRACE_H
#define LW_RENDER_TRACE_TRACE_H

#include "profile/timeline/timeline.h"

/* Returns 0, or a LAPWING_ERROR code if it could not write everything. */
typedef int lw_trace_renderer(struct lw_timeline_reader *reader, FILE *stream);

lw_trace_renderer lw_render_chrome, lw_render_perfetto;

#endif
