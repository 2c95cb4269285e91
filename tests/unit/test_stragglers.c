/* Seeded jobs for the straggler test. An argument multiplies the number of jobs. */
#include "support/support.h"

#include "support/simulation.h"

#include "stats/rounds.h"

enum {
    MOST_PARTICIPANTS = 64
};

#define ROUND_NS 1e7

/* Each figure is in the logarithm of a participant's time. */
struct job {
    const char *name;
    double noise;
    bool heavy;    /* The noise is Student's t with 2 degrees of freedom. */
    double stalls; /* The share of reports that take up to five times as long. */
    double burst;  /* A participant is this much slower for a tenth of the time. */
    double drift;  /* The deviation of each one's own wander. The whole job then slows, too. */
};

static const struct job jobs[] = {
    {"steady", .noise = 0.03},
    {"heavy tails", .noise = 0.02, .heavy = true},
    {"stalls", .noise = 0.03, .stalls = 0.01},
    {"bursts", .noise = 0.02, .burst = 0.3},
    {"drift", .noise = 0.02, .drift = 0.03},
};

/* The first `count` participants are slower by `ratio`, in every `period`th round. */
struct slowness {
    size_t count;
    double ratio;
    size_t period;
};

static struct simulation dice;
static size_t multiple = 1;

struct worker {
    bool in_burst;
    double wander;
};

/* Bursts and wanders last a twentieth of the job, on average. */
static double draw_time(const struct job *job, struct worker *worker, double memory)
{
    double time = job->noise * draw_noise(&dice);
    if (job->stalls > 0 && draw_uniform(&dice) < job->stalls)
        time += log(1 + 4 * draw_uniform(&dice));
    if (job->burst > 0 && draw_uniform(&dice) < (worker->in_burst ? 1 : 1.0 / 9) / memory)
        worker->in_burst = !worker->in_burst;
    if (job->drift > 0)
        time += wander(&dice, &worker->wander, job->drift, 1 - 1 / memory);
    return ROUND_NS * exp(time + job->burst * worker->in_burst);
}

static struct lw_straggler run_job(const struct job *job, size_t size, size_t round_count,
                                   struct slowness slow)
{
    struct lw_rounds *rounds = malloc(lw_rounds_bytes(size));
    struct worker workers[MOST_PARTICIPANTS];
    assert_non_null(rounds);
    lw_rounds_init(rounds, size);
    dice.machine = &(struct machine){.heavy = job->heavy};
    for (size_t id = 0; id < size; id++)
        workers[id] = (struct worker){draw_uniform(&dice) < 0.1, job->drift * draw_normal(&dice)};
    for (size_t round = 0; round < round_count; round++) {
        struct lw_round_report reports[MOST_PARTICIPANTS];
        double longest = 0, pace = job->drift > 0 ? 1 + (double)round / (double)round_count : 1;
        for (uint32_t id = 0; id < size; id++) {
            double ns = pace * draw_time(job, &workers[id], (double)round_count / 20);
            ns *= id < slow.count && round % slow.period == 0 ? slow.ratio : 1;
            reports[id] = (struct lw_round_report){(int64_t)ns, id};
            longest = fmax(longest, ns);
        }
        lw_rounds_add(rounds, reports, longest);
    }
    dice.machine = NULL;
    struct lw_straggler found = lw_rounds_find_straggler(rounds);
    free(rounds);
    return found;
}

/* The share of jobs that name one of the slow, or anybody if none is slow. */
static double share_named(const struct job *job, size_t size, size_t rounds, struct slowness slow,
                          size_t job_count)
{
    size_t named = 0;
    job_count *= multiple;
    dice.random = lw_hash_text(job->name) + size * 1000003 + rounds;
    for (size_t i = 0; i < job_count; i++) {
        struct lw_straggler found = run_job(job, size, rounds, slow);
        named +=
            found.verdict == LW_STRAGGLER_NAMED && (!slow.count || found.participant < slow.count);
    }
    double share = (double)named / (double)job_count;
    print_message("%-12s %2zu participants, %4zu rounds, %zu slow: named in %6.2f%% of %zu\n",
                  job->name, size, rounds, slow.count, 100 * share, job_count);
    return share;
}

static void balanced_jobs_name_somebody_under_1_percent_of_the_time(void **state)
{
    (void)state;
    static const struct {
        size_t size, rounds, jobs;
    } shapes[] = {{2, 20, 2000},  {2, 256, 1000}, {4, 20, 2000}, {4, 128, 1000},
                  {4, 1000, 300}, {16, 100, 500}, {64, 40, 300}};
    for (size_t job = 0; job < LENGTH(jobs); job++)
        for (size_t i = 0; i < LENGTH(shapes); i++)
            assert_true(share_named(&jobs[job], shapes[i].size, shapes[i].rounds,
                                    (struct slowness){0}, shapes[i].jobs) < 0.01);
}

/* Bursts of three times the delay, a few in each job, can leave it to chance. */
static void a_participant_that_is_10_percent_slower_is_named(void **state)
{
    (void)state;
    const struct slowness slow = {1, 1.1, 1};
    static const size_t sizes[] = {2, 4, 16};
    assert_true(share_named(&jobs[0], 4, 20, slow, 100) > 0.95);
    assert_true(share_named(&jobs[0], 64, 100, slow, 50) > 0.95);
    for (size_t job = 0; job < LENGTH(jobs); job++)
        for (size_t i = 0; i < LENGTH(sizes); i++)
            assert_true(share_named(&jobs[job], sizes[i], 200, slow, 100) >
                        (jobs[job].burst > 0 ? 0.4 : 0.9));
}

/* As when ranks share cores: the slow one is last in only about two rounds of three. */
static void a_short_noisy_job_is_enough(void **state)
{
    (void)state;
    const struct job crowded = {"crowded", .noise = 0.065};
    assert_true(share_named(&crowded, 4, 39, (struct slowness){1, 1.1, 1}, 500) > 0.9);
}

static void several_that_are_slow_together_do_not_hide_each_other(void **state)
{
    (void)state;
    assert_true(share_named(&jobs[0], 64, 200, (struct slowness){8, 1.1, 1}, 20) > 0.95);
    assert_int_equal(run_job(&jobs[0], 64, 200, (struct slowness){8, 1.1, 1}).late, 8);
}

/* Participant 4 is always later than the mean, and is last in `times_last` rounds of 100. */
static struct lw_straggler run_with_runner_up(size_t times_last)
{
    struct lw_rounds *rounds = malloc(lw_rounds_bytes(5));
    assert_non_null(rounds);
    lw_rounds_init(rounds, 5);
    for (size_t round = 0; round < 100; round++) {
        bool is_last = round * times_last % 100 < times_last;
        struct lw_round_report reports[] = {{0, 0}, {1, 1}, {3, 2}, {10, 3}, {is_last ? 11 : 6, 4}};
        lw_rounds_add(rounds, reports, 100);
    }
    struct lw_straggler found = lw_rounds_find_straggler(rounds);
    free(rounds);
    assert_int_equal(found.verdict, LW_STRAGGLER_NAMED);
    assert_int_equal(found.participant, 3);
    return found;
}

static void only_those_who_are_waited_for_count_as_late(void **state)
{
    (void)state;
    assert_int_equal(run_with_runner_up(0).late, 1);
    assert_int_equal(run_with_runner_up(1).late, 1);
    assert_int_equal(run_with_runner_up(25).late, 2);
}

static void a_long_delay_in_one_round_of_20_is_named(void **state)
{
    (void)state;
    assert_true(share_named(&jobs[0], 4, 500, (struct slowness){1, 2, 20}, 50) > 0.95);
}

static void a_small_delay_or_a_short_job_names_nobody(void **state)
{
    (void)state;
    const struct job quiet = {"quiet", .noise = 0.001};
    struct lw_straggler found = run_job(&quiet, 4, 500, (struct slowness){1, 1.015, 1});
    assert_int_equal(found.verdict, LW_STRAGGLER_TOO_SMALL);
    assert_int_equal(found.participant, 0);
    assert_int_equal(run_job(&quiet, 4, 500, (struct slowness){1, 1.025, 1}).verdict,
                     LW_STRAGGLER_NAMED);
    assert_int_equal(run_job(&quiet, 4, 19, (struct slowness){1, 2, 1}).verdict,
                     LW_STRAGGLER_TOO_FEW_ROUNDS);
    assert_int_equal(run_job(&(struct job){.name = "exact"}, 4, 99, (struct slowness){0}).verdict,
                     LW_STRAGGLER_CHANCE);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        multiple = strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(balanced_jobs_name_somebody_under_1_percent_of_the_time),
        cmocka_unit_test(a_participant_that_is_10_percent_slower_is_named),
        cmocka_unit_test(a_short_noisy_job_is_enough),
        cmocka_unit_test(several_that_are_slow_together_do_not_hide_each_other),
        cmocka_unit_test(only_those_who_are_waited_for_count_as_late),
        cmocka_unit_test(a_long_delay_in_one_round_of_20_is_named),
        cmocka_unit_test(a_small_delay_or_a_short_job_names_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
