/* The formats that are made from the table of sections. */
#ifndef LW_RENDER_RENDER_H
#define LW_RENDER_RENDER_H

#include "render/data/exports.h"

lw_renderer lw_render_text, lw_render_markdown, lw_render_json, lw_render_csv;

#endif
