/* Where a value ends, in a shell's words or in JSON, either of which may be quoted again or cut
 * short. In doubt it is the later place, so that no part of a secret shows. */
#include "text/secret_scan.h"

enum {
    MOST_BACKSLASHES = 15, /* Four levels of quoting. */
    LOOKAHEAD = 64
};

struct lw_quote lw_quote_at(const struct lw_secret_scan *scan, size_t at)
{
    size_t count = 0;
    while (count < MOST_BACKSLASHES && lw_scan_byte(scan, at + count) == '\\')
        count++;
    char byte = lw_scan_byte(scan, at + count);
    return lw_is_quote(byte) ? (struct lw_quote){byte, count} : (struct lw_quote){0};
}

struct lw_quote lw_quote_before(const struct lw_secret_scan *scan, size_t at)
{
    struct lw_quote quote = {lw_scan_byte(scan, at - 1), 0};
    if (!lw_is_quote(quote.byte))
        return (struct lw_quote){0};
    while (quote.backslashes < MOST_BACKSLASHES &&
           lw_scan_byte(scan, at - 2 - quote.backslashes) == '\\')
        quote.backslashes++;
    return quote;
}

/* Whether only closing marks are left of the word. */
static bool only_closes(const struct lw_secret_scan *scan, size_t at)
{
    size_t limit = at + LOOKAHEAD;
    while (at < limit && lw_is_one_of(lw_scan_byte(scan, at), "\"'\\)]},;:.&|"))
        at++;
    return lw_ends_word(lw_scan_byte(scan, at));
}

bool lw_quote_closes(const struct lw_secret_scan *scan, size_t at)
{
    struct lw_quote quote = lw_quote_at(scan, at);
    size_t after = at + lw_quote_length(quote);
    bool is_in_list = lw_is_one_of(lw_scan_byte(scan, after), ",:") &&
                      lw_quote_at(scan, after + 1).byte == quote.byte;
    return quote.byte && (is_in_list || only_closes(scan, after));
}

size_t lw_quoted_end(const struct lw_secret_scan *scan, size_t at, struct lw_quote quote)
{
    size_t backslashes = 0;
    for (char byte; (byte = lw_scan_byte(scan, at)); at++) {
        /* Each level of quoting doubles the backslashes, so an escaped quote has another count. */
        if (byte == quote.byte && backslashes % (2 * quote.backslashes + 2) == quote.backslashes) {
            size_t end = at - quote.backslashes;
            char next = lw_scan_byte(scan, at + 1);
            /* A shell joins what touches, as in 'it'\''s'. */
            bool goes_on = lw_is_alphanumeric(next) || lw_quote_at(scan, at + 1).byte;
            if (!goes_on || lw_quote_closes(scan, end))
                return end;
        }
        backslashes = byte == '\\' ? backslashes + 1 : 0;
    }
    return at;
}

/* Whether NAME=VALUE starts here, and not base 64 with its padding; or the name of another secret,
 * as in a sweep over "--token A,--token B". */
static bool starts_setting(const struct lw_secret_scan *scan, size_t start)
{
    size_t at = start;
    while (at < start + LOOKAHEAD && lw_is_name_byte(lw_scan_byte(scan, at)))
        at++;
    if (lw_is_one_of(lw_scan_byte(scan, at), " :"))
        return lw_suspicion_of(scan->text + start, at - start) >= LW_LIKELY;
    char first = lw_scan_byte(scan, at + 1);
    return at > start && lw_scan_byte(scan, at) == '=' && !lw_ends_word(first) &&
           !lw_is_one_of(first, "=,\"'");
}

static bool ends_bare_value(const struct lw_secret_scan *scan, size_t at, const char *stops)
{
    char byte = lw_scan_byte(scan, at);
    if (lw_ends_word(byte) || lw_is_one_of(byte, stops) || lw_quote_closes(scan, at))
        return true;
    return (lw_is_one_of(byte, ",;&") && starts_setting(scan, at + 1)) ||
           (lw_is_one_of(byte, ",;&|)") && only_closes(scan, at));
}

static size_t bracketed_end(const struct lw_secret_scan *scan, size_t at)
{
    size_t depth = 0;
    for (char byte; (byte = lw_scan_byte(scan, at));) {
        struct lw_quote quote = lw_quote_at(scan, at);
        if (quote.byte && !lw_quote_closes(scan, at)) {
            at = lw_quoted_end(scan, at + lw_quote_length(quote), quote);
            at += lw_quote_length(lw_quote_at(scan, at));
            continue;
        }
        at++;
        depth += lw_is_one_of(byte, "[{(");
        if (lw_is_one_of(byte, "]})") && --depth == 0)
            break;
    }
    return at;
}

size_t lw_bare_end(const struct lw_secret_scan *scan, size_t at, const char *stops)
{
    char first = lw_scan_byte(scan, at);
    if (lw_is_one_of(first, "[{") || (first == '$' && lw_scan_byte(scan, at + 1) == '('))
        at = bracketed_end(scan, at);
    while (!ends_bare_value(scan, at, stops)) {
        bool escapes = lw_scan_byte(scan, at) == '\\' && lw_is_blank(lw_scan_byte(scan, at + 1));
        at += escapes ? 2 : 1;
    }
    return at;
}
