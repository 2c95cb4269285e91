/* What the report says of a benchmark: its verdicts, and each warning with its remedy. */
#include "support/scripted.h"

#include <math.h>
#include <unistd.h>

static const struct script steady = {.ns = MILLISECOND};

static struct script shaped(double (*shape)(uint64_t call))
{
    return (struct script){.ns = MILLISECOND, .shape = shape, .jitter = 0.01};
}

static lapwing_verdict verdict_of(int64_t ns, uint64_t runs)
{
    return compare_scripts(steady, (struct script){.ns = ns}, OPTIONS(.runs = runs)).verdict;
}

static void one_candidate_has_a_median(void)
{
    bench_script(steady, OPTIONS(.runs = 20));
    assert_says("work takes 1.00 ms, the median of 20 runs (95% interval: 1.00 ms to 1.00 ms).");
    assert_warnings("");
}

static void a_change_is_a_percentage_or_a_factor(void)
{
    assert_int_equal(verdict_of(1100 * MICROSECOND, 10), LAPWING_VERDICT_SLOWER);
    assert_says(
        "new is slower than old: it takes 10.0% more time (95% interval: +10.0% to +10.0%).");
    assert_int_equal(verdict_of(800 * MICROSECOND, 10), LAPWING_VERDICT_FASTER);
    assert_says(
        "new is faster than old: it takes 20.0% less time (95% interval: -20.0% to -20.0%).");
    verdict_of(3 * MILLISECOND, 10);
    assert_says("new is slower than old: it takes 3.00× the time (95% interval: 3.00× to 3.00×).");
}

static void the_same_states_its_tolerance(void)
{
    assert_int_equal(verdict_of(MILLISECOND, 10), LAPWING_VERDICT_SAME);
    assert_says("new is the same as old to within 2%: it takes 0.00% more time");
    compare_scripts(steady, (struct script){.ns = 1040 * MICROSECOND}, OPTIONS(.tolerance = 0.05));
    assert_says("new is the same as old to within 5%: it takes 4.0% more time");
}

static void inconclusive_says_how_many_runs_to_make(void)
{
    struct script noisy = {.ns = MILLISECOND, .jitter = 0.3};
    lapwing_bench_result result = compare_scripts(noisy, noisy, OPTIONS(.runs = 20, .seed = 1));
    assert_int_equal(result.verdict, LAPWING_VERDICT_INCONCLUSIVE);
    assert_true(result.runs_needed > 20);
    assert_says("new against old is inconclusive: it takes");
    assert_says("runs of each should settle it.");
    assert_int_equal(verdict_of(2 * MILLISECOND, 4), LAPWING_VERDICT_INCONCLUSIVE);
    assert_says("A verdict needs at least 5 runs of each.");
}

static void many_candidates_share_the_confidence_and_a_sentence(void)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g"};
    static const int64_t microseconds[] = {1000, 500, 1000, 1001, 2000, 3000, 4000};
    struct script scripts[LENGTH(names)];
    lapwing_candidate candidates[LENGTH(names)];
    for (size_t count = 3; count <= LENGTH(names); count += 4) {
        for (size_t i = 0; i < count; i++) {
            scripts[i] = (struct script){.ns = microseconds[i] * MICROSECOND};
            candidates[i] = (lapwing_candidate){names[i], play, &scripts[i], 0};
        }
        assert_int_equal(lapwing_bench_compare(NULL, candidates, count, OPTIONS(.runs = 5), NULL),
                         0);
    }
    assert_says("(97.5% interval:");
    assert_says("Against a, 1 is faster, 3 are slower, 2 are the same.");
}

static double keeps_falling(uint64_t call)
{
    return 1 + 4 * pow(0.97, (double)call);
}

static void a_warm_up_that_ran_out_of_time(void)
{
    bench_script(shaped(keeps_falling), OPTIONS(.runs = 5, .budget_ns = 500 * MILLISECOND));
    assert_warnings("unsettled_warmup");
    assert_contains(warning("unsettled_warmup"), "\"work\" were still falling");
    assert_contains(warning("unsettled_warmup"), "Set a larger `warmup`");
}

static double starts_slowly(uint64_t call)
{
    return call < 8 ? 2 : 1;
}

static void a_warm_up_that_was_set_too_short(void)
{
    bench_script(shaped(starts_slowly), OPTIONS(.runs = 100, .warmup = 8));
    assert_warnings("");
    bench_script(shaped(starts_slowly), OPTIONS(.runs = 100, .warmup = 1));
    assert_warnings("unsettled_warmup");
    assert_contains(warning("unsettled_warmup"), "had not warmed up. Set a larger `warmup`");
}

static double leaks(uint64_t call)
{
    return 1 + (double)call / 500;
}

static double steps_up(uint64_t call)
{
    return call < 75 ? 1 : 1.2;
}

static void a_steady_drift(void)
{
    bench_script(shaped(leaks), OPTIONS(.runs = 150, .warmup = 1));
    assert_warnings("drift");
    assert_contains(
        warning("drift"),
        "19% more time than the first, so its interval may be too narrow. Look for heat");
}

static void one_step_is_drift_and_not_two_modes(void)
{
    compare_scripts(shaped(steps_up), shaped(steps_up), OPTIONS(.runs = 150, .warmup = 1));
    assert_warnings("drift");
    assert_contains(warning("drift"), "20% more time than the first; the ratio allows for drift");
}

static double stalls(uint64_t call)
{
    return call % 25 == 20 ? 10 : 1;
}

static void outliers(void)
{
    assert_near(bench_script(shaped(stalls), OPTIONS(.runs = 100, .warmup = 1)).p50_ns, 1e6, 0.01);
    assert_warnings("outliers");
    assert_contains(warning("outliers"), "4 of the 100 runs of \"work\"");
    assert_contains(warning("outliers"), "use a quieter machine");
}

static double collects_garbage(uint64_t call)
{
    return call % 4 ? 1 : 1.5;
}

static void two_modes(void)
{
    bench_script(shaped(collects_garbage), OPTIONS(.runs = 100, .warmup = 1));
    assert_warnings("two_modes");
    assert_contains(warning("two_modes"), "25% of its runs take 50% longer");
    assert_contains(warning("two_modes"), "taskset");
}

static FILE *create(const char *folder, const char *name)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    assert_int_equal(lw_os_folder_create(folder), 0);
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    return file;
}

static void save(const char *folder, const char *name, const char *text)
{
    FILE *file = create(folder, name);
    fputs(text, file);
    fclose(file);
}

/* Of four CPUs, one of which the benchmark uses. */
struct neighbours {
    int others, stolen, throttled_percent;
};

/* A call takes a second, and moves the kernel's counters on. */
static int run_among(void *context, uint64_t iteration)
{
    const struct neighbours *around = context;
    long seconds = (long)iteration + 1, ticks = seconds * sysconf(_SC_CLK_TCK);
    FILE *file = create("proc", "stat");
    fprintf(file, "cpu  %ld 0 0 %ld 0 0 0 %ld\n", ticks * (1 + around->others),
            ticks * (3 - around->others - around->stolen), ticks * around->stolen);
    fclose(file);
    file = create("sys/fs/cgroup", "cpu.stat");
    fprintf(file, "nr_throttled 1\nthrottled_usec %ld\n",
            seconds * 10000 * around->throttled_percent);
    fclose(file);
    spend(SECOND);
    return 0;
}

static const struct lw_trial *bench_among(struct neighbours around)
{
    save("proc/thread-self", "mountinfo", "35 24 0:30 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
    save("proc/thread-self", "cgroup", "0::/\n");
    save("sys/fs/cgroup", "cpu.max", "150000 100000\n");
    hide_machine();
    assert_int_equal(
        lapwing_bench_run("work", run_among, &around, OPTIONS(.runs = 5, .warmup = 2), NULL), 0);
    return &capture()->trials[0];
}

static void its_own_work_does_not_make_a_machine_busy(void)
{
    const struct lw_trial *trial = bench_among((struct neighbours){0});
    assert_true(trial->other_cores.value == 0 && trial->quota.value == 1.5);
    assert_warnings("");
    assert_says("with a quota of 1.50");
}

static void throttling(void)
{
    bench_among((struct neighbours){.throttled_percent = 30});
    assert_warnings("throttled");
    assert_contains(warning("throttled"), "30% of its time. Raise the container's CPU limit");
}

static void a_busy_machine_is_named_once(void)
{
    assert_near(bench_among((struct neighbours){.others = 2})->other_cores.value, 2, 0.01);
    bench_among((struct neighbours){.others = 2});
    assert_warnings("busy_machine");
    assert_contains(warning("busy_machine"), "Other work used 50% of the machine");
    assert_contains(warning("busy_machine"), "Stop that work");
}

static void a_busy_hypervisor(void)
{
    bench_among((struct neighbours){.stolen = 1});
    assert_contains(warning("busy_machine"), "The hypervisor took 25%");
    assert_contains(warning("busy_machine"), "dedicated cores");
}

static int use_pool(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    spend_on_cores(MILLISECOND, 2);
    return 0;
}

static void a_pool_that_spins_but_not_one_that_sleeps(void)
{
    hide_machine();
    assert_int_equal(lapwing_bench_run("sleeps", use_pool, NULL, NULL, NULL), 0);
    capture();
    assert_warnings("");
    spin_during_sleeps(1);
    assert_int_equal(lapwing_bench_run("spins", use_pool, NULL, NULL, NULL), 0);
    capture();
    assert_warnings("spinning");
    assert_contains(warning("spinning"), "\"spins\" used 100% of a core while it had no work");
    assert_contains(warning("spinning"), "OMP_WAIT_POLICY=passive");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(one_candidate_has_a_median),
        FAKE_CLOCK_TEST(a_change_is_a_percentage_or_a_factor),
        FAKE_CLOCK_TEST(the_same_states_its_tolerance),
        FAKE_CLOCK_TEST(inconclusive_says_how_many_runs_to_make),
        FAKE_CLOCK_TEST(many_candidates_share_the_confidence_and_a_sentence),
        FAKE_CLOCK_TEST(a_warm_up_that_ran_out_of_time),
        FAKE_CLOCK_TEST(a_warm_up_that_was_set_too_short),
        FAKE_CLOCK_TEST(a_steady_drift),
        FAKE_CLOCK_TEST(one_step_is_drift_and_not_two_modes),
        FAKE_CLOCK_TEST(outliers),
        FAKE_CLOCK_TEST(two_modes),
        FAKE_CLOCK_TEST(its_own_work_does_not_make_a_machine_busy),
        FAKE_CLOCK_TEST(throttling),
        FAKE_CLOCK_TEST(a_busy_machine_is_named_once),
        FAKE_CLOCK_TEST(a_busy_hypervisor),
        FAKE_CLOCK_TEST(a_pool_that_spins_but_not_one_that_sleeps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
