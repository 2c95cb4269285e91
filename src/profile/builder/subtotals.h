/* Each process's subtotal of each row. Figures for processes, ranks and repeats come from these. */
#ifndef LW_PROFILE_BUILDER_SUBTOTALS_H
#define LW_PROFILE_BUILDER_SUBTOTALS_H

#include "profile/builder/builder.h"

/* One process's subtotal of a path. A large job has millions. */
struct lw_scope_subtotal {
    uint32_t scope, process;
    uint64_t count;
    double self_ns;
    double total_ns;     /* With open calls. */
    double shared_ns;    /* The part of that which the tree leaves out. */
    double open_self_ns; /* This and the rest are for `struct lw_calls`. */
    uint32_t open, first_count, warm_count;
    float first_total_ns, first_self_ns, p99_ns, warm_total_ns, warm_self_ns;
};

enum lw_subtotal_kind {
    LW_SUBTOTAL_SCOPE,
    LW_SUBTOTAL_PHASE,
    LW_SUBTOTAL_STAT,
    LW_SUBTOTAL_COUNTER
};

/* One process's subtotal of a row. Scopes have them only once there are repeats to split them by.
 */
struct lw_subtotal {
    enum lw_subtotal_kind kind;
    uint32_t row, process;
    uint64_t count;
    size_t first_run, kept_runs;
    double self_ns, cpu_ns, peak_rss, peak_gpu;
    struct lw_calls calls;
    struct lw_distribution later; /* A stat's, until its file has been read. */
    double started_ns;            /* Of its repeat. */
};

/* These add to the subtotals of the process in hand. */
void lw_note_scope_subtotal(struct lw_builder *builder, uint32_t scope,
                            const struct lw_summary *calls);
void lw_note_open_subtotal(struct lw_builder *builder, uint32_t scope, uint64_t calls,
                           double open_ns);
void lw_note_shared_subtotal(struct lw_builder *builder, uint32_t scope, double shared_ns);
/* `in_callers_first_ns` is how much of the scope's time lies in its caller's first call. */
void lw_note_first_subtotal(struct lw_builder *builder, uint32_t scope,
                            const struct lw_calls *calls, double in_callers_first_ns);
/* Of a stat or a counter, on one thread. Null when memory runs out. */
struct lw_subtotal *lw_note_value_subtotal(struct lw_builder *builder, enum lw_subtotal_kind kind,
                                           uint32_t row, const struct lw_calls *calls);
/* Works out a scope's p99, once all the file's threads that can have called it are read. */
void lw_close_scope_subtotal(struct lw_builder *builder, uint32_t scope);
/* Works out each p99 once a file's threads are read. Its values' subtotals begin at
 * `first_subtotal`. */
void lw_close_subtotals(struct lw_builder *builder, size_t first_subtotal);

/* A phase's runs from `first_run` on are those of the file in hand. */
void lw_note_phase_subtotal(struct lw_builder *builder, uint32_t phase,
                            const struct lw_phase_totals *totals, size_t first_run);

/* For qsort: by kind, row and repeat. */
int lw_subtotal_order(const void *left, const void *right);

struct lw_calls lw_scope_subtotal_calls(const struct lw_scope_subtotal *subtotal);

#endif
