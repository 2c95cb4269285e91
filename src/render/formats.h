/* The table of output formats. */
#ifndef LW_RENDER_FORMATS_H
#define LW_RENDER_FORMATS_H

#include "render/data/exports.h"
#include "render/trace/trace.h"

/* Only the command renders pages, so that a program that links the library carries none of web/. */
#define LW_FORMAT_HTML ((lapwing_format)64)

/* The kinds of report option, of which a format or a view takes some. */
enum {
    LW_TAKES_VIEW = 1,
    LW_TAKES_GROUPS = 2,
    LW_TAKES_SET = 4, /* Or one stat. */
    LW_TAKES_PER_THREAD = 8,
    LW_TAKES_WORST = 16,
    LW_TAKES_DEPTH = 32,
    LW_TAKES_ORDER = 64, /* Or a least share. */
    LW_TAKES_ALL = 127
};

enum {
    LW_FORMAT_IS_BINARY = 1,
    LW_FORMAT_IS_ONE_TABLE = 2,
    LW_FORMAT_SHOWS_ONLY_TREES = 4,
    LW_FORMAT_LACKS_WARNINGS = 8, /* It has no place for them. */
    /* It is read again and again: it takes labels, no sum may fall, and warnings are only counted.
     */
    LW_FORMAT_IS_SCRAPED = 16
};

struct lw_format {
    lapwing_format format;
    const char *name;
    const char *extensions; /* With a space between them, and the usual one first. May be empty. */
    /* It has one of these, or for HTML neither. A trace needs the timeline, and takes a window. */
    lw_renderer *render;
    lw_trace_renderer *render_trace;
    unsigned traits;
    unsigned takes;
    const char *refusal; /* For any other option. */
};

/* In the order in which they are offered. */
extern const struct lw_format lw_formats[];
extern const size_t lw_format_count;

/* Null if there is no such format. */
const struct lw_format *lw_format_of(lapwing_format format);

bool lw_format_has(lapwing_format format, unsigned trait);
bool lw_format_is_trace(lapwing_format format);

#endif
