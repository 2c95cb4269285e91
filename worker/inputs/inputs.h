/* A model's inputs: what it declares, and what each is given. */
#ifndef LW_WORKER_INPUTS_H
#define LW_WORKER_INPUTS_H

#include "worker/element.h"
#include "worker/given/given.h"
#include "worker/text.h"

/* An axis of another input, whose size a length states. */
struct followed_axis {
    const struct input *input; /* Null if there is none. */
    size_t axis;
    int64_t size;
    bool is_unclear;
};

/* A speech synthesiser's ids. */
struct alphabet {
    uint64_t space, letter_a;
    bool has_blanks; /* A 0 follows each phoneme. */
};

/* All but the first run along the last axis. */
enum recipe_kind {
    RECIPE_RANGE,
    RECIPE_COUNT, /* Up from the range's low end. */
    RECIPE_LIST,
    RECIPE_PHRASE /* Phonemes' ids. */
};

/* How an input's values are generated. */
struct recipe {
    enum recipe_kind kind;
    struct worker_range range;
    uint64_t seed;
    double list[3];
    struct alphabet alphabet;
    struct followed_axis follows;
};

struct input {
    /* Declared by the model. */
    char *name;
    const struct element *element; /* Null for an optional input that is left out. */
    bool is_optional;
    bool is_sequence; /* Of tensors, which the other members describe. */
    bool any_rank;
    bool may_be_any_rank; /* The runtime shows that as a scalar, and cannot tell the two apart. */
    struct worker_shape declared;   /* A dynamic size is negative ... */
    char *symbols[WORKER_MAX_RANK]; /* ... and may have a name, or else is "". */

    /* Settled by shapes_settle. */
    struct worker_shape shape;
    bool shape_given;              /* Whole, by its file or its --shape. */
    bool sized_by_flag;            /* By its --shape, or in part by --dim. */
    bool guessed[WORKER_MAX_RANK]; /* The dynamic axes that nothing gave a size. */
    size_t count;

    /* Its values come from --input, if `given` has a source. */
    struct given given;
    struct recipe recipe;
};

struct inputs {
    const struct worker_settings *settings;
    struct input *items;
    size_t count;
};

/* Adds one that is left out, unless it is then declared a tensor. It moves when the next is added.
 * Null on failure. */
struct input *inputs_add(struct inputs *inputs, const char *name);

/* A dynamic size is negative. `symbols` has the axes' names, and it or any of them may be null.
 * Neither list is read if the rank is over WORKER_MAX_RANK. */
bool input_declare_tensor(struct input *input, const struct element *element, size_t rank,
                          const int64_t *sizes, const char *const *symbols);

/* Makes a tensor of the input's shape, fills it by worker/inputs/values.h, and gives it to the
 * model. */
typedef bool input_binder(void *context, const struct input *input);

/* Settles every input's shape and values, has it bound, and records it. */
bool inputs_make(struct inputs *inputs, input_binder *bind, void *context);

/* Equal for two models that are given the same values, apart from rounding to each one's types. */
uint64_t inputs_fingerprint(const struct inputs *inputs);

void inputs_free(struct inputs *inputs);

#endif
