/* Barriers through the public calls: their figures, faults, resets, threads and forks. */
#include "support/support.h"

#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SIZE = 3,
    PERIOD = 1000,
    STEP = 10 /* Between the arrivals of a regular round. */
};

static lapwing_barrier *sync_point;

static void get(void)
{
    sync_point = lapwing_barrier_get("set", "sync", SIZE);
    assert_non_null(sync_point);
}

static void arrive(int id, int64_t round)
{
    lapwing_barrier_arrive_at(sync_point, id, round, round * PERIOD + (int64_t)id * STEP);
}

static void play(int64_t from, int64_t to)
{
    for (int64_t round = from; round < to; round++)
        for (int id = 0; id < SIZE; id++)
            arrive(id, round);
}

static const struct lw_barrier *found(void)
{
    const struct lw_barrier *barrier = lw_profile_find_barrier(profile(), "set", "sync");
    assert_non_null(barrier);
    return barrier;
}

/* A report that joined the wrong round would widen the spread. */
static void assert_regular(const struct lw_barrier *barrier)
{
    assert_int_equal(barrier->participants[0].times_last, barrier->rounds);
    if (barrier->rounds == 0)
        return;
    assert_int_equal(barrier->participants[0].id, SIZE - 1);
    assert_near(barrier->participants[0].waiting_ns, 1.5 * STEP * (double)barrier->rounds, 0);
    assert_near(barrier->gaps[LW_GAP_FIRST].min_ns, 2 * STEP, 0);
    assert_near(barrier->gaps[LW_GAP_FIRST].max_ns, 2 * STEP, 0);
    assert_near(barrier->gaps[LW_GAP_FIRST].mean_ns, 2 * STEP, 0);
}

/* Rounds, then open and incomplete ones, then late, repeated and bad reports. */
static const char *counts(void)
{
    static char text[128];
    capture();
    const struct lw_barrier *barrier = found();
    const struct lw_barrier_faults *faults = &barrier->faults;
    assert_regular(barrier);
    snprintf(text, sizeof text, "%d; %d %d; %d %d %d", (int)barrier->rounds,
             (int)barrier->open_rounds, (int)faults->incomplete_rounds, (int)faults->late_reports,
             (int)faults->repeated_reports, (int)faults->bad_reports);
    return text;
}
#define assert_counts(expected) assert_string_equal(counts(), expected)

static lapwing_barrier_figures figures_of(const char *set, const char *name)
{
    lapwing_barrier_figures figures = LAPWING_INIT(lapwing_barrier_figures);
    assert_int_equal(lapwing_profile_barrier(capture(), set, name, &figures), 0);
    return figures;
}

static void arrivals_give_four_gaps_without_the_first_round(void)
{
    static const int64_t offsets[][6] = {
        {0, 0, 0, 0, 0, 900}, {100, 0, 10, 30, 60, 70}, {40, 20, 0, 300, 100, 200}};
    lapwing_barrier *barrier = lapwing_barrier_get(NULL, "six", 6);
    for (int round = 0; round < 3; round++)
        for (int id = 0; id < 6; id++)
            lapwing_barrier_arrive_at(barrier, id, round, round * 1000LL + offsets[round][id]);
    lapwing_barrier_figures figures = figures_of("", "six");
    assert_int_equal(figures.rounds, 2);
    assert_int_equal(figures.gap_first_ns, (100 + 300) / 2);
    assert_int_equal(figures.gap_second_ns, (90 + 280) / 2);
    assert_int_equal(figures.gap_middle_ns, (70 + 260) / 2);
    assert_int_equal(figures.gap_second_to_last_ns, (30 + 100) / 2);
    assert_int_equal(figures.straggler, -1);

    lapwing_participant_figures worst = LAPWING_INIT(lapwing_participant_figures);
    assert_int_equal(lapwing_profile_participant_at(profile(), NULL, "six", 0, &worst), 0);
    assert_int_equal(worst.id, 3);
    assert_int_equal(worst.times_last, 1);
    assert_int_equal(worst.waiting_caused_ns, (260 + 280 + 300 + 200 + 100) / 5);
    assert_near(worst.share, 228.0 / (2300 - 900), 1e-9);
    assert_int_equal(lapwing_profile_participant_at(profile(), NULL, "six", 6, &worst),
                     LAPWING_ERROR_NOT_FOUND);
    assert_int_equal(lapwing_profile_barrier(profile(), NULL, "ten", &figures),
                     LAPWING_ERROR_NOT_FOUND);
    assert_warnings("");
}

static void durations_give_their_spread_and_ties_share_the_blame(void)
{
    static const int64_t durations[][3] = {{1, 1, 999}, {50, 50, 50}, {10, 70, 70}, {50, 20, 20}};
    lapwing_barrier *barrier = lapwing_barrier_get(NULL, "work", 3);
    assert_int_equal(figures_of(NULL, "work").mean_spread_ns, LAPWING_UNKNOWN);
    for (int round = 0; round < 4; round++)
        for (int id = 0; id < 3; id++)
            lapwing_barrier_add_duration(barrier, id, round, durations[round][id]);
    lapwing_barrier_figures figures = figures_of(NULL, "work");
    assert_int_equal(figures.mean_spread_ns, 30);
    assert_int_equal(figures.min_spread_ns, 0);
    assert_int_equal(figures.max_spread_ns, 60);
    assert_int_equal(figures.gap_first_ns, LAPWING_UNKNOWN);
    assert_near(profile()->barriers->total_ns, 50 + 70 + 50, 0);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(profile()->barriers->participants[i].times_last, 1);
        assert_near(profile()->barriers->participants[i].waiting_ns, 30, 0);
    }
}

static void an_arrival_now_reads_the_clock(void)
{
    get();
    for (int round = 0; round < 30; round++)
        for (int id = 0; id < SIZE; id++) {
            spend(id ? STEP : 8 * STEP);
            lapwing_barrier_arrive(sync_point, id, round);
        }
    assert_counts("29; 0 0; 0 0 0");
    assert_int_equal(figures_of("set", "sync").straggler, 2);
}

static void a_fast_participant_may_run_rounds_ahead(void)
{
    get();
    for (int id = 0; id < SIZE; id++) {
        for (int round = 0; round < 64; round++)
            arrive(id, round);
        assert_counts(id == SIZE - 1 ? "63; 0 0; 0 0 0" : "0; 64 0; 0 0 0");
    }
    assert_warnings("");
}

static void a_missing_report_costs_its_own_round(void)
{
    get();
    play(0, 5);
    arrive(1, 5);
    assert_counts("4; 1 0; 0 0 0");
    assert_int_equal(found()->awaited_count, 2);
    assert_int_equal(found()->awaited[1], 2);
    arrive(2, 5);
    play(6, 10);
    assert_counts("8; 0 1; 0 0 0");
    assert_near(found()->total_ns, 8 * PERIOD, 0);
    assert_contains(warning("incomplete_rounds"), "1 round, the latest for want of participant 0");

    arrive(0, 5);
    play(10, 12);
    assert_counts("10; 0 1; 1 0 0");
}

static void a_report_out_of_order_still_counts(void)
{
    get();
    play(0, 2);
    arrive(0, 3);
    play(2, 3);
    arrive(1, 3);
    arrive(2, 3);
    assert_counts("3; 0 0; 0 0 0");
}

static void a_participant_may_be_away_for_longer_than_the_window(void)
{
    get();
    play(0, 2);
    for (int round = 2; round < 200; round++) {
        arrive(0, round);
        arrive(2, round);
    }
    assert_counts("1; 64 134; 0 0 0");
    play(200, 203);
    assert_counts("4; 0 198; 0 0 0");
}

static void repeated_and_bad_reports_are_left_out(void)
{
    get();
    play(0, 2);
    lapwing_barrier_arrive_at(sync_point, 0, 1, 77);
    arrive(0, 2);
    lapwing_barrier_arrive_at(sync_point, 0, 2, 77);
    arrive(-1, 2);
    arrive(SIZE, 2);
    lapwing_barrier_arrive_at(sync_point, 1, 2, -1);
    lapwing_barrier_add_duration(sync_point, 1, 2, 77);
    arrive(1, 2);
    arrive(2, 2);
    assert_counts("2; 0 0; 0 2 4");
    assert_warnings("stray_reports bad_reports");
    assert_int_equal(figures_of("set", "sync").ignored_reports, 6);
}

static void a_wild_number_or_a_new_count_costs_no_later_round(void)
{
    get();
    play(0, 2);
    lapwing_barrier_arrive_at(sync_point, 1, INT64_MAX, 77);
    lapwing_barrier_arrive_at(sync_point, 1, INT64_MIN, 77);
    play(2, 20);
    assert_counts("19; 0 1; 1 0 0");
    lapwing_barrier_arrive_at(sync_point, 1, 20, 77);
    play(0, 21);
    assert_counts("40; 0 2; 1 0 0");
}

/* Each participant goes at its own pace, and sometimes drops, repeats or delays a report. */
static void random_faults_never_mix_rounds(void)
{
    enum {
        ROUNDS = 20000
    };
    static bool spoiled[ROUNDS];
    int64_t next[SIZE] = {1, 1, 1}, whole = 0;
    get();
    play(0, 1);
    for (int64_t slowest = 1; slowest < ROUNDS;) {
        int id = (int)random_below(SIZE);
        if (next[id] == ROUNDS || next[id] > slowest + 20)
            continue;
        int64_t round = next[id]++;
        uint64_t fault = random_below(60);
        spoiled[round] |= fault == 0;
        if (fault != 0)
            arrive(id, round);
        if (fault == 1)
            lapwing_barrier_arrive_at(sync_point, id, round, 77);
        if (fault == 2 && round > 100)
            arrive(id, round - 50 - (int64_t)random_below(50));
        if (fault == 3)
            arrive(SIZE, round);
        slowest = next[0] < next[1] ? next[0] : next[1];
        slowest = next[2] < slowest ? next[2] : slowest;
    }
    for (size_t round = 1; round < ROUNDS; round++)
        whole += !spoiled[round];
    play(ROUNDS, ROUNDS + 1);
    capture();
    assert_regular(found());
    assert_int_equal(found()->rounds, whole + 1);
    assert_int_equal(found()->faults.incomplete_rounds, ROUNDS - 1 - whole);
}

static void a_reset_keeps_or_clears_the_open_round(void)
{
    get();
    play(0, 5);
    arrive(SIZE, 5);
    arrive(0, 5);
    lapwing_barrier_reset(sync_point, LAPWING_OPEN_ROUND_KEEP);
    assert_counts("0; 1 0; 0 0 0");
    arrive(1, 5);
    arrive(2, 5);
    assert_counts("1; 0 0; 0 0 0");

    arrive(0, 6);
    lapwing_barrier_reset(sync_point, LAPWING_OPEN_ROUND_CLEAR);
    arrive(1, 6);
    arrive(2, 6);
    assert_counts("0; 0 0; 0 0 0");
    play(7, 9);
    assert_counts("2; 0 0; 0 0 0");

    lapwing_barrier_arrive_at(sync_point, 0, 9, 77);
    lapwing_barrier_reset(sync_point, LAPWING_OPEN_ROUND_CLEAR);
    arrive(0, 9);
    assert_counts("0; 1 0; 0 0 0");
    arrive(1, 9);
    arrive(2, 9);
    assert_counts("1; 0 0; 0 0 0");
}

static void barriers_reset_and_are_removed_with_their_set(void)
{
    get();
    play(0, 5);
    lapwing_stat_get("other", "sync");
    assert_int_equal(lapwing_stat_reset("other", NULL), 0);
    assert_int_equal(lapwing_stat_reset(NULL, NULL), 0);
    assert_int_equal(lapwing_stat_reset("set", "else"), LAPWING_ERROR_NOT_FOUND);
    assert_counts("4; 0 0; 0 0 0");
    assert_int_equal(lapwing_stat_reset("set", "sync"), 0);
    play(5, 7);
    assert_counts("2; 0 0; 0 0 0");
    assert_int_equal(lapwing_stat_reset("set", NULL), 0);
    play(7, 8);
    assert_counts("1; 0 0; 0 0 0");
    arrive(0, 8);
    lapwing_reset();
    assert_counts("0; 1 0; 0 0 0");

    assert_int_equal(lapwing_stat_remove("set", NULL), 0);
    assert_int_equal(capture()->barrier_count, 0);
    assert_int_equal(lapwing_stat_reset("set", "sync"), LAPWING_ERROR_NOT_FOUND);
    play(0, 3);
    assert_counts("2; 0 0; 0 0 0");
}

static void a_set_prints_its_stats_and_its_barriers(void)
{
    get();
    play(0, 5);
    lapwing_barrier_get("other", "elsewhere", 2);
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_int_equal(lapwing_stat_print(stream, "set", "sync", NULL), 0);
    assert_int_equal(lapwing_stat_print(stream, "set", "else", NULL), LAPWING_ERROR_NOT_FOUND);
    lapwing_stat_add_value(lapwing_stat_get("set", "loss"), 1);
    assert_int_equal(lapwing_stat_print(stream, "set", NULL, NULL), 0);
    assert_int_equal(fclose(stream), 0);
    assert_contains(text, "Barriers in set");
    assert_contains(strstr(text, "Stats in set"), "Barriers in set");
    assert_null(strstr(text, "elsewhere"));
    free(text);
}

static void sizes_are_checked(void)
{
    assert_null(lapwing_barrier_get("set", "sync", 1));
    assert_null(lapwing_barrier_get("set", "sync", -4));
    assert_null(lapwing_barrier_get("set", "sync", 65537));
    lapwing_barrier_arrive(NULL, 0, 0);
    lapwing_barrier_reset(NULL, LAPWING_OPEN_ROUND_CLEAR);
    get();
    assert_ptr_equal(lapwing_barrier_get("set", "sync", SIZE), sync_point);
    assert_ptr_not_equal(lapwing_barrier_get("set", "sync", SIZE + 1), sync_point);
    assert_int_equal(capture()->barrier_count, 2);
    assert_warnings("barrier_size mixed_barrier");
}

static void a_barrier_that_does_not_fit_is_counted(void)
{
    set_setting("LAPWING_MEMORY_LIMIT", "1M");
    assert_null(lapwing_barrier_get("set", "sync", 65536));
    assert_int_equal(capture()->barrier_count, 0);
    assert_warnings("no_room");
}

static void with_recording_off_there_is_no_barrier(void)
{
    set_setting("LAPWING_ENABLE", "0");
    assert_null(lapwing_barrier_get("set", "sync", SIZE));
}

/* Among so many, evidence that would do for one turns up by chance. */
static void many_barriers_need_more_evidence(void)
{
    for (int count = 1; count <= 200; count++) {
        char name[16];
        snprintf(name, sizeof name, "%d", count);
        lapwing_barrier *barrier = lapwing_barrier_get(NULL, name, 2);
        for (int round = 0; round <= 32; round++) {
            static const int leads[] = {8, 16, 16, 8};
            lapwing_barrier_add_duration(barrier, 0, round, 100);
            lapwing_barrier_add_duration(barrier, 1, round,
                                         100 + leads[(round + 1) / 2 % 4] + (round % 2 ? 23 : -29));
        }
        if (count == 1)
            assert_int_equal(figures_of(NULL, "1").straggler, 1);
    }
    assert_int_equal(figures_of(NULL, "1").straggler, -1);
}

enum {
    THREAD_ROUNDS = 2000
};
static pthread_barrier_t real_barrier;
static int next_id, finished;

/* It reports after the wait, so that a fast thread's next report may come before a slow one's. */
static void participate(void)
{
    int id = __atomic_fetch_add(&next_id, 1, __ATOMIC_RELAXED);
    assert_ptr_equal(lapwing_barrier_get("set", "sync", SIZE), sync_point);
    for (int round = 0; round <= THREAD_ROUNDS; round++) {
        pthread_barrier_wait(&real_barrier);
        arrive(id, round);
    }
    __atomic_fetch_add(&finished, 1, __ATOMIC_RELAXED);
}

static void run_threads(bool resets)
{
    pthread_t threads[SIZE];
    get();
    pthread_barrier_init(&real_barrier, NULL, SIZE);
    for (size_t i = 0; i < SIZE; i++)
        threads[i] = start_thread(participate);
    for (int turn = 0; __atomic_load_n(&finished, __ATOMIC_RELAXED) < SIZE; turn++) {
        capture();
        assert_regular(found());
        assert_warnings("");
        if (resets && turn % 3 == 0)
            lapwing_reset();
        else if (resets)
            lapwing_barrier_reset(sync_point, (lapwing_open_round)(turn % 3 - 1));
        usleep(100);
    }
    for (size_t i = 0; i < SIZE; i++)
        join_thread(threads[i]);
}

static void threads_report_while_another_reads(void)
{
    run_threads(false);
    assert_counts("2000; 0 0; 0 0 0");
}

static void threads_report_while_another_resets(void)
{
    run_threads(true);
}

static volatile sig_atomic_t interruptions;

static void report_from_handler(int number)
{
    (void)number;
    arrive(SIZE, 0);
    interruptions++;
}

/* One that interrupts a report would otherwise wait for ever for its own thread's lock. */
static void a_signal_handler_may_report(void)
{
    get();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = report_from_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    int64_t round = 0;
    for (; interruptions < 100; round++)
        play(round, round + 1);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    assert_int_equal(figures_of("set", "sync").rounds, round - 1);
    assert_regular(found());
}

static void play_in_child(void)
{
    assert_int_equal(capture()->barrier_count, 0);
    play(0, 3);
    assert_counts("2; 0 0; 0 0 0");
}

static void a_forked_child_starts_afresh_with_the_same_handle(void)
{
    get();
    play(0, 9);
    await_child(start_child(play_in_child));
    assert_counts("8; 0 0; 0 0 0");
}

static void play_for_ever(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    get();
    play(0, 100);
    raise(SIGSTOP);
    play(100, INT32_MAX);
}

/* A stopped writer is as good as a killed one, and can be stopped again. */
static void a_writer_may_stop_anywhere(void)
{
    int status;
    pid_t child = start_child(play_for_ever);
    uint64_t rounds = 0;
    for (int stop = 0; stop < 200; stop++) {
        assert_int_equal(waitpid(child, &status, WUNTRACED), child);
        load(RECORDING);
        assert_regular(found());
        assert_warnings("");
        assert_in_range(found()->rounds, rounds, INT32_MAX);
        assert_in_range(found()->awaited_count, found()->open_rounds, SIZE - 1);
        rounds = found()->rounds;
        kill(child, SIGCONT);
        usleep(100);
        kill(child, stop < 199 ? SIGSTOP : SIGKILL);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    load(RECORDING);
    assert_regular(found());
    assert_int_equal(found()->verdict, LW_STRAGGLER_TOO_SMALL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(arrivals_give_four_gaps_without_the_first_round),
        FAKE_CLOCK_TEST(durations_give_their_spread_and_ties_share_the_blame),
        FAKE_CLOCK_TEST(an_arrival_now_reads_the_clock),
        FAKE_CLOCK_TEST(a_fast_participant_may_run_rounds_ahead),
        FAKE_CLOCK_TEST(a_missing_report_costs_its_own_round),
        FAKE_CLOCK_TEST(a_report_out_of_order_still_counts),
        FAKE_CLOCK_TEST(a_participant_may_be_away_for_longer_than_the_window),
        FAKE_CLOCK_TEST(repeated_and_bad_reports_are_left_out),
        FAKE_CLOCK_TEST(a_wild_number_or_a_new_count_costs_no_later_round),
        FAKE_CLOCK_TEST(random_faults_never_mix_rounds),
        FAKE_CLOCK_TEST(a_reset_keeps_or_clears_the_open_round),
        FAKE_CLOCK_TEST(barriers_reset_and_are_removed_with_their_set),
        FAKE_CLOCK_TEST(a_set_prints_its_stats_and_its_barriers),
        FAKE_CLOCK_TEST(sizes_are_checked),
        FAKE_CLOCK_TEST(a_barrier_that_does_not_fit_is_counted),
        FAKE_CLOCK_TEST(with_recording_off_there_is_no_barrier),
        FAKE_CLOCK_TEST(many_barriers_need_more_evidence),
        REAL_CLOCK_TEST(threads_report_while_another_reads),
        REAL_CLOCK_TEST(threads_report_while_another_resets),
        REAL_CLOCK_TEST(a_signal_handler_may_report),
        REAL_CLOCK_TEST(a_forked_child_starts_afresh_with_the_same_handle),
        REAL_CLOCK_TEST(a_writer_may_stop_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
