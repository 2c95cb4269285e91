/* A text, Markdown or HTML report while it is printed, and what its sections share. */
#ifndef LW_RENDER_SECTIONS_REPORT_H
#define LW_RENDER_SECTIONS_REPORT_H

#include "profile/view/view.h"
#include "render/data/figures.h"
#include "render/document/table.h"

#define LW_SAMPLED_NOTE "estimated from the calls that were sampled"
#define LW_LOWERED_NOTE "lowered to fit, as calls ran at the same time; --view flat has it whole"
#define LW_RAISED_NOTE \
    "raised to hold work that outlasted it, was not reset with it, or changed threads"
#define LW_ADJUSTED_NOTE(scope) ((scope)->shared_ns > 0 ? LW_LOWERED_NOTE : LW_RAISED_NOTE)
#define LW_POLLED_PEAK_NOTE "the largest sample; a shorter spike may have been missed"

struct lw_report {
    struct lw_page page;
    const struct lapwing_profile *profile;
    const lapwing_report_options *asked;
    struct lw_view view;
    bool abridged;   /* Rows were left out to keep the report short. */
    size_t filtered; /* Paths or names that a filter hid. */
};

void lw_print_heading(struct lw_page *page, const char *title);

/* A faint "N more", unless `count` is 0. */
void lw_print_more(struct lw_page *page, size_t count);

/* A faint paragraph of its own. */
void lw_print_aside(struct lw_page *page, const char *words);

struct lw_quantity lw_quantity_in(enum lw_unit unit, double value);

/* A row that says whose it is, unless `candidate` is null. */
struct lw_row *lw_table_add_candidate_row(struct lw_table *table, const char *name,
                                          const char *candidate);

/* A phase's candidate, or null if no other has phases. */
const char *lw_report_phase_owner(const struct lw_report *report, const struct lw_phase *phase);

/* A self time that includes those of `open` calls. */
struct lw_cell lw_self_time_cell(double ns, bool estimated, uint64_t open);

/* Fills two cells: a share of the whole, then its bar. */
void lw_share_cells(struct lw_cell *cells, const struct lw_costs *costs, double ns);

/* A literal title, which for a side says whose scopes these are. */
#define LW_PART_TITLE(part, title)                         \
    ((part)->side == LW_SIDES     ? "" title               \
     : (part)->side == LW_WORKERS ? title ", workers"      \
     : (part)->threads > 1        ? title ", main threads" \
                                  : title ", main thread")

/* Such as "the main thread's", before "time in scopes". */
const char *lw_part_owner(const struct lw_part *part);

/* After a table with both sides: what its shares are of. */
void lw_print_sides_note(struct lw_report *report);

/* Gives the row the lines that show its place in the tree. */
void lw_row_draw_guides(struct lw_row *row, const struct lw_outline_row *place, uint32_t deepest,
                        int page_width);

/* Adds "outer › … › inner" to the paragraph. */
void lw_print_path(struct lw_report *report, uint32_t scope);

/* How many of `count` items to show, given room for `most` lines with the "N more" among them.
 * A view of one table shows them all. */
size_t lw_report_listed(struct lw_report *report, size_t count, size_t most);

/* The same for a table's rows, of which a page has room for many more. */
size_t lw_report_shown(struct lw_report *report, size_t count, size_t most);

/* A GPU's name without its maker's. */
const char *lw_gpu_model(const char *name);

/* Each time is the mean over the profile's traced devices, of which there must be some. */
struct lw_device lw_mean_device(const struct lapwing_profile *profile);

/* Whether the host spent enough of the gap in its scope for that to be named. */
bool lw_gap_scope_tells(const struct lw_idle_gap *gap);

/* The "s" of a plural. */
static inline const char *lw_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
