/* The figures of one row, under the keys that JSON and CSV share. */
#ifndef LW_RENDER_DATA_FIELDS_H
#define LW_RENDER_DATA_FIELDS_H

#include "profile/view/view.h"
#include "render/document/buffer.h"

#define LW_MOST_FIELDS 40
#define LW_LONGEST_PATH 1024 /* Spelling out every path is quadratic in the depth. */

enum lw_field_type {
    LW_FIELD_COUNT,
    LW_FIELD_FLAG,
    LW_FIELD_ROUNDED,
    LW_FIELD_REAL,
    LW_FIELD_TEXT,
    LW_FIELD_NONE, /* Unknown if there is a reason in `text`. Otherwise it does not apply. */
};

struct lw_field {
    const char *key;
    enum lw_field_type type;
    union {
        uint64_t count;
        double real; /* Finite. */
        const char *text;
    };
};

/* Each call below adds to the list. Which keys it adds never depends on the figures. */
struct lw_fields {
    size_t count;
    struct lw_field list[LW_MOST_FIELDS];
};

void lw_fields_count(struct lw_fields *fields, const char *key, uint64_t count);
void lw_fields_text(struct lw_fields *fields, const char *key, const char *text);
void lw_fields_flag(struct lw_fields *fields, const char *key, bool flag);
void lw_fields_figure(struct lw_fields *fields, const char *key, const struct lw_figure *figure);
void lw_fields_share(struct lw_fields *fields, const char *key, double share);
void lw_fields_none(struct lw_fields *fields, const char *key, const char *reason);
/* One that is not finite is unknown for `reason`, or for a null one does not apply. */
void lw_fields_number(struct lw_fields *fields, enum lw_field_type type, const char *key,
                      double value, const char *reason);
/* `keys` are those of p50, p90 and p99. */
void lw_fields_percentiles(struct lw_fields *fields, enum lw_field_type type,
                           const char *const *keys, struct lw_spread spread, const char *reason);

void lw_fields_of_scope(struct lw_fields *fields, const struct lw_scope *scope);
/* The same, and what only a path of the tree has. */
void lw_fields_of_path(struct lw_fields *fields, const struct lw_scope *scope);
void lw_fields_of_sum(struct lw_fields *fields, const struct lw_costs *costs,
                      const struct lw_cost *sum);
void lw_fields_of_group(struct lw_fields *fields, const struct lw_costs *costs,
                        const struct lw_group *group);
void lw_fields_of_member(struct lw_fields *fields, const struct lw_costs *costs,
                         const struct lw_group *group, const struct lw_cost *member);
void lw_fields_of_stat(struct lw_fields *fields, const struct lw_stat *stat);
/* A null `thread` gives the figures merged over all of them. */
void lw_fields_of_values(struct lw_fields *fields, const struct lw_stat *stat,
                         const struct lw_stat_thread *thread);
void lw_fields_of_thread(struct lw_fields *fields, const struct lw_stat_thread *thread);
void lw_fields_of_phase(struct lw_fields *fields, const struct lw_phase *phase);
void lw_fields_of_counter(struct lw_fields *fields, const struct lw_counter *counter);

/* Writes a number or a flag. Any other type writes nothing. */
void lw_field_write_figure(struct lw_buffer *out, const struct lw_field *field);

/* Fills `names`, outermost first, and returns how many. It gives 0 past LW_LONGEST_PATH. */
size_t lw_path_names(const struct lw_scope *scopes, uint32_t scope, const char **names);

/* barrier_fields.c */

/* What tells it from the others, and then its figures. */
void lw_fields_of_barrier_name(struct lw_fields *fields, const struct lw_barrier *barrier);
void lw_fields_of_barrier(struct lw_fields *fields, const struct lw_barrier *barrier);

void lw_fields_of_participant(struct lw_fields *fields, const struct lw_barrier *barrier,
                              const struct lw_barrier_participant *participant);

/* device_fields.c */

extern const char *const lw_work_kinds[LW_WORK_KINDS];

/* A sampled card and a traced device have the same keys. */
void lw_fields_of_gpu(struct lw_fields *fields, const struct lw_gpu *gpu);
void lw_fields_of_device(struct lw_fields *fields, const struct lw_device *device,
                         const struct lw_process *process);
void lw_fields_of_work(struct lw_fields *fields, const struct lw_device_work *work);
/* What a path or a name launched. Nothing, if the profile has no device work. */
void lw_fields_of_launches(struct lw_fields *fields, const struct lapwing_profile *profile,
                           const struct lw_scope *scope);

/* stack_fields.c */

extern const char *const lw_activities[LW_ACTIVITIES];
extern const char *const lw_function_kinds[LW_FUNCTION_KINDS];

/* Its `file` and `line`. */
void lw_fields_of_line(struct lw_fields *fields, const char *file, uint32_t line);
void lw_fields_of_function(struct lw_fields *fields, const struct lw_function *function);
void lw_fields_of_sampling(struct lw_fields *fields, const struct lw_sampling *sampling);

/* trial_fields.c */

void lw_fields_of_trial(struct lw_fields *fields, const struct lw_trial *trial);
void lw_fields_of_candidate(struct lw_fields *fields, const struct lw_candidate *candidate);

/* Against the trial's first candidate, for which no figure applies. */
void lw_fields_of_ratio(struct lw_fields *fields, const struct lw_trial *trial,
                        const struct lw_candidate *candidate);

/* Apart from the candidate's other fields, since in CSV it follows the ratio. */
void lw_fields_of_failures(struct lw_fields *fields, const struct lw_candidate *candidate);

/* token_fields.c */

extern const char *const lw_measure_keys[LW_TOKEN_MEASURES];

void lw_fields_of_tokens(struct lw_fields *fields, const struct lw_tokens *tokens);
void lw_fields_of_measure(struct lw_fields *fields, const struct lw_tokens *tokens,
                          enum lw_token_measure measure);
void lw_fields_of_measure_ratio(struct lw_fields *fields, const struct lw_tokens *tokens,
                                enum lw_token_measure measure);
void lw_fields_of_predictions(struct lw_fields *fields, const struct lw_predictions *predictions);

/* rank_fields.c */

#define LW_PROCESS_WALL_REASON "it was not seen to end"
#define LW_PROCESS_CPU_REASON "it is known once a process has run its exit handlers"
#define LW_PROCESS_PEAK_REASON "it was not measured"

extern const char *const lw_process_states[LW_PROCESS_ENDED + 1];
extern const char *const lw_suggestions[LW_SUGGESTIONS];

void lw_fields_over_ranks(struct lw_fields *fields, const struct lw_over_ranks *over);
void lw_fields_of_process_identity(struct lw_fields *fields, const struct lw_process *process);
void lw_fields_of_process_costs(struct lw_fields *fields, const struct lw_process *process);

/* The processes' indexes: those outside a job, then by rank. The caller frees them. Null when
 * memory runs out. */
struct lw_ranked *lw_processes_by_rank(const struct lapwing_profile *profile);

#endif
