/* The parts of the text report. One with nothing to say prints nothing. */
#ifndef LW_RENDER_TEXT_H
#define LW_RENDER_TEXT_H

#include "render/costs.h"
#include "render/page.h"

struct lw_text {
    struct lw_page page;
    const struct lapwing_profile *profile;
    struct lw_costs costs;
    bool abridged; /* Something was left out that the JSON report has. */
};

void lw_text_headline(struct lw_text *text);
void lw_text_phases(struct lw_text *text);
void lw_text_scopes(struct lw_text *text);
void lw_text_counters(struct lw_text *text);

/* Adds "outer › … › inner" to the paragraph. */
void lw_text_path(struct lw_text *text, uint32_t scope);

/* How many of `count` items to show, given room for `most` lines with the "N more" among them. */
size_t lw_text_shown(struct lw_text *text, size_t count, size_t most);

/* The "s" of a plural. */
static inline const char *lw_text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
