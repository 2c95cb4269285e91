/* The ring that keeps the timeline, and the stream that reads it. */
#include "support/support.h"

#include "base/array.h"
#include "profile/timeline/timeline.h"
#include "record/recorder.h"
#include "record/store.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#define SMALL_RING (64 << 10)
#define LARGE_RING (2 << 20)

struct seen {
    struct lw_moment moment;
    struct lw_track track;
    size_t order;
    char title[80];
};

/* The stream, in its true order. */
static struct seen *seen;
static size_t seen_count;
static struct lw_timeline_outcome outcome;
static void (*after_first_moment)(void);

static void ignore_track(void *context, const struct lw_track *track)
{
    (void)context, (void)track;
}

static void keep_moment(void *context, const struct lw_moment *moment)
{
    (void)context;
    struct seen *kept = lw_array_push((void *)&seen, &seen_count, sizeof *seen);
    assert_non_null(kept);
    *kept = (struct seen){*moment, *moment->track, seen_count, ""};
    char title[LW_TITLE_BYTES];
    snprintf(kept->title, sizeof kept->title, "%.79s", lw_moment_title(moment, title));
    if (seen_count == 1 && after_first_moment)
        after_first_moment();
}

static int compare_times(const void *left, const void *right)
{
    const struct seen *a = left;
    const struct seen *b = right;
    if (a->moment.time != b->moment.time)
        return a->moment.time < b->moment.time ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static void check_nesting(void)
{
    uint64_t last_track = 0;
    for (size_t i = 0; i < seen_count; i++)
        last_track = seen[i].track.id > last_track ? seen[i].track.id : last_track;
    int *depths = test_calloc(last_track + 1, sizeof *depths);
    for (size_t i = 0; i < seen_count; i++) {
        int *depth = &depths[seen[i].track.id];
        *depth -= seen[i].moment.kind == LW_MOMENT_END;
        assert_int_equal(seen[i].moment.depth, *depth);
        *depth += seen[i].moment.kind == LW_MOMENT_BEGIN;
    }
    for (uint64_t track = 0; track <= last_track; track++)
        assert_int_equal(depths[track], 0);
    test_free(depths);
}

static void play(struct lw_timeline_reader reader)
{
    free(seen);
    seen = NULL;
    seen_count = 0;
    const int status = 0;
    const struct lw_timeline_sink sink = {NULL, ignore_track, NULL, keep_moment, &status};
    assert_int_equal(lw_timeline_play(&reader, &sink), 0);
    outcome = reader.outcome;
    if (seen_count)
        qsort(seen, seen_count, sizeof *seen, compare_times);
    check_nesting();
}

static void play_own_window(struct lw_window window)
{
    capture();
    lw_recorder_lock_trees();
    struct lw_snapshot *own = lw_snapshot_take_own(lw_header);
    lw_recorder_unlock_trees();
    play((struct lw_timeline_reader){.profile = profile(), .window = window, .own = own});
    lw_snapshot_free(own);
}

static void play_own(void)
{
    play_own_window(LW_WHOLE_WINDOW);
}

/* As "a@0( b@1( )2 )3": each beginning, end, instant (!) and value (=) with its time. */
static const char *stream_text(void)
{
    static char text[4096];
    FILE *stream = fmemopen(text, sizeof text, "w");
    text[0] = '\0';
    for (size_t i = 0; i < seen_count; i++) {
        const struct lw_moment *moment = &seen[i].moment;
        fputs(i ? " " : "", stream);
        if (moment->kind == LW_MOMENT_END)
            fprintf(stream, ")%" PRId64 "%s", moment->time, moment->unended ? "..." : "");
        else
            fprintf(stream, "%s@%" PRId64 "%c", seen[i].title, moment->time, "( !="[moment->kind]);
        if (moment->kind == LW_MOMENT_VALUE)
            fprintf(stream, "%g", moment->value);
    }
    fclose(stream);
    return text;
}
#define assert_stream(expected) assert_string_equal(stream_text(), expected)

static void call(const char *name, int64_t ns)
{
    LAPWING_SCOPE_DYNAMIC(name);
    spend(ns);
}

static void call_often(int calls)
{
    for (int i = 0; i < calls; i++) {
        LAPWING_SCOPE("often");
        spend(10);
    }
}

static void events_of_no_length_keep_their_place(void)
{
    lapwing_timeline_start(0);
    call("before", 0);
    LAPWING_BEGIN("a");
    call("first", 0);
    LAPWING_COUNTER("n", 1);
    LAPWING_COUNTER("n", 2);
    spend(5);
    LAPWING_INSTANT("last");
    LAPWING_NEXT("b");
    LAPWING_NEXT("c");
    spend(1);
    LAPWING_END();
    LAPWING_INSTANT("after");
    play_own();
    assert_stream("before@0( )0 a@0( first@0( )0 n@0=1 n@0=2 last@5! )5 b@5( )5 c@5( )6 after@6!");
}

static void it_starts_stops_and_clears_more_than_once(void)
{
    call("unseen", 1);
    assert_false(capture()->timeline.was_on);
    assert_int_equal(lapwing_timeline_start(SMALL_RING - 1), LAPWING_ERROR_ARGUMENT);
    assert_int_equal(lapwing_timeline_start(1ULL << 30), LAPWING_ERROR_MEMORY);
    for (int round = 0; round < 2; round++) {
        assert_int_equal(lapwing_timeline_start(0), 0);
        call("on", 1);
        lapwing_timeline_stop();
        call("off", 1);
    }
    play_own();
    assert_stream("on@1( )2 on@3( )4");

    lapwing_timeline_start(0);
    LAPWING_BEGIN("across");
    spend(1);
    lapwing_timeline_clear();
    spend(1);
    LAPWING_END();
    play_own();
    assert_stream("across@5( )7");
    spend(1);
    lapwing_timeline_clear();
    play_own();
    assert_stream("");
    assert_tree("unseen:1 on:2 off:2 across:1");
}

static void long_scopes_and_laps_keep_their_lengths(void)
{
    lapwing_timeline_start(0);
    call("edge", UINT32_MAX);
    call("edge", UINT32_MAX + 1LL);
    {
        LAPWING_LAP("lap", 4000000000);
        spend(3600 * SECOND);
    }
    play_own();
    assert_stream("edge@0( )4294967295 edge@4294967295( )8589934591 "
                  "lap 4000000000@8589934591( )3608589934591");
}

static void the_newest_events_win_and_loss_is_exact(void)
{
    enum {
        CALLS = 50000
    };
    lapwing_timeline_start(SMALL_RING);
    call_often(CALLS);
    play_own();
    const struct lw_timeline_facts *facts = &profile()->timeline;
    assert_warnings("timeline_full");
    assert_int_equal(scope("often").count, CALLS);
    assert_int_equal(scope("often").total_ns, 10 * CALLS);
    assert_int_equal(outcome.events + facts->lost, CALLS);
    assert_in_range(outcome.events * 16, SMALL_RING * 0.88, SMALL_RING);
    uint64_t number = facts->lost;
    for (size_t i = 0; i < seen_count; i++)
        if (seen[i].track.kind == LW_TRACK_THREAD && seen[i].moment.kind == LW_MOMENT_BEGIN)
            assert_int_equal(seen[i].moment.time, 10 * number++);
    assert_int_equal(number, CALLS);
    assert_in_range(facts->lost_until_wall_ns - facts->origin_wall_ns, 10 * facts->lost,
                    10 * facts->lost + 10);
}

static uint64_t chunk_bytes(void)
{
    uint64_t bytes = 0;
    for (lw_ref ref = lw_header->timeline.chunks; ref; ref = ((struct lw_chunk *)lw_at(ref))->next)
        bytes += ((struct lw_chunk *)lw_at(ref))->bytes;
    return bytes;
}

static atomic_int holder_step;

static void hold_store_lock(void)
{
    lw_store_lock();
    holder_step = 1;
    while (holder_step == 1)
        sched_yield();
    lw_store_unlock();
}

/* It never ends if they do. */
static void new_chunks_do_not_wait_for_the_store(void)
{
    lapwing_timeline_start(LARGE_RING);
    int calls = LARGE_RING / 16 / 2;
    call_often(calls);
    for (lw_ref newest = lw_header->timeline.chunks; lw_header->timeline.chunks == newest; calls++)
        call_often(1);
    assert_in_range(chunk_bytes(), 16 * calls, 16 * calls * 1.125);
    pthread_t holder = start_thread(hold_store_lock);
    while (!holder_step)
        sched_yield();
    call_often(1000); /* About four chunks. */
    holder_step = 2;
    join_thread(holder);
    play_own();
    assert_int_equal(outcome.events, calls + 1000);
}

enum {
    FILLERS = 8,
    CALLS_OF_A_FILLER = LARGE_RING / 16 / FILLERS * 95 / 100
};

static void fill_a_share(void)
{
    call_often(CALLS_OF_A_FILLER);
}

static void threads_lose_nothing_until_the_ring_is_full(void)
{
    lapwing_timeline_start(LARGE_RING);
    for (int round = 1; round <= 2; round++) {
        pthread_t threads[FILLERS];
        for (size_t i = 0; i < FILLERS; i++)
            threads[i] = start_thread(fill_a_share);
        for (size_t i = 0; i < FILLERS; i++)
            join_thread(threads[i]);
        play_own();
        assert_int_equal(profile()->timeline.lost > 0, round == 2);
        assert_int_equal(outcome.events + profile()->timeline.lost,
                         round * FILLERS * CALLS_OF_A_FILLER);
    }
    assert_int_equal(chunk_bytes(), LARGE_RING);
}

static void loss_counts_only_what_followed_a_clear(void)
{
    lapwing_timeline_start(SMALL_RING);
    lapwing_stat *stat = lapwing_stat_get(NULL, "span");
    for (int round = 0; round < 3; round++) {
        lapwing_timeline_clear();
        for (int i = 0; i < 3000 + round; i++) {
            lapwing_span span = lapwing_span_begin(stat);
            LAPWING_LAP("lap", 1);
            LAPWING_COUNTER("n", i);
            call_often(1);
            lapwing_span_end(&span);
        }
        spend(1);
        play_own();
        assert_true(profile()->timeline.lost > 0);
        assert_int_equal(outcome.events + profile()->timeline.lost, 4 * (3000 + round));
    }
}

static void open_scopes_last_until_now(void)
{
    lapwing_timeline_start(0);
    LAPWING_SCOPE("outer");
    {
        LAPWING_SCOPE("block");
        LAPWING_BEGIN("forgotten");
        spend(2);
    }
    LAPWING_LAP("lap", 99);
    spend(3);
    play_own();
    assert_stream("outer@0( block@0( forgotten@0( )2... )2 lap 99@2( )5... )5...");
    play_own_window((struct lw_window){2, 4});
    assert_stream("outer@2( lap 99@2( )4... )4...");
}

static void overlapping_spans_get_tracks_of_their_own(void)
{
    lapwing_timeline_start(0);
    lapwing_stat *stat = lapwing_stat_get(NULL, "span");
    int64_t zero = lapwing_now_ns();
    for (int64_t i = 0; i < 1000; i++)
        lapwing_stat_add_interval(stat, zero + 10 * i, zero + 10 * i + 35);
    play_own();
    for (size_t i = 0; i < seen_count; i++)
        assert_in_range(seen[i].track.id, 3, 6);
    for (int i = 0; i < 1000; i++) {
        int64_t start = zero + (int64_t)random_below(10000);
        lapwing_stat_add_interval(stat, start, start + (int64_t)random_below(100));
    }
    play_own();
    assert_int_equal(outcome.events, 2000);
}

static void call_once_by_name(void)
{
    pthread_setname_np(pthread_self(), "brief");
    call("job", 1);
}

static void exited_threads_keep_their_events_and_share_chunks(void)
{
    set_setting("LAPWING_KEEP_THREADS", "2");
    lapwing_timeline_start(SMALL_RING);
    for (int i = 0; i < 300; i++)
        run_thread(call_once_by_name);
    play_own();
    assert_warnings("");
    assert_int_equal(outcome.events, 300);
#ifndef _WIN32 /* It gives the next thread the same id. */
    for (size_t i = 2; i < seen_count; i += 2)
        assert_int_not_equal(seen[i].track.thread_id, seen[i - 2].track.thread_id);
#endif

    for (int i = 0; i < 700; i++)
        run_thread(call_once_by_name);
    play_own();
    assert_true(profile()->timeline.lost > 0);
    assert_int_equal(outcome.events + profile()->timeline.lost, 1000);
}

static void child_of_a_fork(void)
{
    call("child", 2);
    play_own();
    assert_stream("child@0( )2");
}

static void forking_program(void)
{
    lapwing_timeline_start(0);
    LAPWING_SCOPE("around");
    call("before", 1);
    await_child(start_child(child_of_a_fork));
    spend(4);
}

static void a_fork_repeats_nothing_and_shares_the_axis(void)
{
    record_program(forking_program);
    play((struct lw_timeline_reader){.profile = profile(), .window = LW_WHOLE_WINDOW});
    assert_stream("around@0( before@0( )1 child@1( )3 )5");
    assert_int_not_equal(seen[0].track.pid, seen[3].track.pid);
}

static void overwrite_half(void)
{
    call_often(SMALL_RING / 16 / 2);
}

static void events_overwritten_during_a_reading_are_named(void)
{
    lapwing_timeline_start(SMALL_RING);
    call_often(SMALL_RING / 16 * 3 / 4);
    capture();
    int64_t ended = scope("often").total_ns;
    after_first_moment = overwrite_half;
    play_own();
    assert_true(outcome.overtaken);
    assert_contains(seen[0].title, "overwritten");
    assert_in_range(outcome.events, 1000, SMALL_RING / 16 / 2);
    assert_int_equal(seen[0].moment.end, ended - 10 * (int64_t)(outcome.events - 1));
    assert_int_equal(seen[seen_count - 1].moment.time, ended);
}

static void a_crowded_tick_is_cut_and_stays_balanced(void)
{
    lapwing_timeline_start(0);
    LAPWING_BEGIN("outer");
    spend(1);
    for (int i = 0; i < 140000; i++) {
        LAPWING_SCOPE("nothing");
    }
    LAPWING_END();
    play_own();
    assert_true(outcome.crowded > 0);
    assert_int_equal(outcome.events + outcome.crowded, 140001);
}

static atomic_bool stopping;

static void record_until_stopped(void)
{
    for (uint64_t pass = 0; !stopping; pass++) {
        LAPWING_LAP("pass", pass);
        LAPWING_SCOPE("work");
        LAPWING_COUNTER("passes", (double)pass);
    }
}

static void come_and_go_until_stopped(void)
{
    while (!stopping)
        run_thread(call_once_by_name);
}

static void it_is_saved_while_threads_record(void)
{
    lapwing_timeline_start((size_t)4 * SMALL_RING);
    pthread_t threads[] = {start_thread(record_until_stopped),
                           start_thread(come_and_go_until_stopped)};
    for (int round = 0; round < 20; round++) {
        play_own();
        assert_false(outcome.damaged);
        assert_int_equal(lapwing_timeline_save("trace", round % 2 ? LAPWING_FORMAT_CHROME
                                                                  : LAPWING_FORMAT_PERFETTO),
                         0);
        if (round % 5 == 0)
            lapwing_timeline_clear();
    }
    stopping = true;
    for (size_t i = 0; i < LENGTH(threads); i++)
        join_thread(threads[i]);
}

static struct stat status_of(const char *path)
{
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status;
}

static void saving_keeps_events_links_modes_and_errno(void)
{
    lapwing_timeline_start(0);
    call("one", 1);
    errno = EDOM;
    assert_int_equal(lapwing_timeline_save("trace", LAPWING_FORMAT_CHROME), 0);
    assert_int_equal(errno, EDOM);
    off_t first_size = status_of("trace").st_size;
    assert_int_equal(chmod("trace", 0640) | symlink("trace", "link"), 0);
    call("two", 1);
    assert_int_equal(lapwing_timeline_save("link", LAPWING_FORMAT_CHROME), 0);
    assert_true(S_ISLNK(status_of("link").st_mode));
    assert_true(status_of("trace").st_size > first_size);
    assert_int_equal(status_of("trace").st_mode & 0777, 0640);

    assert_int_equal(lapwing_timeline_save("no/trace", LAPWING_FORMAT_CHROME), LAPWING_ERROR_IO);
    assert_int_equal(errno, ENOENT);
    assert_int_equal(lapwing_timeline_save(".", LAPWING_FORMAT_CHROME), LAPWING_ERROR_IO);
    assert_int_equal(errno, EISDIR);
    assert_int_equal(lapwing_timeline_save("trace", LAPWING_FORMAT_TEXT), LAPWING_ERROR_ARGUMENT);
    assert_int_equal(lapwing_timeline_save(NULL, LAPWING_FORMAT_CHROME), LAPWING_ERROR_ARGUMENT);
}

static void open_and_close_pipe(void)
{
    fclose(fopen("pipe", "re"));
}

static void a_closed_pipe_is_an_error_and_no_signal(void)
{
    lapwing_timeline_start(0);
    call_often(50000); /* More than a pipe holds. */
    assert_int_equal(mkfifo("pipe", 0600), 0);
    pthread_t reader = start_thread(open_and_close_pipe);
    assert_int_equal(lapwing_timeline_save("pipe", LAPWING_FORMAT_CHROME), LAPWING_ERROR_IO);
    assert_int_equal(errno, EPIPE);
    join_thread(reader);
    assert_true(S_ISFIFO(status_of("pipe").st_mode));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(events_of_no_length_keep_their_place),
        FAKE_CLOCK_TEST(it_starts_stops_and_clears_more_than_once),
        FAKE_CLOCK_TEST(long_scopes_and_laps_keep_their_lengths),
        FAKE_CLOCK_TEST(the_newest_events_win_and_loss_is_exact),
        FAKE_CLOCK_TEST(new_chunks_do_not_wait_for_the_store),
        REAL_CLOCK_TEST(threads_lose_nothing_until_the_ring_is_full),
        BOTH_CLOCKS_TEST(loss_counts_only_what_followed_a_clear),
        FAKE_CLOCK_TEST(open_scopes_last_until_now),
        FAKE_CLOCK_TEST(overlapping_spans_get_tracks_of_their_own),
        BOTH_CLOCKS_TEST(exited_threads_keep_their_events_and_share_chunks),
        FAKE_CLOCK_TEST(a_fork_repeats_nothing_and_shares_the_axis),
        FAKE_CLOCK_TEST(events_overwritten_during_a_reading_are_named),
        FAKE_CLOCK_TEST(a_crowded_tick_is_cut_and_stays_balanced),
        REAL_CLOCK_TEST(it_is_saved_while_threads_record),
        FAKE_CLOCK_TEST(saving_keeps_events_links_modes_and_errno),
        FAKE_CLOCK_TEST(a_closed_pipe_is_an_error_and_no_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
