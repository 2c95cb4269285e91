/* A model's inputs: what it declares, and what each is given. */
#ifndef LW_ONNXRUNTIME_INPUTS_H
#define LW_ONNXRUNTIME_INPUTS_H

#include "element.h"
#include "npy.h"
#include "runtime.h"
#include "text.h"

struct input {
    /* Declared by the model. */
    char *name;
    const struct element *element; /* Null for an optional input that is left out. */
    bool any_rank;
    struct cli_shape declared;         /* A dynamic size is negative ... */
    const char *symbols[CLI_MAX_RANK]; /* ... and may have a name, or else is "". */
    OrtTypeInfo *type;                 /* Owns the symbols. */

    /* Settled by shapes_settle. */
    struct cli_shape shape;
    bool shape_given;   /* Whole, by its file or its --shape. */
    bool sized_by_flag; /* By its --shape, or in part by --dim. */
    size_t count;

    /* Its values come from the file, if that has a path. */
    struct npy file;
    struct cli_range range;
    bool counts_up; /* 0, 1, 2 ... along the last axis, in place of the range. */
};

struct inputs {
    struct input *items;
    size_t count;
    struct text defaulted;   /* Dynamic dimensions that nothing gave a size. */
    struct text shape_flags; /* The flags that would. */
};

/* Makes every input, binds it and records it. Free `inputs` whether or not this succeeds. */
bool inputs_bind(struct inputs *inputs, const OrtSession *session, OrtIoBinding *binding,
                 const struct cli_bench_options *options);

/* Equal for two models that are given the same values, apart from rounding to each one's types. */
uint64_t inputs_fingerprint(const struct inputs *inputs, uint64_t seed);

void inputs_free(struct inputs *inputs);

#endif
