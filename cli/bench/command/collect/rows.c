#include "cli/bench/command/collect/rows.h"

#include <stdlib.h>

#define COSTLY_SHARE 0.005
#define OTHER_SCOPES "(other scopes)"
#define ADMITTED (LW_NO_INDEX - 1) /* In an item's `row`, until that is written. */

enum {
    FREE_SCOPES = 1000,
    FREE_OF_ANOTHER_KIND = 300,
    FEWEST_FOR_COST = 16 /* For each candidate, however many there are. */
};

struct applicant {
    double cost;
    uint32_t item;
};

static int by_cost(const void *left, const void *right)
{
    const struct applicant *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost > b->cost ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

static double cost_of(const struct cli_item *item)
{
    const struct lw_calls *calls = &item->figures.calls;
    return fmax(lw_collected_is_timed(item->kind) ? calls->total : calls->count, 0);
}

/* The items of `kind` that have no row, costliest first. A parent costs at least as much as its
 * child, so it comes first. Null if memory runs out. */
static struct applicant *list_applicants(const struct cli_reading *reading,
                                         enum lw_collected_kind kind, size_t *count)
{
    struct applicant *list = calloc(reading->count + 1, sizeof *list);
    if (!list)
        return NULL;
    for (uint32_t i = (uint32_t)reading->count; i-- > 0;) {
        const struct cli_item *item = &reading->items[i];
        list[i] = (struct applicant){fmax(list[i].cost, cost_of(item)), i};
        if (item->parent != LW_NO_INDEX)
            list[item->parent].cost = fmax(list[item->parent].cost, list[i].cost);
    }
    *count = 0;
    for (size_t i = 0; i < reading->count; i++)
        if (reading->items[i].kind == kind && reading->items[i].row == LW_NO_INDEX)
            list[(*count)++] = list[i];
    qsort(list, *count, sizeof *list, by_cost);
    return list;
}

/* Scopes may cover little of a run, as in a script that spends most of it importing. */
static double least_cost(const struct cli_reading *reading, enum lw_collected_kind kind,
                         double wall_ns)
{
    double whole = 0;
    for (size_t i = 0; i < reading->count; i++)
        if (reading->items[i].kind == kind && reading->items[i].parent == LW_NO_INDEX)
            whole += cost_of(&reading->items[i]);
    return COSTLY_SHARE * (lw_collected_is_timed(kind) ? fmin(whole, wall_ns) : whole);
}

/* A run whose new rows all fit gets them all. Otherwise its candidate has a share of the room,
 * which no other can use up. */
static bool admit(struct cli_rows *rows, struct cli_reading *reading, size_t candidate,
                  enum lw_collected_kind kind, double wall_ns)
{
    size_t count;
    struct applicant *list = list_applicants(reading, kind, &count);
    if (!list)
        return false;
    size_t room = kind == LW_COLLECTED_SCOPE ? FREE_SCOPES : FREE_OF_ANOTHER_KIND;
    size_t share = room / rows->candidate_count;
    size_t share_for_cost = share / 2 > FEWEST_FOR_COST ? share / 2 : FEWEST_FOR_COST;
    bool all_fit = rows->of_kind[kind] + count <= room;
    double least = least_cost(reading, kind, wall_ns);
    struct cli_rows_brought *brought = &rows->brought[candidate][kind];
    size_t admitted = 0;
    for (; admitted < count; admitted++) {
        if (all_fit || brought->freely < share)
            brought->freely++;
        else if (list[admitted].cost >= least && brought->for_cost < share_for_cost)
            brought->for_cost++;
        else
            break;
        reading->items[list[admitted].item].row = ADMITTED;
    }
    rows->left_out[kind] |= admitted < count;
    free(list);
    return true;
}

static bool add_row(struct cli_rows *rows, struct cli_collected_log *log,
                    const struct cli_reading *reading, struct cli_item *item)
{
    uint32_t parent = item->parent == LW_NO_INDEX ? LW_NO_ROW : reading->items[item->parent].row;
    if (!cli_collected_log_row(log, item->kind, parent, item->name, item->set))
        return false;
    rows->of_kind[item->kind]++;
    item->row = lw_index_get_or_put(&rows->by_key, item->key, rows->count++);
    return item->row != LW_NO_INDEX;
}

/* The child's first calls were in the parent's, along with their share of its later ones. */
static void add_to_self(struct lw_calls *parent, const struct lw_calls *child)
{
    double first_share = parent->count > 0 ? parent->first_count / parent->count : 0;
    double first = child->first_self + (child->self - child->first_self) * first_share;
    parent->self += child->self;
    parent->warm_self += child->warm_self;
    parent->first_self = fmin(parent->first_self + first, parent->first_total);
}

/* Children come after their parents, so going backwards carries time up through any depth. What
 * reaches the top is added to `others`. */
static void fold_into_ancestors(struct cli_reading *reading, struct lw_calls *others)
{
    for (size_t i = reading->count; i-- > 0;) {
        const struct cli_item *item = &reading->items[i];
        if (item->kind != LW_COLLECTED_SCOPE || item->row != LW_NO_INDEX)
            continue;
        if (item->parent == LW_NO_INDEX)
            lw_calls_add(others, &item->figures.calls);
        else
            add_to_self(&reading->items[item->parent].figures.calls, &item->figures.calls);
    }
}

static bool fold_left_out(struct cli_rows *rows, struct cli_collected_log *log,
                          struct cli_reading *reading)
{
    struct lw_calls others = {0};
    fold_into_ancestors(reading, &others);
    if (!(others.count > 0))
        return true;
    /* Unrelated scopes have no first call or percentile in common. */
    others = (struct lw_calls){others.count,
                               others.total,
                               others.self,
                               .p99 = NAN,
                               .warm_count = others.warm_count,
                               .warm_total = others.warm_total,
                               .warm_self = others.warm_self};
    uint32_t at = cli_reading_place(reading, LW_COLLECTED_SCOPE, LW_NO_INDEX, OTHER_SCOPES, "");
    if (at == LW_NO_INDEX)
        return false;
    struct cli_item *item = &reading->items[at];
    if (item->row == LW_NO_INDEX)
        item->figures.calls = others;
    else
        lw_calls_add(&item->figures.calls, &others);
    item->row = lw_index_get(&rows->by_key, item->key);
    return item->row != LW_NO_INDEX || add_row(rows, log, reading, item);
}

bool cli_rows_assign(struct cli_rows *rows, struct cli_collected_log *log,
                     struct cli_reading *reading, size_t candidate, double wall_ns)
{
    bool has_new[LW_COLLECTED_KINDS] = {0};
    for (size_t i = 0; i < reading->count; i++) {
        struct cli_item *item = &reading->items[i];
        item->row = lw_index_get(&rows->by_key, item->key);
        has_new[item->kind] |= item->row == LW_NO_INDEX;
    }
    for (enum lw_collected_kind kind = 0; kind < LW_COLLECTED_KINDS; kind++)
        if (has_new[kind] && !admit(rows, reading, candidate, kind, wall_ns))
            return false;
    for (size_t i = 0; i < reading->count; i++)
        if (reading->items[i].row == ADMITTED && !add_row(rows, log, reading, &reading->items[i]))
            return false;
    return fold_left_out(rows, log, reading);
}

void cli_rows_free(struct cli_rows *rows)
{
    lw_index_free(&rows->by_key);
}
