/* The rows of what ran on GPUs: each kernel's time, and each GPU's busy time. Two traces seldom
 * hold as many steps and ranks, so the new side's are brought to the base's amount of work. */
#include "cli/compare/steps.h"

#include "render/sections/kernel_names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define STEP_NAME "ProfilerStep"
#define BUSY_TIME "GPU busy time"
#define SAME_COUNT 0.05   /* A trace may begin or end within a step. */
#define GLARING_RATIO 1.5 /* Worth naming, however little time the kernel has. */

enum {
    NAMING_WIDTH = 80 /* Not the terminal's, since a pattern may be a short name. */
};

/* Two lone GPUs match whatever their numbers, as two ranks' should. */
static const char *device_row_name(const struct cli_reader *reader, const struct lw_device *device)
{
    const struct lapwing_profile *profile = reader->profile;
    int64_t rank = profile->processes[device->process].rank;
    if (profile->device_count == 1)
        return BUSY_TIME;
    if (profile->rank_count > 1 && rank >= 0)
        return cli_keep_formatted(reader->comparison, "rank %" PRId64 " GPU %d busy time", rank,
                                  device->index);
    return cli_keep_formatted(reader->comparison, "GPU %d busy time", device->index);
}

void cli_read_gpu_work(struct cli_reader *reader)
{
    struct cli_comparison *comparison = reader->comparison;
    const struct lapwing_profile *profile = reader->profile;
    comparison->sides[reader->side].device_count = profile->device_count;
    for (size_t i = 0; i < profile->device_count; i++) {
        const struct lw_device *device = &profile->devices[i];
        uint32_t row = cli_place_row(comparison, CLI_ROW_DEVICE, LW_NO_INDEX, NULL,
                                     device_row_name(reader, device));
        cli_read_row(reader, row,
                     &(struct lw_calls){.count = 1, .total = device->busy_ns, .p99 = NAN},
                     (struct lw_repeats){0}, NULL);
    }
    for (size_t i = 0; i < profile->work_count; i++) {
        struct lw_device_work *work = &profile->work[i];
        uint32_t row = cli_place_row(comparison, CLI_ROW_KERNEL, LW_NO_INDEX, NULL, work->name);
        comparison->rows[row].work = work->kind;
        struct lw_calls runs = {
            .count = (double)work->time.count, .total = work->time.total, .p99 = NAN};
        cli_read_row(reader, row, &runs, (struct lw_repeats){0}, &work->time);
    }
}

void cli_name_kernels(struct cli_comparison *comparison)
{
    struct lw_device_work *work = NULL;
    size_t count = 0;
    struct cli_row *rows = comparison->rows;
    for (size_t i = 0; i < comparison->row_count; i++)
        if (rows[i].kind == CLI_ROW_KERNEL)
            *MEMORY_PUSH(work, count) =
                (struct lw_device_work){.name = rows[i].name, .kind = rows[i].work};
    char **names = lw_shorten_kernel_names(work, count, NAMING_WIDTH);
    memory_require(names != NULL);
    for (size_t i = 0, next = 0; i < comparison->row_count; i++)
        if (rows[i].kind == CLI_ROW_KERNEL)
            rows[i].short_name = cli_keep(comparison, names[next++]);
    free((void *)names);
    free(work);
}

/* The new side's runs or calls, on as many ranks as the base has. */
static double new_count(const struct cli_comparison *comparison, const struct cli_row *row)
{
    return row->sides[CLI_NEW].count / comparison->rank_ratio;
}

static double count_ratio(const struct cli_comparison *comparison, const struct cli_row *row)
{
    return new_count(comparison, row) / row->sides[CLI_BASE].count;
}

static bool is_near(double ratio, double wanted)
{
    return fabs(ratio / wanted - 1) <= SAME_COUNT;
}

static bool is_shared_kernel(const struct cli_row *row)
{
    return row->kind == CLI_ROW_KERNEL && cli_row_is_in_both(row);
}

/* PyTorch's mark of a step, at the path that has most of them; or null. */
static struct cli_row *find_step(struct cli_comparison *comparison)
{
    struct cli_row *step = NULL;
    for (size_t i = 0; i < comparison->row_count && cli_is_of_traces(comparison); i++) {
        struct cli_row *row = &comparison->rows[i];
        if (row->kind == CLI_ROW_SCOPE && cli_row_is_in_both(row) &&
            strcmp(row->name, STEP_NAME) == 0 &&
            (!step || row->sides[CLI_BASE].count > step->sides[CLI_BASE].count))
            step = row;
    }
    return step;
}

/* How many times as often most kernels ran on the new side. NaN if most do not agree. */
static double usual_count_ratio(const struct cli_comparison *comparison)
{
    double *ratios = memory_zeroed(comparison->row_count, sizeof *ratios), median = NAN;
    size_t count = 0, agreeing = 0;
    for (size_t i = 0; i < comparison->row_count; i++)
        if (is_shared_kernel(&comparison->rows[i]))
            ratios[count++] = count_ratio(comparison, &comparison->rows[i]);
    if (count)
        memory_require(lw_quantile(ratios, count, 0.5, &median));
    for (size_t i = 0; i < count; i++)
        agreeing += is_near(ratios[i], median);
    free(ratios);
    return 2 * agreeing > count ? median : NAN;
}

/* The profiler may stop just after a step began, so the marks can count one that did no work. */
static double find_work_ratio(const struct cli_comparison *comparison, const struct cli_row *step)
{
    double usual = usual_count_ratio(comparison);
    if (!step)
        return isnan(usual) ? 1 : usual;
    double base = step->sides[CLI_BASE].count, new = new_count(comparison, step);
    bool fits_marks = base != new &&usual >= (new - 1) / base &&usual *(base - 1) <= new;
    return fits_marks ? usual : new / base;
}

/* As one that loads the weights does, however many steps follow. */
static bool runs_outside_steps(const struct cli_comparison *comparison,
                               const struct cli_row *kernel, const struct cli_row *step)
{
    double count = kernel->sides[CLI_BASE].count;
    return count == new_count(comparison, kernel) &&
           !(step && fmod(count, step->sides[CLI_BASE].count) == 0 &&
             fmod(count, new_count(comparison, step)) == 0);
}

/* The new side's time in kernels, on as many ranks as the base has. */
struct scaled_work {
    double kept;          /* In those that were left as they are, */
    double before, after; /* and in the others. */
};

static void scale_kernel(const struct cli_comparison *comparison, struct cli_row *row, double ratio,
                         struct scaled_work *sum)
{
    if (cli_row_is_in(row, CLI_BASE)) {
        double own = count_ratio(comparison, row);
        row->count_changed = ratio == 1 ? own != 1 : !is_near(own, ratio);
        ratio = row->count_changed ? ratio : own;
    }
    double *time = &row->sides[CLI_NEW].repeats->value;
    *time /= comparison->rank_ratio;
    *(ratio != 1 ? &sum->before : &sum->kept) += *time;
    *time /= ratio;
    sum->after += ratio != 1 ? *time : 0;
    row->scaled_runs = new_count(comparison, row) / ratio;
    row->scaled = ratio != 1 || cli_ranks_differ(comparison);
}

/* Not every GPU has its match on the other side, but the mean one does. */
static void add_mean_busy_time(struct cli_comparison *comparison, int side)
{
    double gpus = (double)comparison->sides[side].device_count;
    if (gpus < 2)
        return;
    struct cli_repeat mean = {comparison->sides[side].started_ns,
                              .calls = {.count = 1, .p99 = NAN}};
    for (const struct cli_row *row = comparison->rows;
         row < comparison->rows + comparison->row_count; row++)
        if (row->kind == CLI_ROW_DEVICE && cli_row_is_in(row, side))
            mean.value += row->sides[side].repeats->value / gpus;
    mean.calls.total = mean.value;
    uint32_t at = cli_place_row(comparison, CLI_ROW_DEVICE, LW_NO_INDEX, NULL, BUSY_TIME);
    cli_add_repeat(&comparison->rows[at].sides[side], mean);
}

static void match_ranks(struct cli_comparison *comparison)
{
    comparison->rank_ratio = 1;
    if (!cli_ranks_differ(comparison))
        return;
    comparison->rank_ratio = (double)comparison->sides[CLI_NEW].rank_count /
                             (double)comparison->sides[CLI_BASE].rank_count;
    comparison->runs_differ = true;
    for (int side = 0; side < CLI_SIDES; side++)
        add_mean_busy_time(comparison, side);
}

/* It shrinks as the kernels' time did. The work of more GPUs is no more steps for each. */
static void scale_busy_time(const struct cli_comparison *comparison, struct cli_row *row,
                            const struct scaled_work *sum)
{
    double gpus = (double)comparison->sides[CLI_NEW].device_count / comparison->rank_ratio;
    double factor =
        sum->after / sum->before * gpus / (double)comparison->sides[CLI_BASE].device_count;
    double *time = &row->sides[CLI_NEW].repeats->value, kept = fmin(sum->kept / gpus, *time);
    *time = kept + (*time - kept) * factor;
    row->scaled = true;
}

void cli_match_steps(struct cli_comparison *comparison)
{
    match_ranks(comparison);
    struct cli_row *step = find_step(comparison), *rows = comparison->rows;
    double ratio = comparison->work_ratio = find_work_ratio(comparison, step);
    if (step)
        step->is_step = true;
    comparison->runs_differ |= ratio != 1;
    struct scaled_work sum = {0};
    for (size_t i = 0; i < comparison->row_count; i++)
        if (rows[i].kind == CLI_ROW_KERNEL && cli_row_is_in(&rows[i], CLI_NEW))
            scale_kernel(comparison, &rows[i],
                         runs_outside_steps(comparison, &rows[i], step) ? 1 : ratio, &sum);
    for (size_t i = 0; i < comparison->row_count && sum.before > 0; i++)
        if (rows[i].kind == CLI_ROW_DEVICE && cli_row_is_in_both(&rows[i]))
            scale_busy_time(comparison, &rows[i], &sum);
}

double cli_kernels_time(const struct cli_comparison *comparison, int side)
{
    double sum = 0;
    for (size_t i = 0; i < comparison->row_count; i++)
        if (comparison->rows[i].kind == CLI_ROW_KERNEL)
            sum += comparison->rows[i].sides[side].value;
    return sum;
}

void cli_weigh_kernels(struct cli_comparison *comparison)
{
    double base = cli_kernels_time(comparison, CLI_BASE),
           new = cli_kernels_time(comparison, CLI_NEW);
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        if (row->kind == CLI_ROW_KERNEL && !row->is_insisted_on)
            row->is_minor = row->sides[CLI_BASE].value <= CLI_LEAST_TESTED_SHARE * base &&
                            row->sides[CLI_NEW].value <= CLI_LEAST_TESTED_SHARE * new;
        if (row->kind == CLI_ROW_PER_CALL && comparison->rows[row->parent].kind == CLI_ROW_KERNEL)
            row->is_minor = comparison->rows[row->parent].is_minor;
    }
}

/* Without proof, it takes a change that noise seldom makes. */
static bool has_changed(const struct cli_comparison *comparison, const struct cli_row *row)
{
    if (!cli_row_is_in_both(row) || row->ratio.verdict >= LW_VERDICT_FASTER ||
        (row->count_changed && !is_near(row->scaled_runs, row->sides[CLI_BASE].count)))
        return true;
    double least =
        row->is_minor ? GLARING_RATIO : 1 + fmax(comparison->tolerance, CLI_LEAST_UNPROVED_CHANGE);
    return row->ratio.ratio >= least || row->ratio.ratio <= 1 / least;
}

static int compare_effects(const void *left, const void *right)
{
    const struct cli_row *a = ((const struct cli_kernel_change *)left)->row;
    const struct cli_row *b = ((const struct cli_kernel_change *)right)->row;
    double larger = fabs(cli_row_change(a)) - fabs(cli_row_change(b));
    return larger != 0 ? (larger < 0) - (larger > 0) : (a > b) - (a < b);
}

void cli_find_kernel_changes(struct cli_comparison *comparison)
{
    uint64_t chosen =
        cli_rules_of_kind(comparison, CLI_RULE_BY) | cli_rules_of_kind(comparison, CLI_RULE_ONLY);
    uint64_t of_kernels = 0;
    const struct cli_row *end = comparison->rows + comparison->row_count;
    for (const struct cli_row *row = comparison->rows; row < end; row++)
        of_kernels |= row->kind == CLI_ROW_KERNEL ? row->matches & chosen : 0;
    for (const struct cli_row *row = comparison->rows; row < end; row++) {
        if (row->kind != CLI_ROW_KERNEL || row->role == CLI_ROLE_IGNORED ||
            (of_kernels && !cli_row_is_gated(row)) || !has_changed(comparison, row))
            continue;
        uint32_t mean =
            cli_find_row(comparison, CLI_ROW_PER_CALL, (uint32_t)(row - comparison->rows), NULL,
                         cli_keep(comparison, CLI_PER_RUN));
        *MEMORY_PUSH(comparison->kernel_changes, comparison->kernel_change_count) =
            (struct cli_kernel_change){row, mean == LW_NO_INDEX ? NULL : &comparison->rows[mean]};
    }
    if (comparison->kernel_change_count)
        qsort(comparison->kernel_changes, comparison->kernel_change_count,
              sizeof *comparison->kernel_changes, compare_effects);
}
