/* Thinning a timeline: it keeps within its room, and says nothing that did not happen. */
#include "support/support.h"

#include "cli/html/thin.h"
#include "record/recorder.h"
#include "record/store.h"

enum {
    ROOM = 2000,
    CALLS = 20000
};

static struct cli_thin read_within(size_t weight, size_t tracks)
{
    capture();
    lw_recorder_lock_trees();
    struct lw_snapshot *own = lw_snapshot_take_own(lw_header);
    lw_recorder_unlock_trees();
    struct lw_timeline_reader reader = {
        .profile = profile(), .window = LW_WHOLE_WINDOW, .own = own};
    struct cli_thin thin;
    assert_int_equal(cli_thin_read(&thin, &reader, (struct cli_thin_limits){weight, tracks}), 0);
    lw_snapshot_free(own);
    return thin;
}

static const struct cli_thin_track *track_of(const struct cli_thin *thin, enum cli_thin_kind kind)
{
    size_t at = 0;
    while (at < thin->track_count && thin->tracks[at].kind != kind)
        at++;
    assert_true(at < thin->track_count);
    return &thin->tracks[at];
}

static void call(int depth)
{
    static const char *const names[] = {"a", "b", "c"};
    LAPWING_SCOPE_DYNAMIC(names[random_below(depth ? 3 : 1)]);
    spend((int64_t)random_below(random_below(500) ? 3 : 100000) * 50);
    while (depth < 5 && random_below(2))
        call(depth + 1);
}

/* Every figure of a block, against the events themselves. `next` is where each depth has got to. */
static void check_block(const struct cli_thin_block *block, int64_t grain,
                        const struct cli_thin_track *whole, size_t *next)
{
    int64_t busy = 0, longest = 0, start = INT64_MAX, end = 0;
    bool mixed = false;
    for (uint64_t i = 0; i < block->count; i++) {
        while (*next < whole->block_count && whole->blocks[*next].depth != block->depth)
            ++*next;
        assert_true(*next < whole->block_count);
        const struct cli_thin_block *event = &whole->blocks[(*next)++];
        busy += event->busy_ns;
        longest = event->busy_ns > longest ? event->busy_ns : longest;
        start = event->start;
        end = i ? end : event->end;
        mixed |= event->name != block->name;
    }
    assert_int_equal(block->start, start);
    assert_int_equal(block->end, end);
    assert_int_equal(block->busy_ns, busy);
    assert_int_equal(block->longest_ns, longest);
    assert_int_equal(block->mixed, mixed);
    assert_true(block->count == 1 || longest < grain);
}

static void blocks_are_exact_and_nest(void)
{
    assert_int_equal(lapwing_timeline_start(0), 0);
    for (int i = 0; i < CALLS; i++)
        call(0);
    struct cli_thin all = read_within(SIZE_MAX, SIZE_MAX), thin = read_within(ROOM, SIZE_MAX);
    const struct cli_thin_track *whole = all.tracks, *track = thin.tracks;
    assert_int_equal(whole->grain_ns, 0);
    assert_in_range(track->weight, ROOM / 4, ROOM);
    size_t next[8] = {0}, events = 0;
    const struct cli_thin_block *around[8] = {0};
    for (size_t i = 0; i < track->block_count; i++) {
        const struct cli_thin_block *block = around[track->blocks[i].depth] = &track->blocks[i];
        check_block(block, track->grain_ns, whole, &next[block->depth]);
        const struct cli_thin_block *parent = block->depth ? around[block->depth - 1] : block;
        assert_true(parent && parent->start <= block->start && block->end <= parent->end);
        events += block->count;
    }
    assert_int_equal(events, whole->block_count);
    assert_int_equal(thin.left_out, 0);
    cli_thin_free(&all);
    cli_thin_free(&thin);
}

static void be_quiet(void)
{
    for (int i = 0; i < 50; i++) {
        LAPWING_SCOPE("quiet");
        spend(10);
    }
}

static void a_quiet_thread_and_rare_instants_keep_their_detail(void)
{
    assert_int_equal(lapwing_timeline_start(0), 0);
    run_thread(be_quiet);
    for (int i = 0; i < CALLS; i++) {
        LAPWING_SCOPE("busy");
        spend(MICROSECOND);
        if (i < 3)
            LAPWING_INSTANT("rare");
    }
    LAPWING_SCOPE("still open");
    struct cli_thin thin = read_within(ROOM, SIZE_MAX);
    const struct cli_thin_track *busy = track_of(&thin, CLI_THIN_THREAD);
    assert_true(busy->grain_ns > MICROSECOND);
    assert_true(busy->blocks[0].unended && busy->blocks[0].count == 1);
    assert_int_equal(track_of(&thin, CLI_THIN_INSTANTS)->block_count, 3);
    assert_int_equal(thin.tracks[thin.track_count - 1].block_count, 50);
    cli_thin_free(&thin);
}

static void count_with_a_spike(void)
{
    for (int i = 0; i < CALLS; i++) {
        spend(MICROSECOND);
        LAPWING_COUNTER("queue", i == 777 ? 1e6 : i);
    }
}

static void a_counter_keeps_its_extremes_and_its_order(void)
{
    assert_int_equal(lapwing_timeline_start(0), 0);
    count_with_a_spike();
    run_thread(count_with_a_spike);
    struct cli_thin thin = read_within(ROOM, SIZE_MAX);
    const struct cli_thin_track *track = track_of(&thin, CLI_THIN_COUNTER);
    uint64_t values = 0, spikes = 0;
    for (size_t i = 0; i < track->block_count; i++) {
        values += track->blocks[i].count;
        spikes += track->blocks[i].max == 1e6;
        assert_true(i == 0 || track->blocks[i].end < track->blocks[i - 1].start);
    }
    assert_true(track->weight <= ROOM);
    assert_int_equal(values, 2 * CALLS);
    assert_int_equal(spikes, 2);
    assert_true(track->blocks[0].last == CALLS - 1);
    assert_true(track->blocks[track->block_count - 1].min == 0);
    cli_thin_free(&thin);
}

static void what_cannot_fit_is_counted(void)
{
    assert_int_equal(lapwing_timeline_start(0), 0);
    for (int i = 0; i < 10; i++)
        run_thread(be_quiet);
    struct cli_thin few_tracks = read_within(SIZE_MAX, 4), no_room = read_within(6, SIZE_MAX);
    assert_int_equal(few_tracks.track_count, 4);
    assert_int_equal(few_tracks.left_out, 6 * 50);
    uint64_t kept = 0;
    for (size_t i = 0; i < no_room.track_count; i++)
        for (size_t j = 0; j < no_room.tracks[i].block_count; j++)
            kept += no_room.tracks[i].blocks[j].count;
    assert_in_range(no_room.track_count, 1, 4);
    assert_int_equal(kept + no_room.left_out, 10 * 50);
    cli_thin_free(&few_tracks);
    cli_thin_free(&no_room);
}

static void a_phase_says_when_it_ran(void)
{
    LAPWING_INSTANT("start");
    for (int i = 0; i < 3; i++) {
        spend(MILLISECOND);
        LAPWING_PHASE("step");
        spend(2 * MILLISECOND);
    }
    const struct lw_phase_stretch *stretch = capture()->phases[0].stretches;
    int64_t origin = profile()->timeline.origin_wall_ns;
    assert_int_equal(stretch->runs, 3);
    assert_int_equal(stretch->began_wall_ns - origin, MILLISECOND);
    assert_int_equal(stretch->ended_wall_ns - origin, 9 * MILLISECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(blocks_are_exact_and_nest),
        FAKE_CLOCK_TEST(a_quiet_thread_and_rare_instants_keep_their_detail),
        FAKE_CLOCK_TEST(a_counter_keeps_its_extremes_and_its_order),
        FAKE_CLOCK_TEST(what_cannot_fit_is_counted),
        FAKE_CLOCK_TEST(a_phase_says_when_it_ran),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
