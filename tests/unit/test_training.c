/* The steps that the PyTorch adapter finds, on a fake clock. */
#include "support/loads.h"
#include "support/support.h"

#include "adapters/torch/steps.h"
#include "stats/trend.h"

#include <math.h>
#include <sys/mman.h>

enum {
    MODEL = 11,
    OTHER_MODEL,
    THIRD_MODEL,
    OPTIMIZER,
    OTHER_OPTIMIZER
};

static void spend_in(enum lw_step_part part, int64_t ms)
{
    spend(ms * MILLISECOND);
    steps_leave(part);
}

static void wait_for_data(int64_t ms)
{
    spend_in(steps_enter(LW_STEP_DATA), ms);
}

static void forward(uint64_t model, int64_t ms)
{
    spend_in(steps_enter_module(model, (struct steps_pass){.has_gradients = true}), ms);
}

static void evaluate(uint64_t model, int64_t ms)
{
    spend_in(steps_enter_module(model, (struct steps_pass){.is_evaluation = true}), ms);
}

static void backward(int64_t ms)
{
    spend_in(steps_enter(LW_STEP_BACKWARD), ms);
}

static void optimise(uint64_t optimizer, int64_t ms)
{
    spend_in(steps_enter_optimizer(optimizer), ms);
}

/* 10 ms besides the data. */
static void train(uint64_t model, uint64_t optimizer, int64_t data_ms)
{
    wait_for_data(data_ms);
    forward(model, 3);
    backward(5);
    optimise(optimizer, 2);
}

static const struct lw_training *training(uint64_t steps, int64_t first_ms, int64_t mean_ms)
{
    const struct lw_training *found = &capture()->training;
    assert_int_equal(found->steps, steps);
    assert_int_equal(llround(found->first_ns), first_ms * MILLISECOND);
    assert_int_equal(llround(found->mean_ns), mean_ms * MILLISECOND);
    return found;
}

#define assert_share(found, part, expected) assert_near((found)->shares[part], expected, 1e-9)

static void a_step_is_split_and_the_first_is_apart(void)
{
    spend(5 * SECOND);
    train(MODEL, OPTIMIZER, 90);
    for (int i = 0; i < 20; i++) {
        spend(4 * MILLISECOND);
        train(MODEL, OPTIMIZER, 6);
    }
    const struct lw_training *found = training(21, 100, 20);
    assert_int_equal(found->ends_with, LW_STEP_ENDS_WITH_OPTIMIZER);
    assert_int_equal(llround(found->p50_ns), 20 * MILLISECOND);
    assert_share(found, LW_STEP_DATA, 0.3);
    assert_share(found, LW_STEP_FORWARD, 0.15);
    assert_share(found, LW_STEP_BACKWARD, 0.25);
    assert_share(found, LW_STEP_OPTIMIZER, 0.1);
    assert_share(found, LW_STEP_OTHER, 0.2);
    assert_int_equal(found->stalls + found->evaluations, 0);
}

static void one_step_has_no_median(void)
{
    train(MODEL, OPTIMIZER, 0);
    assert_int_equal(capture()->training.steps, 1);
    assert_true(isnan(profile()->training.p50_ns) && isnan(profile()->training.rss_growth));
}

static void accumulated_gradients_are_one_step(void)
{
    for (int i = 1; i <= 12; i++) {
        forward(MODEL, 3);
        backward(5);
        if (i % 4 == 0)
            optimise(OPTIMIZER, 2);
    }
    training(3, 34, 34);
}

static void two_optimizers_take_turns_in_one_step(void)
{
    for (int i = 0; i < 5; i++) {
        train(MODEL, OPTIMIZER, 1);
        train(OTHER_MODEL, OTHER_OPTIMIZER, 0);
    }
    training(5, 21, 21);
}

static void a_new_optimizer_takes_over(void)
{
    for (int i = 0; i < 10; i++)
        train(MODEL, i < 4 ? OPTIMIZER : OTHER_OPTIMIZER, 0);
    training(10, 10, 10);
}

static void a_hundred_layers_called_one_by_one_are_one_step(void)
{
    for (uint64_t i = 0; i < 300; i++)
        evaluate(1 + i % 100, 1);
    training(3, 100, 100);
}

static void passes_inside_the_optimizer_are_not_its_time(void)
{
    for (int i = 0; i < 3; i++) {
        enum lw_step_part part = steps_enter_optimizer(OPTIMIZER);
        spend(4 * MILLISECOND);
        forward(MODEL, 3);
        spend(2 * MILLISECOND); /* The loss. */
        backward(5);
        optimise(OTHER_OPTIMIZER, 1);
        backward(4); /* As L-BFGS does. */
        spend_in(part, 1);
    }
    const struct lw_training *found = training(3, 20, 20);
    assert_share(found, LW_STEP_OTHER, 0.2);
    assert_share(found, LW_STEP_FORWARD, 0.25);
    assert_share(found, LW_STEP_BACKWARD, 0.45);
    assert_share(found, LW_STEP_OPTIMIZER, 0.1);
}

static void a_wait_in_backward_is_communication(void)
{
    spend_in(steps_enter(LW_STEP_COMMUNICATION), 500);
    for (int i = 0; i < 3; i++) {
        forward(MODEL, 1);
        enum lw_step_part part = steps_enter(LW_STEP_BACKWARD);
        spend_in(steps_enter(LW_STEP_COMMUNICATION), 7);
        spend_in(part, 2);
    }
    const struct lw_training *found = training(3, 10, 10);
    assert_int_equal(found->ends_with, LW_STEP_ENDS_WITH_BACKWARD);
    assert_share(found, LW_STEP_COMMUNICATION, 0.7);
}

static void validation_is_in_no_step(void)
{
    for (int epoch = 0; epoch < 3; epoch++) {
        for (int i = 0; i < 4; i++) {
            wait_for_data(5);
            evaluate(MODEL, 2);
        }
        for (int i = 0; i < 5; i++)
            train(MODEL, OPTIMIZER, 1);
    }
    evaluate(OTHER_MODEL, 4); /* An average of the weights, after the last step. */
    const struct lw_training *found = training(15, 11, 11);
    assert_int_equal(found->evaluations, 9);
    assert_int_equal(llround(found->evaluation_ns), 60 * MILLISECOND);
}

static void labelling_each_batch_is_part_of_the_step(void)
{
    for (int i = 0; i < 6; i++) {
        wait_for_data(88);
        evaluate(MODEL, 2);
        train(MODEL, OPTIMIZER, 0);
    }
    const struct lw_training *found = training(6, 100, 100);
    assert_share(found, LW_STEP_DATA, 0.88);
    assert_int_equal(found->evaluations, 0);
}

static void infer_from_slow_data(void)
{
    for (int i = 0; i < 30; i++) {
        wait_for_data(49);
        evaluate(MODEL, 1);
    }
}

static void one_gradient_does_not_make_inference_training(void)
{
    infer_from_slow_data();
    forward(MODEL, 1);
    backward(1);
    assert_int_equal(capture()->training.ends_with, LW_STEP_ENDS_WITH_FORWARD);
    assert_near(profile()->training.p50_ns, 50 * MILLISECOND, 0.02);
}

static void long_inference_after_a_little_training_leads(void)
{
    for (int i = 0; i < 5; i++)
        train(MODEL, OPTIMIZER, 0);
    infer_from_slow_data();
    assert_share(training(31, 3, 50), LW_STEP_DATA, 0.98);
}

static void a_teacher_is_part_of_the_step(void)
{
    for (int i = 0; i < 4; i++) {
        evaluate(OTHER_MODEL, 10);
        train(MODEL, OPTIMIZER, 0);
    }
    assert_share(training(4, 20, 20), LW_STEP_FORWARD, 0.65);
}

static void two_frozen_models_are_part_of_the_first_step_too(void)
{
    for (int i = 0; i < 4; i++) {
        evaluate(OTHER_MODEL, 10);
        evaluate(THIRD_MODEL, 20);
        train(MODEL, OPTIMIZER, 0);
    }
    assert_int_equal(training(4, 40, 40)->evaluations, 0);
}

static void validation_is_found_beside_a_teacher_of_many_batches(void)
{
    for (int step = 1; step <= 9; step++) {
        for (int batch = 0; batch < 8; batch++) {
            evaluate(OTHER_MODEL, 1);
            evaluate(OTHER_MODEL, 1);
            forward(MODEL, 3);
            backward(5);
        }
        optimise(OPTIMIZER, 2);
        for (int i = 0; step % 3 == 0 && i < 10; i++)
            evaluate(MODEL, 30);
    }
    assert_int_equal(llround(training(9, 82, 82)->evaluation_ns), 900 * MILLISECOND);
}

static void rollouts_of_any_length_are_part_of_the_step(void)
{
    const int lengths[] = {4, 2, 12, 1, 25};
    for (size_t step = 0; step < LENGTH(lengths); step++) {
        for (int i = 0; i < lengths[step]; i++)
            evaluate(MODEL, 5);
        train(MODEL, OPTIMIZER, 0);
    }
    assert_int_equal(training(5, 30, 60)->evaluations, 0);
}

static void a_checkpoint_before_validation_is_a_long_step(void)
{
    for (int step = 1; step <= 40; step++) {
        train(MODEL, OPTIMIZER, 0);
        spend(step == 20 ? 990 * MILLISECOND : 0);
        for (int i = 0; step == 20 && i < 4; i++) {
            wait_for_data(3);
            evaluate(MODEL, 2);
            spend(i < 3 ? MILLISECOND : 0);
        }
    }
    const struct lw_training *found = training(40, 10, 10);
    assert_int_equal(llround(found->evaluation_ns), 23 * MILLISECOND);
    assert_int_equal(llround(found->stall_ns), SECOND);
    assert_int_equal(found->stall_part, LW_STEP_OTHER);
}

static void a_pause_after_training_is_not_inference(void)
{
    for (int i = 0; i < 5; i++)
        train(MODEL, OPTIMIZER, 0);
    spend(3 * SECOND);
    for (int i = 0; i < 25; i++)
        evaluate(MODEL, 2);
    assert_int_equal(llround(training(5, 10, 10)->evaluation_ns), 50 * MILLISECOND);
}

static void inference_has_a_step_for_each_turn_of_its_models(void)
{
    for (int i = 0; i < 6; i++) {
        spend_in(steps_enter_module(0, (struct steps_pass){0}), 1);
        evaluate(MODEL, 4);
        evaluate(OTHER_MODEL, 5);
    }
    const struct lw_training *found = training(6, 9, 10);
    assert_int_equal(found->ends_with, LW_STEP_ENDS_WITH_FORWARD);
    assert_share(found, LW_STEP_FORWARD, 0.9);
}

static void serve_request(void)
{
    evaluate(MODEL, 4);
}

static void threads_that_run_one_model_share_their_steps(void)
{
    for (int i = 0; i < 40; i++)
        run_thread(serve_request);
    training(40, 4, 4);
}

static void reading_the_data_beforehand_is_in_no_step(void)
{
    spend_in(steps_enter_loader(), 1);
    wait_for_data(900);
    spend_in(steps_enter_loader(), 7);
    train(MODEL, OPTIMIZER, 0);
    spend_in(steps_enter_loader(), 2);
    train(MODEL, OPTIMIZER, 0);
    training(2, 17, 12);
}

static void a_rare_long_step_is_set_apart(void)
{
    for (int i = 0; i < 40; i++)
        train(MODEL, OPTIMIZER, i == 20 ? 990 : 0);
    const struct lw_training *found = training(40, 10, 10);
    assert_int_equal(found->stalls, 1);
    assert_int_equal(llround(found->stall_ns), SECOND);
    assert_int_equal(found->stall_part, LW_STEP_DATA);
}

static void a_wait_for_workers_every_few_steps_is_steady(void)
{
    for (int i = 0; i <= 160; i++)
        train(MODEL, OPTIMIZER, i % 16 == 1 ? 1440 : 0);
    const struct lw_training *found = training(161, 10, 100);
    assert_near(found->p50_ns, 10 * MILLISECOND, 0.02);
    assert_share(found, LW_STEP_DATA, 0.9);
}

static void run_rank(void)
{
    const char *rank = getenv("RANK");
    bool is_late = rank && strcmp(rank, "1") == 0;
    for (int i = 0; i < 6; i++) {
        spend_in(steps_enter(is_late ? LW_STEP_DATA : LW_STEP_COMMUNICATION), 90);
        train(MODEL, OPTIMIZER, 0);
    }
    if (!is_late)
        evaluate(MODEL, 7);
}

static void ranks_are_pooled_and_odd_ones_named(void)
{
    set_setting("WORLD_SIZE", "2");
    for (const char *const *rank = (const char *const[]){"0", "1", NULL}; *rank; rank++) {
        set_setting("RANK", *rank);
        record_program(run_rank);
    }
    const struct lw_training *found = &profile()->training;
    assert_int_equal(found->steps, 6);
    assert_share(found, LW_STEP_COMMUNICATION, 0.45);
    assert_int_equal(found->unhindered_rank, 1);
    assert_int_equal(found->evaluation_rank, 0);
}

static void train_and_keep(int steps, int keeping_steps, int sharing)
{
    for (int i = 0; i < steps; i++) {
        if (i < keeping_steps)
            hold(MEBIBYTE, sharing);
        train(MODEL, OPTIMIZER, 0);
    }
}

static void a_leak_is_measured_after_its_readings_are_thinned(void)
{
    train_and_keep(150, 150, MAP_PRIVATE);
    assert_true(capture()->training.memory_grows);
    assert_near(profile()->training.rss_growth, MEBIBYTE, SANITIZED ? 0.5 : 0.05);
}

static void a_leak_of_shared_memory_counts(void)
{
    train_and_keep(40, 40, MAP_SHARED);
    assert_true(capture()->training.memory_grows);
}

static void growth_that_stops_is_no_leak(void)
{
    train_and_keep(60, 25, MAP_PRIVATE);
    assert_false(capture()->training.memory_grows);
}

static void a_trend_ignores_a_wild_value(void)
{
    const double x[] = {1, 2, 3, 4, 5, 6}, y[] = {2, 4, 900, 8, 10, 12};
    assert_near(lw_trend_of(x, y, LENGTH(x)).slope, 2, 1e-12);
    assert_near(lw_trend_of(x, y, LENGTH(x)).rising_share, 0.8, 1e-12);
    assert_true(isnan(lw_trend_of(x, y, 1).slope));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(a_step_is_split_and_the_first_is_apart),
        FAKE_CLOCK_TEST(one_step_has_no_median),
        FAKE_CLOCK_TEST(accumulated_gradients_are_one_step),
        FAKE_CLOCK_TEST(two_optimizers_take_turns_in_one_step),
        FAKE_CLOCK_TEST(a_new_optimizer_takes_over),
        FAKE_CLOCK_TEST(a_hundred_layers_called_one_by_one_are_one_step),
        FAKE_CLOCK_TEST(passes_inside_the_optimizer_are_not_its_time),
        FAKE_CLOCK_TEST(a_wait_in_backward_is_communication),
        FAKE_CLOCK_TEST(validation_is_in_no_step),
        FAKE_CLOCK_TEST(labelling_each_batch_is_part_of_the_step),
        FAKE_CLOCK_TEST(one_gradient_does_not_make_inference_training),
        FAKE_CLOCK_TEST(long_inference_after_a_little_training_leads),
        FAKE_CLOCK_TEST(a_teacher_is_part_of_the_step),
        FAKE_CLOCK_TEST(two_frozen_models_are_part_of_the_first_step_too),
        FAKE_CLOCK_TEST(validation_is_found_beside_a_teacher_of_many_batches),
        FAKE_CLOCK_TEST(rollouts_of_any_length_are_part_of_the_step),
        FAKE_CLOCK_TEST(a_checkpoint_before_validation_is_a_long_step),
        FAKE_CLOCK_TEST(a_pause_after_training_is_not_inference),
        FAKE_CLOCK_TEST(inference_has_a_step_for_each_turn_of_its_models),
        FAKE_CLOCK_TEST(threads_that_run_one_model_share_their_steps),
        FAKE_CLOCK_TEST(reading_the_data_beforehand_is_in_no_step),
        FAKE_CLOCK_TEST(a_rare_long_step_is_set_apart),
        FAKE_CLOCK_TEST(a_wait_for_workers_every_few_steps_is_steady),
        FAKE_CLOCK_TEST(ranks_are_pooled_and_odd_ones_named),
        FAKE_CLOCK_TEST(a_leak_is_measured_after_its_readings_are_thinned),
        FAKE_CLOCK_TEST(a_leak_of_shared_memory_counts),
        FAKE_CLOCK_TEST(growth_that_stops_is_no_leak),
        FAKE_CLOCK_TEST(a_trend_ignores_a_wild_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
