#include "record/holes.h"

#include <string.h>

/* `holes` lists those to allocate from, and `scraps` those that wait to be joined with others. */
struct hole {
    lw_ref next;
    lw_ref units;
};

static void add_scrap(struct lw_thread *thread, lw_ref ref, lw_ref units)
{
    *(struct hole *)lw_at(ref) = (struct hole){thread->scraps, units};
    thread->scraps = ref;
}

void lw_holes_add(struct lw_thread *thread, void *place, size_t bytes)
{
    size_t lines = (bytes + LW_CACHE_LINE - 1) / LW_CACHE_LINE;
    add_scrap(thread, lw_ref_of(place), (lw_ref)(lines * LW_CACHE_LINE / LW_REF_UNIT));
}

bool lw_holes_take(struct lw_thread *thread, lw_ref units)
{
    if (thread->slab_next != thread->slab_end)
        add_scrap(thread, thread->slab_next, thread->slab_end - thread->slab_next);
    thread->slab_next = thread->slab_end;
    while (thread->holes) {
        lw_ref ref = thread->holes;
        struct hole hole = *(struct hole *)lw_at(ref);
        thread->holes = hole.next;
        if (hole.units >= units) {
            memset(lw_at(ref), 0, (size_t)hole.units * LW_REF_UNIT);
            thread->slab_next = ref;
            thread->slab_end = ref + hole.units;
            return true;
        }
        add_scrap(thread, ref, hole.units);
    }
    return false;
}

/* Holes and extents both begin with their link. */
static lw_ref *link_of(lw_ref ref)
{
    return lw_at(ref);
}

static lw_ref merge(lw_ref left, lw_ref right)
{
    lw_ref first = 0;
    lw_ref *end = &first;
    while (left && right) {
        lw_ref *lower = left < right ? &left : &right;
        *end = *lower;
        end = link_of(*lower);
        *lower = *end;
    }
    *end = left ? left : right;
    return first;
}

/* By address. It is a merge sort of the list itself, since qsort may call malloc. */
static lw_ref sort(lw_ref list)
{
    lw_ref runs[32] = {0}; /* The nth is empty, or has 2^n items. */
    while (list) {
        lw_ref run = list;
        list = *link_of(run);
        *link_of(run) = 0;
        size_t at = 0;
        for (; runs[at]; runs[at++] = 0)
            run = merge(runs[at], run);
        runs[at] = run;
    }
    for (size_t at = 0; at < sizeof runs / sizeof *runs; at++)
        list = merge(runs[at], list);
    return list;
}

/* A slab's head lies between its holes and those of the slab before. */
static void join_neighbours(lw_ref ref)
{
    while (ref) {
        struct hole *hole = lw_at(ref);
        if (hole->next == ref + hole->units) {
            const struct hole *neighbour = lw_at(hole->next);
            *hole = (struct hole){neighbour->next, hole->units + neighbour->units};
        } else {
            ref = hole->next;
        }
    }
}

/* Takes them off both lists, which are sorted, and gives a list of them. */
static lw_ref take_empty_slabs(struct lw_thread *thread)
{
    lw_ref empty = 0;
    lw_ref *to_hole = &thread->holes;
    for (lw_ref *to_slab = &thread->extents; *to_slab;) {
        struct lw_extent *slab = lw_at(*to_slab);
        lw_ref start = *to_slab + LW_CACHE_LINE / LW_REF_UNIT;
        size_t units = (((size_t)1 << slab->order) - LW_CACHE_LINE) / LW_REF_UNIT;
        while (*to_hole && *to_hole < start)
            to_hole = link_of(*to_hole);
        const struct hole *hole = lw_at(start);
        if (*to_hole == start && hole->units == units) {
            *to_hole = hole->next;
            *to_slab = slab->next;
            slab->next = empty;
            empty = lw_ref_of(slab);
        } else {
            to_slab = &slab->next;
        }
    }
    return empty;
}

void lw_holes_settle(struct lw_thread *thread)
{
    thread->holes = merge(thread->holes, sort(thread->scraps));
    thread->scraps = 0;
    thread->extents = sort(thread->extents);
    join_neighbours(thread->holes);
    lw_ref empty = take_empty_slabs(thread);
    if (!empty)
        return;
    lw_store_lock();
    lw_store_return_extents(empty);
    lw_store_unlock();
}
