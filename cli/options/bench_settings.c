/* The flags of `lapwing bench` that take NAME=VALUE. */
#include "base/array.h"
#include "cli/cli.h"
#include "cli/options/bench_options.h"
#include "cli/options/home.h"

#include "text/typed.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each scan_ function advances *text past what it read, and the blanks after it. */
static bool scan_mark(const char **text, const char *mark)
{
    if (strncmp(*text, mark, strlen(mark)) != 0)
        return false;
    *text = lw_skip_blanks(*text + strlen(mark));
    return true;
}

/* Gives the bracket that would close it, or "" for none. */
static const char *scan_opening(const char **text)
{
    *text = lw_skip_blanks(*text);
    return scan_mark(text, "torch.Size([") ? "])"
           : scan_mark(text, "[")          ? "]"
           : scan_mark(text, "(")          ? ")"
           : scan_mark(text, "{")          ? "}"
                                           : "";
}

static bool is_closed(const char *text, const char *closing)
{
    return scan_mark(&text, closing) && !*text;
}

static bool scan_size(const char **text, int64_t *size)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *size = strtoll(*text, &end, 10);
    *text = lw_skip_blanks(end);
    return errno == 0;
}

static bool scan_real(const char **text, long double *value)
{
    char *end;
    *value = strtold(*text, &end);
    if (end == *text)
        return false;
    *text = lw_skip_blanks(end - (end[-1] == '.' && *end == '.')); /* In "0..1" it took a dot. */
    return isfinite(*value);
}

/* As people write one, or as Python prints it: "1x3", "1,3", "[1, 3]" or "(3,)". */
static bool parse_shape(const char *text, struct worker_setting *setting)
{
    static const char *const separators[] = {"x", "X", "\xc3\x97", "*", ",", ""};
    struct worker_shape *shape = &setting->parsed.shape;
    if (lw_is_word(text, "scalar [] ()"))
        return true;
    const char *closing = scan_opening(&text);
    while (shape->rank < WORKER_MAX_RANK && scan_size(&text, &shape->sizes[shape->rank++])) {
        if (is_closed(text, closing))
            return true;
        const char *const *separator = separators;
        while (!scan_mark(&text, *separator))
            separator++;
        if (*closing && **separator == ',' && is_closed(text, closing))
            return true;
    }
    return false;
}

static bool parse_dim(const char *text, struct worker_setting *setting)
{
    uint64_t size;
    if (!lw_parse_whole(text, &size) || size > INT64_MAX)
        return false;
    setting->parsed.size = (int64_t)size;
    return true;
}

/* "0:1", "0..1", "[0, 1]" or one value. Without brackets, a comma could be a decimal point. */
static bool parse_range(const char *text, struct worker_setting *setting)
{
    struct worker_range *range = &setting->parsed.range;
    const char *closing = scan_opening(&text);
    if (!scan_real(&text, &range->low))
        return false;
    range->high = range->low;
    bool has_high =
        scan_mark(&text, ":") || scan_mark(&text, "..") || (*closing && scan_mark(&text, ","));
    if (has_high && !scan_real(&text, &range->high))
        return false;
    return is_closed(text, closing) && range->low <= range->high;
}

static const struct {
    const char *form;
    bool (*parse)(const char *text, struct worker_setting *setting); /* Null for free text. */
} setting_forms[] = {
    [WORKER_SETTING_SHAPE] = {"INPUT=SHAPE with up to 32 sizes, such as image=1x3x224x224",
                              parse_shape},
    [WORKER_SETTING_DIM] = {"NAME=SIZE, such as batch_size=8", parse_dim},
    [WORKER_SETTING_RANGE] = {"INPUT=LOW:HIGH, lowest first, or INPUT=VALUE", parse_range},
    [WORKER_SETTING_INPUT] = {"INPUT=FILE, INPUT=VALUES, a FILE or a FOLDER", NULL},
    [WORKER_SETTING_PROVIDER] = {"KEY=VALUE", NULL},
    [WORKER_SETTING_SESSION] = {"KEY=VALUE", NULL},
    [WORKER_SETTING_CUSTOM_OPS] = {"FILE", NULL}};

static bool parse_value(const char *text, struct worker_setting *setting)
{
    return !setting_forms[setting->kind].parse || setting_forms[setting->kind].parse(text, setting);
}

bool cli_bench_setting_add_pair(struct cli_bench_options *options, enum worker_setting_kind kind,
                                const char *flag, const char *name, const char *value)
{
    struct worker_setting setting = {.kind = kind, .flag = flag};
    bool is_for_all = kind == WORKER_SETTING_INPUT && !*name;
    if (is_for_all && !*value)
        return CLI_REFUSE("--%s takes %s, and is empty", flag, setting_forms[kind].form);
    if (is_for_all && cli_bench_setting(options, kind, name))
        return CLI_REFUSE(
            "--%s is given twice for all inputs: to compare the two, give --sweep %s=A,B", flag,
            flag);
    if ((!*name && !is_for_all) || !parse_value(value, &setting))
        return CLI_REFUSE("--%s takes %s, not '%s=%s'", flag, setting_forms[kind].form, name,
                          value);
    if (cli_bench_setting(options, kind, name))
        return CLI_REFUSE("--%s is given twice for '%s'", flag, name);
    const char *kept = kind == WORKER_SETTING_INPUT ? cli_expand_home(value) : value;
    if (asprintf(&setting.name, "%s%c%s", name, '\0', kept) < 0)
        return CLI_REFUSE("out of memory");
    setting.value = setting.name + strlen(name) + 1;
    struct worker_setting *added = LW_PUSH(options->settings, options->setting_count);
    if (!added) {
        free(setting.name);
        return CLI_REFUSE("out of memory");
    }
    *added = setting;
    return true;
}

/* If a number and another NAME= follow `equals`, it ends the number in place and gives that name.
 */
static char *cut_before_next_name(enum worker_setting_kind kind, char *equals, char *next_equals)
{
    for (const char *separator = ",; "; *separator; separator++) {
        char *end = memrchr(equals, *separator, (size_t)(next_equals - equals));
        if (!end)
            continue;
        *end = '\0';
        if (parse_value(equals + 1, &(struct worker_setting){.kind = kind}))
            return end + 1 + strspn(end + 1, " ");
        *end = *separator;
    }
    return NULL;
}

/* Free text may hold an equals sign. Numbers cannot, so then a name may. */
static bool add_pairs(struct cli_bench_options *options, enum worker_setting_kind kind,
                      const char *flag, char *name)
{
    char *equals = strchr(name, '=');
    for (char *next; setting_forms[kind].parse && (next = strchr(equals + 1, '=')); equals = next) {
        char *next_name = cut_before_next_name(kind, equals, next);
        if (!next_name)
            continue;
        *equals = '\0';
        if (!cli_bench_setting_add_pair(options, kind, flag, name, equals + 1))
            return false;
        name = next_name;
    }
    *equals = '\0';
    return cli_bench_setting_add_pair(options, kind, flag, name, equals + 1);
}

/* A path may hold an equals sign too, as may the last argument of a pasted array(...). */
static bool names_no_input(const char *text)
{
    const char *equals = strchr(text, '=');
    if (!equals || (strstr(text, "([") && strstr(text, "([") < equals))
        return true;
    return access(cli_expand_home(text), F_OK) == 0 &&
           access(cli_expand_home(equals + 1), F_OK) != 0;
}

bool cli_bench_setting_add(struct cli_bench_options *options, enum worker_setting_kind kind,
                           const char *flag, const char *text)
{
    if (kind == WORKER_SETTING_INPUT && names_no_input(text))
        return cli_bench_setting_add_pair(options, kind, flag, "", text);
    if (!strchr(text, '=') || (kind == WORKER_SETTING_INPUT && *text == '='))
        return CLI_REFUSE("--%s takes %s, not '%s'", flag, setting_forms[kind].form, text);
    char *copy = strdup(text);
    bool added = copy ? add_pairs(options, kind, flag, copy) : CLI_REFUSE("out of memory");
    free(copy);
    return added;
}

const struct worker_setting *cli_bench_setting(const struct cli_bench_options *options,
                                               enum worker_setting_kind kind, const char *name)
{
    struct worker_settings given = {.items = options->settings, .count = options->setting_count};
    return worker_setting_find(&given, kind, name);
}
