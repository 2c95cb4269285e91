#include "stats/nesting.h"

#include <math.h>

static double least_of(const struct lw_nested *item)
{
    return fmax(item->measured, item->children_least);
}

/* A parent that cannot hold even what its children measured says nothing of their estimates. */
static double wanted_by(const struct lw_nested *item)
{
    double known = item->measured + item->shareable;
    if (item->is_whole && known >= item->children_least)
        return known;
    return fmax(known + item->guessed, item->children_wanted + item->own);
}

/* The children share what is left in proportion to their estimates. From here on, the parent's
 * scratch holds the estimates still to be placed, and what is taken or set aside. */
static void fit_into(struct lw_nested *parent, struct lw_nested *item)
{
    double least = least_of(item), asked = item->total - least;
    double all_asked = parent->children_wanted - parent->children_least;
    double room = fmax(parent->total - parent->children_least, 0);
    double given = all_asked > room ? fmin(round(asked / all_asked * room), asked) : asked;
    item->total = least + given;
    parent->children_least += given;
    parent->children_wanted += given - asked;
}

void lw_nesting_settle(struct lw_nested *items, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        struct lw_nested *item = &items[i];
        item->total = wanted_by(item);
        if (item->parent != LW_OUTERMOST) {
            items[item->parent].children_least += least_of(item);
            items[item->parent].children_wanted += item->total;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (items[i].parent != LW_OUTERMOST)
            fit_into(&items[items[i].parent], &items[i]);
}
