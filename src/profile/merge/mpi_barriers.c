#include "profile/merge/mpi_barriers.h"

#include "profile/builder/barriers.h"
#include "profile/merge/mpi_arrivals.h"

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
    uint64_t oldest, finished; /* Every window has the rounds between these. */
    uint64_t least_entered, most_entered, most_finished;
    bool live;
};

static int compare_barriers(const struct lw_mpi_window *a, const struct lw_mpi_window *b)
{
    const uint64_t left[] = {a->rank->job, a->members, a->twin, a->successor, a->size};
    const uint64_t right[] = {b->rank->job, b->members, b->twin, b->successor, b->size};
    int order = memcmp(left, right, sizeof left);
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
    for (size_t from = 0, to = 0, ranges = 0; from < group->count; from = ++to, ranges++) {
        if (ranges == NAMED_RANGES) {
            append(text, " and %zu more", group->count - from);
            return;
        }
        while (to + 1 < group->count && rank_of(group, to + 1) == rank_of(group, to) + 1)
            to++;
        append(text, "%s%" PRIu32, from ? "," : "", rank_of(group, from));
        if (to > from)
            append(text, "-%" PRIu32, rank_of(group, to));
    }
}

/* Such as "MPI_Barrier", or "MPI_Barrier on rows (ranks 0-3, copy 1, job 2)". */
static void print_name(char *text, const struct group *group, uint32_t job_count)
{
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

/* A rank that never entered has no window, and is known only if the barrier is of all ranks. */
static void list_awaited(struct lw_builder *builder, struct lw_barrier *barrier,
                         const struct group *group)
{
    const struct lw_mpi_window *first = group->windows[0];
    bool of_all = first->size == first->rank->record.size && first->size <= builder->mpi.rank_count;
    uint32_t next = 0;
    for (size_t i = 0; i <= group->count; i++) {
        uint32_t rank = i < group->count ? rank_of(group, i) : first->size;
        for (; of_all && next < rank; next++)
            await(builder, barrier, next);
        next = rank + 1;
        if (i < group->count && group->windows[i]->entered == group->least_entered)
            await(builder, barrier, rank);
    }
}

/* Nobody can finish a round that a rank has not entered. So if one has, that rank's file is missing
 * or, in a running job, was read earlier. */
static void note_unfinished(struct lw_builder *builder, struct lw_barrier *barrier,
                            const struct group *group)
{
    if (group->most_finished > group->least_entered) {
        barrier->faults.incomplete_rounds +=
            group->live ? 0 : group->most_finished - group->least_entered;
    } else if (group->most_entered > group->least_entered) {
        barrier->open_rounds = 1;
        list_awaited(builder, barrier, group);
    }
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
        }
    }
    builder->out_of_memory |= !barrier;
    if (barrier && group->oldest && group->finished)
        lw_builder_warn(builder, "rounds_dropped",
                        "The barrier %s covers only the latest %" PRIu64 " of its %" PRIu64
                        " rounds, which its window holds. Its scope covers every call.",
                        name, barrier->rounds, group->finished);
    free(sums);
    free(ranks);
}

static void join(struct lw_builder *builder, struct group group)
{
    survey(&group);
    char name[NAME_BYTES] = "";
    print_name(name, &group, builder->mpi.job_count);
    add_barrier(builder, &group, name);
}

void lw_mpi_join_windows(struct lw_builder *builder)
{
    size_t count = builder->mpi.window_count;
    struct lw_mpi_window **sorted = (void *)calloc(count + 1, sizeof(struct lw_mpi_window *));
    builder->out_of_memory |= !sorted;
    if (!sorted)
        return;
    for (size_t i = 0; i < count; i++)
        sorted[i] = &builder->mpi.windows[i];
    qsort((void *)sorted, count, sizeof(struct lw_mpi_window *), compare_windows);
    for (size_t first = 0, next = 0; first < count; first = next) {
        do
            next++;
        while (next < count && compare_barriers(sorted[first], sorted[next]) == 0);
        join(builder, (struct group){.windows = sorted + first, .count = next - first});
    }
    free((void *)sorted);
}
