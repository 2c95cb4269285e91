/* The parts of the text, Markdown and HTML reports. One with nothing to say prints nothing. */
#ifndef LW_RENDER_SECTIONS_SECTIONS_H
#define LW_RENDER_SECTIONS_SECTIONS_H

#include "profile/view/view.h"
#include "render/document/table.h"

#define LW_SAMPLED_NOTE "estimated from the calls that were sampled"
#define LW_RAISED_NOTE "raised to hold children that outlasted it, or were not reset with it"
#define LW_SAMPLED_PEAK_NOTE "the largest sample; a shorter spike may have been missed"

struct lw_text {
    struct lw_page page;
    const struct lapwing_profile *profile;
    const lapwing_report_options *asked;
    struct lw_view view;
    bool abridged;   /* Rows were left out to keep the report short. */
    size_t filtered; /* Paths or names that a filter hid. */
};

void lw_text_headline(struct lw_text *text);
void lw_text_verdicts(struct lw_text *text);
void lw_text_usage(struct lw_text *text);
void lw_text_warnings(struct lw_text *text);
void lw_text_open_stacks(struct lw_text *text);
void lw_text_facts(struct lw_text *text);
void lw_text_advice_if_empty(struct lw_text *text);
void lw_text_trials(struct lw_text *text);
void lw_text_collected(struct lw_text *text, const struct lw_trial *trial);
void lw_text_phases(struct lw_text *text);
void lw_text_model_findings(struct lw_text *text);
void lw_text_models(struct lw_text *text);
void lw_text_gpus(struct lw_text *text);
void lw_text_phase_memory(struct lw_text *text, size_t phase_count);
void lw_text_resources(struct lw_text *text);
void lw_text_tree(struct lw_text *text);
void lw_text_scopes(struct lw_text *text);
void lw_text_ranks(struct lw_text *text);
void lw_text_processes(struct lw_text *text);
void lw_text_flat(struct lw_text *text);
void lw_text_sums(struct lw_text *text);
void lw_text_groups(struct lw_text *text);
void lw_text_stats(struct lw_text *text);
void lw_text_counters(struct lw_text *text);
void lw_text_barriers(struct lw_text *text);

/* The names with the most self time, and one row for the rest. */
void lw_text_costliest(struct lw_text *text, const char *title, size_t most);

/* Adds a sentence about the costliest straggler, without its full stop. False if there is none. */
bool lw_text_straggler(struct lw_text *text);

/* A row that says whose it is, unless `candidate` is null. */
struct lw_row *lw_text_add_row_of(struct lw_table *table, const char *name, const char *candidate);

/* A phase's candidate, or null if no other has phases. */
const char *lw_text_phase_owner(const struct lw_text *text, const struct lw_phase *phase);

/* A self time that includes those of `open` calls. */
struct lw_cell lw_text_self_cell(double ns, bool estimated, uint64_t open);

/* Fills two cells: a share of the whole, then its bar. */
void lw_text_share(struct lw_cell *cells, const struct lw_costs *costs, double ns);

/* Gives the row the lines that show its place in the tree. */
void lw_text_draw_guides(struct lw_row *row, const struct lw_outline_row *place, uint32_t deepest,
                         int page_width);

/* Adds "outer › … › inner" to the paragraph. */
void lw_text_path(struct lw_text *text, uint32_t scope);

/* How many of `count` items to show, given room for `most` lines with the "N more" among them.
 * A view of one table shows them all. */
size_t lw_text_listed(struct lw_text *text, size_t count, size_t most);

/* The same for a table's rows, of which a page has room for many more. */
size_t lw_text_shown(struct lw_text *text, size_t count, size_t most);

/* The "s" of a plural. */
static inline const char *lw_text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
