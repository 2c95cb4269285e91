/* Makes a comparison: loads the profiles, reads them into the two sides, and takes each step. */
#include "cli/cli.h"
#include "cli/compare/steps.h"
#include "cli/report/input.h"
#include "profile/load.h"

#include "bench/trial.h"

#include <stdlib.h>
#include <string.h>

/* Figures from part of a recording would pass for an improvement. */
static int load(const char *path, struct lapwing_profile **profile)
{
    if (cli_input_load(
            path, (struct lw_load_choice){.without_scope_stats = true, .without_flat_list = true},
            profile) != CLI_OK)
        return CLI_ERROR;
    for (size_t i = 0; i < (*profile)->warning_count; i++)
        if (lw_warning_is_of_damage((*profile)->warnings[i].code))
            return cli_fail("%s is not whole, so it cannot be compared: %s", path,
                            (*profile)->warnings[i].message);
    return CLI_OK;
}

static void read_side(struct cli_reader *reader)
{
    const struct lapwing_profile *profile = reader->profile;
    struct cli_side *side = &reader->comparison->sides[reader->side];
    side->started_ns = profile->started_ns;
    side->is_undated = profile->is_undated;
    side->is_trace = lw_profile_is_imported(profile);
    if (side->is_trace)
        side->rank_count = profile->rank_count > 0 ? profile->rank_count : 1;
    cli_read_endings(reader);
    cli_read_program(reader);
    const char **owners = cli_read_benchmarks(reader);
    cli_read_phases(reader);
    cli_read_scopes(reader, owners);
    cli_read_functions(reader);
    cli_read_context(reader);
    free((void *)owners);
    free(reader->is_left_out);
}

static int judge(struct cli_comparison *comparison)
{
    if (isnan(comparison->tolerance))
        comparison->tolerance = LW_DEFAULT_TOLERANCE;
    for (size_t i = 0; i < comparison->row_count; i++)
        for (int side = 0; side < CLI_SIDES; side++)
            if (comparison->rows[i].kind == CLI_ROW_SCOPE ||
                cli_row_is_of_gpu(&comparison->rows[i]))
                cli_merge_repeats(&comparison->rows[i].sides[side]);
    cli_compare_endings(comparison);
    cli_link_phases(comparison);
    cli_close_open_phases(comparison);
    cli_set_warmups_apart(comparison);
    cli_name_kernels(comparison);
    cli_match_steps(comparison);
    cli_match_rules(comparison, 0);
    cli_add_named_rows(comparison);
    size_t matched = comparison->row_count;
    cli_add_call_rows(comparison);
    cli_match_rules(comparison, matched);

    cli_scale_scopes(comparison);
    for (size_t i = 0; i < comparison->row_count; i++)
        cli_settle_values(&comparison->rows[i]);
    cli_weigh_scopes(comparison);
    cli_weigh_phases(comparison);
    cli_weigh_kernels(comparison);
    cli_find_unequal_tokens(comparison);
    cli_assign_roles(comparison);
    cli_set_limits(comparison);
    cli_judge(comparison);
    cli_find_causes(comparison);
    cli_find_kernel_changes(comparison);
    cli_match_functions(comparison);
    cli_find_function_changes(comparison);
    if (!comparison->is_running && cli_check_rules(comparison) != CLI_OK)
        return CLI_ERROR;
    cli_decide_gate(comparison);
    cli_finish_context(comparison);
    return CLI_OK;
}

/* How the benchmarks of both sides are to be read. Two lone candidates match whatever their names,
 * as old.onnx and new.onnx should. */
struct survey {
    bool has_several_candidates, has_titled_labels, has_collected, lacks_collection,
        runtimes_differ;
};

static void survey_trials(const struct lapwing_profile *profile, struct survey *survey)
{
    for (size_t at = 0; at < profile->trial_count; at++) {
        const struct lw_trial *trial = &profile->trials[at];
        survey->lacks_collection |= !trial->collects;
        for (size_t i = 0; i < trial->candidate_count; i++) {
            const struct lw_candidate *candidate = &trial->candidates[i];
            survey->has_several_candidates |= candidate->name != profile->trials->candidates->name;
            survey->has_titled_labels |= candidate->label != candidate->name;
            survey->has_collected |= candidate->collected_count > 0;
        }
    }
}

/* A gate that compares nothing would pass for ever. */
static int check_overlap(const struct cli_comparison *comparison, bool by_candidate)
{
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        if (cli_row_is_in_both(row) && (row->candidate || !by_candidate))
            return CLI_OK;
    }
    return cli_fail("%s and %s have no %s in common", comparison->sides[CLI_BASE].path,
                    comparison->sides[CLI_NEW].path,
                    by_candidate ? "candidate's name" : "phase, scope or other figure");
}

static void read_and_free(struct cli_comparison *comparison, int side,
                          struct lapwing_profile **profiles, const struct survey *survey)
{
    if (!profiles[side])
        return;
    read_side(&(struct cli_reader){.comparison = comparison,
                                   .side = side,
                                   .profile = profiles[side],
                                   .names_candidates = survey->has_several_candidates,
                                   .names_benchmarks = survey->has_titled_labels,
                                   .runtimes_differ = survey->runtimes_differ,
                                   .takes_collected =
                                       survey->has_collected && !survey->lacks_collection});
    lw_profile_free(profiles[side]);
    profiles[side] = NULL;
}

int cli_compare_paths(struct cli_comparison *comparison, const char *base, const char *new)
{
    comparison->sides[CLI_BASE].path = base;
    comparison->sides[CLI_NEW].path = new;
    struct lapwing_profile *profiles[CLI_SIDES] = {0};
    struct survey survey = {0};
    int status = CLI_OK;
    for (int side = 0; side < CLI_SIDES && status == CLI_OK; side++) {
        status = load(comparison->sides[side].path, &profiles[side]);
        if (status == CLI_OK)
            survey_trials(profiles[side], &survey);
        /* Only a benchmark must wait for the other side, so most are never in memory together. */
        if (status == CLI_OK && side == CLI_BASE && profiles[side]->trial_count == 0)
            read_and_free(comparison, side, profiles, &survey);
    }
    survey.runtimes_differ = profiles[CLI_BASE] && profiles[CLI_NEW] &&
                             !survey.has_several_candidates &&
                             !lw_is_same_runtime(lw_profile_backend(profiles[CLI_BASE], NULL),
                                                 lw_profile_backend(profiles[CLI_NEW], NULL));
    for (int side = 0; side < CLI_SIDES; side++) {
        if (status == CLI_OK)
            read_and_free(comparison, side, profiles, &survey);
        lw_profile_free(profiles[side]);
    }
    if (status == CLI_OK)
        status = check_overlap(comparison, survey.has_several_candidates);
    return status == CLI_OK ? judge(comparison) : status;
}

bool cli_is_judged(const struct lapwing_profile *profile, const struct lw_trial *trial)
{
    const struct lw_trial *latest = lw_profile_comparison(profile);
    return trial == latest ||
           (strcmp(trial->kind, "callbacks") == 0 && strcmp(latest->kind, "callbacks") == 0);
}

struct pair {
    const char *labels[CLI_SIDES];
};

/* Benchmarks of callbacks may repeat a pair. */
static struct pair *list_pairs(const struct lapwing_profile *profile, size_t *count)
{
    struct pair *pairs = NULL;
    size_t found = 0;
    bool *is_listed = memory_zeroed(profile->strings->count, sizeof *is_listed);
    for (size_t at = profile->trial_count; at-- > 0;) {
        const struct lw_candidate *candidates = profile->trials[at].candidates;
        for (size_t i = 1; i < profile->trials[at].candidate_count &&
                           cli_is_judged(profile, &profile->trials[at]);
             i++) {
            bool *listed = &is_listed[lw_strings_id(candidates[i].label)];
            if (!*listed)
                *MEMORY_PUSH(pairs, found) =
                    (struct pair){{candidates->label, candidates[i].label}};
            *listed = true;
        }
    }
    free(is_listed);
    *count = found;
    return pairs;
}

static void read_pairs(struct cli_comparison *comparison, const struct lapwing_profile *profile)
{
    size_t count = 0;
    struct pair *pairs = list_pairs(profile, &count);
    const struct lw_trial *latest = lw_profile_comparison(profile);
    for (size_t i = 0; i < count; i++)
        cli_note_model_findings(comparison, profile, pairs[i].labels[CLI_NEW]);
    for (int side = 0; side < CLI_SIDES; side++) {
        bool is_one = true;
        for (size_t i = 0; i < count; i++) {
            is_one &= pairs[i].labels[side] == pairs->labels[side];
            read_side(&(struct cli_reader){
                .comparison = comparison,
                .side = side,
                .profile = profile,
                .takes_collected = true,
                .runtimes_differ =
                    !lw_is_same_runtime(lw_profile_backend(profile, pairs[i].labels[CLI_BASE]),
                                        lw_profile_backend(profile, pairs[i].labels[CLI_NEW])),
                .since_ns = strcmp(latest->kind, "models") == 0 ? latest->started_ns : 0,
                .labels = {pairs[i].labels[CLI_BASE], pairs[i].labels[CLI_NEW]},
                .owner = count > 1 ? cli_keep(comparison, pairs[i].labels[CLI_NEW]) : NULL});
        }
        if (is_one && pairs)
            comparison->sides[side].candidate = cli_keep(comparison, pairs->labels[side]);
    }
    free(pairs);
}

int cli_compare_candidates(struct cli_comparison *comparison, const char *path)
{
    comparison->sides[CLI_BASE].path = comparison->sides[CLI_NEW].path = path;
    comparison->is_of_one_benchmark = true;
    struct lapwing_profile *profile = NULL;
    int status = load(path, &profile);
    const struct lw_trial *trial = status == CLI_OK ? lw_profile_comparison(profile) : NULL;
    if (status == CLI_OK && !trial)
        status = cli_fail("%s is not a benchmark of two or more candidates, so compare needs two "
                          "recordings or reports, as in: lapwing compare BASE NEW",
                          path);
    if (trial) {
        if (isnan(comparison->tolerance) && trial->tolerance >= 0)
            comparison->tolerance = trial->tolerance;
        read_pairs(comparison, profile);
    }
    lw_profile_free(profile);
    return status == CLI_OK ? judge(comparison) : status;
}

void cli_compare_nothing(struct cli_comparison *comparison, const char *cause)
{
    for (int side = 0; side < CLI_SIDES; side++)
        comparison->sides[side] = (struct cli_side){.path = "", .started_ns = NAN};
    comparison->tolerance = isnan(comparison->tolerance) ? 0 : comparison->tolerance;
    cli_obstruct(comparison, "failed_run",
                 cli_keep(comparison, "The benchmark stopped early, and its standard error has the "
                                      "details. Fix the cause, then run it again."));
    comparison->failure = cli_keep(comparison, cause);
    comparison->outcome = CLI_NOT_JUDGED;
}
