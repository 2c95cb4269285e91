#include "render/settle.h"

#include "render/section_table.h"

static bool is_in_range(const lapwing_report_options *asked)
{
    for (size_t i = 0; i < asked->group_count; i++) {
        if (!asked->groups || !asked->groups[i].name || !asked->groups[i].pattern)
            return false;
    }
    return lw_format_of(asked->format) && lw_section_of_view(asked->view) &&
           (unsigned)asked->order <= LAPWING_ORDER_GPU && asked->depth >= 0 &&
           asked->min_share >= 0 && asked->min_share <= 1;
}

static unsigned options_given(const lapwing_report_options *asked)
{
    return (asked->view ? LW_TAKES_VIEW : 0) | (asked->group_count ? LW_TAKES_GROUPS : 0) |
           (asked->set || asked->stat ? LW_TAKES_SET : 0) |
           (asked->per_thread ? LW_TAKES_PER_THREAD : 0) | (asked->worst ? LW_TAKES_WORST : 0) |
           (asked->depth ? LW_TAKES_DEPTH : 0) |
           (asked->order || asked->min_share > 0 ? LW_TAKES_ORDER : 0);
}

static const char *find_conflict(const lapwing_report_options *asked)
{
    static const struct {
        unsigned option;
        const char *message;
    } refusals[] = {
        {LW_TAKES_GROUPS, "only the groups view takes groups"},
        {LW_TAKES_SET, "only the stats and barriers views can show one set or one stat"},
        {LW_TAKES_PER_THREAD, "only the stats view can show each thread"},
        {LW_TAKES_WORST, "only a report that shows barriers can list their worst participants"},
        {LW_TAKES_DEPTH, "only the tree, the sums and the ranks have a depth"},
        {LW_TAKES_ORDER, "only scopes can be sorted, or filtered by share"},
    };
    const struct lw_format *format = lw_format_of(asked->format);
    const struct lw_section *section = lw_section_of_view(asked->view);
    unsigned given = options_given(asked), taken = section->takes;
    if (given & ~format->takes ||
        (format->traits & LW_FORMAT_SHOWS_ONLY_TREES && !(section->traits & LW_SECTION_IS_TREE)))
        return format->refusal;
    if (taken & LW_TAKES_GROUPS && !asked->group_count)
        return "the groups view needs at least one group";
    /* The other views that take it show the barriers as a second table. */
    if (format->traits & LW_FORMAT_IS_ONE_TABLE && asked->view != LAPWING_VIEW_BARRIERS)
        taken &= ~(unsigned)LW_TAKES_WORST;
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        if (given & ~taken & refusals[i].option)
            return refusals[i].message;
    return NULL;
}

const char *lw_report_settle(lapwing_report_options *asked)
{
    if (!is_in_range(asked))
        return "an option is out of range";
    bool is_one_table = lw_format_has(asked->format, LW_FORMAT_IS_ONE_TABLE);
    if (!asked->view && asked->group_count > 0)
        asked->view = LAPWING_VIEW_GROUPS;
    if (!asked->view && asked->worst && is_one_table)
        asked->view = LAPWING_VIEW_BARRIERS;
    if (!asked->view && (asked->set || asked->stat || asked->per_thread))
        asked->view = LAPWING_VIEW_STATS;
    const char *conflict = find_conflict(asked);
    if (asked->view == LAPWING_VIEW_SUMMARY && !is_one_table)
        asked->view = LAPWING_VIEW_DEFAULT;
    return conflict;
}
