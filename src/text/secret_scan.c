/* Walks a text word by word, and asks of each whether a secret is in it or follows it. */
#include "text/secret_scan.h"

enum {
    MOST_BLANKS = 16,
    LONGEST_WORD = 64,
    LONGEST_PIPELINE = 512,
    SHORTEST_BEARER_TOKEN = 8
};

struct lw_login_program {
    const char *names;
    const char *password_options;
    const char *login_options; /* These take USER:PASSWORD. */
    bool only_joined;
    bool takes_oracle_login; /* USER/PASSWORD, as an argument. */
};

static const struct lw_login_program programs[] = {
    {"curl", "-b", "-u -U --user --proxy-user", false, false},
    {"ab", "", "-A -P", false, false},
    {"hey oha http https xh", "", "-a", false, false},
    {"mysql mysqladmin mysqldump mysqlslap mariadb mariadb-dump 7z 7za 7zz", "-p", "", true, false},
    {"sshpass login mongo mongosh mongodump", "-p", "", false, false},
    {"sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub", "-P", "", false, false},
    {"redis-cli redis-benchmark valkey-cli valkey-benchmark memtier_benchmark", "-a", "", false,
     false},
    {"sqlplus sqlldr expdp impdp rman", "", "", false, true}};

/* How to read what follows a name. */
struct value {
    size_t start;
    enum lw_suspicion suspicion;
    bool is_whole; /* It ends with its argument, or with `quote`, and not at a blank. */
    struct lw_quote quote;
    const char *stops;
    bool in_prose; /* A plain word is no secret. */
    bool in_header;
};

static char byte_at(const struct lw_secret_scan *scan, size_t at)
{
    return lw_scan_byte(scan, at);
}

static bool word_is(const struct lw_secret_scan *scan, struct lw_text_span word, const char *words)
{
    return lw_is_among(scan->text + word.start, word.end - word.start, words);
}

static size_t skip_spaces(const struct lw_secret_scan *scan, size_t at)
{
    for (size_t limit = at + MOST_BLANKS; at < limit && lw_is_one_of(byte_at(scan, at), " \t");)
        at++;
    return at;
}

static char mark_before(const struct lw_secret_scan *scan, size_t at)
{
    for (size_t count = 0; count < MOST_BLANKS && lw_is_blank(byte_at(scan, at - 1)); count++)
        at--;
    return byte_at(scan, at - 1);
}

static struct lw_text_span short_word_at(const struct lw_secret_scan *scan, size_t start)
{
    size_t end = start;
    while (end < start + LONGEST_WORD && lw_is_name_byte(byte_at(scan, end)))
        end++;
    return (struct lw_text_span){start, end};
}

/* So that a second pass leaves alone what follows, such as the " #2" of a name. */
static bool is_hidden(const struct lw_secret_scan *scan, size_t at)
{
    size_t length = strlen(LW_SECRET_MASK);
    char next = byte_at(scan, at + length);
    return scan->length - at >= length && memcmp(scan->text + at, LW_SECRET_MASK, length) == 0 &&
           (lw_ends_word(next) || lw_is_one_of(next, "\"'\\,;&|)]}@#.:-"));
}

/* Steps inside the value's own quotes. False if it is empty. */
static bool enter_quotes(const struct lw_secret_scan *scan, struct value *value)
{
    if (value->is_whole)
        return true;
    size_t at = value->start + (byte_at(scan, value->start) == '$');
    struct lw_quote quote = lw_quote_at(scan, at);
    if (!quote.byte)
        return true;
    value->start = at + lw_quote_length(quote);
    value->is_whole = true;
    value->quote = quote;
    return !lw_quote_closes(scan, at);
}

/* The "Bearer" of a header's value stays. */
static void pass_scheme(const struct lw_secret_scan *scan, struct value *value)
{
    struct lw_text_span word = short_word_at(scan, value->start);
    bool may_have_one = value->is_whole || value->in_header || value->suspicion == LW_CERTAIN;
    size_t next = skip_spaces(scan, word.end);
    if (!may_have_one || value->suspicion < LW_LIKELY || next == word.end ||
        !word_is(scan, word, "apikey aws4-hmac-sha256 basic bearer digest negotiate ntlm token") ||
        byte_at(scan, next) == '-')
        return;
    value->start = next;
    value->suspicion = LW_CERTAIN;
    value->in_prose = false;
}

/* A header that lost its quotes, such as "Cookie: a=1; b=2", goes on after each semicolon. */
static size_t bare_end(const struct lw_secret_scan *scan, const struct value *value)
{
    size_t end = lw_bare_end(scan, value->start, value->stops);
    while (value->in_header && lw_is_one_of(byte_at(scan, end), ";,")) {
        size_t next = skip_spaces(scan, end + 1);
        if (byte_at(scan, short_word_at(scan, next).end) != '=')
            break;
        end = lw_bare_end(scan, next, value->stops);
    }
    return end;
}

static bool find_value(struct lw_secret_scan *scan, struct value value, struct lw_text_span *secret)
{
    if (!value.suspicion || value.start >= scan->length || !enter_quotes(scan, &value))
        return false;
    pass_scheme(scan, &value);
    const char *text = scan->text + value.start;
    size_t left = scan->length - value.start;
    if (is_hidden(scan, value.start) || !lw_value_is_suspect(text, left, value.suspicion) ||
        (value.in_prose && lw_value_is_a_word(text, left)))
        return false;
    size_t end =
        value.is_whole ? lw_quoted_end(scan, value.start, value.quote) : bare_end(scan, &value);
    *secret = (struct lw_text_span){value.start, end};
    scan->is_doubtful = end > value.start && value.suspicion != LW_CERTAIN;
    return end > value.start;
}

/* A value runs to the end of the argument that its name starts, as in 'A=b c' or '--env=A=b c',
 * unless that is a script. */
static void enclose(const struct lw_secret_scan *scan, struct lw_text_span name,
                    struct value *value)
{
    size_t start = scan->option.end == name.start ? scan->option.start : name.start;
    value->quote = lw_quote_before(scan, start);
    bool starts_argument = scan->has_arguments && !byte_at(scan, start - 1);
    bool is_script = scan->lead == LW_LEAD_SCRIPT && scan->text[name.start] != '-';
    struct lw_quote own = lw_quote_at(scan, value->start);
    value->is_whole = (value->quote.byte || starts_argument) && !is_script &&
                      (!own.byte || own.byte == value->quote.byte);
}

static enum lw_suspicion suspicion_of(const struct lw_secret_scan *scan, struct lw_text_span name)
{
    return lw_suspicion_of(scan->text + name.start, name.end - name.start);
}

/* Whether a sweep's A,B,C is short, and has only values such as small numbers. */
static bool lists_plain_values(const struct lw_secret_scan *scan, size_t at)
{
    for (size_t limit = at + LONGEST_WORD; at < limit && at < scan->length; at++) {
        if (lw_value_is_suspect(scan->text + at, scan->length - at, LW_LIKELY))
            return false;
        at = short_word_at(scan, at).end;
        if (byte_at(scan, at) != ',')
            return lw_ends_word(byte_at(scan, at)) || lw_is_quote(byte_at(scan, at));
    }
    return false;
}

/* NAME=VALUE, with `equals` after any quote or blank that follows the name. */
static bool find_setting(struct lw_secret_scan *scan, struct lw_text_span name, size_t equals,
                         struct lw_text_span *secret)
{
    struct value value = {.start = equals + 1, .suspicion = suspicion_of(scan, name), .stops = ""};
    if (word_is(scan, name, scan->keys->names) ||
        (word_is(scan, name, scan->keys->doubtful) && !lists_plain_values(scan, value.start)))
        value.suspicion = LW_CERTAIN;
    if (lw_is_one_of(byte_at(scan, name.start - 1), "?&") && equals == name.end) {
        value.stops = "&#";
        if (value.suspicion < LW_LIKELY &&
            word_is(scan, name, "key code pass pat session sessionid"))
            value.suspicion = word_is(scan, name, "code") ? LW_POSSIBLE : LW_LIKELY;
        if (word_is(scan, name, "sig signature x-amz-signature x-goog-signature oauth_signature"))
            value.suspicion = LW_CERTAIN;
    } else if (equals == name.end) {
        enclose(scan, name, &value);
    } else if (byte_at(scan, value.start) == '=') {
        return false;
    } else {
        value.start = skip_spaces(scan, value.start + (byte_at(scan, value.start) == '>'));
    }
    return find_value(scan, value, secret);
}

/* As Windows programs take them: /password:X or -password:X. */
static bool is_option_with_colon(const struct lw_secret_scan *scan, struct lw_text_span name)
{
    bool has_slash =
        byte_at(scan, name.start - 1) == '/' && lw_ends_word(byte_at(scan, name.start - 2));
    return (has_slash || scan->text[name.start] == '-') && byte_at(scan, name.end) == ':' &&
           !lw_ends_word(byte_at(scan, name.end + 1));
}

/* NAME: VALUE, in a header or an object, or else perhaps only in a sentence. */
static bool find_field(struct lw_secret_scan *scan, struct lw_text_span name, size_t colon,
                       struct lw_text_span *secret)
{
    struct value value = {
        .start = skip_spaces(scan, colon + 1), .suspicion = suspicion_of(scan, name), .stops = ""};
    if (!value.suspicion)
        return false;
    size_t opening = name.start - lw_quote_length(lw_quote_before(scan, name.start));
    bool is_quoted = lw_quote_at(scan, name.end).byte;
    bool in_object = lw_is_one_of(mark_before(scan, opening), "{,") ||
                     (is_quoted && lw_quote_at(scan, value.start).byte);
    bool is_header = scan->lead == LW_LEAD_HEADER ||
                     (lw_lower(scan->text[name.start]) == 'x' && scan->text[name.start + 1] == '-');
    value.in_header = is_header || word_is(scan, name, "cookie set-cookie");
    value.in_prose = !is_header && !in_object && !is_option_with_colon(scan, name);
    if (in_object)
        value.stops = ",}]";
    else if (!is_quoted && (value.in_header || value.suspicion == LW_CERTAIN))
        enclose(scan, name, &value);
    if (value.in_prose && !value.in_header && value.suspicion == LW_LIKELY &&
        !word_is(scan, name, "private-token job-token"))
        value.suspicion = LW_POSSIBLE;
    return find_value(scan, value, secret);
}

/* The next argument, in a command line or in a list such as ["--token", "X"]. */
static bool find_argument(const struct lw_secret_scan *scan, size_t after, struct value *value)
{
    size_t quote = lw_quote_length(lw_quote_at(scan, after)), at = after + quote;
    bool is_in_list = quote && byte_at(scan, at) == ',';
    if (!is_in_list && (at >= scan->length || !lw_ends_word(byte_at(scan, at))))
        return false;
    value->is_whole = !byte_at(scan, at);
    value->start = value->is_whole ? at + 1 : skip_spaces(scan, at + 1);
    size_t first = value->start + lw_quote_length(lw_quote_at(scan, value->start));
    if (quote && first == value->start && !value->is_whole)
        return false;
    bool is_option = byte_at(scan, first) == '-' && (byte_at(scan, first + 1) == '-' ||
                                                     short_word_at(scan, first).end <= first + 2);
    bool is_operator =
        lw_is_one_of(byte_at(scan, first), "|&;<>") &&
        lw_ends_word(byte_at(scan, first + 1 + (byte_at(scan, first + 1) == byte_at(scan, first))));
    return !is_option && !is_operator;
}

/* --NAME VALUE. After a word with no dash, a value must look the part. */
static bool find_following(struct lw_secret_scan *scan, struct lw_text_span name,
                           struct lw_text_span *secret)
{
    struct value value = {.stops = ""};
    if (!find_argument(scan, name.end, &value))
        return false;
    if (scan->text[name.start] == '-' &&
        !lw_names_a_switch(scan->text + name.start, name.end - name.start)) {
        value.suspicion = suspicion_of(scan, name);
    } else if (word_is(scan, name, "bearer")) {
        struct lw_text_span token = short_word_at(scan, value.start);
        value.in_prose = true;
        value.suspicion =
            token.end - token.start >= SHORTEST_BEARER_TOKEN ? LW_CERTAIN : LW_INNOCENT;
    } else if (lw_value_looks_random(scan->text + value.start, scan->length - value.start)) {
        bool takes_one = suspicion_of(scan, name) || word_is(scan, name, "login");
        value.suspicion = takes_one ? LW_POSSIBLE : LW_INNOCENT;
    }
    return find_value(scan, value, secret);
}

/* A short option's case matters: -P is often the port. */
static bool has_short_option(const char *options, char letter)
{
    for (const char *at = options; *at; at++)
        if (at[0] == '-' && at[1] == letter && (at == options || at[-1] == ' '))
            return true;
    return false;
}

/* Where the value of one of `options` would start in the word, or 0. */
static size_t end_of_option(const struct lw_secret_scan *scan, struct lw_text_span word,
                            const char *options)
{
    const char *text = scan->text + word.start;
    if (text[1] == '-')
        return word_is(scan, word, options) ? word.end : 0;
    return has_short_option(options, text[1]) ? word.start + 2 : 0;
}

static bool start_option_value(const struct lw_secret_scan *scan, size_t option_end,
                               struct value *value)
{
    char next = byte_at(scan, option_end);
    *value =
        (struct value){.start = option_end + (next == '='), .suspicion = LW_CERTAIN, .stops = ""};
    return option_end && (!lw_ends_word(next) ||
                          (!scan->program->only_joined && find_argument(scan, option_end, value)));
}

/* The option may end a cluster, as in -sSu. A token often stands in the user's place. */
static bool find_login_option(struct lw_secret_scan *scan, struct lw_text_span word,
                              struct lw_text_span *secret)
{
    const char *options = scan->program->login_options;
    size_t end = end_of_option(scan, word, options);
    if (!end && scan->text[word.start + 1] != '-' && lw_ends_word(byte_at(scan, word.end)) &&
        has_short_option(options, scan->text[word.end - 1]))
        end = word.end;
    struct value value;
    if (!start_option_value(scan, end, &value) || !find_value(scan, value, secret))
        return false;
    const char *login = scan->text + secret->start;
    size_t length = secret->end - secret->start;
    const char *colon = memchr(login, ':', length);
    if (!colon)
        return length > LONGEST_WORD || lw_value_looks_random(login, length);
    size_t user = (size_t)(colon - login);
    if (user + 1 < length && !lw_value_looks_random(login, user))
        secret->start += user + 1;
    return true;
}

static bool find_program_password(struct lw_secret_scan *scan, struct lw_text_span word,
                                  struct lw_text_span *secret)
{
    const struct lw_login_program *program = scan->program;
    if (!program || scan->text[word.start] != '-' || word.end - word.start < 2)
        return false;
    struct value value;
    if (!start_option_value(scan, end_of_option(scan, word, program->password_options), &value))
        return find_login_option(scan, word, secret);
    if (!*program->login_options)
        scan->program = NULL; /* The -p of "sshpass ssh" is a port. */
    return find_value(scan, value, secret);
}

static bool find_oracle_argument(struct lw_secret_scan *scan, struct lw_text_span user,
                                 struct lw_text_span *secret)
{
    char before = byte_at(scan, user.start - 1);
    if (!scan->program || !scan->program->takes_oracle_login || byte_at(scan, user.end) != '/' ||
        !(lw_ends_word(before) || lw_is_one_of(before, "=\"'")))
        return false;
    scan->program = NULL; /* The login comes first, and what follows may be a path. */
    return find_value(
        scan, (struct value){.start = user.end + 1, .suspicion = LW_CERTAIN, .stops = "@"}, secret);
}

/* Whether the next stage of the pipeline has an option that reads a password from it. */
static bool feeds_a_login(const struct lw_secret_scan *scan, size_t at)
{
    size_t stage = 0;
    for (size_t limit = at + LONGEST_PIPELINE; at < limit && at < scan->length; at++) {
        char byte = byte_at(scan, at);
        if (lw_is_one_of(byte, ";&") && lw_ends_word(byte_at(scan, at + 1)))
            return false;
        stage += byte == '|';
        if (stage == 1 && byte == '-' &&
            word_is(scan, short_word_at(scan, at), "--password-stdin --with-token"))
            return true;
    }
    return false;
}

/* As in "echo X | docker login --password-stdin". */
static bool find_piped_password(struct lw_secret_scan *scan, struct lw_text_span word,
                                struct lw_text_span *secret)
{
    if (!word_is(scan, word, "echo") || !feeds_a_login(scan, word.end))
        return false;
    struct lw_text_span option = short_word_at(scan, skip_spaces(scan, word.end));
    struct value value = {.suspicion = LW_CERTAIN, .stops = "|"};
    return find_argument(scan, word_is(scan, option, "-n") ? option.end : word.end, &value) &&
           find_value(scan, value, secret);
}

static bool find_token(const struct lw_secret_scan *scan, struct lw_text_span word,
                       struct lw_text_span *secret)
{
    for (size_t at = word.start; at < word.end; at++) {
        /* It may follow an escape, such as \n or %3D. */
        bool starts_part = at == word.start || !lw_is_alphanumeric(scan->text[at - 1]) ||
                           byte_at(scan, at - 2) == '\\' || byte_at(scan, at - 3) == '%';
        size_t shown = 0;
        size_t length =
            starts_part ? lw_token_length(scan->text + at, scan->length - at, &shown) : 0;
        if (length) {
            *secret = (struct lw_text_span){at + shown, at + length};
            return true;
        }
    }
    return false;
}

static bool find_after(struct lw_secret_scan *scan, struct lw_text_span word,
                       struct lw_text_span *secret)
{
    size_t mark = word.end + lw_quote_length(lw_quote_at(scan, word.end));
    mark = skip_spaces(scan, mark + (byte_at(scan, mark) == ']'));
    if (byte_at(scan, mark) == '=')
        return find_setting(scan, word, mark, secret);
    if (byte_at(scan, mark) != ':')
        return find_following(scan, word, secret);
    if (byte_at(scan, mark + 1) == ':')
        return false;
    bool touches = mark == word.end;
    if (touches && byte_at(scan, mark + 1) == '/' && byte_at(scan, mark + 2) == '/')
        return lw_find_url_login(scan, word, secret);
    if (touches && word_is(scan, word, "jdbc oracle thin oci"))
        return lw_find_oracle_login(scan, word, secret);
    return (touches && lw_find_bare_login(scan, word, secret)) ||
           find_field(scan, word, mark, secret);
}

static void note_word(struct lw_secret_scan *scan, struct lw_text_span word)
{
    scan->lead = LW_LEAD_NOTHING;
    if (scan->text[word.start] == '-') {
        if (byte_at(scan, word.end) == '=')
            scan->option = (struct lw_text_span){word.start, word.end + 1};
        if (word_is(scan, word, "-c -lc -ec -xc -ic -euc --command --setup --prepare"))
            scan->lead = LW_LEAD_SCRIPT;
        else if (word_is(scan, word, "-H --header --headers --proxy-header"))
            scan->lead = LW_LEAD_HEADER;
        return;
    }
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
        if (lw_ends_word(byte_at(scan, word.end)) && word_is(scan, word, programs[i].names))
            scan->program = &programs[i];
}

static bool next_word(struct lw_secret_scan *scan, struct lw_text_span *word)
{
    for (; scan->at < scan->length && !lw_is_name_byte(scan->text[scan->at]); scan->at++)
        if (lw_is_one_of(scan->text[scan->at], ";|&") && lw_ends_word(byte_at(scan, scan->at + 1)))
            scan->program = NULL;
    word->start = scan->at;
    while (lw_is_name_byte(byte_at(scan, scan->at)))
        scan->at++;
    word->end = scan->at;
    return word->end > word->start;
}

bool lw_secret_next(struct lw_secret_scan *scan, struct lw_text_span *secret)
{
    for (struct lw_text_span word; next_word(scan, &word);) {
        scan->is_doubtful = false;
        bool found = find_program_password(scan, word, secret) || find_token(scan, word, secret) ||
                     find_oracle_argument(scan, word, secret) ||
                     find_piped_password(scan, word, secret) || find_after(scan, word, secret);
        note_word(scan, word);
        if (!found)
            continue;
        bool is_new =
            secret->end - secret->start != strlen(LW_SECRET_MASK) ||
            memcmp(scan->text + secret->start, LW_SECRET_MASK, strlen(LW_SECRET_MASK)) != 0;
        scan->at = scan->floor = secret->end;
        if (is_new)
            return true;
    }
    return false;
}
