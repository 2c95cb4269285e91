#include "model.h"

#include <lapwing/lapwing.h>

#include <math.h>
#include <stdlib.h>

enum {
    HEAD_WIDTH = WIDTH / HEADS,
    LANES = 8
};

/* Matrices are stored row by row. */
struct layer {
    char name[16];
    float query[WIDTH * WIDTH], key[WIDTH * WIDTH], value[WIDTH * WIDTH], output[WIDTH * WIDTH];
    float up[HIDDEN * WIDTH], down[WIDTH * HIDDEN];
};

struct model {
    float embedding[VOCABULARY * WIDTH];
    struct layer layers[LAYERS];
};

/* Uniform in [0, 1). */
static float next_random(uint32_t *seed)
{
    *seed = *seed * 1664525U + 1013904223U;
    return (float)(*seed >> 8) / (float)(1 << 24);
}

static void randomise(float *matrix, size_t rows, size_t columns, uint32_t *seed)
{
    float scale = sqrtf(12.0F / (float)columns);
    for (size_t i = 0; i < rows * columns; i++)
        matrix[i] = (next_random(seed) - 0.5F) * scale;
}

struct model *model_create(void)
{
    struct model *model = malloc(sizeof *model);
    if (!model)
        return NULL;
    uint32_t seed = 1;
    randomise(model->embedding, VOCABULARY, WIDTH, &seed);
    for (int i = 0; i < LAYERS; i++) {
        struct layer *layer = &model->layers[i];
        snprintf(layer->name, sizeof layer->name, "layer %d", i);
        randomise(layer->query, WIDTH, WIDTH, &seed);
        randomise(layer->key, WIDTH, WIDTH, &seed);
        randomise(layer->value, WIDTH, WIDTH, &seed);
        randomise(layer->output, WIDTH, WIDTH, &seed);
        randomise(layer->up, HIDDEN, WIDTH, &seed);
        randomise(layer->down, WIDTH, HIDDEN, &seed);
    }
    return model;
}

/* `length` is a multiple of LANES. Separate sums let the compiler use vector instructions. */
static float dot(const float *left, const float *right, size_t length)
{
    float sums[LANES] = {0};
    for (size_t i = 0; i < length; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += left[i + lane] * right[i + lane];
    float total = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

static void multiply(float *out, const float *matrix, const float *in, size_t rows, size_t columns)
{
    for (size_t row = 0; row < rows; row++)
        out[row] = dot(matrix + row * columns, in, columns);
}

/* Adds matrix * in to the residual stream. */
static void accumulate(float *state, const float *matrix, const float *in, size_t columns)
{
    for (size_t row = 0; row < WIDTH; row++)
        state[row] += dot(matrix + row * columns, in, columns);
}

static void normalise(float *out, const float *in)
{
    float scale = 1 / sqrtf(dot(in, in, WIDTH) / WIDTH + 1e-5F);
    for (size_t i = 0; i < WIDTH; i++)
        out[i] = in[i] * scale;
}

static void softmax(float *scores, size_t length)
{
    float largest = -INFINITY, sum = 0;
    for (size_t i = 0; i < length; i++)
        largest = scores[i] > largest ? scores[i] : largest;
    for (size_t i = 0; i < length; i++) {
        scores[i] = expf(scores[i] - largest);
        sum += scores[i];
    }
    for (size_t i = 0; i < length; i++)
        scores[i] /= sum;
}

static void attention(const struct layer *layer, struct sequence *sequence, size_t depth)
{
    float(*keys)[WIDTH] = sequence->keys[depth];
    float(*values)[WIDTH] = sequence->values[depth];
    size_t length = sequence->length;
    float input[WIDTH], query[WIDTH], mixed[WIDTH] = {0}, weights[CONTEXT];

    normalise(input, sequence->state);
    multiply(query, layer->query, input, WIDTH, WIDTH);
    multiply(keys[length - 1], layer->key, input, WIDTH, WIDTH);
    multiply(values[length - 1], layer->value, input, WIDTH, WIDTH);
    for (size_t head = 0; head < WIDTH; head += HEAD_WIDTH) {
        for (size_t past = 0; past < length; past++)
            weights[past] = dot(query + head, keys[past] + head, HEAD_WIDTH) / sqrtf(HEAD_WIDTH);
        softmax(weights, length);
        for (size_t past = 0; past < length; past++)
            for (size_t i = 0; i < HEAD_WIDTH; i++)
                mixed[head + i] += weights[past] * values[past][head + i];
    }
    accumulate(sequence->state, layer->output, mixed, WIDTH);
}

static void mlp(const struct layer *layer, float *state)
{
    float input[WIDTH], hidden[HIDDEN];
    normalise(input, state);
    multiply(hidden, layer->up, input, HIDDEN, WIDTH);
    for (size_t i = 0; i < HIDDEN; i++)
        hidden[i] /= 1 + expf(-hidden[i]);
    accumulate(state, layer->down, hidden, HIDDEN);
}

void model_forward(const struct model *model, struct sequence *sequence, uint32_t token)
{
    LAPWING_SCOPE("forward");
    for (size_t i = 0; i < WIDTH; i++)
        sequence->state[i] = model->embedding[(size_t)token * WIDTH + i];
    sequence->length++;
    for (size_t depth = 0; depth < LAYERS; depth++) {
        const struct layer *layer = &model->layers[depth];
        LAPWING_SCOPE_DYNAMIC(layer->name);
        LAPWING_BEGIN("attention");
        attention(layer, sequence, depth);
        LAPWING_NEXT("mlp");
        mlp(layer, sequence->state);
        LAPWING_END();
    }
}

uint32_t model_sample(const struct model *model, const struct sequence *sequence, uint32_t *seed)
{
    float input[WIDTH], chances[VOCABULARY];
    LAPWING_BEGIN("logits");
    normalise(input, sequence->state);
    multiply(chances, model->embedding, input, VOCABULARY, WIDTH);

    LAPWING_NEXT("sample");
    softmax(chances, VOCABULARY);
    float remaining = next_random(seed);
    uint32_t token = 0;
    while (token < VOCABULARY - 1 && remaining >= chances[token])
        remaining -= chances[token++];
    LAPWING_END();
    return token;
}
