#include "profile/merge/mpi_arrivals.h"

#include <math.h>
#include <stdlib.h>

/* A rank's place among its host's. The first of them keeps the figures of all. */
struct member {
    uint32_t first;
    bool clocks_differ;
    /* Of the round in hand, counted from the first's entry. */
    double ranks, exits_ns, last_entry_ns, first_exit_ns;
};

struct party {
    struct lw_mpi_window *const *windows;
    struct member *members;
    size_t count;
};

static void group_by_host(struct lw_builder *builder, struct party party)
{
    struct lw_index hosts = {0};
    for (size_t i = 0; i < party.count; i++) {
        const char *host = builder->profile->processes[party.windows[i]->rank->process].host;
        uint32_t first = lw_index_get_or_put(&hosts, lw_strings_id(host), i);
        party.members[i].first =
            first < i && !party.windows[i]->rank->is_torch ? first : (uint32_t)i;
    }
    lw_index_free(&hosts);
}

static double entry_ns(struct party party, size_t at, uint64_t number)
{
    const struct lw_mpi_window *first = party.windows[party.members[at].first];
    return (double)lw_mpi_less(lw_mpi_round_at(party.windows[at], number)->entered_ns,
                               lw_mpi_round_at(first, number)->entered_ns);
}

/* False if the ranks were not all in one round. */
static bool sum_hosts(struct party party, uint64_t number)
{
    uint32_t tag = lw_mpi_round_at(party.windows[0], number)->tag;
    for (size_t i = 0; i < party.count; i++) {
        const struct lw_mpi_round *round = lw_mpi_round_at(party.windows[i], number);
        if (round->tag != tag || !lw_mpi_is_sound(round))
            return false;
        struct member *host = &party.members[party.members[i].first];
        if (host == &party.members[i])
            *host = (struct member){host->first, host->clocks_differ, .first_exit_ns = INFINITY};
        double entered = entry_ns(party, i, number), left = entered + round->inside_ns;
        host->ranks++;
        host->exits_ns += left;
        host->last_entry_ns = fmax(host->last_entry_ns, entered);
        host->first_exit_ns = fmin(host->first_exit_ns, left);
    }
    return true;
}

/* A host's name is no proof of one clock: containers share names, and have clocks of their own.
 * If any rank ever seems to leave before another has entered, each stands alone. */
static void split_disagreeing(struct party party, uint64_t oldest, uint64_t finished)
{
    for (uint64_t number = oldest; number < finished; number++) {
        if (!sum_hosts(party, number))
            continue;
        for (struct member *host = party.members; host < party.members + party.count; host++)
            host->clocks_differ |= host->last_entry_ns > host->first_exit_ns;
    }
    for (size_t i = 0; i < party.count; i++)
        if (party.members[party.members[i].first].clocks_differ)
            party.members[i].first = (uint32_t)i;
}

static bool add_round(struct party party, uint64_t number, struct lw_round_report *reports,
                      struct lw_rounds *sums)
{
    const struct lw_mpi_round *round = lw_mpi_round_at(party.windows[0], number);
    if (!sum_hosts(party, number) || !lw_mpi_is_sound(round - 1))
        return false;
    for (size_t i = 0; i < party.count; i++) {
        const struct member *host = &party.members[party.members[i].first];
        double arrival = entry_ns(party, i, number) - host->exits_ns / host->ranks;
        reports[i] = (struct lw_round_report){(int64_t)arrival, (uint32_t)i};
    }
    lw_rounds_add(sums, reports,
                  (double)lw_mpi_less(round->entered_ns, round[-1].entered_ns) + round->inside_ns -
                      round[-1].inside_ns);
    return true;
}

/* The oldest round only marks when the next began. */
uint64_t lw_mpi_add_rounds(struct lw_builder *builder, struct lw_mpi_window *const *windows,
                           size_t count, uint64_t oldest, uint64_t finished, struct lw_rounds *sums)
{
    struct party party = {windows, calloc(count, sizeof *party.members), count};
    struct lw_round_report *reports = calloc(count, sizeof *reports);
    uint64_t unmatched = 0;
    if (party.members && reports) {
        group_by_host(builder, party);
        split_disagreeing(party, oldest, finished);
        for (uint64_t number = oldest + 1; number < finished; number++)
            unmatched += !add_round(party, number, reports, sums);
    }
    builder->out_of_memory |= !party.members || !reports;
    free(party.members);
    free(reports);
    return unmatched;
}
