/* What the name of an input or of an axis says about it. */
#ifndef LW_WORKER_NAMES_H
#define LW_WORKER_NAMES_H

#include "worker/inputs/inputs.h"

/* Whether one of the name's words is among `words`, which are in lower case with spaces between.
 * A word is a run of letters, and a capital begins one: "srcLens.0" has "src" and "lens". */
bool name_has_word(const char *name, const char *words);

/* How many of the words of `name` are also in `other`, as they are or as plurals. Those among
 * `ignored` do not count. */
size_t name_shared_words(const char *name, const char *other, const char *ignored);

/* False for an axis with no name, an exporter's serial number or an expression. */
bool name_is_useful(const char *axis);

/* Whether axes with this name are of one size. Those called "?" or "None" need not be. */
bool name_is_shared(const char *axis);

/* Whether the input holds a decoder's keys or values of earlier tokens. */
bool name_is_past(const struct input *input);

bool name_is_mask(const struct input *input);

#endif
