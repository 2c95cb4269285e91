/* Judges a name by its words, so that "token" is told from "tokenizer" and "max-tokens". */
#include "text/secret_signs.h"

#include "text/ascii.h"

/* Before "key" or "token", these make a credential. */
#define OF_ACCESS                                                                                 \
    "access account admin api app application auth bearer bot client consumer decryption deploy " \
    "encryption hmac jwt licence license master oauth private refresh secret security service "   \
    "session shared signing storage subscription webhook"

/* Before "key", these make a field of the data. */
#define OF_DATA                                                                                    \
    "answer audio batch by cache checkpoint chosen ckpt column completion config content context " \
    "data dedup def dict doc feature field foreign group hash hot id idempotency image index "     \
    "input join json label lookup map mask max message messages metric min model num object "      \
    "output partition primary prompt pub public query question range rejected response reward "    \
    "routing row score shard sort split state target tensor text time value video"

/* Before "token", these make a piece of a language model's text. */
#define OF_TEXT                                                                                  \
    "begin blank bos cls decode draft end eod eos eot first image initializer input inter last " \
    "mask max min multi new next num output pad padding per placeholder prefix prompt sep "      \
    "single special start stop think to unk unknown"

/* Before "pass" or "pwd", these make a password. */
#define OF_LOGIN                                                                               \
    "admin auth database db ftp key ldap login mail mongo mysql pg postgres proxy redis root " \
    "smtp sql ssh store user"

/* A name that ends in one of these tells something about a credential, and does not hold it. */
#define ABOUT                                                                                     \
    "algorithm budget cache cmd command count dir directory enabled endpoint env expiry fd file " \
    "filename folder format helper id ids len length lifetime limit method mode name path "       \
    "policy prompt provider rate required server size source stdin store timeout ttl type uri "   \
    "url "                                                                                        \
    "var"

/* A name that starts with one of these is a switch. */
#define SWITCHES "allow ask check disable enable has hide no require show skip use with without"

struct word {
    const char *text;
    size_t length;
};

struct name {
    bool is_option, is_variable;
    struct word word, before;
};

static bool is(struct word word, const char *words)
{
    return lw_is_among(word.text, word.length, words);
}

/* For words that were run together, as in PGPASSWORD. */
static bool ends_in(struct word word, const char *ending)
{
    size_t length = strlen(ending);
    return word.length >= length && lw_is_among(word.text + word.length - length, length, ending);
}

/* A word is letters, and ends where the case turns: "apiKey" and "APIKey" each have two. */
static struct word next_word(const char *at, const char *end)
{
    while (at < end && !lw_is_letter(*at))
        at++;
    const char *start = at;
    while (at < end && lw_is_upper(*at))
        at++;
    if (at - start > 1 && at < end && lw_is_lower(*at))
        return (struct word){start, (size_t)(at - 1 - start)};
    while (at < end && lw_is_lower(*at))
        at++;
    return (struct word){start, (size_t)(at - start)};
}

static bool is_password(struct word word)
{
    static const char *const endings[] = {"password", "passwd",    "passphrase", "secret",
                                          "apikey",   "accesskey", "secretkey",  "privatekey"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (ends_in(word, endings[i]))
            return true;
    return is(word, "authorization authkey passcode sshpass storepass keypass requirepass "
                    "masterauth passin passout psk");
}

static enum lw_suspicion of_token(const struct name *name)
{
    if (is(name->before, OF_TEXT))
        return LW_INNOCENT;
    bool is_lone_option = name->is_option && !name->before.length;
    return is_lone_option || name->is_variable || is(name->before, OF_ACCESS) ? LW_CERTAIN
                                                                              : LW_LIKELY;
}

static enum lw_suspicion of_key(const struct name *name)
{
    if (is(name->before, OF_ACCESS))
        return LW_CERTAIN;
    if (is(name->before, OF_DATA))
        return LW_INNOCENT;
    return name->before.length ? LW_LIKELY : LW_POSSIBLE;
}

/* A compiler and an encoder have passes too. */
static enum lw_suspicion of_pass(const struct name *name)
{
    if (is(name->before, OF_LOGIN))
        return LW_CERTAIN;
    if (is(name->before, "backward compiler first forward last llvm render second"))
        return LW_INNOCENT;
    bool is_bare = !name->is_option && !name->is_variable && !name->before.length;
    return is_bare && is(name->word, "pass") ? LW_POSSIBLE : LW_LIKELY;
}

static enum lw_suspicion of_word(const struct name *name)
{
    struct word word = name->word;
    if (is_password(word))
        return LW_CERTAIN;
    if (ends_in(word, "token"))
        return of_token(name);
    if (is(word, "key"))
        return of_key(name);
    if (is(word, "pass pwd pw"))
        return of_pass(name);
    if (is(word, "keys tokens"))
        return is(name->before, OF_ACCESS) ? LW_LIKELY : LW_POSSIBLE;
    if (is(word, "auth authenticate bearer cookie cookies credential credentials creds jwt otp "
                 "passwords secrets"))
        return LW_LIKELY;
    if (is(word, "pat"))
        return name->before.length || name->is_variable ? LW_LIKELY : LW_POSSIBLE;
    return is(word, "sig signature session sessionid") ? LW_POSSIBLE : LW_INNOCENT;
}

/* A word that others follow, as in SECRET_KEY_BASE or --token-pooling, says less. */
static enum lw_suspicion when_followed(enum lw_suspicion suspicion)
{
    return suspicion == LW_CERTAIN ? LW_LIKELY : suspicion ? LW_POSSIBLE : LW_INNOCENT;
}

enum lw_suspicion lw_suspicion_of(const char *text, size_t length)
{
    const char *end = text + length;
    struct word first = next_word(text, end);
    struct name name = {.is_option = length && *text == '-', .is_variable = true, .word = first};
    for (size_t i = 0; i < length; i++)
        name.is_variable &= !lw_is_lower(text[i]);

    enum lw_suspicion most = LW_INNOCENT;
    while (name.word.length) {
        struct word next = next_word(name.word.text + name.word.length, end);
        enum lw_suspicion own = of_word(&name);
        if (next.length)
            own = name.is_option && !name.before.length && is(name.word, "token")
                      ? LW_POSSIBLE
                      : when_followed(own);
        most = own > most ? own : most;
        name.before = name.word;
        name.word = next;
    }
    if (most > LW_POSSIBLE && is(name.before, ABOUT))
        return LW_POSSIBLE;
    return most == LW_CERTAIN && is(first, SWITCHES) ? LW_LIKELY : most;
}

bool lw_names_a_switch(const char *text, size_t length)
{
    return is(next_word(text, text + length), SWITCHES);
}
