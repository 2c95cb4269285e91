#include "profile/merge/training.h"

#include "stats/trend.h"

#include <string.h>

enum {
    STALL_PAGES = 4, /* From the median's page: 8 to 16 times as long. */
    STEPS_FOR_A_STALL = 50,
    LEAST_MEMORY_POINTS = 4,
    LEAST_GROWTH_BYTES = 4 << 20
};

#define LEAST_RISING_SHARE 0.85
#define LEAST_WAITING_GAP 0.6

/* The later steps of all the ranks. */
struct pool {
    double loops, steps, min_ns, max_ns;
    double counts[LW_STEP_PAGES], parts_ns[LW_STEP_PAGES][LW_STEP_PARTS];
    double buckets[LW_STEP_PAGES * LW_PAGE_BUCKETS];
};

static double run_of(const struct lw_builder *builder, const struct lw_loop *loop)
{
    return builder->process_notes[loop->process].repeat_started_ns;
}

/* A later run's loop always does. */
static bool takes_lead(const struct lw_builder *builder, const struct lw_loop *loop,
                       const struct lw_loop *lead)
{
    double later = run_of(builder, loop) - run_of(builder, lead);
    return later > 0 || (!(later < 0) && lw_loop_outranks(loop, lead));
}

/* Training comes first, so that inference is weighed against the best of it. */
static const struct lw_loop *find_lead(const struct lw_builder *builder)
{
    const struct lw_loop *lead = NULL;
    for (size_t end = LW_STEP_ENDS; end-- > 0;) {
        for (size_t i = 0; i < builder->loops.count; i++) {
            const struct lw_loop *loop = &builder->loops.list[i];
            if (loop->record.ends_with == end && (!lead || takes_lead(builder, loop, lead)))
                lead = loop;
        }
    }
    return lead;
}

static bool is_same_loop(const struct lw_builder *builder, const struct lw_loop *loop,
                         const struct lw_loop *lead)
{
    const struct lw_process *processes = builder->profile->processes;
    const struct lw_process_notes *notes = builder->process_notes;
    int64_t rank = processes[loop->process].rank, lead_rank = processes[lead->process].rank;
    return loop == lead || (rank >= 0 && lead_rank >= 0 && rank != lead_rank &&
                            loop->record.ends_with == lead->record.ends_with &&
                            notes[loop->process].job_key == notes[lead->process].job_key &&
                            run_of(builder, loop) == run_of(builder, lead));
}

static void add_times(struct pool *pool, const struct lw_steps_record *record)
{
    pool->loops++;
    if (record->steps > 1) {
        pool->min_ns = fmin(pool->min_ns, (double)record->min_ns);
        pool->max_ns = fmax(pool->max_ns, (double)record->max_ns);
    }
    for (size_t page = 0; page < LW_STEP_PAGES; page++) {
        for (size_t part = 0; part < LW_STEP_PARTS; part++)
            pool->parts_ns[page][part] += (double)record->parts_ns[page][part];
        for (size_t place = 0; place < LW_PAGE_BUCKETS; place++) {
            double count = (double)record->buckets[page][place];
            pool->buckets[page * LW_PAGE_BUCKETS + place] += count;
            pool->counts[page] += count;
            pool->steps += count;
        }
    }
}

/* The earlier half is left out, since allocators and caches fill at first. A mapped data set raises
 * only the resident figure, and a recording in tmpfs only the anonymous one. */
static void add_growth(struct lw_training *training, const struct lw_steps_record *record)
{
    size_t count = record->memory_count / 2;
    if (count < LEAST_MEMORY_POINTS)
        return;
    double steps[LW_TREND_MOST_POINTS], resident[LW_TREND_MOST_POINTS],
        anonymous[LW_TREND_MOST_POINTS];
    for (size_t i = 0; i < count; i++) {
        const struct lw_step_memory *point = &record->memory[record->memory_count - count + i];
        steps[i] = (double)point->step;
        resident[i] = (double)point->resident;
        anonymous[i] = (double)point->anonymous;
    }
    struct lw_trend one = lw_trend_of(steps, resident, count);
    struct lw_trend other = lw_trend_of(steps, anonymous, count);
    double slope = fmin(one.slope, other.slope);
    bool grows = fmin(one.rising_share, other.rising_share) >= LEAST_RISING_SHARE &&
                 slope * (steps[count - 1] - steps[0]) >= LEAST_GROWTH_BYTES;
    if (grows != training->memory_grows ? grows : !(slope <= training->rss_growth)) {
        training->rss_growth = slope;
        training->memory_grows = grows;
    }
}

static void add_loop(struct lw_training *training, struct pool *pool,
                     const struct lw_steps_record *record)
{
    training->steps = record->steps > training->steps ? record->steps : training->steps;
    training->first_ns = fmax(training->first_ns, (double)record->first_ns);
    if ((double)record->evaluation_ns > training->evaluation_ns) {
        training->evaluations = record->evaluations;
        training->evaluation_ns = (double)record->evaluation_ns;
    }
    add_times(pool, record);
    add_growth(training, record);
}

/* Ranks that are unlike the others. */
struct odd_ranks {
    size_t evaluators;
    int64_t evaluator, least_waiter;
    double least_waiting, next_waiting; /* The two smallest shares of communication. */
};

static void add_rank(struct odd_ranks *odd, const struct lw_loop *loop, int64_t rank)
{
    if (loop->record.evaluations) {
        odd->evaluators++;
        odd->evaluator = rank;
    }
    double waiting = loop->parts_ns[LW_STEP_COMMUNICATION] / fmax(loop->later_ns, 1);
    odd->next_waiting = fmin(odd->next_waiting, fmax(waiting, odd->least_waiting));
    if (waiting < odd->least_waiting) {
        odd->least_waiting = waiting;
        odd->least_waiter = rank;
    }
}

static uint32_t median_bucket(const struct pool *pool)
{
    uint32_t bucket = 0;
    double below = pool->buckets[0];
    while (2 * below < pool->steps && bucket + 1 < LW_STEP_PAGES * LW_PAGE_BUCKETS)
        below += pool->buckets[++bucket];
    return bucket;
}

/* Fills `parts_ns` for the steps of some pages, and returns how many those are. */
static double sum_pages(const struct pool *pool, size_t from, size_t to, double *parts_ns)
{
    double count = 0;
    memset(parts_ns, 0, LW_STEP_PARTS * sizeof *parts_ns);
    for (size_t page = from; page < to; page++) {
        count += pool->counts[page];
        for (size_t part = 0; part < LW_STEP_PARTS; part++)
            parts_ns[part] += pool->parts_ns[page][part];
    }
    return count;
}

/* Returns the first page of the stalls. Long steps that come often are the loop's own rhythm, as
 * when every fourth waits for four workers. */
static size_t set_stalls_apart(struct lw_training *training, const struct pool *pool, size_t from)
{
    double parts_ns[LW_STEP_PARTS];
    double stalls = sum_pages(pool, from, LW_STEP_PAGES, parts_ns);
    if (stalls == 0 || stalls > 2 * pool->loops + pool->steps / STEPS_FOR_A_STALL ||
        stalls * 8 > pool->steps)
        return LW_STEP_PAGES;
    training->stalls = (uint64_t)ceil(stalls / pool->loops);
    for (enum lw_step_part part = 0; part < LW_STEP_PARTS; part++) {
        training->stall_ns += parts_ns[part] / pool->loops;
        if (parts_ns[part] > parts_ns[training->stall_part])
            training->stall_part = part;
    }
    return from;
}

static void summarise(struct lw_training *training, const struct pool *pool)
{
    uint32_t median = median_bucket(pool);
    size_t stall_page = set_stalls_apart(training, pool, median / LW_PAGE_BUCKETS + STALL_PAGES);
    double parts_ns[LW_STEP_PARTS], total_ns = 0;
    double steady = sum_pages(pool, 0, stall_page, parts_ns);
    for (size_t part = 0; part < LW_STEP_PARTS; part++)
        total_ns += parts_ns[part];
    bool is_known = steady > 0 && total_ns > 0;
    double middle = lw_integer_bucket_middle(median);
    training->p50_ns = is_known ? fmin(fmax(middle, pool->min_ns), pool->max_ns) : NAN;
    training->mean_ns = is_known ? total_ns / steady : NAN;
    for (size_t part = 0; part < LW_STEP_PARTS; part++)
        training->shares[part] = is_known ? parts_ns[part] / total_ns : NAN;
}

static bool has_operators(const struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->scope_count; i++)
        if (strncmp(profile->scopes[i].name, "aten::", strlen("aten::")) == 0)
            return true;
    return false;
}

static void warn_of_no_operators(struct lw_builder *builder)
{
    const struct lapwing_profile *profile = builder->profile;
    if (builder->loops.wanted && !builder->is_of_one_rank && !has_operators(profile) &&
        !lw_profile_is_running(profile) && !lw_profile_was_off(profile) &&
        !lw_profile_is_damaged(profile) && !lw_profile_has_warning(profile, "torch_off"))
        lw_builder_warn(builder, "torch_off",
                        "--torch saw no PyTorch operator. It reaches Python 3.10 and later through "
                        "PYTHONPATH, so a script must add to that and not replace it, and Python "
                        "must run without -E, -I or -S.");
}

void lw_finish_training(struct lw_builder *builder)
{
    const struct lw_loop *lead = find_lead(builder);
    if (!lead) {
        warn_of_no_operators(builder);
        return;
    }
    struct lw_training *training = &builder->profile->training;
    *training = (struct lw_training){.ends_with = (enum lw_step_end)lead->record.ends_with,
                                     .rss_growth = NAN};
    struct pool pool = {.min_ns = INFINITY};
    struct odd_ranks odd = {.least_waiting = INFINITY, .next_waiting = INFINITY};
    for (size_t i = 0; i < builder->loops.count; i++) {
        const struct lw_loop *loop = &builder->loops.list[i];
        if (!is_same_loop(builder, loop, lead))
            continue;
        add_loop(training, &pool, &loop->record);
        add_rank(&odd, loop, builder->profile->processes[loop->process].rank);
    }
    summarise(training, &pool);
    training->evaluation_rank = pool.loops > 1 && odd.evaluators == 1 ? odd.evaluator : -1;
    bool stands_out = pool.loops > 1 && odd.next_waiting - odd.least_waiting > LEAST_WAITING_GAP;
    training->unhindered_rank = stands_out ? odd.least_waiter : -1;
}
