#include "profile/merge/rank_loss.h"

#include "profile/builder/subtotals.h"

#include <stdlib.h>
#include <string.h>

/* The scopes must show this share of the waiting that the rounds do. */
#define LEAST_OF_ROUNDS 0.25
/* A place is named if it has this share of the waiting, */
#define LEAST_OF_WAITING 0.4
/* and a scope inside it is named instead if it has this share of the place's. */
#define LEAST_OF_PLACE 0.7

struct path {
    double excess_ns; /* The straggler's time, less the mean of the others'. */
    uint32_t worst_child;
    bool is_wait, holds_rounds;
};

struct ledger {
    const struct lw_builder *builder;
    struct path *paths; /* Parallel to `scopes`, and one more that is around them all. */
    uint32_t whole;     /* The index of that. */
    double *weights;    /* Parallel to `processes`. */
    double waiting_ns;  /* The mean of the others' waits, less the straggler's. */
    unsigned sides;     /* Those whose threads wait, as bits. */
    bool has_work;      /* The straggler has a scope that is no wait. */
};

static bool is_wait(const char *name)
{
    static const char *const prefixes[] = {"MPI_", LW_TORCH_WAIT_PREFIX,
                                           "c10d::", "_c10d_functional::"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static struct path *parent_of(const struct ledger *ledger, uint32_t scope)
{
    uint32_t parent = ledger->builder->profile->scopes[scope].parent;
    return &ledger->paths[parent == LW_NO_INDEX ? ledger->whole : parent];
}

/* A parent stands before its children. */
static void mark_waits(struct ledger *ledger)
{
    const struct lw_scope *scopes = ledger->builder->profile->scopes;
    ledger->paths[ledger->whole].worst_child = LW_NO_INDEX;
    for (uint32_t i = 0; i < ledger->whole; i++) {
        ledger->paths[i].worst_child = LW_NO_INDEX;
        ledger->paths[i].is_wait = parent_of(ledger, i)->is_wait || is_wait(scopes[i].name);
        ledger->sides |= ledger->paths[i].is_wait ? ledger->builder->scope_notes[i].sides : 0;
    }
    for (uint32_t i = ledger->whole; i-- > 0;) {
        bool is_frequent =
            scopes[i].time.count >= (uint64_t)LW_STRAGGLER_LEAST_ROUNDS * scopes[i].threads;
        parent_of(ledger, i)->holds_rounds |=
            ledger->paths[i].holds_rounds || (ledger->paths[i].is_wait && is_frequent);
    }
}

/* A first call is start-up, unless it is one of a few that hold the rounds, as an epoch does. */
static double steady_self_ns(const struct path *path, const struct lw_scope_subtotal *subtotal)
{
    struct lw_calls calls = lw_scope_subtotal_calls(subtotal);
    bool is_loop = path->holds_rounds && calls.count < LW_STRAGGLER_LEAST_ROUNDS;
    return is_loop ? calls.self : calls.self - calls.first_self;
}

static void add_self_times(struct ledger *ledger)
{
    const struct lw_builder *builder = ledger->builder;
    for (size_t i = 0; i < builder->scope_subtotal_count; i++) {
        const struct lw_scope_subtotal *subtotal = &builder->scope_subtotals[i];
        struct path *path = &ledger->paths[subtotal->scope];
        double weight = ledger->weights[subtotal->process];
        if (weight == 0 || !(builder->scope_notes[subtotal->scope].sides & ledger->sides))
            continue;
        if (path->is_wait)
            ledger->waiting_ns -= weight * steady_self_ns(path, subtotal);
        else
            path->excess_ns += weight * steady_self_ns(path, subtotal);
        ledger->has_work |= weight > 0 && !path->is_wait;
    }
}

static void add_children(struct ledger *ledger)
{
    for (uint32_t i = ledger->whole; i-- > 0;) {
        struct path *parent = parent_of(ledger, i);
        parent->excess_ns += ledger->paths[i].excess_ns;
        if (parent->worst_child == LW_NO_INDEX ||
            ledger->paths[i].excess_ns > ledger->paths[parent->worst_child].excess_ns)
            parent->worst_child = i;
    }
}

static struct lw_barrier_loss worst_place(const struct ledger *ledger)
{
    const struct path *paths = ledger->paths, *whole = &paths[ledger->whole];
    double outside_ns = ledger->waiting_ns - whole->excess_ns;
    uint32_t at = whole->worst_child;
    if (outside_ns > paths[at].excess_ns)
        return (struct lw_barrier_loss){outside_ns, LW_NO_INDEX};
    double least_ns = LEAST_OF_PLACE * paths[at].excess_ns;
    while (paths[at].worst_child != LW_NO_INDEX &&
           paths[paths[at].worst_child].excess_ns >= least_ns)
        at = paths[at].worst_child;
    return (struct lw_barrier_loss){paths[at].excess_ns, at};
}

static void weigh(struct ledger *ledger, struct lw_barrier *barrier)
{
    mark_waits(ledger);
    add_self_times(ledger);
    add_children(ledger);
    if (!ledger->has_work ||
        !(ledger->waiting_ns >= LEAST_OF_ROUNDS * lw_barrier_straggler(barrier)->waiting_ns))
        return;
    struct lw_barrier_loss loss = worst_place(ledger);
    if (loss.ns >= LEAST_OF_WAITING * ledger->waiting_ns && isfinite(loss.ns))
        barrier->loss = loss;
}

/* A worker's time does not count: it holds a rank up only where the rank waits for it. */
void lw_find_loss(struct lw_builder *builder, struct lw_barrier *barrier,
                  struct lw_mpi_window *const *windows, size_t count)
{
    const struct lw_barrier_participant *straggler = lw_barrier_straggler(barrier);
    const struct lapwing_profile *profile = builder->profile;
    if (!straggler)
        return;
    struct ledger ledger = {.builder = builder,
                            .paths = calloc(profile->scope_count + 1, sizeof *ledger.paths),
                            .whole = (uint32_t)profile->scope_count,
                            .weights = calloc(profile->process_count, sizeof *ledger.weights)};
    if (ledger.paths && ledger.weights) {
        for (size_t i = 0; i < count; i++)
            ledger.weights[windows[i]->rank->process] =
                windows[i]->rank->record.rank == straggler->id ? 1 : -1 / ((double)count - 1);
        weigh(&ledger, barrier);
    }
    builder->out_of_memory |= !ledger.paths || !ledger.weights;
    free(ledger.paths);
    free(ledger.weights);
}
