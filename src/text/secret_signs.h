/* What marks a credential: its name, or its own look. Internal to src/text. */
#ifndef LW_TEXT_SECRET_SIGNS_H
#define LW_TEXT_SECRET_SIGNS_H

#include <stdbool.h>
#include <stddef.h>

/* Which values of a name are hidden. */
enum lw_suspicion {
    LW_INNOCENT,
    LW_POSSIBLE, /* Those that look random, as for --key. */
    LW_LIKELY,   /* All but small numbers, switches and paths, as for --auth. */
    LW_CERTAIN   /* All, as for --password. */
};

/* `text` is a name, with its dashes if it is an option. */
enum lw_suspicion lw_suspicion_of(const char *text, size_t length);

/* Whether an option, such as --no-password, would not take the next argument. */
bool lw_names_a_switch(const char *text, size_t length);

/* `left` bytes of text start with the value. These three look at a bounded number of them. */
bool lw_value_is_suspect(const char *value, size_t left, enum lw_suspicion suspicion);
bool lw_value_looks_random(const char *value, size_t left);
bool lw_value_is_a_word(const char *value, size_t left);

/* The length of the well-known kind of token that `text` starts with, or 0. The first `*shown`
 * bytes are no secret. Only a match reads past a bounded number of bytes. */
size_t lw_token_length(const char *text, size_t left, size_t *shown);

#endif
