/* How far a language model's predictions lie from the first candidate's, on one text. The scores go
 * through a file one position at a time, so comparing needs little memory. */
#ifndef LW_WORKER_PREDICTIONS_H
#define LW_WORKER_PREDICTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PREDICTION_POSITIONS 128

/* The file holds this, and then the scores at each position. */
struct prediction_text {
    uint64_t vocabulary_size;
    uint64_t vocabulary_hash; /* Of every token's text, in order. */
    int32_t tokens[PREDICTION_POSITIONS];
};

/* What a runtime that predicts tokens provides. */
struct session;
struct runtime_predictions {
    /* After the last run: empties the cache, and gives a text in the model's own tokens. */
    bool (*start)(struct session *session, struct prediction_text *text);
    /* Adds a token to the cache, and gives each token's logit for the next. Null on failure. */
    const float *(*next)(struct session *session, int32_t token);
};

/* The first candidate saves its predictions in the file. Each later one is then fed the same
 * tokens, and records how its own differ, or why they cannot be compared. */
bool predictions_save(struct session *session, int file);
bool predictions_compare(struct session *session, int file);

#endif
