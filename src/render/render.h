/* The output formats. Each returns 0, or a LAPWING_ERROR code if it could not write everything. */
#ifndef LW_RENDER_RENDER_H
#define LW_RENDER_RENDER_H

#include "profile/profile.h"

struct lw_render_options {
    int width; /* Columns of text. */
    bool color;
    lapwing_report_options asked; /* As lw_view_settle left them. */
};

int lw_render_text(const struct lapwing_profile *profile, const struct lw_render_options *options,
                   FILE *stream);
int lw_render_markdown(const struct lapwing_profile *profile,
                       const struct lw_render_options *options, FILE *stream);
int lw_render_csv(const struct lapwing_profile *profile, const struct lw_render_options *options,
                  FILE *stream);
int lw_render_folded(const struct lapwing_profile *profile, const struct lw_render_options *options,
                     FILE *stream);
int lw_render_gbench(const struct lapwing_profile *profile, const struct lw_render_options *options,
                     FILE *stream);
int lw_render_json(const struct lapwing_profile *profile, const struct lw_render_options *options,
                   FILE *stream);

#endif
