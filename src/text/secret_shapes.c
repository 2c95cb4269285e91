/* Judges a value by its look. */
#include "text/secret_signs.h"

#include "text/ascii.h"

enum {
    JUDGED_BYTES = 64,
    LONGEST_PLAIN_NUMBER = 6,
    LONGEST_UNIT = 3,
    LONGEST_WORD = 24
};

/* The first word of a value, up to JUDGED_BYTES. */
static size_t judged_length(const char *value, size_t left)
{
    size_t length = 0;
    while (length < left && length < JUDGED_BYTES && value[length] && !lw_is_blank(value[length]) &&
           !lw_is_one_of(value[length], "\"'\\,;&)]}"))
        length++;
    return length;
}

static bool starts_with(const char *text, size_t left, const char *prefix)
{
    size_t length = strlen(prefix);
    return left >= length && memcmp(text, prefix, length) == 0;
}

/* Base 64 may start with a slash too, but soon has a capital. */
static bool is_path(const char *value, size_t length)
{
    if (starts_with(value, length, "./") || starts_with(value, length, "../") ||
        starts_with(value, length, "~/") || starts_with(value, length, "/Users/"))
        return true;
    for (size_t i = 1; i < length && value[i] != '/'; i++)
        if (lw_is_upper(value[i]))
            return false;
    return starts_with(value, length, "/");
}

static bool is_file_name(const char *value, size_t length)
{
    size_t start = length;
    while (start && value[start - 1] != '.')
        start--;
    return start > 1 &&
           lw_is_among(value + start, length - start,
                       "cfg conf crt csv env ini jks json jsonl key npy p12 pem pfx pub "
                       "toml txt xml yaml yml");
}

/* A language model's, such as <|user|>. */
static bool is_special_token(const char *value, size_t length)
{
    return length > 2 && value[0] == '<' && value[length - 1] == '>';
}

static bool is_small_number(const char *value, size_t length)
{
    size_t at = length && *value == '-', digits = 0;
    for (; at < length && (lw_is_digit(value[at]) || value[at] == '.'); at++)
        digits += lw_is_digit(value[at]);
    return digits && digits <= LONGEST_PLAIN_NUMBER && length - at <= LONGEST_UNIT &&
           (at == length || lw_is_among(value + at, length - at, "% k m g s ms us ns kb mb gb"));
}

/* A model's shape or range, such as 1x12x64, [1, 64], 0:99 or a hint's Nx64. Its inputs are often
 * named for keys and tokens. */
static bool is_sizes(const char *value, size_t length)
{
    size_t start = length && lw_is_one_of(*value, "[(");
    for (size_t at = start; at <= length; at++) {
        if (at < length && !lw_is_one_of(value[at], "xX:"))
            continue;
        bool is_letter = at == start + 1 && lw_is_one_of(value[start], "ABCN");
        if (!is_letter && !is_small_number(value + start, at - start))
            return false;
        start = at + 1;
    }
    return true;
}

static size_t longest_run(const char *text, size_t length)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < length; i++) {
        run = lw_is_alphanumeric(text[i]) ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    return longest;
}

static bool has_any(const char *text, size_t length, bool (*is_wanted)(char))
{
    for (size_t i = 0; i < length; i++)
        if (is_wanted(text[i]))
            return true;
    return false;
}

/* Letters and digits in one long run, or in a longer value with shorter runs, such as a UUID. */
bool lw_value_looks_random(const char *value, size_t left)
{
    size_t length = judged_length(value, left), run = longest_run(value, length);
    return (run >= 16 || (run >= 12 && length >= 32)) && has_any(value, length, lw_is_digit) &&
           has_any(value, length, lw_is_letter) && !is_path(value, length);
}

bool lw_value_is_a_word(const char *value, size_t left)
{
    size_t length = judged_length(value, left);
    while (length && lw_is_one_of(value[length - 1], ".:!?"))
        length--;
    for (size_t i = 0; i < length; i++)
        if (!lw_is_letter(value[i]) && !lw_is_one_of(value[i], "_-"))
            return false;
    return length <= LONGEST_WORD && (has_any(value, length, lw_is_lower) || length <= 2);
}

bool lw_value_is_suspect(const char *value, size_t left, enum lw_suspicion suspicion)
{
    if (suspicion != LW_LIKELY)
        return suspicion == LW_CERTAIN || (suspicion && lw_value_looks_random(value, left));
    size_t length = judged_length(value, left);
    return !is_sizes(value, length) && !is_path(value, length) && !is_file_name(value, length) &&
           !is_special_token(value, length) &&
           !lw_is_among(value, length,
                        "true false yes no on off none null auto default basic bearer digest "
                        "kerberos ldap oauth scalar token");
}

/* After its prefix, a token has `least` bytes or more, each a letter, a digit or one of `more`.
 * Where the prefix could also start a plain name, `run` of them in a row must be alphanumeric. */
static const struct shape {
    const char *prefix, *more;
    unsigned char least, run;
    bool shows_prefix;
} shapes[] = {
    {"ghp_", "", 12, 0, false}, /* GitHub */
    {"gho_", "", 12, 0, false},
    {"ghu_", "", 12, 0, false},
    {"ghs_", "", 12, 0, false},
    {"ghr_", "", 12, 0, false},
    {"github_pat_", "_", 12, 0, false},
    {"glpat-", "_-.", 12, 0, false}, /* GitLab */
    {"glrt-", "_-.", 12, 0, false},
    {"hf_", "", 26, 0, false},    /* Hugging Face */
    {"sk-", "_-", 20, 16, false}, /* OpenAI, Anthropic and others */
    {"sk-ant-", "_-", 20, 0, false},
    {"sk-proj-", "_-", 20, 0, false},
    {"gsk_", "", 26, 0, false},     /* Groq */
    {"xai-", "", 26, 0, false},     /* xAI */
    {"r8_", "", 26, 0, false},      /* Replicate */
    {"nvapi-", "_-", 20, 0, false}, /* NVIDIA */
    {"sk_live_", "", 12, 0, false}, /* Stripe */
    {"sk_test_", "", 16, 0, false},
    {"rk_live_", "", 12, 0, false},
    {"whsec_", "+/=", 20, 0, false},
    {"AKIA", "", 12, 0, false}, /* AWS */
    {"ASIA", "", 16, 0, false},
    {"AIza", "_-", 20, 0, false}, /* Google */
    {"ya29.", "_-.", 20, 0, false},
    {"GOCSPX-", "_-", 12, 0, false},
    {"xoxb-", "-", 12, 0, false}, /* Slack */
    {"xoxp-", "-", 12, 0, false},
    {"xoxa-", "-", 12, 0, false},
    {"xoxr-", "-", 12, 0, false},
    {"xoxs-", "-", 12, 0, false},
    {"xapp-", "-", 20, 10, false},
    {"hooks.slack.com/services/", "/", 8, 0, true},
    {"discord.com/api/webhooks/", "/_-", 8, 0, true},
    {"api.telegram.org/bot", ":_-", 8, 0, true},
    {"npm_", "", 26, 0, false},
    {"pypi-Ag", "_-", 20, 0, false},
    {"dckr_pat_", "_-", 12, 0, false}, /* Docker Hub */
    {"dop_v1_", "", 20, 0, false},     /* DigitalOcean */
    {"hvs.", "_-", 20, 12, false},     /* Vault */
    {"SG.", "_-.", 40, 10, false},     /* SendGrid */
    {"AGE-SECRET-KEY-", "", 12, 0, false},
    {"eyJ", "_-.", 20, 12, false}, /* A JSON Web Token starts as {" does in base 64. */
};

static size_t body_length(const char *body, size_t left, const struct shape *shape)
{
    size_t length = 0;
    while (length < left &&
           (lw_is_alphanumeric(body[length]) || lw_is_one_of(body[length], shape->more)))
        length++;
    return length;
}

/* From "-----BEGIN RSA PRIVATE KEY-----" to the line that ends it, or to the end of the text. */
static size_t private_key_length(const char *text, size_t left, size_t *shown)
{
    static const char begin[] = "BEGIN ", kind[] = "PRIVATE KEY";
    if (!starts_with(text, left, begin))
        return 0;
    size_t at = strlen(begin);
    while (at < left && at < 24 && !starts_with(text + at, left - at, kind))
        at++;
    if (!starts_with(text + at, left - at, kind))
        return 0;
    at += strlen(kind);
    at += starts_with(text + at, left - at, " BLOCK") ? strlen(" BLOCK") : 0;
    if (!starts_with(text + at, left - at, "-----"))
        return 0;
    *shown = at += strlen("-----");
    while (at < left && !starts_with(text + at, left - at, "-----END"))
        at++;
    return at > *shown ? at : 0;
}

size_t lw_token_length(const char *text, size_t left, size_t *shown)
{
    for (const struct shape *shape = shapes; shape < shapes + sizeof shapes / sizeof *shapes;
         shape++) {
        if (!left || *text != *shape->prefix || !starts_with(text, left, shape->prefix))
            continue;
        size_t prefix = strlen(shape->prefix), rest = left - prefix;
        const char *body = text + prefix;
        size_t judged = body_length(body, rest < JUDGED_BYTES ? rest : JUDGED_BYTES, shape);
        if (judged < shape->least || longest_run(body, judged) < shape->run)
            continue;
        *shown = shape->shows_prefix ? prefix : 0;
        return prefix + body_length(body, rest, shape);
    }
    return private_key_length(text, left, shown);
}
