#include "profile/merge/mpi_clocks.h"

#include "base/integer.h"

#include <math.h>
#include <stdlib.h>

enum {
    EDGE_ROUNDS = LW_MPI_FIRST_ROUNDS,
    LEAST_FOR_DRIFT = 16
};

/* About 70 years, which leaves room to add offsets to times. */
#define LARGEST_OFFSET_NS (INT64_MAX / 4)

/* The offset lies from `least_ns` to `most_ns`, and is probably near `exits_ns`. */
struct reading {
    int64_t wall_ns, exits_ns, least_ns, most_ns;
};

struct readings {
    struct reading *list;
    size_t count;
};

static void add_reading(struct lw_builder *builder, struct readings *readings,
                        const struct lw_mpi_rank *rank, const struct lw_mpi_round *own,
                        const struct lw_mpi_round *lead)
{
    int64_t entered = lw_mpi_entered_wall_ns(rank, own);
    int64_t entries = lw_mpi_less(entered, lw_mpi_entered_wall_ns(rank->lead, lead));
    if (own->tag != lead->tag || !lw_mpi_is_sound(own) || !lw_mpi_is_sound(lead) ||
        entries < -LARGEST_OFFSET_NS || entries > LARGEST_OFFSET_NS)
        return;
    int64_t inside = (int64_t)own->inside_ns, lead_inside = (int64_t)lead->inside_ns;
    struct reading *reading = LW_BUILDER_PUSH(builder, readings->list, readings->count);
    if (reading)
        *reading = (struct reading){lw_mpi_less(entered, -inside), entries + inside - lead_inside,
                                    entries - lead_inside, entries + inside};
}

static void read_window(struct lw_builder *builder, struct readings *readings,
                        const struct lw_mpi_window *own)
{
    const struct lw_mpi_window *lead = own->lead;
    uint64_t end = own->finished < lead->finished ? own->finished : lead->finished;
    for (uint64_t n = 0; n < end && n < EDGE_ROUNDS; n++)
        add_reading(builder, readings, own->rank, &own->first[n], &lead->first[n]);
    for (uint64_t n = end; n > EDGE_ROUNDS && n + EDGE_ROUNDS > end; n--)
        if (n > own->oldest && n > lead->oldest)
            add_reading(builder, readings, own->rank, lw_mpi_round_at(own, n - 1),
                        lw_mpi_round_at(lead, n - 1));
}

static int compare_times(const void *left, const void *right)
{
    return lw_compare_integers(((const struct reading *)left)->wall_ns,
                               ((const struct reading *)right)->wall_ns);
}

static int compare_exits(const void *left, const void *right)
{
    return lw_compare_integers(((const struct reading *)left)->exits_ns,
                               ((const struct reading *)right)->exits_ns);
}

/* The median, kept within the bounds of all unless drift makes those cross. It reorders the list.
 */
static struct reading summarise(struct reading *list, size_t count)
{
    qsort(list, count, sizeof *list, compare_exits);
    struct reading whole = list[count / 2];
    for (size_t i = 0; i < count; i++) {
        whole.least_ns = list[i].least_ns > whole.least_ns ? list[i].least_ns : whole.least_ns;
        whole.most_ns = list[i].most_ns < whole.most_ns ? list[i].most_ns : whole.most_ns;
    }
    if (whole.least_ns <= whole.most_ns && whole.exits_ns < whole.least_ns)
        whole.exits_ns = whole.least_ns;
    if (whole.least_ns <= whole.most_ns && whole.exits_ns > whole.most_ns)
        whole.exits_ns = whole.most_ns;
    return whole;
}

static bool allows_none(struct reading reading)
{
    return reading.least_ns <= 0 && reading.most_ns >= 0;
}

/* A line through the earliest rounds and the latest, continued for as long again on each side.
 * Ranks of one host share a clock unless the rounds prove otherwise. */
static struct lw_clock_offset fit(struct readings readings, bool same_host)
{
    qsort(readings.list, readings.count, sizeof *readings.list, compare_times);
    size_t edge = readings.count < LEAST_FOR_DRIFT   ? readings.count
                  : readings.count / 2 < EDGE_ROUNDS ? readings.count / 2
                                                     : EDGE_ROUNDS;
    struct reading early = summarise(readings.list, edge);
    struct reading late = summarise(readings.list + readings.count - edge, edge);
    struct lw_clock_offset offset = {.is_estimated = true};
    if (same_host && allows_none(early) && allows_none(late))
        return offset;
    offset.ns = late.exits_ns;
    int64_t span = lw_mpi_less(late.wall_ns, early.wall_ns);
    int64_t drift = late.exits_ns - early.exits_ns;
    bool must_drift = early.least_ns > late.most_ns || late.least_ns > early.most_ns ||
                      early.least_ns > early.most_ns || late.least_ns > late.most_ns;
    if ((!must_drift && span < 1000000000) || span > LARGEST_OFFSET_NS / 4 ||
        llabs(drift) >= span / 2)
        return offset;
    return (struct lw_clock_offset){true, early.exits_ns - drift, lw_mpi_less(early.wall_ns, span),
                                    3 * (double)drift, 3 * (double)span};
}

/* MPI_Init also holds all ranks until the last has come, but lets them go less evenly. */
static void estimate(struct lw_builder *builder, const struct lw_mpi_rank *rank)
{
    struct lw_process *processes = builder->profile->processes;
    struct readings readings = {0};
    for (size_t i = 0; i < rank->window_count; i++)
        if (builder->mpi.windows[rank->first_window + i].lead)
            read_window(builder, &readings, &builder->mpi.windows[rank->first_window + i]);
    if (!readings.count)
        add_reading(builder, &readings, rank, &rank->record.init, &rank->lead->record.init);
    if (readings.count)
        processes[rank->process].clock_offset =
            fit(readings, processes[rank->process].host == processes[rank->lead->process].host);
    free(readings.list);
}

/* A process that is no rank, such as a rank's child, follows its host's rank that started nearest.
 */
static void borrow_offset(struct lw_builder *builder, struct lw_process *process)
{
    double nearest = INFINITY;
    for (size_t i = 0; i < builder->mpi.rank_count; i++) {
        const struct lw_process *rank = &builder->profile->processes[builder->mpi.ranks[i].process];
        double distance = fabs(rank->started_ns - process->started_ns);
        if (rank->host == process->host && distance < nearest) {
            nearest = distance;
            process->clock_offset = rank->clock_offset;
        }
    }
}

static void correct(const struct lw_clock_offset *offset, double *wall_ns)
{
    if (fabs(*wall_ns) < 0x1p63)
        *wall_ns -= (double)lw_clock_offset_at(offset, (int64_t)*wall_ns);
}

/* The doubles have rounded the stamps by less than a microsecond. */
static void correct_lives(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    double origin = INFINITY;
    for (size_t i = 0; i < profile->process_count; i++) {
        struct lw_process *process = &profile->processes[i];
        struct lw_process_notes *notes = &builder->process_notes[i];
        correct(&process->clock_offset, &process->started_ns);
        correct(&process->clock_offset, &notes->ended_ns);
        correct(&process->clock_offset, &notes->recorded_from_ns);
        correct(&process->clock_offset, &notes->recorded_until_ns);
        origin = fmin(origin, process->started_ns - 1000);
    }
    if (fabs(origin) < 0x1p63)
        profile->timeline.origin_wall_ns = (int64_t)origin;
}

void lw_mpi_align_clocks(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    bool any_differs = false;
    for (size_t i = 0; i < builder->mpi.rank_count; i++) {
        const struct lw_mpi_rank *rank = &builder->mpi.ranks[i];
        struct lw_process *process = &profile->processes[rank->process];
        process->rank = rank->record.rank;
        estimate(builder, rank);
        any_differs |= process->clock_offset.ns || process->clock_offset.span_ns > 0;
    }
    if (!any_differs)
        return;
    for (size_t i = 0; i < profile->process_count; i++)
        if (!profile->processes[i].clock_offset.is_estimated)
            borrow_offset(builder, &profile->processes[i]);
    correct_lives(builder);
}
