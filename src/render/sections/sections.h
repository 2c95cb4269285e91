/* The printers of the text, Markdown and HTML reports. One with nothing to say prints nothing.
 * render/section_table.c has their order. */
#ifndef LW_RENDER_SECTIONS_SECTIONS_H
#define LW_RENDER_SECTIONS_SECTIONS_H

#include "render/sections/report.h"

void lw_print_headline(struct lw_report *report);
void lw_print_verdicts(struct lw_report *report);
void lw_print_usage(struct lw_report *report);
void lw_print_warnings(struct lw_report *report);
void lw_print_open_stacks(struct lw_report *report);
void lw_print_facts(struct lw_report *report);
void lw_print_advice_if_empty(struct lw_report *report);
void lw_print_tokens(struct lw_report *report);
void lw_print_benchmarks(struct lw_report *report);
void lw_print_collected(struct lw_report *report, const struct lw_trial *trial);
void lw_print_phases(struct lw_report *report);
void lw_print_model_findings(struct lw_report *report);
void lw_print_models(struct lw_report *report);
void lw_print_gpus(struct lw_report *report);
void lw_print_devices(struct lw_report *report);
void lw_print_kernels(struct lw_report *report);
void lw_print_launchers(struct lw_report *report);
void lw_print_functions(struct lw_report *report);
void lw_print_waits_and_threads(struct lw_report *report);
void lw_print_phase_memory(struct lw_report *report, size_t phase_count);
void lw_print_series(struct lw_report *report);
void lw_print_polled_processes(struct lw_report *report);
void lw_print_scopes(struct lw_report *report); /* In their view, the sums. */
void lw_print_ranks(struct lw_report *report);
void lw_print_processes(struct lw_report *report);
void lw_print_flat(struct lw_report *report);
void lw_print_groups(struct lw_report *report);
void lw_print_stats(struct lw_report *report);
void lw_print_counters(struct lw_report *report);
void lw_print_barriers(struct lw_report *report);

/* Whole lines about a trial that has tokens. */
void lw_print_token_verdicts(struct lw_page *page, const struct lw_trial *trial);

/* The names with the most self time, and one row for the rest. */
void lw_print_costliest(struct lw_report *report, const char *title, size_t most);

/* Adds a sentence about the costliest straggler, without its full stop. False if there is none. */
bool lw_print_straggler(struct lw_report *report);

/* Goes on from a sentence that lacks its full stop, to say whom open rounds of ranks wait for. */
void lw_print_awaited_ranks(struct lw_report *report);

/* Whole lines about a loop's steps, if there are any. After a straggler they name no cause. */
void lw_print_training(struct lw_report *report, bool has_straggler);

/* A whole line about the sampled stacks, if they give one. */
void lw_print_stack_finding(struct lw_report *report);
bool lw_has_stack_finding(const struct lapwing_profile *profile);

/* Adds a sentence about the traced GPUs. */
bool lw_print_device_finding(struct lw_report *report);

#endif
