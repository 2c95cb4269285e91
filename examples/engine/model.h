/* A tiny decoder-only transformer with seeded random weights. */
#ifndef ENGINE_MODEL_H
#define ENGINE_MODEL_H

#include <stddef.h>
#include <stdint.h>

enum {
    VOCABULARY = 2048,
    WIDTH = 128,
    HIDDEN = 4 * WIDTH,
    HEADS = 4,
    LAYERS = 3,
    CONTEXT = 64
};

struct model;

/* One sequence in progress: the keys and values of its tokens so far. */
struct sequence {
    size_t length;
    float state[WIDTH];
    float keys[LAYERS][CONTEXT][WIDTH];
    float values[LAYERS][CONTEXT][WIDTH];
};

/* Null if memory runs out. Release it with free. Threads may share a model. */
struct model *model_create(void);

/* Appends a token to a sequence shorter than CONTEXT. */
void model_forward(const struct model *model, struct sequence *sequence, uint32_t token);

/* Draws the token that follows a sequence, advancing `seed`. */
uint32_t model_sample(const struct model *model, const struct sequence *sequence, uint32_t *seed);

#endif
