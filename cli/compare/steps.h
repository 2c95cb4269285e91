/* The steps that make a comparison, in their order. Internal to cli/compare. */
#ifndef LW_CLI_COMPARE_STEPS_H
#define LW_CLI_COMPARE_STEPS_H

#include "cli/compare/comparison.h"
#include "cli/memory.h"

#define CLI_WALL_TIME "wall time"
#define CLI_CPU_TIME "CPU time"
#define CLI_FIRST_TOKEN "first token"
#define CLI_PER_RUN "per run" /* What `per call` is named under a kernel. */
#define CLI_LEAST_TESTED_SHARE 0.01
#define CLI_LEAST_UNPROVED_CHANGE 0.05 /* The causes of a smaller one would be noise. */
#define CLI_FEWER_CALLS 0.95
#define CLI_RSS_GRAIN_BYTES (128.0 * 1024) /* The kernel's counters lag by about this. */

/* rows.c. A copy that the comparison owns, at one address for equal texts. Null stays null. */
const char *cli_keep(struct cli_comparison *comparison, const char *text);
const char *cli_keep_formatted(struct cli_comparison *comparison, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Finds the row, or adds it. Adding one moves them all. */
uint32_t cli_place_row(struct cli_comparison *comparison, enum cli_row_kind kind, uint32_t parent,
                       const char *candidate, const char *name);

/* LW_NO_INDEX if there is none. It takes strings that were kept. */
uint32_t cli_find_row(const struct cli_comparison *comparison, enum cli_row_kind kind,
                      uint32_t parent, const char *candidate, const char *name);

/* Sets each scope's `phase`, once both sides are read. */
void cli_link_phases(struct cli_comparison *comparison);

/* One without a value or a count is left out. */
void cli_add_repeat(struct cli_figures *figures, struct cli_repeat repeat);

/* Puts the repeats in order, and adds up those that started together, as a step's laps did. */
void cli_merge_repeats(struct cli_figures *figures);

/* The repeat that started at that time, or null. */
const struct cli_repeat *cli_find_repeat(const struct cli_figures *figures, double started_ns);

/* Those of the mean repeat, with the highest p99. Zero for a side that lacks the row. */
struct lw_calls cli_mean_calls(const struct cli_figures *figures);

/* Whether any two repeats, on either side, have different counts. */
bool cli_counts_differ(const struct cli_row *row);

/* An index below `strings.count` + 1, for sums over each candidate's rows. */
static inline size_t cli_owner_of(const struct cli_row *row)
{
    return row->candidate ? lw_strings_id(row->candidate) + 1 : 0;
}

/* Each takes a kept message, and keeps the same one once. */
void cli_warn(struct cli_comparison *comparison, const char *code, const char *message);
void cli_obstruct(struct cli_comparison *comparison, const char *code, const char *message);

/* A profile being read into one side. */
struct cli_reader {
    struct cli_comparison *comparison;
    int side;
    const struct lapwing_profile *profile; /* The rows may take its histograms. */
    bool names_candidates, names_benchmarks;
    bool takes_collected; /* A command has a wall time and rows of its own, not one `execute`. */
    bool runtimes_differ; /* The sides' operators then have nothing to do with each other. */

    /* Within one benchmark, these two are the labels of the pair in hand. Otherwise null. */
    const char *labels[CLI_SIDES];
    const char *owner; /* The `candidate` of that pair's rows. */

    double since_ns;   /* Repeats that started before are an earlier benchmark's. */
    bool *is_left_out; /* Null, or for each of the profile's repeats, whether it failed. */
};

/* comparison.c. Of the benchmarks that were added to one folder, only the latest has its candidates
 * set against each other. A program's benchmarks of callbacks all do. */
bool cli_is_judged(const struct lapwing_profile *profile, const struct lw_trial *trial);

/* endings.c: what did not run cleanly. It sets `is_left_out`, which the caller frees. */
void cli_read_endings(struct cli_reader *reader);
bool cli_is_left_out(const struct cli_reader *reader, double started_ns);
void cli_compare_endings(struct cli_comparison *comparison); /* Once both sides are read. */

/* read_rows.c. `repeats` may be fewer than two: then `whole` is the only one. */
struct cli_source {
    struct lw_repeats repeats;
    struct lw_repeat whole;
};
void cli_read_program(struct cli_reader *reader);
void cli_read_phases(struct cli_reader *reader);
uint32_t cli_read_phase(struct cli_reader *reader, const char *candidate, const char *name,
                        const struct cli_source *source);
void cli_read_calls(struct cli_reader *reader, uint32_t row, const struct cli_source *source);
void cli_read_row(struct cli_reader *reader, uint32_t row, const struct lw_calls *calls,
                  struct lw_repeats repeats, struct lw_summary *summary);
uint32_t cli_place_scope(struct cli_comparison *comparison, uint32_t parent, const char *candidate,
                         const char *name);
uint32_t cli_place_stat(struct cli_comparison *comparison, enum cli_row_kind kind,
                        const char *candidate, const char *set, const char *name);
void cli_read_scopes(struct cli_reader *reader, const char *const *owners);
struct cli_runs *cli_runs_of(struct cli_figures *figures);

/* read_benchmarks.c. It returns, for the id of each candidate's label among the profile's strings,
 * the `candidate` of the scopes under it. The caller frees that. */
const char **cli_read_benchmarks(struct cli_reader *reader);

/* kernels.c. The second shortens the names of both sides together, so that no two look alike. The
 * third sets `work_ratio` and `rank_ratio`, and scales the rows of GPUs by them. */
void cli_read_gpu_work(struct cli_reader *reader);
void cli_name_kernels(struct cli_comparison *comparison);
void cli_match_steps(struct cli_comparison *comparison);
double cli_kernels_time(const struct cli_comparison *comparison, int side);
void cli_weigh_kernels(struct cli_comparison *comparison);
void cli_find_kernel_changes(struct cli_comparison *comparison); /* Once they are judged. */

/* read_functions.c. The second does nothing unless both sides have stacks. */
void cli_read_functions(struct cli_reader *reader);
void cli_match_functions(struct cli_comparison *comparison);

/* functions.c */
void cli_find_function_changes(struct cli_comparison *comparison);

/* context.c: the settings and the warnings. */
void cli_read_context(struct cli_reader *reader);
void cli_finish_context(struct cli_comparison *comparison);
const char *cli_side_name(const struct cli_reader *reader);

/* model_findings.c. `label` is a later candidate's, within one benchmark. */
void cli_note_model_findings(struct cli_comparison *comparison,
                             const struct lapwing_profile *profile, const char *label);

/* patterns.c. The first sets the matches of the rows from `first` on. */
void cli_match_rules(struct cli_comparison *comparison, size_t first);
uint64_t cli_match_name(const struct cli_rules *rules, const char *name);
uint64_t cli_rules_of_kind(const struct cli_comparison *comparison, enum cli_rule_kind kind);

/* calls.c: the rows that come from a scope's or a stat's calls. */
void cli_close_open_phases(struct cli_comparison *comparison);
void cli_add_named_rows(struct cli_comparison *comparison);
void cli_add_call_rows(struct cli_comparison *comparison);
void cli_drop_longest_calls(struct cli_figures *figures, double count); /* From its histogram. */

/* warmups.c. The first marks the rows that lie wholly in a warm-up, and takes its part out of the
 * others. The second asks of `all` the calls or else the first, and an absent side says yes. */
void cli_set_warmups_apart(struct cli_comparison *comparison);
bool cli_was_in_warmup(const struct cli_figures *figures, bool all);

/* tokens.c. The first takes a candidate's `execute`. The second sets `tokens_differ`, once the
 * rules are matched. */
void cli_note_token_counts(struct cli_row *runs, const struct lw_tokens *tokens);
void cli_find_unequal_tokens(struct cli_comparison *comparison);

/* scopes.c */
void cli_scale_scopes(struct cli_comparison *comparison);
void cli_weigh_scopes(struct cli_comparison *comparison);
void cli_weigh_phases(struct cli_comparison *comparison);

/* evidence.c. The first sets each side's value. The second gives the logarithm of new / base, whose
 * error is NaN without enough measurements. */
void cli_settle_values(struct cli_row *row);
struct lw_estimate cli_estimate_change(const struct cli_comparison *comparison, struct cli_row *row,
                                       bool on_one_machine);

/* How far a function's time may lie from that of another recording, as a fraction. */
struct lw_estimate cli_drift_of_functions(struct cli_comparison *comparison,
                                          enum cli_measure measure);

/* roles.c, then limits.c: each row's role and limit. */
void cli_assign_roles(struct cli_comparison *comparison);
void cli_set_limits(struct cli_comparison *comparison);

/* judge.c: each row's interval, and the headline. */
void cli_judge(struct cli_comparison *comparison);

/* gate.c. The first returns CLI_ERROR, once it has said why, if there is no gate to say it. */
int cli_check_rules(struct cli_comparison *comparison);
void cli_decide_gate(struct cli_comparison *comparison);

/* unproved.c: between traces, a row that looks far worse is an obstacle, even without proof. */
void cli_check_unproved(struct cli_comparison *comparison);

/* causes.c */
void cli_find_causes(struct cli_comparison *comparison);

#endif
