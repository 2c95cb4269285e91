/* A message built in pieces. One that outgrows its buffer ends in "...". */
#ifndef LW_WORKER_TEXT_H
#define LW_WORKER_TEXT_H

#include "worker/settings.h"

struct text {
    size_t length;
    char bytes[1000];
};

void text_add(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds `separator`, unless the text is empty. */
void text_separate(struct text *text, const char *separator);

/* As --shape takes it: "1x3x224x224" or "scalar". */
void text_add_shape(struct text *text, const struct worker_shape *shape);

/* Adds "--FLAG NAME=VALUE", quoted if a shell needs that. */
void text_add_flag(struct text *text, const char *flag, const char *name, const char *value);

#endif
