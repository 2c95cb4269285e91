#include "profile/merge/mpi_barriers.h"

#include "profile/builder/barriers.h"
#include "profile/merge/mpi_arrivals.h"
#include "profile/merge/rank_loss.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAME_BYTES = 256,
    NAMED_RANGES = 4
};

/* The windows of one barrier, by rank. */
struct group {
    struct lw_mpi_window **windows;
    size_t count;
    const struct lw_mpi_records *mpi;
    struct lw_mpi_window **members; /* A window of each rank that is known to be a member. */
    size_t member_count;
    uint64_t oldest, finished; /* Every window has the rounds between these. */
    uint64_t least_entered, most_entered, most_finished;
    bool live;
};

static int compare_communicators(const struct lw_mpi_window *a, const struct lw_mpi_window *b)
{
    const uint64_t left[] = {a->rank->job, a->members, a->twin, a->successor, a->size};
    const uint64_t right[] = {b->rank->job, b->members, b->twin, b->successor, b->size};
    return memcmp(left, right, sizeof left);
}

static int compare_barriers(const struct lw_mpi_window *a, const struct lw_mpi_window *b)
{
    int order = compare_communicators(a, b);
    return order ? order : strcmp(a->call, b->call);
}

static int compare_windows(const void *left, const void *right)
{
    const struct lw_mpi_window *a = *(struct lw_mpi_window *const *)left;
    const struct lw_mpi_window *b = *(struct lw_mpi_window *const *)right;
    int order = compare_barriers(a, b);
    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static uint32_t rank_of(const struct group *group, size_t at)
{
    return group->windows[at]->rank->record.rank;
}

static uint32_t member_rank(const struct group *group, size_t at)
{
    return group->members[at]->rank->record.rank;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static void survey(struct group *group)
{
    const struct lw_mpi_window *first = group->windows[0];
    if (group->count == first->size)
        group->finished = group->least_entered = UINT64_MAX;
    for (size_t i = 0; i < group->count; i++) {
        struct lw_mpi_window *window = group->windows[i];
        window->lead = first->rank == first->rank->lead ? first : NULL;
        group->oldest = most(group->oldest, window->oldest);
        group->finished = least(group->finished, window->finished);
        group->least_entered = least(group->least_entered, window->entered);
        group->most_entered = most(group->most_entered, window->entered);
        group->most_finished = most(group->most_finished, window->finished);
        group->live |= window->rank->live;
    }
}

/* `text` has NAME_BYTES, and what does not fit is cut. */
__attribute__((format(printf, 2, 3))) static void append(char *text, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, NAME_BYTES - used, format, arguments);
    va_end(arguments);
}

static void print_ranks(char *text, const struct group *group)
{
    for (size_t from = 0, to = 0, ranges = 0; from < group->member_count; from = ++to, ranges++) {
        if (ranges == NAMED_RANGES) {
            append(text, " and %zu more", group->member_count - from);
            return;
        }
        while (to + 1 < group->member_count &&
               member_rank(group, to + 1) == member_rank(group, to) + 1)
            to++;
        append(text, "%s%" PRIu32, from ? "," : "", member_rank(group, from));
        if (to > from)
            append(text, "-%" PRIu32, member_rank(group, to));
    }
}

/* Such as "MPI_Barrier", or "MPI_Barrier on rows (ranks 0-3, copy 1, job 2)". */
static void print_name(char *text, const struct group *group)
{
    uint32_t job_count = group->mpi->job_count;
    const struct lw_mpi_window *first = group->windows[0];
    bool of_all = first->size == first->rank->record.size;
    append(text, "%s", first->call);
    if (*first->communicator && (!of_all || first->twin))
        append(text, " on %s", first->communicator);
    const char *before = " (";
    if (!of_all) {
        append(text, " (ranks ");
        print_ranks(text, group);
        before = ", ";
    }
    if (first->twin) {
        append(text, "%scopy %" PRIu32, before, first->twin);
        before = ", ";
    }
    if (job_count > 1)
        append(text, "%sjob %" PRIu32, before, first->rank->job);
    if (!of_all || first->twin || job_count > 1)
        append(text, ")");
}

static void await(struct lw_builder *builder, struct lw_barrier *barrier, int64_t rank)
{
    int64_t *place = LW_BUILDER_PUSH(builder, barrier->awaited, barrier->awaited_count);
    if (place)
        *place = rank;
}

/* A rank that never entered has no window. It is known if the barrier is of all ranks, or if it
 * said that it is a member. */
static void list_awaited(struct lw_builder *builder, struct lw_barrier *barrier,
                         const struct group *group)
{
    const struct lw_mpi_window *first = group->windows[0];
    bool of_all = first->size == first->rank->record.size && first->size <= group->mpi->rank_count;
    size_t known = of_all ? first->size : group->member_count;
    for (size_t i = 0, at = 0; i < known; i++) {
        uint32_t rank = of_all ? (uint32_t)i : member_rank(group, i);
        while (at < group->count && rank_of(group, at) < rank)
            at++;
        if (at == group->count || rank_of(group, at) != rank ||
            group->windows[at]->entered == group->least_entered)
            await(builder, barrier, rank);
    }
}

/* Whether a rank is inside a round that another has not entered. Nobody can finish such a round of
 * MPI. So if one has, the other's file is missing or, in a running job, was read earlier. */
static bool is_waiting(const struct group *group)
{
    if (!group->windows[0]->rank->is_torch)
        return group->most_finished <= group->least_entered &&
               group->most_entered > group->least_entered;
    for (size_t i = 0; i < group->count; i++)
        if (group->windows[i]->finished == group->least_entered &&
            group->windows[i]->entered > group->least_entered)
            return true;
    return false;
}

static void note_unfinished(struct lw_builder *builder, struct lw_barrier *barrier,
                            const struct group *group)
{
    if (is_waiting(group)) {
        barrier->open_rounds = 1;
        barrier->open_round = group->least_entered + 1;
        list_awaited(builder, barrier, group);
    } else if (group->most_finished > group->least_entered && !group->live) {
        barrier->faults.incomplete_rounds += group->most_finished - group->least_entered;
    }
}

static void warn_of_left_out(struct lw_builder *builder, const struct lw_barrier *barrier,
                             const struct group *group)
{
    if (group->windows[0]->only_counts)
        return;
    if (group->oldest && group->finished)
        lw_builder_warn(builder, "rounds_dropped",
                        "The barrier %s covers only the latest %" PRIu64 " of its %" PRIu64
                        " rounds, which its window holds. Its scope covers every call.",
                        barrier->name, barrier->rounds, group->finished);
    if (group->windows[0]->rank->is_torch && barrier->faults.incomplete_rounds > 1 &&
        group->count == group->windows[0]->size)
        lw_builder_warn(builder, "unmatched_rounds",
                        "The barrier %s leaves out %" PRIu64 " rounds, in which the ranks did not "
                        "all wait for the same collective. Have every rank wait for each one, in "
                        "the same order.",
                        barrier->name, barrier->faults.incomplete_rounds);
}

static void add_barrier(struct lw_builder *builder, const struct group *group, const char *name)
{
    /* The sums need two participants, though a lone window has no complete round. */
    size_t count = group->count < 2 ? 2 : group->count;
    struct lw_rounds *sums = malloc(lw_rounds_bytes(count));
    int64_t *ranks = calloc(count, sizeof *ranks);
    struct lw_barrier *barrier = NULL;
    if (sums && ranks) {
        for (size_t i = 0; i < count; i++)
            ranks[i] = rank_of(group, i < group->count ? i : 0);
        lw_rounds_init(sums, count);
        uint64_t unmatched = lw_mpi_add_rounds(builder, group->windows, group->count, group->oldest,
                                               group->finished, sums);
        barrier = lw_add_barrier(builder, "", name, sums, ranks);
        if (barrier) {
            barrier->participant_count = group->count;
            barrier->faults.incomplete_rounds = unmatched;
            note_unfinished(builder, barrier, group);
            lw_find_loss(builder, barrier, group->windows, group->count);
            warn_of_left_out(builder, barrier, group);
        }
    }
    builder->out_of_memory |= !barrier;
    free(sums);
    free(ranks);
}

static void join(struct lw_builder *builder, struct group group)
{
    survey(&group);
    if (group.windows[0]->only_counts && !is_waiting(&group))
        return;
    char name[NAME_BYTES] = "";
    print_name(name, &group);
    add_barrier(builder, &group, name);
}

void lw_mpi_join_windows(struct lw_builder *builder, struct lw_mpi_records *mpi)
{
    size_t count = mpi->window_count;
    struct lw_mpi_window **sorted = (void *)calloc(count + 1, sizeof(struct lw_mpi_window *));
    builder->out_of_memory |= !sorted;
    if (!sorted)
        return;
    for (size_t i = 0; i < count; i++)
        sorted[i] = &mpi->windows[i];
    qsort((void *)sorted, count, sizeof(struct lw_mpi_window *), compare_windows);
    struct group group = {.mpi = mpi};
    for (size_t first = 0, next = 0; first < count; first = next) {
        do
            next++;
        while (next < count && compare_barriers(sorted[first], sorted[next]) == 0);
        group.windows = sorted + first;
        group.count = next - first;
        /* The windows that only say who is a member have no call, and so come first. */
        if (!first || *group.members[0]->call ||
            compare_communicators(group.members[0], sorted[first]) != 0) {
            group.members = group.windows;
            group.member_count = group.count;
        }
        join(builder, group);
    }
    free((void *)sorted);
}
