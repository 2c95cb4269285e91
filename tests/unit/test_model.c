/* Plays random macro sequences, misuse included, against a plain model of the call tree.
 * Each sequence is repeated, so that the recorder's guesses come true and its fast paths run. */
#include "support/support.h"

enum {
    NAMES = 4,
    MAX_DEPTH = 4,
    PATHS = (NAMES + 1) * (NAMES + 1) * (NAMES + 1) * (NAMES + 1),
    STEPS = 24
};

enum action {
    SCOPE,
    DYNAMIC,
    SAMPLED,
    LEAVE_BLOCK,
    BEGIN,
    NEXT,
    END,
    COUNT,
    ACTIONS
};

static struct step {
    enum action action;
    int name;
} steps[STEPS];

/* A path is a number whose digits are its names, from 1. */
static struct {
    struct {
        uint64_t count, open;
        int64_t total_ns;
        bool sampled;
    } paths[PATHS];
    struct frame {
        int path;
        bool is_block;
        int64_t began;
    } stack[MAX_DEPTH + 1];
    int depth;
    uint64_t stray_ends, counts;
} model;

static void model_open(int name, bool is_block)
{
    int path = model.stack[model.depth].path * (NAMES + 1) + name + 1;
    model.stack[++model.depth] = (struct frame){path, is_block, lapwing_now_ns()};
}

static void model_close(void)
{
    const struct frame *frame = &model.stack[model.depth--];
    model.paths[frame->path].count++;
    model.paths[frame->path].total_ns += lapwing_now_ns() - frame->began;
}

static void model_abandon_below(int depth)
{
    while (model.depth > depth)
        model.paths[model.stack[model.depth--].path].open++;
}

static void model_end(void)
{
    if (model.depth && !model.stack[model.depth].is_block)
        model_close();
    else
        model.stray_ends++;
}

static void model_next(int name)
{
    bool is_block = model.stack[model.depth].is_block;
    if (model.depth)
        model_close();
    else
        model.stray_ends++;
    model_open(name, is_block);
}

static size_t play(size_t at);

static size_t play_inside_block(size_t at)
{
    model_open(steps[at].name, true);
    int depth = model.depth;
    model.paths[model.stack[depth].path].sampled |= steps[at].action == SAMPLED;
    at = play(at + 1);
    model_abandon_below(depth);
    model_close();
    return at;
}

/* A literal has a site of its own, so each name needs its own copy of the code. */
#define DEFINE_PLAYER(name)                       \
    static size_t play_##name(size_t at)          \
    {                                             \
        if (steps[at].action == BEGIN) {          \
            LAPWING_BEGIN(#name);                 \
        } else if (steps[at].action == NEXT) {    \
            LAPWING_NEXT(#name);                  \
        } else if (steps[at].action == SCOPE) {   \
            LAPWING_SCOPE(#name);                 \
            return play_inside_block(at);         \
        } else if (steps[at].action == SAMPLED) { \
            LAPWING_SCOPE_SAMPLED(#name, 3);      \
            return play_inside_block(at);         \
        } else {                                  \
            LAPWING_SCOPE_DYNAMIC(#name);         \
            return play_inside_block(at);         \
        }                                         \
        return at;                                \
    }
DEFINE_PLAYER(a)
DEFINE_PLAYER(b)
DEFINE_PLAYER(c)
DEFINE_PLAYER(d)

/* Returns the last step that it played. */
static size_t play(size_t at)
{
    static size_t (*const players[NAMES])(size_t) = {play_a, play_b, play_c, play_d};
    for (; at < STEPS && steps[at].action != LEAVE_BLOCK; at++) {
        struct step step = steps[at];
        spend((int64_t)random_below(1000));
        if (step.action == END) {
            LAPWING_END();
            model_end();
        } else if (step.action == COUNT) {
            LAPWING_COUNTER("a", 1);
            model.counts++;
        } else if (step.action == NEXT || model.depth < MAX_DEPTH) {
            if (step.action == NEXT)
                model_next(step.name);
            if (step.action == BEGIN)
                model_open(step.name, false);
            at = players[step.name](at);
        }
    }
    return at;
}

static void play_sequences(void)
{
    for (int sequence = 0; sequence < 20; sequence++) {
        for (size_t i = 0; i < STEPS; i++)
            steps[i] = (struct step){(enum action)random_below(ACTIONS), (int)random_below(NAMES)};
        for (int repeat = 0; repeat < 20; repeat++) {
            for (size_t at = 0; at < STEPS; at++)
                at = play(at);
            for (; repeat % 5 && model.depth; model_end())
                LAPWING_END();
        }
    }
    model_abandon_below(0);
}

static void compare_with_model(void)
{
    size_t used = 0;
    for (size_t i = 0; i < PATHS; i++)
        used += model.paths[i].count || model.paths[i].open;
    assert_int_equal(capture()->scope_count, used);
    int paths[MAX_DEPTH + 1] = {0};
    for (size_t i = 0; i < used; i++) {
        const struct lw_scope *found = &profile()->scopes[i];
        assert_in_range(found->depth, 0, MAX_DEPTH - 1);
        int path = paths[found->depth] * (NAMES + 1) + found->name[0] - 'a' + 1;
        paths[found->depth + 1] = path;
        assert_int_equal(found->time.count, model.paths[path].count);
        assert_int_equal(found->open, model.paths[path].open);
        assert_false(found->time.histogram_lost);
        assert_true(model.paths[path].sampled || !found->time.estimated);
        if (clock_is_fake() && !found->time.estimated)
            assert_int_equal(found->time.total, model.paths[path].total_ns);
    }
    assert_int_equal(strtoull(warning("stray_end"), NULL, 10), model.stray_ends);
    assert_int_equal(counter("a")->values.count, model.counts);
}

/* The later threads are folded into one, and reuse each other's memory. */
static void random_sequences_match_the_model(void)
{
    set_setting("LAPWING_KEEP_THREADS", "2");
    for (int i = 0; i < 20; i++) {
        run_thread(play_sequences);
        compare_with_model();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {BOTH_CLOCKS_TEST(random_sequences_match_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
