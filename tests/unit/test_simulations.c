/* Error rates of the real engine, with its early stopping, on made-up machines.
 * It prints the error rates in docs/performance.md. An argument sets the number of trials. */
#include "support/simulation.h"
#include "support/support.h"

#include "stats/shape.h"
#include "stats/verdict.h"

#define MOST_FALSE_ALARMS (0.05 + slack())
#define LEAST_COVERAGE (0.93 - slack())
#define LEAST_POWER (0.8 - slack())
#define MOST_WARNED (0.02 + slack())

/* A sanitizer looks for other faults, so it gets few trials, and room for their chance. */
static unsigned trials = SANITIZED ? 40 : 1000;

static double slack(void)
{
    return trials < 1000 ? 1 / sqrt(trials) : 0;
}

static const struct machine machines[] = {
    {"quiet", .noise = 0.005},
    {"noisy", .noise = 0.05},
    {"heavy tails", .noise = 0.03, .heavy = true, .stalls = 0.05},
    {"drift", .noise = 0.03, .drift = 0.05},
    {"shared wander", .noise = 0.02, .shared = 0.1, .shared_memory = 0.95},
    {"own wander, 0.5", .noise = 0.005, .own = 0.02, .own_memory = 0.5},
    {"own wander, 0.9", .noise = 0.005, .own = 0.02, .own_memory = 0.9},
    {"spells of load", .noise = 0.02, .spells = true},
    {"lucky processes", .noise = 0.02, .luck = 0.01},
    {"cold start", .noise = 0.02, .cold = 0.5},
    {"all at once", .noise = 0.02, .heavy = true, .stalls = 0.02, .drift = 0.02, .shared = 0.05,
     .shared_memory = 0.9, .own = 0.01, .own_memory = 0.7, .spells = true, .cold = 0.5},
};

static void run_unrecorded(const struct lw_trial_plan *plan, struct lw_trial_outcome *outcome)
{
    set_setting("LAPWING_ENABLE", "0");
    assert_int_equal(lw_trial_run(plan, outcome), 0);
}

struct rates {
    double alarms, covered, early; /* An alarm is `slower` or `faster`, for any candidate. */
};

static struct rates measure(const struct machine *machine, size_t count, double ratio,
                            struct lw_trial_plan settings)
{
    struct rates rates = {0};
    for (unsigned seed = 0; seed < trials; seed++) {
        struct simulation simulation;
        struct lw_trial_plan plan = simulate(&simulation, machine, count, ratio, seed);
        plan.runs = settings.runs;
        plan.tolerance = settings.tolerance;
        plan.precision = settings.precision;
        struct lw_trial_outcome outcome;
        run_unrecorded(&plan, &outcome);
        bool alarm = false, covered = true;
        for (size_t i = 1; i < count; i++) {
            struct lw_estimate estimate;
            assert_true(lw_estimate_paired_ratio(lw_trial_observations(&outcome, 0),
                                                 lw_trial_observations(&outcome, i), &estimate));
            struct lw_ratio found = lw_ratio_judge(
                estimate, outcome.rounds, outcome.settings.tolerance, lw_alpha_among(count));
            alarm |= found.verdict == LW_VERDICT_SLOWER ||
                     (ratio == 1 && found.verdict == LW_VERDICT_FASTER);
            covered &= found.low <= ratio && ratio <= found.high;
        }
        rates.alarms += alarm / (double)trials;
        rates.covered += covered / (double)trials;
        rates.early += (outcome.stop == LW_STOP_PRECISION) / (double)trials;
        lw_trial_outcome_free(&outcome);
    }
    return rates;
}

static bool holds(const char *name, struct rates rates)
{
    print_message("%-18s false alarms %4.1f%%, coverage %4.1f%%, stopped early %3.0f%%\n", name,
                  100 * rates.alarms, 100 * rates.covered, 100 * rates.early);
    return rates.alarms <= MOST_FALSE_ALARMS && rates.covered >= LEAST_COVERAGE;
}

static void assert_all_hold(size_t count, struct lw_trial_plan settings)
{
    bool ok = true;
    for (size_t i = 0; i < LENGTH(machines); i++)
        ok &= holds(machines[i].name, measure(&machines[i], count, 1, settings));
    assert_true(ok);
}

static void equals_are_rarely_told_apart(void)
{
    assert_all_hold(2, (struct lw_trial_plan){0});
}

/* With no tolerance to hide in, every interval that misses 1 is an alarm. */
static void stopping_early_does_not_inflate_errors(void)
{
    assert_all_hold(2, (struct lw_trial_plan){.tolerance = 1e-9, .precision = 0.015});
}

static void few_runs_and_many_candidates_keep_the_rate(void)
{
    bool ok = true;
    static const uint64_t counts[] = {5, 7, 10, 20, 50};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        struct lw_trial_plan settings = {.runs = counts[i], .tolerance = 1e-9};
        char name[32];
        snprintf(name, sizeof name, "%d runs", (int)counts[i]);
        ok &= holds(name, measure(&machines[1], 2, 1, settings));
        ok &= holds("  all at once", measure(&machines[LENGTH(machines) - 1], 2, 1, settings));
    }
    ok &= holds("4 candidates", measure(&machines[2], 4, 1,
                                        (struct lw_trial_plan){.runs = 100, .tolerance = 1e-9}));
    assert_true(ok);
}

static void three_percent_is_found(void)
{
    bool ok = true;
    for (size_t i = 0; i < LENGTH(machines); i++) {
        struct rates rates = measure(&machines[i], 2, 1.03, (struct lw_trial_plan){0});
        print_message("%-18s found %5.1f%%, coverage %4.1f%%\n", machines[i].name,
                      100 * rates.alarms, 100 * rates.covered);
        /* A slow wander that pairing cannot cancel leaves the budget few independent runs. */
        bool is_hard = machines[i].own_memory >= 0.9;
        ok &= rates.alarms >= (is_hard ? 0.5 - slack() : LEAST_POWER) &&
              rates.covered >= LEAST_COVERAGE;
    }
    assert_true(ok);
}

static bool has_known_median(const struct machine *machine)
{
    return machine->drift == 0 && machine->stalls == 0 && !machine->spells;
}

static void the_median_s_interval_covers_it(void)
{
    bool ok = true;
    for (const struct machine *machine = machines; machine < machines + LENGTH(machines);
         machine++) {
        if (!has_known_median(machine))
            continue;
        double covered = 0;
        for (unsigned seed = 0; seed < trials; seed++) {
            struct simulation simulation;
            struct lw_trial_plan plan = simulate(&simulation, machine, 1, 1, seed);
            struct lw_trial_outcome outcome;
            struct lw_interval median;
            run_unrecorded(&plan, &outcome);
            assert_true(lw_median_interval(lw_trial_observations(&outcome, 0), LW_ALPHA, &median));
            covered += median.low <= simulation.run_ns && simulation.run_ns <= median.high;
            lw_trial_outcome_free(&outcome);
        }
        print_message("%-18s coverage %4.1f%%\n", machine->name, 100 * covered / trials);
        ok &= covered / trials >= LEAST_COVERAGE;
    }
    assert_true(ok);
}

/* As when `lapwing compare` has two recordings of one program. */
static void unpaired_series_keep_the_rate(void)
{
    bool ok = true;
    for (const struct machine *machine = machines; machine < machines + LENGTH(machines);
         machine++) {
        double missed = 0;
        for (unsigned seed = 0; seed < trials; seed++) {
            struct lw_trial_outcome outcomes[2];
            for (unsigned side = 0; side < 2; side++) {
                struct simulation simulation;
                struct lw_trial_plan plan = simulate(&simulation, machine, 1, 1, 2 * seed + side);
                plan.runs = 200;
                run_unrecorded(&plan, &outcomes[side]);
            }
            struct lw_estimate estimate;
            assert_true(lw_estimate_unpaired_ratio(lw_trial_observations(&outcomes[0], 0),
                                                   lw_trial_observations(&outcomes[1], 0),
                                                   &estimate));
            missed += lw_estimate_p_nonzero(estimate) < LW_ALPHA;
            lw_trial_outcome_free(&outcomes[0]);
            lw_trial_outcome_free(&outcomes[1]);
        }
        print_message("%-18s false alarms %4.1f%%\n", machine->name, 100 * missed / trials);
        ok &= missed / trials <= MOST_FALSE_ALARMS;
    }
    assert_true(ok);
}

static void steady_runs_draw_no_warning(void)
{
    static const struct machine steady[] = {
        {"quiet", .noise = 0.005},
        {"noisy", .noise = 0.05},
        {"very noisy", .noise = 0.25},
        {"heavy tails", .noise = 0.01, .heavy = true},
        {"wander", .noise = 0.01, .own = 0.02, .own_memory = 0.9}};
    for (size_t i = 0; i < LENGTH(steady); i++) {
        unsigned warned = 0;
        for (unsigned seed = 0; seed < trials; seed++) {
            struct simulation simulation;
            struct lw_trial_plan plan = simulate(&simulation, &steady[i], 1, 1, seed);
            plan.runs = 10 + seed % 200;
            struct lw_trial_outcome outcome;
            struct lw_shape shape;
            run_unrecorded(&plan, &outcome);
            assert_true(lw_shape_examine(lw_trial_observations(&outcome, 0), &shape));
            warned +=
                shape.slow_start > 0 || shape.drift > 0 || shape.outliers || shape.modes[0] > 0;
            lw_trial_outcome_free(&outcome);
        }
        print_message("%-18s warned %4.1f%%\n", steady[i].name, 100.0 * warned / trials);
        assert_true(warned <= MOST_WARNED * trials);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        trials = (unsigned)strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(equals_are_rarely_told_apart),
        FAKE_CLOCK_TEST(stopping_early_does_not_inflate_errors),
        FAKE_CLOCK_TEST(few_runs_and_many_candidates_keep_the_rate),
        FAKE_CLOCK_TEST(three_percent_is_found),
        FAKE_CLOCK_TEST(the_median_s_interval_covers_it),
        FAKE_CLOCK_TEST(unpaired_series_keep_the_rate),
        FAKE_CLOCK_TEST(steady_runs_draw_no_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
