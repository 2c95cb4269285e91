/* Finds credentials in text, and replaces each with three stars. docs/production.md lists the
 * forms. A text is a command line, a name or a message, and a NUL inside it ends an argument.
 * The time is linear in its length. */
#ifndef LW_TEXT_SECRETS_H
#define LW_TEXT_SECRETS_H

#include <stdbool.h>
#include <stddef.h>

#define LW_SECRET_MASK "***"
#define LW_SECRET_KEY_BYTES 256

/* Each KEY that was seen as {KEY} in a secret's place, which makes KEY=VALUE a secret too.
 * A zeroed one is empty. */
struct lw_secret_keys {
    char names[LW_SECRET_KEY_BYTES];    /* With a space between them. */
    char doubtful[LW_SECRET_KEY_BYTES]; /* Those in a place that may hold a plain value, such as a
                                           small number. */
};

void lw_secret_keys_learn(struct lw_secret_keys *keys, const char *text, size_t length);

/* Whether there is anything to hide. `keys` may be null, and learns from a text with --sweep. */
bool lw_has_secret(const char *text, size_t length, struct lw_secret_keys *keys);

/* A copy with a closing NUL, for the caller to free. Null when memory runs out. */
char *lw_without_secrets(const char *text, size_t length, struct lw_secret_keys *keys);

/* The same in place, in `length` + 1 bytes, with a space between arguments. It allocates nothing,
 * so a secret of one or two bytes gets that many stars. */
void lw_hide_secrets(char *text, size_t length);

/* Whether a fact's value is a secret by its key, such as "provider api_key". */
bool lw_is_secret_fact(const char *key, const char *value);

#endif
