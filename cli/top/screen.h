/* Draws a job as lines of text. */
#ifndef LW_CLI_TOP_SCREEN_H
#define LW_CLI_TOP_SCREEN_H

#include "cli/top/job.h"

#include <stdio.h>

enum top_order {
    TOP_BY_SELF,
    TOP_BY_TOTAL,
    TOP_BY_CALLS,
    TOP_BY_P50,
    TOP_BY_P99,
    TOP_BY_NAME,
    TOP_ORDERS
};

extern const char *const top_order_names[TOP_ORDERS];

enum top_view {
    TOP_ALL,
    TOP_SCOPES,
    TOP_FUNCTIONS, /* This and TOP_STACKS are skipped without samples. */
    TOP_THREADS,
    TOP_STACKS,
    TOP_PROCESSES,
    TOP_GPUS,
    TOP_COUNTERS,
    TOP_VIEWS
};

struct top_screen {
    const char *recording;
    int width;
    size_t height; /* In lines, or 0 for as many as there are. */
    bool color;
    enum top_order order;
    enum top_view view;
    size_t first_row; /* Of a view of one table. Drawing brings it within range. */
    char filter[256];
    bool is_typing, is_paused;
    bool has_samples; /* Drawing sets it. */
    double stuck_ns;
};

/* In a very small window it may write more lines than `height`. Returns 0 or a LAPWING_ERROR. */
int top_screen_draw(struct top_screen *screen, const struct top_job *job, FILE *stream);

/* The last line: the filter being typed, or the keys. */
void top_screen_draw_keys(const struct top_screen *screen, FILE *stream);

#endif
