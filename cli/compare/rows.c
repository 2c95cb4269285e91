/* A comparison's rows, strings and messages. */
#include "cli/compare/steps.h"

#include "base/hash.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MESSAGES = 1000 /* They are matched by a search. */
};

const char *cli_keep(struct cli_comparison *comparison, const char *text)
{
    const char *kept = text ? lw_strings_keep(&comparison->strings, text, SIZE_MAX) : NULL;
    memory_require(kept || !text);
    return kept;
}

const char *cli_keep_formatted(struct cli_comparison *comparison, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    memory_require(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    const char *kept = cli_keep(comparison, text);
    free(text);
    return kept;
}

static bool is_alike(const struct cli_row *row, const struct cli_row *wanted)
{
    return row->kind == wanted->kind && row->parent == wanted->parent &&
           row->candidate == wanted->candidate && strcmp(row->name, wanted->name) == 0;
}

/* The row, or LW_NO_INDEX with the key that it should have. */
static uint32_t search(const struct cli_comparison *comparison, const struct cli_row *wanted,
                       uint64_t *key)
{
    *key = lw_hash_mix((uint64_t)wanted->parent << 32 | lw_strings_id(wanted->name));
    for (*key ^= lw_hash_mix(cli_owner_of(wanted) << 8 | wanted->kind);; ++*key) {
        uint32_t at = lw_index_get(&comparison->row_places, *key);
        if (at == LW_NO_INDEX || is_alike(&comparison->rows[at], wanted))
            return at;
    }
}

uint32_t cli_find_row(const struct cli_comparison *comparison, enum cli_row_kind kind,
                      uint32_t parent, const char *candidate, const char *name)
{
    uint64_t key;
    struct cli_row wanted = {.kind = kind, .parent = parent, .name = name, .candidate = candidate};
    return search(comparison, &wanted, &key);
}

static uint64_t key_of_name(const struct cli_row *row, const char *name)
{
    return (uint64_t)cli_owner_of(row) << 32 | lw_strings_id(name);
}

void cli_link_phases(struct cli_comparison *comparison)
{
    struct lw_index phases = {0};
    struct cli_row *rows = comparison->rows;
    for (size_t i = 0; i < comparison->row_count; i++)
        if (rows[i].scope_name)
            memory_require(lw_index_get_or_put(&phases, key_of_name(&rows[i], rows[i].scope_name),
                                               i) != LW_NO_INDEX);
    for (size_t i = 0; i < comparison->row_count; i++)
        if (rows[i].kind == CLI_ROW_SCOPE)
            rows[i].phase = lw_index_get(&phases, key_of_name(&rows[i], rows[i].name));
    lw_index_free(&phases);
}

static uint32_t find_or_add(struct cli_comparison *comparison, const struct cli_row *wanted)
{
    uint64_t key;
    uint32_t at = search(comparison, wanted, &key);
    if (at != LW_NO_INDEX)
        return at;
    at = lw_index_get_or_put(&comparison->row_places, key, comparison->row_count);
    memory_require(at != LW_NO_INDEX);
    *MEMORY_PUSH(comparison->rows, comparison->row_count) = *wanted;
    return at;
}

/* The new side mostly has the base's rows in the base's order, and a search misses the caches. */
uint32_t cli_place_row(struct cli_comparison *comparison, enum cli_row_kind kind, uint32_t parent,
                       const char *candidate, const char *name)
{
    struct cli_row wanted = {.kind = kind,
                             .parent = parent,
                             .phase = LW_NO_INDEX,
                             .name = name,
                             .candidate = cli_keep(comparison, candidate)};
    if (comparison->likely_row >= comparison->row_count ||
        !is_alike(&comparison->rows[comparison->likely_row], &wanted)) {
        wanted.name = cli_keep(comparison, name);
        wanted.is_warmup = parent != LW_NO_INDEX && comparison->rows[parent].is_warmup;
        comparison->likely_row = find_or_add(comparison, &wanted);
    }
    return (uint32_t)comparison->likely_row++;
}

void cli_add_repeat(struct cli_figures *figures, struct cli_repeat repeat)
{
    if (!isfinite(repeat.value) || !(repeat.calls.count > 0))
        return;
    *MEMORY_PUSH(figures->repeats, figures->repeat_count) = repeat;
    figures->count += repeat.calls.count;
}

static int compare_starts(const void *left, const void *right)
{
    const struct cli_repeat *a = left;
    const struct cli_repeat *b = right;
    return (a->started_ns > b->started_ns) - (a->started_ns < b->started_ns);
}

void cli_merge_repeats(struct cli_figures *figures)
{
    if (figures->repeat_count < 2)
        return;
    qsort(figures->repeats, figures->repeat_count, sizeof *figures->repeats, compare_starts);
    struct cli_repeat *last = figures->repeats, *end = last + figures->repeat_count;
    for (const struct cli_repeat *at = last + 1; at < end; at++) {
        if (at->started_ns == last->started_ns) {
            last->value += at->value;
            lw_calls_add(&last->calls, &at->calls);
        } else {
            *++last = *at;
        }
    }
    figures->repeat_count = (size_t)(last - figures->repeats) + 1;
}

const struct cli_repeat *cli_find_repeat(const struct cli_figures *figures, double started_ns)
{
    const struct cli_repeat wanted = {.started_ns = started_ns};
    return figures->repeat_count ? bsearch(&wanted, figures->repeats, figures->repeat_count,
                                           sizeof wanted, compare_starts)
                                 : NULL;
}

struct lw_calls cli_mean_calls(const struct cli_figures *figures)
{
    struct lw_calls sum = {0};
    for (size_t i = 0; i < figures->repeat_count; i++)
        lw_calls_add(&sum, &figures->repeats[i].calls);
    double count = fmax((double)figures->repeat_count, 1);
    return (struct lw_calls){
        sum.count / count,       sum.total / count,      sum.self / count, sum.first_count / count,
        sum.first_total / count, sum.first_self / count, sum.p99,          sum.warm_count / count,
        sum.warm_total / count,  sum.warm_self / count};
}

bool cli_counts_differ(const struct cli_row *row)
{
    for (int side = 0; side < CLI_SIDES && cli_row_is_in_both(row); side++)
        for (size_t i = 0; i < row->sides[side].repeat_count; i++)
            if (row->sides[side].repeats[i].calls.count !=
                row->sides[CLI_BASE].repeats->calls.count)
                return true;
    return false;
}

static void add_message(struct lw_warning **list, size_t *count, struct lw_warning added)
{
    for (size_t i = 0; i < *count && i < MOST_MESSAGES; i++)
        if ((*list)[i].message == added.message)
            return;
    *(struct lw_warning *)memory_need(lw_array_push((void *)list, count, sizeof added)) = added;
}

void cli_warn(struct cli_comparison *comparison, const char *code, const char *message)
{
    add_message(&comparison->warnings, &comparison->warning_count,
                (struct lw_warning){code, message});
}

void cli_obstruct(struct cli_comparison *comparison, const char *code, const char *message)
{
    add_message(&comparison->obstacles, &comparison->obstacle_count,
                (struct lw_warning){code, message});
}

static void free_figures(struct cli_figures *figures)
{
    if (figures->runs) {
        free(figures->runs->values);
        free(figures->runs->blocks);
    }
    free(figures->runs);
    free(figures->repeats);
    lw_distribution_free(&figures->calls);
}

void cli_comparison_free(struct cli_comparison *comparison)
{
    for (size_t i = 0; i < comparison->row_count; i++)
        for (int side = 0; side < CLI_SIDES; side++)
            free_figures(&comparison->rows[i].sides[side]);
    free(comparison->rows);
    free(comparison->causes);
    free(comparison->kernel_changes);
    for (int side = 0; side < CLI_SIDES; side++)
        free(comparison->functions.sides[side].list);
    free(comparison->functions.list);
    free(comparison->functions.changes);
    free(comparison->settings);
    free(comparison->shared);
    free(comparison->warnings);
    free(comparison->obstacles);
    lw_index_free(&comparison->row_places);
    lw_strings_free(&comparison->strings);
}
