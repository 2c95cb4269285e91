/* Names that are made at run time: which keep a row, which share one, and what that costs. */
#include "support/stats.h"

#include "record/name_pattern.h"

#include <stdio.h>

enum {
    LIMIT = 10000,
    FLOOD = 48000
};

static const char *numbered(const char *word, int number)
{
    static _Thread_local char name[32];
    snprintf(name, sizeof name, "%s %d", word, number);
    return name;
}

static void call(const char *name)
{
    LAPWING_SCOPE_DYNAMIC(name);
    spend(10);
}

static void assert_small(void)
{
    assert_true(profile()->processes[0].recording_bytes < 14 * MEBIBYTE);
}

static void check_pattern(const char *name, enum lw_likeness likeness, const char *expected)
{
    struct lw_name_patterns patterns;
    lw_name_patterns_find(&patterns, name);
    assert_string_equal(patterns.id[likeness] ? lw_name_patterns_merged(&patterns, likeness) : "",
                        expected);
}

static void patterns_have_a_star_for_what_varies(void)
{
    static const char *const cases[][3] = {
        {"step 4711", "step * (merged)", "step * (merged)"},
        {"layer12.conv2d", "layer*.conv*d (merged)", "layer* (merged)"},
        {"GET /u/17/posts", "GET /u/*/posts (merged)", "GET * (merged)"},
        {"job deadbeef", "job * (merged)", "job * (merged)"},
        {"at 0xab", "at * (merged)", "at * (merged)"},
        {"abcdefab-face-4d4b-a1b2-0123456789ab", "* (merged)", ""},
        {"from 10.0.0.7:8080", "from * (merged)", "from * (merged)"},
        {"/users/alice", "", "/users/* (merged)"},
        {"face", "", ""},
        {"", "", ""}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        check_pattern(cases[i][0], LW_ALIKE_BUT_FOR_IDS, cases[i][1]);
        check_pattern(cases[i][0], LW_ALIKE_FIRST_WORD, cases[i][2]);
        check_pattern(cases[i][0], LW_ALIKE_IN_FORM, "* (merged)");
    }
}

static void any_bytes_give_a_pattern_that_fits(void)
{
    static const char bytes[] = "a0f-.:*x \xe2\x82\xac";
    for (int round = 0; round < 20000; round++) {
        char name[600] = "";
        for (size_t i = random_below(sizeof name); i-- > 0;)
            name[i] = bytes[random_below(sizeof bytes - 1)];
        struct lw_name_patterns patterns;
        lw_name_patterns_find(&patterns, name);
        enum lw_likeness likeness = (enum lw_likeness)random_below(LW_LIKENESSES);
        assert_true(strlen(lw_name_patterns_merged(&patterns, likeness)) < LW_MERGED_NAME_BYTES);
    }
}

static void train(int steps)
{
    for (int step = 0; step < steps; step++) {
        LAPWING_SCOPE_DYNAMIC(numbered("step", step));
        call("forward");
        LAPWING_SCOPE("backward");
        spend(5);
    }
}

static void steps_merge_and_their_figures_stay_exact(void)
{
    train(FLOOD);
    call("checkpoint");
    call("step 7");
    capture();
    uint64_t merged = scope("step * (merged)").count;
    assert_in_range(FLOOD - merged, LIMIT / 3, LIMIT / 3 + 2);
    assert_int_equal(scope("step * (merged)/forward").count, merged);
    assert_int_equal(scope("step 7").count, 2);
    assert_int_equal(scope("checkpoint").count, 1);
    assert_int_equal(flat("backward").count, FLOOD);
    if (clock_is_fake()) {
        assert_int_equal(scope("step * (merged)").total_ns, 15 * merged);
        assert_int_equal(flat("forward").total_ns, 10 * FLOOD);
    }
    assert_warnings("merged_names");
    assert_small();
}

static void call_fixed_names(void)
{
    for (int i = 0; i < LIMIT; i++)
        call(numbered("layer", i));
}

static void the_stated_number_is_kept_however_many_threads_use_it(void)
{
    call_fixed_names();
    run_thread(call_fixed_names);
    assert_int_equal(capture()->scope_count, LIMIT);
    assert_warnings("");
    call(numbered("layer", LIMIT));
    capture();
    assert_int_equal(scope("layer * (merged)").count, 1);
}

static void literal_names_never_merge(void)
{
    set_setting("LAPWING_MAX_NAMES", "1");
    call("step 1");
    call("step 2");
    LAPWING_BEGIN("step 3");
    LAPWING_NEXT("step 4");
    LAPWING_NEXT(numbered("step", 5));
    LAPWING_END();
    {
        LAPWING_LAP(numbered("pass", 1), 1);
    }
    capture();
    assert_tree("step 1:1 step * (merged):2 step 3:1 step 4:1 * (merged):1");
}

static void the_numbered_children_of_merged_steps_stay_apart(void)
{
    for (int step = 0; step < 40; step++) {
        LAPWING_SCOPE_DYNAMIC(numbered("step", step));
        for (int layer = 0; layer < 2000; layer++)
            call(numbered("layer", layer));
    }
    capture();
    assert_true(has_scope("step * (merged)/layer 1999"));
    assert_int_equal(flat("layer 1999").count, 40);
    assert_small();
}

static void run_epochs(int epochs, int steps)
{
    for (int epoch = 0; epoch < epochs; epoch++) {
        LAPWING_SCOPE_DYNAMIC(numbered("epoch", epoch));
        train(steps);
    }
    call("checkpoint");
    capture();
    assert_int_equal(flat("forward").count, epochs * steps);
    assert_int_equal(scope("checkpoint").count, 1);
    assert_small();
}

static void a_few_long_epochs_keep_their_rows(void)
{
    run_epochs(10, 6000);
    assert_true(has_scope("epoch 9/step * (merged)"));
}

static void many_short_epochs_merge(void)
{
    run_epochs(30, 3000);
    assert_true(has_scope("epoch * (merged)/step 2999"));
}

static uint64_t outermost_calls(void)
{
    uint64_t calls = 0;
    for (size_t i = 0; i < profile()->scope_count; i++)
        calls += profile()->scopes[i].depth ? 0 : profile()->scopes[i].time.count;
    return calls;
}

static void flood(void (*make_name)(char name[64]))
{
    for (int i = 0; i < FLOOD; i++) {
        char name[64];
        make_name(name);
        call(name);
    }
    call("checkpoint");
    capture();
    assert_int_equal(outermost_calls(), FLOOD + 1);
    assert_int_equal(scope("checkpoint").count, 1);
    assert_true(profile()->scope_count < 4 * LIMIT);
    assert_small();
}

static void spell(char *to, size_t length, const char *alphabet)
{
    for (size_t i = 0; i < length; i++)
        to[i] = alphabet[random_below(strlen(alphabet))];
    to[length] = '\0';
}

#define LETTERS "abcdefghijklmnopqrstuvwxyz"

static void make_uuid(char name[64])
{
    spell(name, 36, "0123456789abcdef");
    name[8] = name[13] = name[18] = name[23] = '-';
}

static void make_user(char name[64])
{
    spell(name, 10, LETTERS);
    memcpy(name, "user ", 5); /* NOLINT(bugprone-not-null-terminated-result) */
}

static void make_token(char name[64])
{
    spell(name, 12 + random_below(30), LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
}

static void make_words(char name[64])
{
    spell(name, 12 + random_below(40), LETTERS "     1");
}

static void uuids_merge(void)
{
    flood(make_uuid);
    assert_true(scope("* (merged)").count >= FLOOD - LIMIT - 10);
}

static void names_with_one_first_word_merge(void)
{
    flood(make_user);
    assert_true(scope("user * (merged)").count >= FLOOD - LIMIT - 1000);
}

static void random_tokens_merge(void)
{
    flood(make_token);
}

static void random_words_merge(void)
{
    flood(make_words);
}

static void serve_requests(void)
{
    static int number;
    for (int i = 0; i < 10; i++)
        call(numbered("request", number++));
}

static void threads_share_the_number(void)
{
    set_setting("LAPWING_MAX_NAMES", "100");
    set_setting("LAPWING_KEEP_THREADS", "2");
    for (int i = 0; i < 50; i++)
        run_thread(serve_requests);
    assert_int_equal(capture()->scope_count, 101);
    assert_int_equal(scope("request * (merged)").count, 400);
}

static void timers_instants_and_labels_are_bounded_through_resets(void)
{
    set_setting("LAPWING_TIMELINE", "64K");
    set_setting("LAPWING_MAX_NAMES", "2000");
    double settled = 0;
    for (int i = 0; i < FLOOD; i++) {
        LAPWING_SCOPE_WITH(numbered("request", i), LAPWING_IN_SET("server"));
        LAPWING_INSTANT(numbered("event", i));
        if (i % 3000 == 0)
            lapwing_reset();
        if (i == FLOOD / 3)
            settled = capture()->processes[0].recording_bytes;
    }
    assert_int_equal(read_stat("server", "request * (merged)").count, 3000);
    assert_int_equal(scope(numbered("request", FLOOD - 2000)).count, 1);
    assert_near(profile()->processes[0].recording_bytes, settled, 0);
}

static void phases_merge_as_their_scopes_do(void)
{
    set_setting("LAPWING_MAX_NAMES", "3");
    for (int i = 0; i < 10; i++) {
        LAPWING_PHASE(numbered("epoch", i));
    }
    assert_int_equal(capture()->phase_count, 4);
    assert_string_equal(profile()->phases[3].name, "epoch * (merged)");
    assert_int_equal(profile()->phases[3].runs, 7);
    assert_int_equal(scope("epoch * (merged)").count, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(patterns_have_a_star_for_what_varies),
        REAL_CLOCK_TEST(any_bytes_give_a_pattern_that_fits),
        BOTH_CLOCKS_TEST(steps_merge_and_their_figures_stay_exact),
        REAL_CLOCK_TEST(the_stated_number_is_kept_however_many_threads_use_it),
        BOTH_CLOCKS_TEST(literal_names_never_merge),
        FAKE_CLOCK_TEST(the_numbered_children_of_merged_steps_stay_apart),
        FAKE_CLOCK_TEST(a_few_long_epochs_keep_their_rows),
        FAKE_CLOCK_TEST(many_short_epochs_merge),
        FAKE_CLOCK_TEST(uuids_merge),
        FAKE_CLOCK_TEST(names_with_one_first_word_merge),
        FAKE_CLOCK_TEST(random_tokens_merge),
        FAKE_CLOCK_TEST(random_words_merge),
        REAL_CLOCK_TEST(threads_share_the_number),
        FAKE_CLOCK_TEST(timers_instants_and_labels_are_bounded_through_resets),
        REAL_CLOCK_TEST(phases_merge_as_their_scopes_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
