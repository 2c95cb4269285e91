#include "render/section_table.h"

#define TREE_OPTIONS (LW_TAKES_ORDER | LW_TAKES_DEPTH)
#define NO_SCOPES "No scopes were recorded."

/* clang-format off */
const struct lw_section lw_sections[] = {
    {.print = lw_print_headline, .page = LW_PAGE_HEADLINE},
    {.json = {lw_json_put_training, 0}},
    {.print = lw_print_model_findings, .page = LW_PAGE_HEADLINE},
    {.print = lw_print_usage, .page = LW_PAGE_SUMMARY, .json = {lw_json_put_usage, 1}},
    {.print = lw_print_warnings, .page = LW_PAGE_SUMMARY, .json = {lw_json_put_warnings, 5}},
    {.print = lw_print_tokens, .page = LW_PAGE_TOKENS},
    {.print = lw_print_benchmarks, .page = LW_PAGE_BENCHMARKS, .json = {lw_json_put_trials, 17},
     .view = LAPWING_VIEW_BENCHMARKS, .name = "benchmarks", .csv = lw_csv_write_trials,
     .if_empty = "No benchmarks were recorded.", .print_after = lw_print_tokens},
    {.json = {lw_json_put_models, 16}},
    {.print = lw_print_devices, .page = LW_PAGE_GPUS,
     .view = LAPWING_VIEW_GPUS, .name = "gpus", .csv = lw_csv_write_gpus,
     .if_empty = "No GPU was traced or sampled.", .print_after = lw_print_gpus},
    {.print = lw_print_kernels, .page = LW_PAGE_GPUS, .json = {lw_json_put_work, 0},
     .view = LAPWING_VIEW_KERNELS, .name = "kernels", .csv = lw_csv_write_work,
     .if_empty = "No kernels were traced."},
    {.print = lw_print_launchers, .page = LW_PAGE_GPUS},
    {.print = lw_print_gpus, .page = LW_PAGE_RESOURCES, .json = {lw_json_put_gpus, 14}},
    {.print = lw_print_phases, .page = LW_PAGE_PHASES, .json = {lw_json_put_phases, 6},
     .view = LAPWING_VIEW_PHASES, .name = "phases", .csv = lw_csv_write_phases,
     .if_empty = "No phases were recorded."},
    {.print = lw_print_open_stacks, .page = LW_PAGE_SUMMARY, .json = {lw_json_put_open_stacks, 7}},
    {.print = lw_print_barriers, .page = LW_PAGE_BARRIERS, .json = {lw_json_put_barriers, 15},
     .view = LAPWING_VIEW_BARRIERS, .name = "barriers", .csv = lw_csv_write_barriers,
     .takes = LW_TAKES_SET | LW_TAKES_WORST,
     .if_empty = "No barriers were recorded."},
    {.print = lw_print_scopes, .json = {lw_json_put_scopes, 8},
     .traits = LW_SECTION_NOT_FOR_MODELS | LW_SECTION_IS_TREE,
     .view = LAPWING_VIEW_TREE, .name = "tree", .csv = lw_csv_write_tree,
     .takes = TREE_OPTIONS,
     .if_empty = NO_SCOPES},
    {.print = lw_print_flat,
     .traits = LW_SECTION_ONLY_IN_VIEW,
     .view = LAPWING_VIEW_FLAT, .name = "flat", .csv = lw_csv_write_flat,
     .takes = LW_TAKES_ORDER,
     .if_empty = NO_SCOPES},
    {.print = lw_print_scopes,
     .traits = LW_SECTION_ONLY_IN_VIEW | LW_SECTION_IS_TREE,
     .view = LAPWING_VIEW_SUMS, .name = "sums", .csv = lw_csv_write_tree,
     .takes = TREE_OPTIONS,
     .if_empty = NO_SCOPES},
    {.print = lw_print_groups,
     .traits = LW_SECTION_ONLY_IN_VIEW,
     .view = LAPWING_VIEW_GROUPS, .name = "groups", .csv = lw_csv_write_groups,
     .takes = LW_TAKES_ORDER | LW_TAKES_GROUPS,
     .if_empty = ""},
    {.print = lw_print_functions, .page = LW_PAGE_STACKS, .json = {lw_json_put_stacks, 0},
     .view = LAPWING_VIEW_FUNCTIONS, .name = "functions", .csv = lw_csv_write_functions,
     .if_empty = "No stacks were sampled. Use lapwing run --stacks.",
     .print_after = lw_print_waits_and_threads},
    {.print = lw_print_waits_and_threads, .page = LW_PAGE_STACKS},
    {.print = lw_print_ranks, .page = LW_PAGE_RANKS, .json = {lw_json_put_ranks, 3},
     .view = LAPWING_VIEW_RANKS, .name = "ranks", .csv = lw_csv_write_tree,
     .takes = TREE_OPTIONS,
     .if_empty = "No rank of a job recorded any scopes."},
    {.print = lw_print_processes, .json = {lw_json_put_processes, 2},
     .traits = LW_SECTION_ONLY_IN_VIEW,
     .view = LAPWING_VIEW_PROCESSES, .name = "processes", .csv = lw_csv_write_processes,
     .if_empty = "No processes were recorded."},
    {.print = lw_print_stats, .page = LW_PAGE_STATS, .json = {lw_json_put_stats, 9},
     .view = LAPWING_VIEW_STATS, .name = "stats", .csv = lw_csv_write_stats,
     .takes = LW_TAKES_SET | LW_TAKES_PER_THREAD | LW_TAKES_WORST,
     .if_empty = "No samples were recorded.", .print_after = lw_print_barriers},
    {.print = lw_print_counters, .page = LW_PAGE_STATS, .json = {lw_json_put_counters, 10},
     .view = LAPWING_VIEW_COUNTERS, .name = "counters", .csv = lw_csv_write_counters,
     .if_empty = "No counters were recorded."},
    {.print = lw_print_series, .page = LW_PAGE_RESOURCES, .json = {lw_json_put_series, 11}},
    {.print = lw_print_polled_processes, .page = LW_PAGE_RESOURCES,
     .json = {lw_json_put_process_tree, 4},
     .traits = LW_SECTION_NOT_FOR_MODELS},
    {.print = lw_print_facts, .page = LW_PAGE_MACHINE, .json = {lw_json_put_facts, 12}},
    {.print = lw_print_advice_if_empty, .page = LW_PAGE_SUMMARY},
    {.json = {lw_json_put_timeline, 13}},
    {.view = LAPWING_VIEW_SUMMARY, .name = "summary", .csv = lw_csv_write_summary,
     .takes = LW_TAKES_WORST},
};
/* clang-format on */

const size_t lw_section_count = sizeof lw_sections / sizeof *lw_sections;

const struct lw_section *lw_section_of_view(lapwing_view view)
{
    static const struct lw_section default_view = {.traits = LW_SECTION_IS_TREE,
                                                   .takes = TREE_OPTIONS | LW_TAKES_WORST,
                                                   .csv = lw_csv_write_tree};
    if (view == LAPWING_VIEW_DEFAULT)
        return &default_view;
    for (size_t i = 0; i < lw_section_count; i++)
        if (lw_sections[i].view == view)
            return &lw_sections[i];
    return NULL;
}

bool lw_section_is_in_summary(const struct lw_section *section,
                              const struct lapwing_profile *profile)
{
    return section->print && !(section->traits & LW_SECTION_ONLY_IN_VIEW) &&
           !(section->traits & LW_SECTION_NOT_FOR_MODELS && lw_profile_model_trial(profile));
}
