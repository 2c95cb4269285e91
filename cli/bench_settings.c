/* The flags of `lapwing bench` that take NAME=VALUE. */
#include "bench_options.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each scan_ function advances *text past what it read. */
static bool scan_size(const char **text, int64_t *size)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *size = strtoll(*text, &end, 10);
    *text = end;
    return errno == 0;
}

static bool scan_real(const char **text, long double *value)
{
    char *end;
    *value = strtold(*text, &end);
    bool found = end != *text;
    *text = end;
    return found && isfinite(*value);
}

static bool parse_shape(const char *text, struct cli_setting *setting)
{
    struct cli_shape *shape = &setting->parsed.shape;
    if (strcmp(text, "scalar") == 0)
        return true;
    while (shape->rank < CLI_MAX_RANK && scan_size(&text, &shape->sizes[shape->rank++])) {
        if (*text != 'x' && *text != ',')
            return *text == '\0';
        text++;
    }
    return false;
}

static bool parse_dim(const char *text, struct cli_setting *setting)
{
    return scan_size(&text, &setting->parsed.size) && *text == '\0';
}

static bool parse_range(const char *text, struct cli_setting *setting)
{
    struct cli_range *range = &setting->parsed.range;
    if (!scan_real(&text, &range->low))
        return false;
    range->high = range->low;
    if (*text == ':') {
        text++;
        if (!scan_real(&text, &range->high))
            return false;
    }
    return *text == '\0' && range->low <= range->high;
}

static const struct {
    const char *form;
    bool (*parse)(const char *text, struct cli_setting *setting); /* Null for free text. */
} setting_forms[] = {
    [CLI_SETTING_SHAPE] = {"INPUT=SHAPE with up to 32 sizes, such as image=1x3x224x224",
                           parse_shape},
    [CLI_SETTING_DIM] = {"NAME=SIZE, such as batch_size=8", parse_dim},
    [CLI_SETTING_RANGE] = {"INPUT=LOW:HIGH, lowest first, or INPUT=VALUE", parse_range},
    [CLI_SETTING_INPUT] = {"INPUT=FILE.npy", NULL},
    [CLI_SETTING_PROVIDER] = {"KEY=VALUE", NULL},
    [CLI_SETTING_SESSION] = {"KEY=VALUE", NULL}};

bool cli_bench_setting_add_pair(struct cli_bench_options *options, enum cli_setting_kind kind,
                                const char *flag, const char *name, const char *value)
{
    struct cli_setting setting = {.kind = kind, .flag = flag, .value = value};
    if (!*name || (setting_forms[kind].parse && !setting_forms[kind].parse(value, &setting)))
        return cli_bench_refuse(options, "--%s takes %s, not '%s=%s'", flag,
                                setting_forms[kind].form, name, value);
    if (cli_bench_setting(options, kind, name))
        return cli_bench_refuse(options, "--%s is given twice for '%s'", flag, name);
    setting.name = strdup(name);
    if (!setting.name)
        return cli_bench_refuse(options, "out of memory");
    options->settings[options->setting_count++] = setting;
    return true;
}

bool cli_bench_setting_add(struct cli_bench_options *options, enum cli_setting_kind kind,
                           const char *flag, const char *text)
{
    /* Free text may hold an equals sign. Numbers cannot, so then the name may. */
    const char *equals = setting_forms[kind].parse ? strrchr(text, '=') : strchr(text, '=');
    if (!equals)
        return cli_bench_refuse(options, "--%s takes %s, not '%s'", flag, setting_forms[kind].form,
                                text);
    char *name = strndup(text, (size_t)(equals - text));
    bool added = name ? cli_bench_setting_add_pair(options, kind, flag, name, equals + 1)
                      : cli_bench_refuse(options, "out of memory");
    free(name);
    return added;
}

/* A file brings its own shape and values. */
bool cli_bench_settings_check(struct cli_bench_options *options)
{
    for (size_t i = 0; i < options->setting_count; i++) {
        const struct cli_setting *setting = &options->settings[i];
        if ((setting->kind == CLI_SETTING_SHAPE || setting->kind == CLI_SETTING_RANGE) &&
            cli_bench_setting(options, CLI_SETTING_INPUT, setting->name))
            return cli_bench_refuse(options, "'%s' is read from a file, so --%s cannot apply to it",
                                    setting->name, setting->flag);
    }
    return true;
}

const struct cli_setting *cli_bench_setting(const struct cli_bench_options *options,
                                            enum cli_setting_kind kind, const char *name)
{
    for (size_t i = 0; i < options->setting_count; i++) {
        const struct cli_setting *setting = &options->settings[i];
        if (setting->kind == kind && strcmp(setting->name, name) == 0)
            return setting;
    }
    return NULL;
}
