#include "profile/merge/trial_warnings.h"

#include "stats/shape.h"

#include <math.h>
#include <string.h>

#define SHORTEST_WATCH_NS 3e8 /* The kernel counts other work in ticks of 10 ms. */
#define BUSY_CORES 0.5
#define BUSY_SHARE 0.25 /* Of the machine. */
#define STOLEN_SHARE 0.05
#define THROTTLED_SHARE 0.01
#define SPINNING_CORES 0.3

enum sign {
    UNSETTLED = 1,
    DRIFT = 2,
    OUTLIERS = 4,
    TWO_MODES = 8,
    SPINNING = 16,
    FAILURES = 32
};

struct review {
    struct lw_builder *builder;
    const struct lw_trial *trial;
    unsigned given;
};

static bool is_first(struct review *review, enum sign sign, bool is_shown)
{
    bool first = is_shown && !(review->given & sign);
    review->given |= is_shown ? sign : 0;
    return first;
}

/* Whole, since %f would follow the host's locale. */
static long percent(double fraction)
{
    return lround(fmin(fabs(fraction), 1e6) * 100);
}

static bool is_of(const struct lw_trial *trial, const char *kind)
{
    return strcmp(trial->kind, kind) == 0;
}

static const char *warmup_remedy(const struct lw_trial *trial)
{
    return is_of(trial, "callbacks") ? "Set a larger `warmup` in the options."
                                     : "Give a larger --warmup.";
}

static void warn_of_shape(struct review *review, const struct lw_candidate *candidate,
                          const struct lw_shape *shape)
{
    struct lw_builder *builder = review->builder;
    const char *name = candidate->label;
    if (is_first(review, UNSETTLED, shape->slow_start > 0))
        lw_builder_warn(builder, "unsettled_warmup",
                        "The first timed runs of \"%.200s\" took at least %ld%% longer than the "
                        "rest, so it had not warmed up. %s",
                        name, percent(shape->slow_start - 1), warmup_remedy(review->trial));
    if (is_first(review, DRIFT, shape->drift > 0))
        lw_builder_warn(builder, "drift",
                        "The last runs of \"%.200s\" took %ld%% %s time than the first%s. Look "
                        "for heat, other work, or state that builds up from run to run.",
                        name, percent(shape->drift - 1), shape->drift > 1 ? "more" : "less",
                        review->trial->candidate_count > 1
                            ? "; the ratio allows for drift that all candidates share"
                            : ", so its interval may be too narrow");
    if (is_first(review, OUTLIERS, shape->outliers > 0))
        lw_builder_warn(builder, "outliers",
                        "%zu of the %zu runs of \"%.200s\" took far longer than the rest. The "
                        "median and any ratio leave them aside. If they are its own doing, look "
                        "at its mean and its longest run; if not, use a quieter machine.",
                        shape->outliers, candidate->runs.count, name);
    if (is_first(review, TWO_MODES, shape->slower_share > 0))
        lw_builder_warn(builder, "two_modes",
                        "\"%.200s\" has two usual times: %ld%% of its runs take %ld%% longer than "
                        "the others, so no one figure describes it. Look for work that only some "
                        "runs do, or pin it to idle cores of one kind with taskset.",
                        name, percent(shape->slower_share),
                        percent(shape->modes[1] / shape->modes[0] - 1));
}

static const char *spinning_remedy(const struct review *review)
{
    if (!is_of(review->trial, "models"))
        return "make its thread pool sleep, as with OMP_WAIT_POLICY=passive";
    return review->builder->tokens.run_count
               ? "use --threads 1"
               : "give ONNX Runtime --session-option session.intra_op.allow_spinning=0";
}

static void warn_of_spinning(struct review *review, const struct lw_candidate *candidate)
{
    double cores = candidate->idle_cpu_ns / candidate->idle_ns;
    if (is_first(review, SPINNING, candidate->idle_ns > 0 && cores > SPINNING_CORES))
        lw_builder_warn(review->builder, "spinning",
                        "Threads of \"%.200s\" used %ld%% of a core while it had no work, so its "
                        "CPU figures include waiting. To see the work alone, %s.",
                        candidate->label, percent(cores), spinning_remedy(review));
}

static void warn_of_failures(struct review *review, const struct lw_candidate *candidate)
{
    if (is_first(review, FAILURES, candidate->failed_runs > 0))
        lw_builder_warn(
            review->builder, "failed_runs",
            "\"%.200s\" failed in %zu of its %zu timed runs, first with status %d. Those are "
            "in its figures. To see its error output, leave out --ignore-failure.",
            candidate->label, candidate->failed_runs, candidate->runs.count,
            candidate->failure_status);
}

static void warn_of_machine(struct lw_builder *builder, const struct lw_trial *trial)
{
    const char *name = trial->name ? trial->name : trial->candidates[0].name;
    if (trial->throttled_share.value > THROTTLED_SHARE)
        lw_builder_warn(builder, "throttled",
                        "A CPU quota held the benchmark of \"%.200s\" back for %ld%% of its time. "
                        "Raise the container's CPU limit, or use fewer threads.",
                        name, percent(fmin(trial->throttled_share.value, 1)));
    if (trial->watched_ns < SHORTEST_WATCH_NS || builder->machine_was_busy)
        return;
    double cpus = trial->machine_cpus;
    bool is_shared = trial->other_cores.value > fmax(BUSY_CORES, BUSY_SHARE * cpus);
    builder->machine_was_busy = is_shared || trial->stolen_cores.value > STOLEN_SHARE * cpus;
    if (is_shared)
        lw_builder_warn(builder, "busy_machine",
                        "Other work used %ld%% of the machine during the benchmark of \"%.200s\", "
                        "so times may be high and intervals wide. Stop that work if you can.",
                        percent(fmin(trial->other_cores.value / cpus, 1)), name);
    else if (builder->machine_was_busy)
        lw_builder_warn(builder, "busy_machine",
                        "The hypervisor took %ld%% of the machine during the benchmark of "
                        "\"%.200s\", so times may be high. Use a machine with dedicated cores.",
                        percent(fmin(trial->stolen_cores.value / cpus, 1)), name);
}

void lw_warn_of_trial(struct lw_builder *builder, const struct lw_trial *trial)
{
    struct review review = {builder, trial, 0};
    for (size_t i = 0; i < trial->candidate_count; i++) {
        const struct lw_candidate *candidate = &trial->candidates[i];
        warn_of_failures(&review, candidate);
        struct lw_shape shape;
        builder->out_of_memory |= !lw_shape_examine(lw_run_observations(&candidate->runs), &shape);
        if (is_first(&review, UNSETTLED, candidate->unsettled))
            lw_builder_warn(builder, "unsettled_warmup",
                            "The times of \"%.200s\" were still falling when the warm-up had used "
                            "its share of the budget. %s",
                            candidate->label, warmup_remedy(trial));
        warn_of_shape(&review, candidate, &shape);
        warn_of_spinning(&review, candidate);
    }
    warn_of_machine(builder, trial);
    if (trial->runs_lost)
        lw_builder_warn(builder, "runs_dropped",
                        "The later runs of \"%.200s\" found no room, so its figures rest on the "
                        "earlier ones. Raise LAPWING_MEMORY_LIMIT.",
                        trial->name ? trial->name : trial->candidates[0].name);
}
