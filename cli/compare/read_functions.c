/* Reads each side's sampled functions, and matches those of two builds. */
#include "cli/compare/steps.h"

#include "base/hash.h"

#include <string.h>

#define UNNAMED_CODE "(code without names)"
#define USUAL_LOOK_NS 20e6 /* How seldom the launcher looks for waits while it finds none. */
#define SAME_BUILD_SHARE 0.9

/* A function on one side. */
struct cli_sampled {
    struct cli_function known; /* Without times. Its `home` is never null. */
    double own_ns[CLI_MEASURES], total_ns[CLI_MEASURES];
};

/* Such as "xz+0x1234". */
static bool is_address(const char *name)
{
    const char *plus = strrchr(name, '+');
    return plus && strncmp(plus, "+0x", 3) == 0 && plus[3] &&
           !plus[3 + strspn(plus + 3, "0123456789abcdef")];
}

static struct cli_code_place keep_place(struct cli_comparison *comparison,
                                        const struct lw_stacks *stacks, struct lw_place place)
{
    return (struct cli_code_place){cli_keep(comparison, stacks->functions[place.function].name),
                                   cli_keep(comparison, place.file), place.line};
}

static struct cli_sampled read_function(struct cli_comparison *comparison,
                                        const struct lw_stacks *stacks, uint32_t index)
{
    const struct lw_function *function = &stacks->functions[index];
    const char *home = function->kind == LW_FUNCTION_PYTHON ? function->file : function->module;
    const char *slash = strrchr(home, '/');
    struct cli_code_place place =
        keep_place(comparison, stacks, (struct lw_place){index, function->line, function->file});
    struct cli_sampled sampled = {
        .known = {.name = place.name,
                  .module = cli_keep(comparison, function->module),
                  .home = cli_keep(comparison, slash ? slash + 1 : home),
                  .places = {place, place},
                  .kind = function->kind},
        .own_ns = {round(function->self_cpu_ns)},
        .total_ns = {round(function->total_cpu_ns),
                     round(function->total_blocked_ns) - round(function->total_idle_ns)}};
    if (function->origin.function != LW_NO_INDEX &&
        function->origin_cpu_ns > function->self_cpu_ns / 2)
        sampled.known.origin = keep_place(comparison, stacks, function->origin);
    return sampled;
}

static void read_list(struct cli_comparison *comparison, const struct lw_stacks *stacks,
                      struct cli_samples *side)
{
    side->list = memory_zeroed(stacks->function_count, sizeof *side->list);
    for (uint32_t i = 0; i < stacks->function_count; i++)
        side->list[i] = read_function(comparison, stacks, i);
    for (size_t i = stacks->wait_count; i-- > 0;) { /* So that the longest gives the place. */
        const struct lw_wait *wait = &stacks->waits[i];
        if (wait->is_idle || wait->place.function == LW_NO_INDEX)
            continue;
        struct cli_sampled *waiter = &side->list[wait->place.function];
        waiter->own_ns[CLI_BLOCKED] += round(wait->ns);
        waiter->known.places[CLI_BLOCKED] = keep_place(comparison, stacks, wait->place);
    }
    for (size_t i = 0; i < stacks->function_count; i++) {
        struct cli_sampled sampled = side->list[i];
        for (int measure = 0; measure < CLI_MEASURES; measure++) {
            sampled.own_ns[measure] = fmax(sampled.own_ns[measure], 0) / side->runs;
            sampled.total_ns[measure] = fmax(sampled.total_ns[measure], 0) / side->runs;
            side->whole_ns[measure] += sampled.own_ns[measure];
        }
        if (sampled.known.kind != LW_FUNCTION_CUT)
            side->list[side->count++] = sampled;
    }
}

void cli_read_functions(struct cli_reader *reader)
{
    const struct lw_stacks *stacks = &reader->profile->stacks;
    struct cli_samples *side = &reader->comparison->functions.sides[reader->side];
    if (!stacks->sampling_count || reader->comparison->is_of_one_benchmark)
        return;
    /* A run has a sampling for each rank, or none if it was made without --stacks. */
    side->runs =
        fmin(fmax((double)reader->profile->repeats.count, 1), (double)stacks->sampling_count);
    side->has_failed_runs = reader->is_left_out != NULL;
    side->unexplained = stacks->all.unexplained_ns / lw_stacks_whole_ns(stacks);
    side->is_on_tick = stacks->all.is_on_tick;
    double period_ns = 0;
    for (size_t i = 0; i < stacks->sampling_count; i++)
        period_ns = fmax(period_ns, 1e9 / fmax(stacks->samplings[i].rate_hz, 1));
    double measured_ns = round(stacks->all.cpu_ns) / (double)stacks->all.samples;
    side->sample_ns[CLI_CPU] = (isnormal(measured_ns) ? fabs(measured_ns) : period_ns) / side->runs;
    side->sample_ns[CLI_BLOCKED] = fmax(period_ns, USUAL_LOOK_NS) / side->runs;
    read_list(reader->comparison, stacks, side);
}

static uint64_t key_of(const struct cli_sampled *sampled, bool with_home)
{
    uint64_t home = with_home ? lw_strings_id(sampled->known.home) + 1ULL : 0;
    return lw_hash_mix(home << 32 | lw_strings_id(sampled->known.name)) ^ sampled->known.kind;
}

struct matching {
    struct cli_comparison *comparison;
    struct lw_index present[CLI_SIDES]; /* By name and home. */
    struct lw_index places;             /* Into the comparison's functions. */
    uint64_t by;
};

static bool is_on_both_sides(const struct matching *matching, const struct cli_sampled *sampled)
{
    return lw_index_get(&matching->present[CLI_BASE], key_of(sampled, true)) != LW_NO_INDEX &&
           lw_index_get(&matching->present[CLI_NEW], key_of(sampled, true)) != LW_NO_INDEX;
}

/* An address means another function in another build. A module counts as one build if nearly all
 * the time of each side's addresses is at addresses that the other side has too. Returns, for the
 * id of each home, whether it does not. */
static bool *find_rebuilt_modules(const struct matching *matching)
{
    size_t homes = matching->comparison->strings.count;
    bool *is_rebuilt = memory_zeroed(homes, sizeof *is_rebuilt);
    for (int side = 0; side < CLI_SIDES; side++) {
        const struct cli_samples *samples = &matching->comparison->functions.sides[side];
        double *surplus_ns = memory_zeroed(homes, sizeof *surplus_ns);
        for (const struct cli_sampled *at = samples->list;
             at && at < samples->list + samples->count; at++)
            if (is_address(at->known.name))
                surplus_ns[lw_strings_id(at->known.home)] +=
                    (at->own_ns[CLI_CPU] + at->own_ns[CLI_BLOCKED]) *
                    (is_on_both_sides(matching, at) - SAME_BUILD_SHARE);
        for (size_t home = 0; home < homes; home++)
            is_rebuilt[home] |= surplus_ns[home] < 0;
        free(surplus_ns);
    }
    return is_rebuilt;
}

/* Functions of one name pair off by their homes, and those that are left over count as one. */
static struct cli_function *place_function(struct matching *matching,
                                           const struct cli_sampled *sampled)
{
    struct cli_functions *functions = &matching->comparison->functions;
    uint32_t at = memory_place(
        &matching->places, key_of(sampled, is_on_both_sides(matching, sampled)), functions->count);
    if (at == functions->count) {
        *MEMORY_PUSH(functions->list, functions->count) = sampled->known;
        functions->list[at].is_named =
            cli_match_name(matching->comparison->rules, sampled->known.name) & matching->by;
    }
    return &functions->list[at];
}

static void add_sampled(struct matching *matching, int side, const struct cli_sampled *sampled)
{
    struct cli_function *function = place_function(matching, sampled);
    function->is_in[side] = true;
    for (int measure = 0; measure < CLI_MEASURES; measure++) {
        double *value = &function->times[measure].values[side];
        /* One of a name may call another, so their totals do not add up. */
        *value = function->is_named
                     ? fmax(*value + sampled->own_ns[measure], sampled->total_ns[measure])
                     : *value + sampled->own_ns[measure];
    }
}

static void forget_needless_homes(struct cli_comparison *comparison)
{
    struct cli_functions *functions = &comparison->functions;
    size_t *namesakes = memory_zeroed(comparison->strings.count, sizeof *namesakes);
    for (size_t i = 0; i < functions->count; i++)
        namesakes[lw_strings_id(functions->list[i].name)]++;
    for (size_t i = 0; i < functions->count; i++)
        if (namesakes[lw_strings_id(functions->list[i].name)] == 1 || !*functions->list[i].home)
            functions->list[i].home = NULL;
    free(namesakes);
}

void cli_match_functions(struct cli_comparison *comparison)
{
    struct cli_samples *sides = comparison->functions.sides;
    if (sides[CLI_BASE].runs == 0 || sides[CLI_NEW].runs == 0)
        return;
    struct matching matching = {comparison, .by = cli_rules_of_kind(comparison, CLI_RULE_BY)};
    const char *none = cli_keep(comparison, "");
    struct cli_code_place unnamed = {cli_keep(comparison, UNNAMED_CODE), none, 0};
    for (int side = 0; side < CLI_SIDES; side++)
        for (size_t i = 0; i < sides[side].count; i++)
            memory_place(&matching.present[side], key_of(&sides[side].list[i], true), i);
    bool *is_rebuilt = find_rebuilt_modules(&matching);
    for (int side = CLI_SIDES; side-- > 0;) {
        for (size_t i = 0; i < sides[side].count; i++) {
            struct cli_sampled sampled = sides[side].list[i];
            if (is_address(sampled.known.name) && is_rebuilt[lw_strings_id(sampled.known.home)])
                sampled.known = (struct cli_function){.name = unnamed.name,
                                                      .module = none,
                                                      .home = none,
                                                      .places = {unnamed, unnamed}};
            add_sampled(&matching, side, &sampled);
        }
    }
    forget_needless_homes(comparison);
    free(is_rebuilt);
    lw_index_free(&matching.places);
    for (int side = 0; side < CLI_SIDES; side++)
        lw_index_free(&matching.present[side]);
}
