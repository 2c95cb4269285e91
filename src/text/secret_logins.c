/* The password of USER:PASSWORD@HOST, with or without a URL around it. */
#include "text/secret_scan.h"

enum {
    LOOKAHEAD = 256,
    SHORTEST_CUT_TEXT = 100 /* A recording keeps at least this much of any command. */
};

static bool ends_url(const struct lw_secret_scan *scan, size_t at)
{
    return lw_ends_word(lw_scan_byte(scan, at)) || lw_quote_closes(scan, at);
}

/* The last "@" before the URL's end, any of `stops` or `limit`; or 0. */
static size_t last_at_sign(const struct lw_secret_scan *scan, size_t *at, const char *stops,
                           size_t limit)
{
    size_t found = 0;
    for (; *at < limit && !ends_url(scan, *at) && !lw_is_one_of(lw_scan_byte(scan, *at), stops);
         ++*at)
        found = lw_scan_byte(scan, *at) == '@' ? *at : found;
    return found;
}

static size_t first_colon(const struct lw_secret_scan *scan, size_t at, size_t end)
{
    while (at < end && lw_scan_byte(scan, at) != ':')
        at++;
    return at;
}

static bool is_port(const struct lw_secret_scan *scan, size_t at, size_t end)
{
    size_t start = at;
    while (at < end && lw_is_digit(lw_scan_byte(scan, at)))
        at++;
    if (at == start)
        return at == end || lw_is_one_of(lw_scan_byte(scan, at), "{$");
    return at - start <= 5 && (at == end || lw_is_one_of(lw_scan_byte(scan, at), ",;)?#"));
}

/* What stands before an image's digest is its tag. */
static bool precedes_digest(const struct lw_secret_scan *scan, size_t at_sign)
{
    static const char digest[] = "@sha256:";
    return scan->length - at_sign >= strlen(digest) &&
           memcmp(scan->text + at_sign, digest, strlen(digest)) == 0;
}

/* People leave a slash in a password unescaped, and a long command is cut before its "@". */
static size_t late_password_end(const struct lw_secret_scan *scan, size_t colon, size_t host_end)
{
    if (colon == host_end || is_port(scan, colon + 1, host_end))
        return 0;
    size_t at = host_end, at_sign = last_at_sign(scan, &at, "", host_end + LOOKAHEAD);
    return at_sign ? at_sign : at == scan->length && at >= SHORTEST_CUT_TEXT ? at : 0;
}

bool lw_find_url_login(const struct lw_secret_scan *scan, struct lw_text_span scheme,
                       struct lw_text_span *secret)
{
    const char *name = scan->text + scheme.start;
    size_t name_length = scheme.end - scheme.start, start = scheme.end + strlen("://"), at = start;
    if (lw_scan_byte(scan, start) == '[')
        return false;
    size_t end = last_at_sign(scan, &at, "/", scan->length);
    size_t colon = first_colon(scan, start, end ? end : at);
    if (!end && !lw_is_among(name, name_length, "docker oras library"))
        end = late_password_end(scan, colon, at);
    if (end <= start || precedes_digest(scan, end))
        return false;
    for (size_t i = start; i < colon; i++)
        if (lw_is_one_of(lw_scan_byte(scan, i), "?#")) /* The host had ended. */
            return false;

    /* Over HTTP, a token often stands in the user's place. */
    size_t shown;
    bool has_password = colon + 1 < end;
    bool hides_user = lw_value_looks_random(scan->text + start, colon - start) ||
                      lw_token_length(scan->text + start, colon - start, &shown) ||
                      (!has_password && lw_is_among(name, name_length, "http https ws wss"));
    *secret = (struct lw_text_span){hides_user ? start : colon + 1, end};
    return hides_user || has_password;
}

/* As a proxy or Go's MySQL driver takes it. The host must look like one, since "f:g@plt" is not. */
bool lw_find_bare_login(const struct lw_secret_scan *scan, struct lw_text_span user,
                        struct lw_text_span *secret)
{
    char before = lw_scan_byte(scan, user.start - 1);
    if (!user.start || !(lw_ends_word(before) || lw_is_one_of(before, "=\"'")))
        return false;
    size_t at = user.end + 1, end = last_at_sign(scan, &at, "/", user.end + LOOKAHEAD);
    if (end <= user.end + 1 || precedes_digest(scan, end))
        return false;
    bool has_host = lw_scan_byte(scan, at) == '/';
    for (size_t i = end + 1; i < at; i++)
        has_host |= lw_is_one_of(lw_scan_byte(scan, i), ".:(");
    *secret = (struct lw_text_span){user.end + 1, end};
    return has_host;
}

/* As in jdbc:oracle:thin:USER/PASSWORD@HOST. */
bool lw_find_oracle_login(const struct lw_secret_scan *scan, struct lw_text_span driver,
                          struct lw_text_span *secret)
{
    if (lw_scan_byte(scan, driver.start - 1) != ':')
        return false;
    size_t at = driver.end + 1, limit = at + LOOKAHEAD;
    while (at < limit && lw_is_name_byte(lw_scan_byte(scan, at)))
        at++;
    if (lw_scan_byte(scan, at++) != '/')
        return false;
    secret->start = at;
    secret->end = last_at_sign(scan, &at, "", limit);
    return secret->end > secret->start;
}
