/* The members of the JSON report. docs/report.schema.json describes them, and
 * render/section_table.c has their order. */
#ifndef LW_RENDER_DATA_JSON_H
#define LW_RENDER_DATA_JSON_H

#include "render/data/json_object.h"

struct lw_json_report {
    const struct lapwing_profile *profile;
    const lapwing_report_options *asked;
    bool without_scopes; /* These two are as in lw_render_options. */
    size_t most_runs;
    bool is_of_side;
    struct lw_view view;
};

/* Adds `key`, an array of `count` objects whose members `fill` writes. */
typedef void lw_json_fill(struct object *object, const struct lw_json_report *report, size_t index);
void lw_json_put_list(struct object *parent, const char *key, const struct lw_json_report *report,
                      size_t count, lw_json_fill *fill);

/* Each adds a section's members to the report's outermost object. */
typedef void lw_json_section(struct object *top, const struct lw_json_report *report);
lw_json_section lw_json_put_usage;
lw_json_section lw_json_put_processes;
lw_json_section lw_json_put_ranks;
lw_json_section lw_json_put_process_tree;
lw_json_section lw_json_put_warnings;
lw_json_section lw_json_put_phases;
lw_json_section lw_json_put_open_stacks;
lw_json_section lw_json_put_scopes; /* With `flat`, and `sums` or `groups`. */
lw_json_section lw_json_put_stats;
lw_json_section lw_json_put_counters;
lw_json_section lw_json_put_series;
lw_json_section lw_json_put_facts;
lw_json_section lw_json_put_timeline;
lw_json_section lw_json_put_gpus;
lw_json_section lw_json_put_work;   /* `kernels` and `copies`. */
lw_json_section lw_json_put_stacks; /* `sampling` and `functions`. */
lw_json_section lw_json_put_training;
lw_json_section lw_json_put_barriers;
lw_json_section lw_json_put_models; /* `outputs`, `predictions` and `operators`. */
lw_json_section lw_json_put_trials; /* `benchmarks` and `comparison`. */

enum lw_repeats_of {
    LW_REPEATS_OF_USAGE,
    LW_REPEATS_OF_PHASE,
    LW_REPEATS_OF_SCOPE,
    LW_REPEATS_OF_DURATIONS,
    LW_REPEATS_OF_VALUES
};

/* json_spread.c: `histogram`, `calls` if there are any, and `repeats` if there are several. */
void lw_json_put_calls(struct object *parent, const struct lw_calls *calls, enum lw_repeats_of of);
void lw_json_put_histogram(struct object *object, const struct lw_summary *time);
void lw_json_put_repeats(struct object *parent, const struct lapwing_profile *profile,
                         struct lw_repeats repeats, enum lw_repeats_of of);

/* json_scopes.c: the `path` and the `scope` of a row that refers to one, or to LW_NO_INDEX. */
void lw_json_put_scope_link(struct object *object, const struct lw_json_report *report,
                            uint32_t scope);

/* json_ranks.c: in a job, a scope's `over_ranks`. */
void lw_json_put_over_ranks(struct object *scope, const struct lw_over_ranks *over,
                            size_t rank_count);

/* json_tokens.c: the `tokens` of a candidate that has them, with or without each run's values. */
void lw_json_put_tokens(struct object *parent, const struct lw_candidate *candidate, bool is_first,
                        bool has_values);

/* json_collected.c: a candidate's `collected`. */
void lw_json_put_collected(struct object *parent, const struct lw_candidate *candidate);

#endif
