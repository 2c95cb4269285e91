/* A profile while a report is being read into it. Internal to cli/saved.
 * A member that is missing or null is unknown. One of the wrong type is noted and then read as
 * unknown, so that only the end has to look for a fault. */
#ifndef LW_CLI_SAVED_READER_H
#define LW_CLI_SAVED_READER_H

#include "cli/json/tree.h"
#include "cli/saved/saved.h"

#include "profile/builder/builder.h"
#include "render/data/figures.h"

#define SAVED_LENGTH(array) (sizeof(array) / sizeof *(array))

enum saved_repeats_of {
    SAVED_OF_USAGE,
    SAVED_OF_PHASES,
    SAVED_OF_SCOPES,
    SAVED_OF_STATS,
    SAVED_OF_COUNTERS,
    SAVED_REPEAT_KINDS
};

struct saved_reader {
    struct lw_builder builder;
    struct lapwing_profile *profile; /* The builder's. */
    const struct json_value *report; /* Its long lists are empty. */
    const char *bad_key, *wanted;    /* The first faulty member, and what it should be. */

    /* Which secrets to hide depends on the commands and candidates, which may come later. So the
     * long lists' strings wait here, as they were saved. */
    struct lw_strings early;
    bool is_late;

    /* The stores move as they grow, so rows get their addresses at the end. */
    size_t repeat_count, first_repeats_plus_one[SAVED_REPEAT_KINDS];
    struct saved_rank_times {
        size_t scope, first, count;
    } * rank_times;
    size_t rank_times_count, rank_store_count;

    size_t first_of_stage; /* Among the passes, for the latest one. */

    bool is_in_side;     /* `profile` is for now one side's. */
    bool lacks_barriers; /* It was saved with --worst. */
};

/* A list of objects in the report. */
struct saved_list {
    const char *key;
    void (*read)(struct saved_reader *reader, const struct json_value *row);
};

/* parse.c. Fills `report`, and reads the long lists. Returns as saved_load does. */
int saved_parse(struct json_stream *stream, struct saved_reader *reader, struct json_value *report);

/* load.c. The first gives null unless the list is one that grows with the paths. */
const struct saved_list *saved_long_list(const char *key);
void saved_read_row(struct saved_reader *reader, const struct saved_list *list,
                    const struct json_value *row);

/* members.c */

enum saved_type {
    SAVED_DOUBLE,
    SAVED_FIGURE,
    SAVED_UINT64,
    SAVED_UINT32,
    SAVED_INT64, /* These two are -1 when missing. */
    SAVED_INT,
    SAVED_BOOL,
    SAVED_STRING /* Empty when missing. */
};

enum {
    SAVED_SIGNED = 1,
    SAVED_OR_ZERO = 2,
    SAVED_OR_NULL = 4,
    SAVED_REQUIRED = 8,
    SAVED_DETAIL = 16 /* Text that tells no rows apart, such as a command. */
};

struct saved_member {
    const char *key;
    size_t offset;
    enum saved_type type;
    unsigned flags;
};

/* clang-format off */
#define SAVED_MEMBER(key, tag, field, flags)                                            \
    {key, offsetof(struct tag, field),                                                  \
     _Generic(((struct tag *)0)->field,                                                 \
              double: SAVED_DOUBLE, struct lw_figure: SAVED_FIGURE,                     \
              uint64_t: SAVED_UINT64, uint32_t: SAVED_UINT32, int64_t: SAVED_INT64,     \
              int: SAVED_INT, bool: SAVED_BOOL, const char *: SAVED_STRING),            \
     flags}
/* clang-format on */

void saved_fill(struct saved_reader *reader, const struct json_value *object, void *into,
                const struct saved_member *members, size_t count);
#define SAVED_FILL(reader, object, into, members) \
    saved_fill(reader, object, into, members, SAVED_LENGTH(members))

/* The same for one of the tables that the renderers use. */
void saved_fill_figures(struct saved_reader *reader, const struct json_value *object, void *into,
                        const struct lw_figure_spec *table);

/* A zeroed item at the end of `array`, or null when memory runs out. */
#define SAVED_PUSH(reader, array, count) LW_BUILDER_PUSH(&(reader)->builder, array, count)

/* Zeroed, and never empty. Null when memory runs out. */
void *saved_allocate(struct saved_reader *reader, size_t count, size_t item_bytes);

void saved_refuse(struct saved_reader *reader, const char *key, const char *wanted);

/* These two take a value, and its `key` only to name a fault. */
double saved_number_of(struct saved_reader *reader, const struct json_value *value, const char *key,
                       unsigned flags);
int64_t saved_integer_of(struct saved_reader *reader, const struct json_value *value,
                         const char *key, unsigned flags);

double saved_number(struct saved_reader *reader, const struct json_value *object, const char *key);
uint64_t saved_count(struct saved_reader *reader, const struct json_value *object, const char *key);
bool saved_flag(struct saved_reader *reader, const struct json_value *object, const char *key);
const char *saved_text(struct saved_reader *reader, const struct json_value *object,
                       const char *key, unsigned flags);
const struct json_value *saved_object(struct saved_reader *reader, const struct json_value *object,
                                      const char *key);
const struct json_value *saved_array(struct saved_reader *reader, const struct json_value *object,
                                     const char *key);
const struct json_value *saved_objects(struct saved_reader *reader, const struct json_value *object,
                                       const char *key);

/* An index below `count`, or LW_NO_INDEX. `wanted` describes it. */
uint32_t saved_index(struct saved_reader *reader, const struct json_value *object, const char *key,
                     size_t count, const char *wanted);

/* The member's place among `words`, which may have gaps, or else `absent`. */
unsigned saved_choice(struct saved_reader *reader, const struct json_value *object, const char *key,
                      const char *const *words, size_t count, unsigned absent);
#define SAVED_CHOICE(reader, object, key, words, absent) \
    saved_choice(reader, object, key, words, SAVED_LENGTH(words), absent)

/* Why the report says that the member is null. Null if it does not say. */
const char *saved_reason(struct saved_reader *reader, const struct json_value *object,
                         const char *key);
bool saved_is_null_because(const struct json_value *row, const char *key, const char *reason);

/* Moves a string from `early` into the profile, without its secrets. Null stays null. */
void saved_settle_name(struct saved_reader *reader, const char **name);

/* spread.c. `keys` are those of p50, p90 and p99, and `flags` are for their values. */
struct saved_percentiles {
    const char *keys[3];
    unsigned flags;
};
extern const struct saved_percentiles saved_of_scope, saved_of_durations, saved_of_values;

/* Sets the percentiles and `untimed`, once `count`, `min` and `estimated` are read. */
void saved_read_percentiles(struct saved_reader *reader, const struct json_value *row,
                            const struct saved_percentiles *of, struct lw_spread *spread);
/* The same for a summary, from its histogram or else its percentiles. */
void saved_read_distribution(struct saved_reader *reader, const struct json_value *row,
                             const struct saved_percentiles *of, struct lw_summary *summary);
void saved_read_histogram(struct saved_reader *reader, const struct json_value *bins,
                          struct lw_distribution *distribution);
/* False if the row has no `calls`, which are then zero. */
bool saved_read_calls(struct saved_reader *reader, const struct json_value *row,
                      struct lw_calls *calls);
/* Gives only the count, until saved_link_repeats. */
struct lw_repeats saved_read_repeats(struct saved_reader *reader, const struct json_value *row,
                                     enum saved_repeats_of of);
void saved_link_repeats(struct saved_reader *reader);

/* scopes.c */
void saved_read_scope(struct saved_reader *reader, const struct json_value *row);
void saved_read_flat(struct saved_reader *reader, const struct json_value *row);
void saved_read_open_stack(struct saved_reader *reader, const struct json_value *row);
/* Returns false if a filter took paths out of the tree. */
bool saved_finish_scopes(struct saved_reader *reader);

/* sides.c */
void saved_read_main_scope(struct saved_reader *reader, const struct json_value *row);
void saved_read_main_flat(struct saved_reader *reader, const struct json_value *row);
void saved_read_worker_scope(struct saved_reader *reader, const struct json_value *row);
void saved_read_worker_flat(struct saved_reader *reader, const struct json_value *row);
/* Returns as saved_finish_scopes does. */
bool saved_finish_sides(struct saved_reader *reader);

/* stats.c */
void saved_read_stat(struct saved_reader *reader, const struct json_value *row);
void saved_read_counter(struct saved_reader *reader, const struct json_value *row);
void saved_finish_stats(struct saved_reader *reader);

/* program.c */
/* `started_unix_ns`, or an undated report's `started_ns`. */
double saved_start(struct saved_reader *reader, const struct json_value *row);
void saved_read_usage(struct saved_reader *reader);
void saved_read_process(struct saved_reader *reader, const struct json_value *row);
void saved_read_rank(struct saved_reader *reader, const struct json_value *row);
void saved_read_fact(struct saved_reader *reader, const struct json_value *row);
void saved_read_warning(struct saved_reader *reader, const struct json_value *row);

/* resources.c */
void saved_read_phase(struct saved_reader *reader, const struct json_value *row);
void saved_read_series(struct saved_reader *reader, const struct json_value *row);
void saved_read_gpu(struct saved_reader *reader, const struct json_value *row);
void saved_label_gpus(struct saved_reader *reader);

/* devices.c */
void saved_read_device(struct saved_reader *reader, const struct json_value *row);
void saved_read_kernel(struct saved_reader *reader, const struct json_value *row);
void saved_read_copy(struct saved_reader *reader, const struct json_value *row);

/* stacks.c */
void saved_read_stacks(struct saved_reader *reader);

/* barriers.c */
void saved_read_barrier(struct saved_reader *reader, const struct json_value *row);

/* training.c */
void saved_read_training(struct saved_reader *reader);

/* trials.c */
void saved_read_trial(struct saved_reader *reader, const struct json_value *row);

/* collected.c, once the candidate has its runs. */
void saved_read_collected(struct saved_reader *reader, const struct json_value *rows,
                          struct lw_candidate *candidate);

/* tokens.c, once the candidate has its runs. `row` may be null. */
void saved_read_tokens(struct saved_reader *reader, const struct json_value *row,
                       struct lw_candidate *candidate);

/* models.c */
void saved_read_predictions(struct saved_reader *reader, const struct json_value *row);
void saved_read_output(struct saved_reader *reader, const struct json_value *row);
void saved_read_pass(struct saved_reader *reader, const struct json_value *row);

#endif
