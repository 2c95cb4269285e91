/* The rows of each table, filtered and in order. */
#ifndef LW_CLI_TOP_ROWS_H
#define LW_CLI_TOP_ROWS_H

#include "cli/top/screen.h"

struct top_row {
    uint32_t index; /* Into the job's list of that kind. */
    double keys[4]; /* Rows are ordered by these, least first, and then by name. */
    const char *name;
    bool is_stuck;
    struct top_rates rates;
    size_t members;    /* The threads that a row of stacks stands for. 0 for a frame's row. */
    double blocked_ns; /* The least of theirs. */
};

struct top_rows {
    struct top_row *list;
    size_t count;
};

struct top_label {
    char text[128];
};

/* "rank 3", or outside a job "pid 1234". */
struct top_label top_process_label(const struct top_process *process);

/* With the thread's own name and id. */
struct top_label top_thread_label(const struct top_job *job, const struct top_thread *thread);

/* The same, from its parts. An id of 0 or of the process itself is left out. */
struct top_label top_label_of(int64_t rank, int64_t pid, int64_t id, const char *name);

bool top_label_matches(const struct top_screen *screen, const char *label);

bool top_thread_is_stuck(const struct top_screen *screen, const struct top_job *job,
                         const struct top_thread *thread);

void top_rows_sort(struct top_rows *rows);

/* Stuck threads come first, together by path, with the rarest path leading: in a hang, the few
 * hold up the many. False when memory runs out. The caller frees `list`. stack_rows.h has
 * the rows of TOP_STACKS. */
bool top_rows_list(struct top_rows *rows, enum top_view view, const struct top_screen *screen,
                   const struct top_job *job);

#endif
