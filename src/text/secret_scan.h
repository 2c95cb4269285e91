/* A pass over a text for its secrets. Internal to src/text.
 * It stays linear because a search either looks a bounded way ahead, or passes what it read. */
#ifndef LW_TEXT_SECRET_SCAN_H
#define LW_TEXT_SECRET_SCAN_H

#include "text/ascii.h"
#include "text/secret_signs.h"
#include "text/secrets.h"

struct lw_text_span {
    size_t start, end;
};

/* What the word before says of the next. */
enum lw_secret_lead {
    LW_LEAD_NOTHING,
    LW_LEAD_SCRIPT, /* As -c does. */
    LW_LEAD_HEADER  /* As -H does. */
};

struct lw_secret_scan {
    const char *text;
    size_t length;
    const struct lw_secret_keys *keys;
    bool has_arguments; /* A NUL stands between them. */
    size_t at;
    size_t floor;     /* The text before this may have been rewritten. */
    bool is_doubtful; /* The last secret's name alone would not have made it one. */
    enum lw_secret_lead lead;
    struct lw_text_span option;             /* The last, with its equals sign, if it had one. */
    const struct lw_login_program *program; /* One whose arguments hold a password. */
};

/* NUL outside the text. */
static inline char lw_scan_byte(const struct lw_secret_scan *scan, size_t at)
{
    return (char)(at >= scan->length ? '\0' : at < scan->floor ? '*' : scan->text[at]);
}

static inline bool lw_is_quote(char byte)
{
    return byte == '"' || byte == '\'';
}

static inline bool lw_ends_word(char byte)
{
    return !byte || lw_is_blank(byte);
}

static inline bool lw_is_name_byte(char byte)
{
    return lw_is_alphanumeric(byte) || byte == '_' || byte == '-' || byte == '.';
}

/* Finds the next secret, which is never empty, after the last. */
bool lw_secret_next(struct lw_secret_scan *scan, struct lw_text_span *secret);

/* secret_extent.c: where a value ends. */

/* A quote, with the backslashes that it has when inside other quotes. With a `byte` of 0 there is
 * none, and what it would close ends with its argument. */
struct lw_quote {
    char byte;
    size_t backslashes;
};

struct lw_quote lw_quote_at(const struct lw_secret_scan *scan, size_t at);
struct lw_quote lw_quote_before(const struct lw_secret_scan *scan, size_t at);

static inline size_t lw_quote_length(struct lw_quote quote)
{
    return quote.byte ? quote.backslashes + 1 : 0;
}

/* Whether the quote at `at` ends a word, and so opens no value. */
bool lw_quote_closes(const struct lw_secret_scan *scan, size_t at);

size_t lw_quoted_end(const struct lw_secret_scan *scan, size_t at, struct lw_quote quote);

/* It ends at a blank, at any of `stops`, or where another setting or command starts. */
size_t lw_bare_end(const struct lw_secret_scan *scan, size_t at, const char *stops);

/* secret_logins.c: USER:PASSWORD. Each starts from the word before a colon. */
bool lw_find_url_login(const struct lw_secret_scan *scan, struct lw_text_span scheme,
                       struct lw_text_span *secret);
bool lw_find_bare_login(const struct lw_secret_scan *scan, struct lw_text_span user,
                        struct lw_text_span *secret);
bool lw_find_oracle_login(const struct lw_secret_scan *scan, struct lw_text_span driver,
                          struct lw_text_span *secret);

#endif
