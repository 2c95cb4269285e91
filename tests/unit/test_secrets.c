/* What is hidden of a text, and what is not. Every secret here is made up. */
#include "support/support.h"

#include "base/string_pool.h"
#include "text/secrets.h"

#include <stdlib.h>

#define RANDOM "q7Zr2mXv9Lp4Tn8Wc3Yk6Hd1Bs5Jf0Ga2Ue4"
#define LONG_COMMAND \
    "a command so long that a recording keeps only the start of it, and cuts it inside this URL"

/* In each case, what stands between these marks is hidden. */
#define S(secret) "\x01" secret "\x02"

/* Gives the text with its secrets, or without. A "¦" ends an argument. */
static size_t spell(char *text, const char *marked, bool hidden, char between)
{
    size_t length = 0;
    for (const char *at = marked; *at; at++) {
        if (*at == '\x01' && hidden) {
            length += (size_t)sprintf(text + length, LW_SECRET_MASK);
            at = strchr(at, '\x02');
        } else if (strncmp(at, "¦", strlen("¦")) == 0) {
            text[length++] = between;
            at += strlen("¦") - 1;
        } else if (*at != '\x01' && *at != '\x02') {
            text[length++] = *at;
        }
    }
    text[length] = '\0';
    return length;
}

static void check(const char *const *cases, size_t count)
{
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        char text[512], expected[512];
        size_t length = spell(text, cases[i], false, '\0');
        spell(expected, cases[i], true, ' ');
        bool found = lw_has_secret(text, length, NULL);
        lw_hide_secrets(text, length);
        char *shown = lw_without_secrets(text, strlen(text), NULL);
        if (found != (strchr(cases[i], '\x01') != NULL) || strcmp(shown, expected) != 0 ||
            lw_has_secret(expected, strlen(expected), NULL)) {
            print_error("got      %s\nexpected %s\n", shown, expected);
            wrong++;
        }
        free(shown);
    }
    assert_int_equal(wrong, 0);
}

static void options_and_variables_named_as_credentials_lose_their_values(void)
{
    static const char *const cases[] = {
        "serve --token=" S("abc") " --port=80",
        "serve --token " S("abc") " --port 80",
        "serve --token " S("7"),
        "serve -token " S("abc") " -password=" S("12"),
        "serve --api-key " S("abc") " --apiKey=" S("abc") " --API_KEY=" S("abc"),
        "serve --hf-token " S("abc") " --hf_token=" S("abc") " --accessToken " S("abc"),
        "serve --client-secret=" S("abc") " --db-pass " S("1234") " --passphrase " S("-abc-d"),
        "serve --openai-key " S("abc") " --api-keys " S("abc,def") " --auth " S("me:abc"),
        "env API_KEY=" S("abc") " PGPASSWORD=" S("abc") " MYSQL_PWD=" S("abc") " true",
        "env AWS_SECRET_ACCESS_KEY=" S("a/b+c=") " GITHUB_TOKEN_2=" S("abc") " true",
        "env SECRET_KEY_BASE=" S("abc") " STRIPE_KEY=" S("abc") " GH_PAT=" S("abc") " true",
        "java -Dspring.datasource.password=" S("abc") " -storepass " S("abc") " Main",
        "docker run -e TOKEN=" S("abc") " --env=PASSWORD=" S("abc") " image",
        "srun --export=A=1,HF_TOKEN=" S("abc") ",B=2 job",
        "npm --//registry.invalid/:_authToken=" S("abc"),
        "x Server=db;Pwd=" S("abc") ";Port=1",
        "x --password=" S("a;b&c|d,e)f'g\"h") " y",
        "x --password=" S("two\\ words") " y",
        "x --token=" S("$(cat my file)") " y",
        "x --key=" S(RANDOM) " --secret-id " S("0a1b2c3d-1111-2222-3333-444455556666"),
        "aws configure set aws_secret_access_key " S(RANDOM),
        "curl -u me:" S("abc") " --user 'me:" S("a b") "' -u " S("abc:") " host",
        "mysql -P3306 -p" S("abc") " db",
        "sshpass -p " S("abc") " ssh -p 22 host",
        "docker login -u me -p " S("abc") " && docker run -p 80:80 image",
        "x --use_auth_token=" S("abc") " /password:" S("abc") " -token:" S("abc"),
        "x --sweep 'a=--token " S("abc") ",--token " S("def") "'",
        "redis-cli -a " S("abc") " ping",
        "sqlplus -S me/" S("abc") "@db @sql/a.sql",
        "/opt/bin/sqlplus¦me/" S("abc") "¦logs/a",
        "sqlldr userid=me/" S("abc") " control=load/a.ctl",
        "expdp 'me/" S("abc") "@db' full=y",
        "sh¦-c¦echo " S("abc") " | docker login -u me --password-stdin",
        "echo -n '" S("a b") "' | gh auth login --with-token",
        "echo start; echo " S("abc") "|podman login --password-stdin host",
        "curl -sSu me:" S("abc") " -b " S("id=a:b") " --user=me:" S("abc") " -u " S(RANDOM) " host",
        "curl -u " S(RANDOM ":x") " -u me host",
        "ab -n 9 -A me:" S("abc") " host; hey -a me:" S("abc") " host; grep ab -A 3 file",
        "memtier_benchmark -a " S("abc") " --authenticate=" S("abc"),
        "sqlcmd -U me -P " S("abc") "; unzip -p -P " S("abc") " a.zip; 7z a -p" S("abc") " a.7z",
        "x token=" S("1x2xabc") " token=" S("0x1234567") " --auth " S("1:abc"),
        "wandb login " S(RANDOM) " && gh auth login github.com",
        "x --tls-key k.pem --credentials creds.json --auth " S("me:abc.def"),
        "x --content-key body --audio-key wav --user-token '<|user|>' --placeholder_token cat",
    };
    check(cases, LENGTH(cases));
}

static void a_quoted_value_is_hidden_whole(void)
{
    static const char *const cases[] = {
        "x --password '" S("two words") "' y",
        "x '--password=" S("two words") "' y",
        "x --password=\"" S("two \\\" words") "\" y",
        "x $'--password=" S("it\\'s mine") "' y",
        "x --password $'" S("it\\'s mine") "' y",
        "x --password='" S("it'\\''s mine") "' y",
        "x --password='" S("never closed y"),
        "x '--env=PASSWORD=" S("two words") "' '--command=TOKEN=" S("abc") " ./serve'",
        "env 'PASSWORD=" S("two words") "' x",
        "sh -c 'API_KEY=" S("abc") " ./serve --fast'",
        "sh -c 'export TOKEN=" S("abc") "; ./serve --token " S("abc") "' y",
        "sh -c 'TOKEN=\"" S("a b") "\" ./serve && x --token=" S("abc") " | y'",
        "sh -c $'./serve --password \\'" S("two words") "\\' --fast'",
        "sh -c \"./serve --password \\\"" S("two words") "\\\" --fast\"",
        "'env API_KEY=" S("abc") " true' exited with status 1",
        "x¦--password¦" S("two words") "¦y¦--token=" S("a b") "¦z",
        "env¦PASSWORD=" S("two words") "¦x",
        "sh¦-c¦API_KEY=" S("abc") " ./serve --token " S("abc") " --fast¦y",
        "curl¦-H¦Authorization: Digest " S("a=1, b=2") "¦host",
    };
    check(cases, LENGTH(cases));
}

static void objects_and_lists_lose_their_credentials(void)
{
    static const char *const cases[] = {
        "x '{\"user\":\"me\",\"password\":\"" S("a \\\" b") "\",\"n\":1}'",
        "x '{\"api_key\": \"" S("abc") "\", \"max_tokens\": 128}'",
        "x \"{\\\"token\\\": \\\"" S("a b") "\\\", \\\"n\\\": 1}\"",
        "x {'secret': '" S("abc") "'} {password: " S("abc") ", n: 1} {\"password\":" S("12") "}",
        "x {\"auth\": " S("{\"user\": \"me\", \"word\": \"a}b\"}") ", \"n\": 1}",
        "x {\"headers\":{\"Authorization\":\"Bearer " S("abc") "\"}}",
        "x [\"--token\", \"" S("abc") "\", \"--fast\"] [\"--token=" S("abc") "\",\"y\"]",
        "python -c 'login(token=\"" S("abc") "\"); os.environ[\"API_KEY\"] = \"" S("abc") "\"'",
        "x user[password]=" S("abc") " password = " S("abc") " :secret => '" S("abc") "'",
        "bad login, with password: " S("abc123"),
    };
    check(cases, LENGTH(cases));
}

static void urls_and_headers_lose_their_credentials(void)
{
    static const char *const cases[] = {
        "postgres://me:" S("abc") "@db.invalid:5432/x",
        "x --url=redis://:" S("abc") "@db.invalid y",
        "x smtp://me@mail.invalid:" S("a@b#c?d") "@mail.invalid/",
        "x amqp://me:" S("a/b") "@db.invalid/x",
        "git clone https://" S("abc") "@git.invalid/x https://" S(RANDOM ":x") "@git.invalid/x",
        "x 'me:" S("abc") "@tcp(db.invalid:3306)/x' --proxy me:" S("abc") "@proxy.invalid:80",
        "x 'https://a.invalid/x?X-Amz-Expires=60&X-Amz-Signature=" S("12") "&y=1' z",
        "x https://a.invalid/?sv=1&sig=" S("a%2Bb") "#top https://a.invalid?key=" S("abc"),
        "GET /v1/items?access_token=" S("abc") "&page=2",
        "x jdbc:mysql://db.invalid/x?user=me&password=" S("abc"),
        "x jdbc:oracle:thin:me/" S("abc") "@db.invalid:1521/x jdbc:oracle:thin:@//db.invalid/x",
        "x https://hooks.slack.com/services/" S("T0/B0/abcdefgh"),
        LONG_COMMAND " postgres://me:" S("ab"),
        "curl -H 'Authorization: Bearer " S("abc") "' host",
        "curl -H \"authorization: " S("abc def") "\" host",
        "curl -H Authorization: Basic " S("abc==") " host",
        "curl '--header=Authorization: token " S("abc") "' host",
        "curl -H 'X-Api-Key: " S("abc") "' -H 'PRIVATE-TOKEN: " S("abc") "' -H 'Accept: a/b'",
        "curl -H 'Cookie: " S("a=1; b=2") "' -H Cookie: " S("a=1; b=2") " host",
        "http host X-Auth-Token:" S("abc") " AUTH='Bearer " S("abc") "'",
        "refused Bearer " S("abc.123.def") " twice",
    };
    check(cases, LENGTH(cases));
}

/* Each is in pieces, so that no scanner takes it for a real one. */
static void well_known_tokens_are_hidden_anywhere(void)
{
    static const char *const prefixes[][2] = {
        {"gh", "p_"},          {"github", "_pat_"}, {"gl", "pat-"},    {"h", "f_"},  {"s", "k-"},
        {"s", "k-ant-api03-"}, {"sk", "_live_"},    {"AK", "IA"},      {"AI", "za"}, {"xo", "xb-"},
        {"np", "m_"},          {"nv", "api-"},      {"ey", "J0.eyJ1."}};
    for (size_t i = 0; i < LENGTH(prefixes); i++) {
        char token[80], marked[400];
        snprintf(token, sizeof token, S("%s%s" RANDOM), prefixes[i][0], prefixes[i][1]);
        snprintf(marked, sizeof marked, "x %s --with=%s a/%s/b q%%3D%s", token, token, token,
                 token);
        check((const char *[]){marked}, 1);
    }
    char key[200];
    snprintf(key, sizeof key, "x '-----BEGIN RSA %s-----" S("\nabc\n") "-----END RSA %s-----' y",
             "PRIVATE KEY", "PRIVATE KEY");
    check((const char *[]){key}, 1);
}

static void ordinary_text_is_kept(void)
{
    static const char *const cases[] = {
        "serve --max-tokens 128 --tokenizer=gpt2 --max_new_tokens=5 --tokens 7 --tokens=a.txt",
        "serve --eos-token '</s>' --pad_token=x --token-limit 9 --token-pooling mean",
        "env TOKENIZERS_PARALLELISM=false MAX_TOKENS=5 TOKEN_BUDGET=4096 PWD=/home/me x",
        "sort --key=2 --key 2,3n -k2 --sort-key name --key=server.pem --public-key abc",
        "sqlplus / as sysdba @sql/a.sql; cat logs/a",
        "echo done | tee log; cat token.txt | docker login --password-stdin",
        "x --token-file /run/token --password-file=a.txt --password-stdin image",
        "x --no-password host --use-auth-token model --ask-pass host --auth none --auth=basic y",
        "x --use_auth_token=True --enable-auth=1",
        "x --password --verbose --token -v --token | y --token",
        "x --token= y '--token=' z --token='' w --password \"\" v",
        "x --author me --keyboard us --monkey=1 --passes=3 --bypass=cache --secretary=me",
        "ffmpeg -pass 1 -passlogfile log --signature serving_default --session-option a=1",
        "x http://localhost:8080/a?page=2&q=b@c http://[::1]:80/ ssh://git@git.invalid/x",
        "x https://a.invalid:443/@me https://a.invalid?to=me@b.invalid http://host:{port}/@me",
        "x docker://ubuntu:latest image:tag@sha256:abc git@git.invalid:me/x.git me@host:/a",
        "docker run -u 1000:1000 -p 80:80 image; mkdir -p a; mysql -p db",
        "x {\"max_tokens\": 128, \"key\": \"name\", \"token\": 5, \"auth\": true}",
        "x sk-learn-benchmark-results-of-today hf_hub_download hf_AutoModelForCausalLM",
        "git checkout 0a1b2c3d4e5f60718293a4b5c6d7e8f901234567 task-q7Zr2mXv9Lp4Tn8Wc3Yk6Hd1",
        "x --shape past_key_values.0.key=1x12x8x64 --shape 'token=[1, 64]' --range token=-1:0.5",
        "give --shape past_key_values.0.key=Nx12xNx64 --dim token=N --shape token=AxBxC",
        "x --input token=ids.npy --shape token=scalar",
        "Lexer::token::next",
        "auth:check_v2",
        "password: hash",
        "decode token 5",
        "token=5",
        "token: 12ms",
        "render pass=shadow",
        "Bearer token check",
        "f:g@plt",
        "if token == end",
        "cannot read the model 'secret': No such file or directory",
        "cannot run ./my-secret: Permission denied",
        "unknown option '--token': see lapwing run --help",
        "--sweep takes KEY=A,B,C",
        "x --token=*** #2",
        "",
    };
    check(cases, LENGTH(cases));
}

static void a_sweep_is_secret_if_its_place_is(void)
{
    static const char *const cases[] = {
        "lapwing bench --sweep t=" S("abc,def") " --sweep n=1,2 -c 'x -j{n} --token=" S("{t}") "'",
        "lapwing bench '--sweep=t=" S("abc=,def=") "' -c 'x a://me:" S("{t}") "@db.invalid'",
        "lapwing bench --sweep n=1,2 --sweep k=" S("abc") " -c 'x --pass=" S("{n}") " --auth " S(
            "{k}") "'",
        "lapwing bench --sweep n=" S("1,2") " -c 'x --password=" S("{n}") "'",
        "lapwing bench --sweep a=" S("none,me:abc") " -c 'x --auth " S("{a}") "'",
        "lapwing bench --sweep api_key=" S("abc,def") " -c 'x {api_key}'",
    };
    check(cases, LENGTH(cases));
}

static void a_fact_is_secret_by_its_key(void)
{
    assert_true(lw_is_secret_fact("provider api_key", "abc"));
    assert_false(lw_is_secret_fact("provider api_key", ""));
    assert_false(lw_is_secret_fact("input token_type_ids", "int64 1x8"));
    assert_false(lw_is_secret_fact("input tokens", "int64 1x8"));
    assert_false(lw_is_secret_fact("input token", "int64 1x8"));
}

static void names_that_differ_only_in_a_secret_stay_apart(void)
{
    static const char *const names[][2] = {{"x --token=a", "x --token=***"},
                                           {"x --token=a #2", "x --token=*** #2"},
                                           {"x --token=b", "x --token=*** #3"},
                                           {"x --token=a", "x --token=***"},
                                           {"x --token=b", "x --token=*** #3"},
                                           {"x --token=c", "x --token=*** #4"},
                                           {"y", "y"}};
    struct lw_strings strings = {0};
    for (size_t i = 0; i < LENGTH(names); i++)
        assert_string_equal(lw_strings_keep_name(&strings, names[i][0], SIZE_MAX), names[i][1]);
    assert_string_equal(lw_strings_keep_hidden(&strings, "x --token=c", SIZE_MAX), "x --token=***");
    lw_strings_free(&strings);
}

/* A search that started afresh at each repeat would take hours, and time out. */
static void long_repeats_take_linear_time(void)
{
    static const char *const repeats[] = {
        "key=",   "sk-",    "a://b:",  "a:b ",    "token='",   "\\",      "'",
        "key ",   "auth=[", " a:",     "-u ",     "token={",   "token=&", "key:'",
        "BEGIN ", "a://",   "token= ", "pass=1,", "curl -u[ ", ":thin:a/"};
    size_t length = SANITIZED || EMULATED ? 50000 : 500000;
    char *text = malloc(length + 1);
    for (size_t i = 0; i < LENGTH(repeats); i++) {
        for (size_t at = 0; at < length; at++)
            text[at] = repeats[i][at % strlen(repeats[i])];
        snprintf(text + length - 16, 17, " --token=%s", "planted");
        lw_hide_secrets(text, length);
        assert_null(strstr(text, "planted"));
    }
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(options_and_variables_named_as_credentials_lose_their_values),
        REAL_CLOCK_TEST(a_quoted_value_is_hidden_whole),
        REAL_CLOCK_TEST(objects_and_lists_lose_their_credentials),
        REAL_CLOCK_TEST(urls_and_headers_lose_their_credentials),
        REAL_CLOCK_TEST(well_known_tokens_are_hidden_anywhere),
        REAL_CLOCK_TEST(ordinary_text_is_kept),
        REAL_CLOCK_TEST(a_sweep_is_secret_if_its_place_is),
        REAL_CLOCK_TEST(a_fact_is_secret_by_its_key),
        REAL_CLOCK_TEST(names_that_differ_only_in_a_secret_stay_apart),
        REAL_CLOCK_TEST(long_repeats_take_linear_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
