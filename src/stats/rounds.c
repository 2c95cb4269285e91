#include "stats/rounds.h"

#include "stats/student.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static_assert(sizeof(struct lw_rounds) == 120, "layout");
static_assert(sizeof(struct lw_participant_sums) == 272, "layout");

/* Of naming anybody in a balanced job. It leaves room under 1% for blocks that are not normal. */
#define FALSE_ALARMS 0.002
#define MOST_CORRELATION 0.9
/* A scatter that is half one participant's is worth about this many participants' at most. */
#define MOST_SOURCES 3
/* One who is late counts beside the worst if it caused this share of the waiting that the worst
 * did. */
#define LEAST_OF_WORST 0.1

typedef uint64_t __attribute__((may_alias)) word;

static void set_word(void *field, uint64_t value)
{
    __atomic_store_n((word *)field, value, __ATOMIC_RELAXED);
}

static void set(double *field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    set_word(field, bits);
}

void lw_rounds_init(struct lw_rounds *rounds, size_t participants)
{
    for (size_t i = 0; i < lw_rounds_bytes(participants) / sizeof(word); i++)
        set_word((word *)rounds + i, 0);
    set_word(&rounds->participants, participants);
}

/* Shell's sort, since qsort may allocate. */
static void sort_reports(struct lw_round_report *reports, size_t count)
{
    size_t stride = 1;
    while (stride < count / 3)
        stride = 3 * stride + 1;
    for (; stride; stride /= 3) {
        for (size_t i = stride; i < count; i++) {
            struct lw_round_report moved = reports[i];
            size_t at = i;
            for (; at >= stride && reports[at - stride].ns > moved.ns; at -= stride)
                reports[at] = reports[at - stride];
            reports[at] = moved;
        }
    }
}

static double ns_between(const struct lw_round_report *early, const struct lw_round_report *late)
{
    return (double)((uint64_t)late->ns - (uint64_t)early->ns);
}

/* Blocks double in length whenever they are all full, so from half to all of them are in use. */
static unsigned block_shift(uint64_t count)
{
    unsigned shift = 0;
    while (count > (uint64_t)LW_ROUND_BLOCKS << shift && shift < 59)
        shift++;
    return shift;
}

static void join_blocks(struct lw_participant_sums *sums)
{
    for (size_t way = 0; way < LW_LATENESSES; way++) {
        double *blocks = sums->lateness[way];
        for (size_t i = 0; i < LW_ROUND_BLOCKS; i++)
            set(&blocks[i], i < LW_ROUND_BLOCKS / 2 ? blocks[2 * i] + blocks[2 * i + 1] : 0);
    }
}

static void add_gaps(struct lw_rounds *rounds, const struct lw_round_report *sorted)
{
    size_t last = rounds->participants - 1;
    const size_t places[LW_GAPS] = {0, 1, last / 2, last - 1};
    for (size_t i = 0; i < LW_GAPS; i++) {
        struct lw_gap_sums *gap = &rounds->gaps[i];
        double ns = ns_between(&sorted[places[i]], &sorted[last]);
        set(&gap->total_ns, gap->total_ns + ns);
        if (!rounds->count || ns < gap->min_ns)
            set(&gap->min_ns, ns);
        if (ns > gap->max_ns)
            set(&gap->max_ns, ns);
    }
}

static void add_participants(struct lw_rounds *rounds, const struct lw_round_report *sorted,
                             size_t block)
{
    size_t count = rounds->participants;
    const struct lw_round_report *last = &sorted[count - 1];
    double all_waits = 0;
    for (size_t i = 0; i < count; i++)
        all_waits += ns_between(&sorted[i], last);
    for (size_t from = 0, to = 0; from < count; from = to) {
        while (to < count && sorted[to].ns == sorted[from].ns)
            to++;
        double place = (double)(from + to) - (double)count;
        double time = all_waits / (double)count - ns_between(&sorted[from], last);
        for (size_t i = from; i < to; i++) {
            struct lw_participant_sums *sums = &rounds->each[sorted[i].participant];
            double *places = sums->lateness[LW_LATENESS_PLACE];
            double *times = sums->lateness[LW_LATENESS_TIME];
            set(&places[block], places[block] + place);
            set(&times[block], times[block] + time);
            if (to < count || from == 0)
                continue;
            set_word(&sums->times_last, sums->times_last + 1);
            set(&sums->waiting_ns, sums->waiting_ns + all_waits / (double)(from * (to - from)));
        }
    }
}

void lw_rounds_add(struct lw_rounds *rounds, struct lw_round_report *reports, double length_ns)
{
    size_t count = rounds->participants;
    sort_reports(reports, count);
    unsigned shift = block_shift(rounds->count + 1);
    if (shift != block_shift(rounds->count)) {
        for (size_t i = 0; i < count; i++)
            join_blocks(&rounds->each[i]);
    }
    add_gaps(rounds, reports);
    add_participants(rounds, reports, rounds->count >> shift);
    double spread = ns_between(&reports[0], &reports[count - 1]);
    set(&rounds->total_ns, rounds->total_ns + (length_ns > spread ? length_ns : spread));
    set_word(&rounds->count, rounds->count + 1);
}

/* How blocks vary about their mean, and with their neighbours. */
struct scatter {
    double mean, squares, products;
};

static struct scatter scatter_of(const double *blocks, size_t count)
{
    struct scatter found = {0};
    for (size_t i = 0; i < count; i++)
        found.mean += blocks[i] / (double)count;
    for (size_t i = 0; i < count; i++) {
        found.squares += (blocks[i] - found.mean) * (blocks[i] - found.mean);
        found.products += i ? (blocks[i] - found.mean) * (blocks[i - 1] - found.mean) : 0;
    }
    return found;
}

/* Student's t for a mean above 0. Where each block resembles the one before, they are worth fewer
 * independent ones. */
static double t_of_scatter(struct scatter scatter, size_t count)
{
    if (!(scatter.mean > 0))
        return 0;
    if (scatter.squares == 0)
        return INFINITY;
    /* So few blocks understate their correlation, by about the second term. */
    double correlation = scatter.products / scatter.squares;
    correlation += (1 + 4 * correlation) / (double)count;
    correlation = fmin(fmax(correlation, 0), MOST_CORRELATION);
    double variance = scatter.squares / (double)(count - 1) * (1 + correlation) / (1 - correlation);
    return scatter.mean / sqrt(variance / (double)count);
}

/* The scatter of the average participant's places. */
static struct scatter pool_places(const struct lw_rounds *rounds, size_t blocks)
{
    struct scatter pooled = {0};
    for (size_t i = 0; i < rounds->participants; i++) {
        struct scatter own = scatter_of(rounds->each[i].lateness[LW_LATENESS_PLACE], blocks);
        pooled.squares += own.squares / (double)rounds->participants;
        pooled.products += own.products / (double)rounds->participants;
    }
    return pooled;
}

/* The chance of anybody being so late, by the score that makes it least. More blocks are shorter,
 * and so more alike: they earn no more freedom than the fewest.
 * In a balanced job everybody's places scatter alike, so the others' add to a participant's few
 * blocks. Its own keep half the weight, since a spell of bad luck shows only there. */
static double chance_of(const struct lw_rounds *rounds, size_t participant, struct scatter pooled,
                        size_t blocks)
{
    const struct lw_participant_sums *sums = &rounds->each[participant];
    struct scatter places = scatter_of(sums->lateness[LW_LATENESS_PLACE], blocks);
    struct scatter times = scatter_of(sums->lateness[LW_LATENESS_TIME], blocks);
    places.squares = (places.squares + pooled.squares) / 2;
    places.products = (places.products + pooled.products) / 2;
    double freedom = LW_ROUND_BLOCKS / 2.0 - 1;
    double sources = fmin((double)rounds->participants - 1, MOST_SOURCES);
    return (double)(rounds->participants * LW_LATENESSES) *
           fmin(lw_student_tail(t_of_scatter(places, blocks), sources * freedom),
                lw_student_tail(t_of_scatter(times, blocks), freedom));
}

/* One can be steadily later than the mean, and yet keep nobody waiting. */
static uint32_t count_waited_for(const struct lw_rounds *rounds, uint32_t worst,
                                 struct scatter pooled, size_t blocks)
{
    uint32_t count = 1;
    for (uint32_t i = 0; i < rounds->participants; i++)
        count += i != worst &&
                 rounds->each[i].waiting_ns > LEAST_OF_WORST * rounds->each[worst].waiting_ns &&
                 chance_of(rounds, i, pooled, blocks) < FALSE_ALARMS;
    return count;
}

/* The late are weighed together, since several equally slow ones take turns at being last. */
struct lw_straggler lw_rounds_find_straggler(const struct lw_rounds *rounds)
{
    struct lw_straggler found = {.verdict = LW_STRAGGLER_TOO_FEW_ROUNDS};
    if (rounds->count < LW_STRAGGLER_LEAST_ROUNDS)
        return found;
    size_t count = rounds->participants;
    size_t blocks = rounds->count >> block_shift(rounds->count);
    blocks = blocks < LW_ROUND_BLOCKS ? blocks : LW_ROUND_BLOCKS;
    struct scatter pooled = pool_places(rounds, blocks);
    double by_late = 0, by_others = 0;
    found.chance = 1;
    for (uint32_t i = 0; i < count; i++) {
        const struct lw_participant_sums *sums = &rounds->each[i];
        double chance = chance_of(rounds, i, pooled, blocks);
        found.chance = fmin(found.chance, chance);
        if (!(chance < FALSE_ALARMS)) {
            by_others += sums->waiting_ns;
            continue;
        }
        by_late += sums->waiting_ns;
        if (!found.late++ || sums->waiting_ns > rounds->each[found.participant].waiting_ns)
            found.participant = i;
    }
    double usual = found.late < count ? by_others / (double)(count - found.late) : INFINITY;
    if (!found.late)
        found.verdict = LW_STRAGGLER_CHANCE;
    else if (by_late - found.late * usual >= LW_STRAGGLER_LEAST_SHARE * rounds->total_ns)
        found.verdict = LW_STRAGGLER_NAMED;
    else
        found.verdict = LW_STRAGGLER_TOO_SMALL;
    if (found.late)
        found.late = count_waited_for(rounds, found.participant, pooled, blocks);
    return found;
}
