#include "text/secrets.h"

#include "text/secret_scan.h"

#include <stdlib.h>

static struct lw_secret_scan begin(const char *text, size_t length,
                                   const struct lw_secret_keys *keys)
{
    return (struct lw_secret_scan){
        .text = text, .length = length, .keys = keys, .has_arguments = memchr(text, '\0', length)};
}

static void add_key(char names[static LW_SECRET_KEY_BYTES], const char *name, size_t length)
{
    size_t used = strlen(names);
    if (!length || used + length + 2 > LW_SECRET_KEY_BYTES || lw_is_among(name, length, names))
        return;
    memcpy(names + used, name, length);
    memcpy(names + used + length, " ", 2);
}

void lw_secret_keys_learn(struct lw_secret_keys *keys, const char *text, size_t length)
{
    struct lw_secret_scan scan = begin(text, length, keys);
    for (struct lw_text_span secret; lw_secret_next(&scan, &secret);) {
        size_t name = 0;
        for (size_t at = secret.start; at < secret.end; at++) {
            if (name && text[at] == '}')
                add_key(scan.is_doubtful ? keys->doubtful : keys->names, text + name, at - name);
            if (!lw_is_name_byte(text[at]))
                name = text[at] == '{' ? at + 1 : 0;
        }
    }
}

static bool has_sweep(const char *text, size_t length)
{
    static const char option[] = "--sweep";
    for (size_t at = 0; at + strlen(option) <= length; at++)
        if (text[at] == '-' && memcmp(text + at, option, strlen(option)) == 0)
            return true;
    return false;
}

/* A sweep's values may come before the command that shows them to be secrets. */
static struct lw_secret_scan begin_with_keys(const char *text, size_t length,
                                             struct lw_secret_keys *keys)
{
    if (has_sweep(text, length))
        lw_secret_keys_learn(keys, text, length);
    return begin(text, length, keys);
}

bool lw_has_secret(const char *text, size_t length, struct lw_secret_keys *keys)
{
    struct lw_secret_keys own;
    own.names[0] = own.doubtful[0] = '\0';
    struct lw_secret_scan scan = begin_with_keys(text, length, keys ? keys : &own);
    struct lw_text_span secret;
    return lw_secret_next(&scan, &secret);
}

/* Gives the length written. `to` may be the text itself, and then no secret grows. */
static size_t write_hidden(struct lw_secret_scan scan, char *to)
{
    size_t read = 0, written = 0;
    for (struct lw_text_span secret; lw_secret_next(&scan, &secret); read = secret.end) {
        size_t stars = strlen(LW_SECRET_MASK);
        if (to == scan.text && secret.end - secret.start < stars)
            stars = secret.end - secret.start;
        memmove(to + written, scan.text + read, secret.start - read);
        written += secret.start - read;
        memset(to + written, '*', stars);
        written += stars;
    }
    memmove(to + written, scan.text + read, scan.length - read);
    return written + scan.length - read;
}

char *lw_without_secrets(const char *text, size_t length, struct lw_secret_keys *keys)
{
    struct lw_secret_keys own = {0};
    char *copy = malloc(length * strlen(LW_SECRET_MASK) + 1);
    if (copy)
        copy[write_hidden(begin_with_keys(text, length, keys ? keys : &own), copy)] = '\0';
    return copy;
}

void lw_hide_secrets(char *text, size_t length)
{
    struct lw_secret_keys keys = {0};
    size_t kept = write_hidden(begin_with_keys(text, length, &keys), text);
    memset(text + kept, '\0', length + 1 - kept); /* A secret may have been at the end. */
    for (size_t i = 0; i + 1 < kept; i++)
        if (text[i] == '\0')
            text[i] = ' ';
}

bool lw_is_secret_fact(const char *key, const char *value)
{
    const char *space = strrchr(key, ' '), *last = space ? space + 1 : key;
    if (strncmp(key, "input ", strlen("input ")) == 0) /* The worker hides its strings. */
        return false;
    return *value && lw_value_is_suspect(value, strlen(value), lw_suspicion_of(last, strlen(last)));
}
