/* The values that --input gives a model's inputs. */
#ifndef LW_WORKER_GIVEN_H
#define LW_WORKER_GIVEN_H

#include "worker/given/tensor.h"
#include "worker/text.h"

struct input;
struct inputs;

struct given {
    char *source; /* A file's name, or "--input". Null if the input is generated. */
    /* Null if one value fills whatever shape the input gets. For a sequence, its first tensor's. */
    const struct worker_shape *shape;
    uint64_t fingerprint;                 /* Equal for equal values, apart from rounding. */
    struct tensor_list tensors;           /* One, unless the input is a sequence. */
    const struct element *converted_from; /* The file's type, if that is not the input's. */
    bool is_typed;
};

/* Sets `given` for each input that has values. Call it before the shapes are settled. */
bool given_read(struct inputs *inputs);

/* As values_fill and values_fill_strings. Values of more than 1 MiB can be taken only once. */
bool given_fill(const struct input *input, void *elements);
bool given_fill_strings(const struct input *input,
                        bool (*set)(void *tensor, size_t index, const char *string), void *tensor);

/* Adds where the values come from, such as "from x.npy". */
void given_describe(const struct given *given, struct text *text);

void given_free(struct given *given);

#endif
