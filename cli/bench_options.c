#include "bench_options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_RUNS = 100, /* The help repeats the defaults. */
    DEFAULT_WARMUP = 10,
    DEFAULT_SEED = 1,
    MAX_RUNS = 10000000
};

enum {
    OPTION_APPEND = 256,
    OPTION_TIMELINE,
    OPTION_KEEP_PEAK,
    OPTION_INTERVAL,
    OPTION_GPUS,
    OPTION_FORMAT,
    OPTION_VIEW,
    OPTION_RUNS,
    OPTION_WARMUP,
    OPTION_SEED,
    OPTION_THREADS,
    OPTION_PROVIDER,
    OPTION_OPTIMIZE,
    OPTION_RUNTIME_LIB,
    OPTION_SETTING /* Plus an enum cli_setting_kind. */
};

static const struct option long_options[] = {
    {"help", no_argument, NULL, 'h'},
    {"output", required_argument, NULL, 'o'},
    {"append", no_argument, NULL, OPTION_APPEND},
    {"timeline", optional_argument, NULL, OPTION_TIMELINE},
    {"keep-peak", no_argument, NULL, OPTION_KEEP_PEAK},
    {"interval", required_argument, NULL, OPTION_INTERVAL},
    {"gpus", required_argument, NULL, OPTION_GPUS},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"view", required_argument, NULL, OPTION_VIEW},
    {"runs", required_argument, NULL, OPTION_RUNS},
    {"warmup", required_argument, NULL, OPTION_WARMUP},
    {"seed", required_argument, NULL, OPTION_SEED},
    {"threads", required_argument, NULL, OPTION_THREADS},
    {"provider", required_argument, NULL, OPTION_PROVIDER},
    {"optimize", required_argument, NULL, OPTION_OPTIMIZE},
    {"runtime-lib", required_argument, NULL, OPTION_RUNTIME_LIB},
    {"shape", required_argument, NULL, OPTION_SETTING + CLI_SETTING_SHAPE},
    {"dim", required_argument, NULL, OPTION_SETTING + CLI_SETTING_DIM},
    {"range", required_argument, NULL, OPTION_SETTING + CLI_SETTING_RANGE},
    {"input", required_argument, NULL, OPTION_SETTING + CLI_SETTING_INPUT},
    {"provider-option", required_argument, NULL, OPTION_SETTING + CLI_SETTING_PROVIDER},
    {"session-option", required_argument, NULL, OPTION_SETTING + CLI_SETTING_SESSION},
    {NULL, 0, NULL, 0}};

__attribute__((format(printf, 2, 3))) static bool refuse(struct cli_bench_options *options,
                                                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(options->error, sizeof options->error, format, arguments);
    va_end(arguments);
    return false;
}

/* Each scan_ function advances *text past what it read. */
static bool scan_whole(const char **text, uint64_t most, uint64_t *value)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *value = strtoull(*text, &end, 10);
    *text = end;
    return errno == 0 && *value <= most;
}

static bool scan_size(const char **text, int64_t *size)
{
    uint64_t value;
    if (!scan_whole(text, INT64_MAX, &value))
        return false;
    *size = (int64_t)value;
    return true;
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

static bool add_setting(struct cli_bench_options *options, enum cli_setting_kind kind,
                        const char *flag, const char *text)
{
    struct cli_setting *setting = &options->settings[options->setting_count];
    /* Free text may hold an equals sign. Numbers cannot, so then the name may. */
    const char *equals = setting_forms[kind].parse ? strrchr(text, '=') : strchr(text, '=');
    if (!equals || equals == text ||
        (setting_forms[kind].parse && !setting_forms[kind].parse(equals + 1, setting)))
        return refuse(options, "--%s takes %s, not '%s'", flag, setting_forms[kind].form, text);

    char *name = strndup(text, (size_t)(equals - text));
    if (!name)
        return refuse(options, "out of memory");
    bool repeated = cli_bench_setting(options, kind, name) != NULL;
    setting->kind = kind;
    setting->flag = flag;
    setting->name = name;
    setting->value = equals + 1;
    options->setting_count++;
    return !repeated || refuse(options, "--%s is given twice for '%s'", flag, name);
}

static bool set_whole(struct cli_bench_options *options, const char *flag, uint64_t least,
                      uint64_t most, uint64_t *value)
{
    const char *text = optarg;
    if (scan_whole(&text, most, value) && *text == '\0' && *value >= least)
        return true;
    return refuse(options, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                  flag, least, most, optarg);
}

const char *cli_optimize_name(enum cli_optimize level)
{
    static const char *const names[] = {"none", "basic", "extended", "all"};
    return names[level];
}

static bool set_optimize(struct cli_bench_options *options)
{
    for (enum cli_optimize level = CLI_OPTIMIZE_NONE; level <= CLI_OPTIMIZE_ALL; level++) {
        options->optimize = level;
        if (strcmp(optarg, cli_optimize_name(level)) == 0)
            return true;
    }
    return refuse(options, "--optimize takes none, basic, extended or all, not '%s'", optarg);
}

static bool set_option(struct cli_bench_options *options, int found, const char *flag)
{
    switch (found) {
    case 'h':
        options->help = true;
        return true;
    case 'o':
        options->output = optarg;
        return true;
    case OPTION_APPEND:
        options->append = true;
        return true;
    case OPTION_TIMELINE:
        options->timeline = true;
        options->timeline_size = optarg;
        return true;
    case OPTION_KEEP_PEAK:
        options->keep_peak = true;
        return true;
    case OPTION_INTERVAL:
        options->interval = optarg;
        return true;
    case OPTION_GPUS:
        options->gpus = optarg;
        return true;
    case OPTION_FORMAT:
        options->format = optarg;
        return true;
    case OPTION_VIEW:
        options->view = optarg;
        return true;
    case OPTION_RUNS:
        return set_whole(options, flag, 0, MAX_RUNS, &options->runs);
    case OPTION_WARMUP:
        return set_whole(options, flag, 0, MAX_RUNS, &options->warmup);
    case OPTION_SEED:
        return set_whole(options, flag, 0, UINT64_MAX, &options->seed);
    case OPTION_THREADS:
        return set_whole(options, flag, 1, CLI_MAX_THREADS, &options->threads);
    case OPTION_PROVIDER:
        options->provider = optarg;
        return true;
    case OPTION_OPTIMIZE:
        return set_optimize(options);
    case OPTION_RUNTIME_LIB:
        options->runtime_lib = optarg;
        return true;
    case '?':
    case ':':
        options->bad_option = found;
        return false;
    default:
        return add_setting(options, (enum cli_setting_kind)(found - OPTION_SETTING), flag, optarg);
    }
}

/* A file brings its own shape and values. */
static bool check_files_stand_alone(struct cli_bench_options *options)
{
    for (size_t i = 0; i < options->setting_count; i++) {
        const struct cli_setting *setting = &options->settings[i];
        if ((setting->kind == CLI_SETTING_SHAPE || setting->kind == CLI_SETTING_RANGE) &&
            cli_bench_setting(options, CLI_SETTING_INPUT, setting->name))
            return refuse(options, "'%s' is read from a file, so --%s cannot apply to it",
                          setting->name, setting->flag);
    }
    return true;
}

bool cli_bench_options_parse(struct cli_bench_options *options, int argc, char **argv)
{
    *options =
        (struct cli_bench_options){.provider = "cpu",
                                   .runs = DEFAULT_RUNS,
                                   .warmup = DEFAULT_WARMUP,
                                   .seed = DEFAULT_SEED,
                                   .optimize = CLI_OPTIMIZE_ALL,
                                   .settings = calloc((size_t)argc, sizeof *options->settings)};
    if (!options->settings)
        return refuse(options, "out of memory");

    opterr = 0;
    for (int found, index = 0;
         (found = getopt_long(argc, argv, ":ho:", long_options, &index)) != -1;) {
        if (!set_option(options, found, long_options[index].name))
            return false;
        if (options->help)
            return true;
    }
    if (optind == argc)
        return refuse(options, "name a model, as in 'lapwing bench model.onnx'");
    if (optind + 1 < argc)
        return refuse(options, "bench takes one model, and '%s' is a second: run it once for each",
                      argv[optind + 1]);
    options->model = argv[optind];
    return check_files_stand_alone(options);
}

void cli_bench_options_free(struct cli_bench_options *options)
{
    for (size_t i = 0; i < options->setting_count; i++)
        free(options->settings[i].name);
    free(options->settings);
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
