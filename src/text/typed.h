/* Values as people type them: the one parser for each kind, for options and settings alike.
 * Each takes any case, and blanks around the value or before its unit. None allocates or looks at
 * the locale. After a failure the result is unspecified. */
#ifndef LW_TEXT_TYPED_H
#define LW_TEXT_TYPED_H

#include <stdbool.h>
#include <stdint.h>

/* "1000", "1,000", "1_000" or "1e3". */
bool lw_parse_whole(const char *text, uint64_t *value);

/* The same, or one with a fraction, such as "2.5". It is finite and not negative. */
bool lw_parse_number(const char *text, double *value);

/* "65536", "64K", "64 MiB" or "1.5GB". Units are powers of 1,024. */
bool lw_parse_size(const char *text, uint64_t *bytes);

/* "1.5s", "250 ms", "1sec" or "1m30s". Only 0 needs no unit. The result stops at 2^62. */
bool lw_parse_duration(const char *text, int64_t *ns);

/* "3%" or "3 %" gives 3. The sign is needed, since a bare 0.5 could be meant as a half. */
bool lw_parse_percent(const char *text, double *percent);

/* 1, on, true or yes gives 1, and their opposites 0. */
bool lw_parse_switch(const char *text, uint64_t *value);

/* Whether `text` is one of `words`, which have a space between them. */
bool lw_is_word(const char *text, const char *words);

/* Passes over blanks, the no-break spaces of pasted text included. */
const char *lw_skip_blanks(const char *text);

/* For "~" or "~/runs", what follows the tilde. Null for any other path. */
const char *lw_path_after_home(const char *path);

#endif
