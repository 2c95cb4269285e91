/* Phrases that the sentences about benchmarks share. */
#ifndef LW_RENDER_SECTIONS_VERDICT_WORDS_H
#define LW_RENDER_SECTIONS_VERDICT_WORDS_H

#include "render/sections/report.h"

/* Quotes set off a name of several words, such as a command. */
void lw_say_name(struct lw_page *page, const char *name);

/* A full stop, and the end of any style. */
void lw_say_end(struct lw_page *page);

/* "(95% interval: LOW to HIGH)" */
void lw_say_interval(struct lw_page *page, double alpha, const char *low, const char *high);

/* "NAME is faster than FIRST" */
void lw_say_verdict(struct lw_page *page, const struct lw_trial *trial, const char *name,
                    enum lw_verdict verdict);

/* "12.5% less time" or "3.00× the time", and its interval. */
void lw_say_change(struct lw_page *page, const struct lw_trial *trial,
                   const struct lw_ratio *ratio);

/* ", 3 are faster, 1 is the same", from a count for each verdict. */
void lw_say_tally(struct lw_page *page, const size_t counts[LW_VERDICT_SLOWER + 1]);

/* These two are whole sentences, or nothing. */
void lw_say_runs_needed(struct lw_page *page, const struct lw_ratio *ratio);
void lw_say_memory(struct lw_page *page, double base, double peak);

#endif
