#include "bench_options.h"

#include "home.h"

#include "text/typed.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_SEED = 1, /* The help repeats it. */
    MAX_RUNS = 10000000
};

/* The order says which kind of candidate a flag is for, and whether it can be swept. */
enum {
    OPTION_APPEND = 256,
    OPTION_FORMAT,
    OPTION_VIEW,
    OPTION_INTERVAL,
    OPTION_GPUS,
    OPTION_SWEEP,
    OPTION_NAME,
    OPTION_ITEMS,
    OPTION_RUNS,
    OPTION_WARMUP,
    OPTION_MIN_RUNS,
    OPTION_MAX_RUNS,
    OPTION_BUDGET,
    OPTION_PRECISION,
    OPTION_TOLERANCE,
    OPTION_SEED,

    FIRST_FOR_COMMANDS,
    OPTION_SHELL = FIRST_FOR_COMMANDS,
    OPTION_SETUP,
    OPTION_PREPARE,
    OPTION_TIMEOUT,
    OPTION_IGNORE_FAILURE,

    FIRST_FOR_MODELS,
    OPTION_OPERATORS = FIRST_FOR_MODELS,
    OPTION_TIMELINE,
    OPTION_KEEP_PEAK,

    FIRST_SWEPT,
    OPTION_THREADS = FIRST_SWEPT,
    OPTION_PROVIDER,
    OPTION_OPTIMIZE,
    OPTION_RUNTIME_LIB,
    OPTION_SETTING /* Plus an enum cli_setting_kind. */
};

static const struct option long_options[] = {
    {"help", no_argument, NULL, 'h'},
    {"output", required_argument, NULL, 'o'},
    {"command", required_argument, NULL, 'c'},
    {"append", no_argument, NULL, OPTION_APPEND},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"view", required_argument, NULL, OPTION_VIEW},
    {"sweep", required_argument, NULL, OPTION_SWEEP},
    {"name", required_argument, NULL, OPTION_NAME},
    {"items", required_argument, NULL, OPTION_ITEMS},
    {"runs", required_argument, NULL, OPTION_RUNS},
    {"warmup", required_argument, NULL, OPTION_WARMUP},
    {"min-runs", required_argument, NULL, OPTION_MIN_RUNS},
    {"max-runs", required_argument, NULL, OPTION_MAX_RUNS},
    {"budget", required_argument, NULL, OPTION_BUDGET},
    {"precision", required_argument, NULL, OPTION_PRECISION},
    {"tolerance", required_argument, NULL, OPTION_TOLERANCE},
    {"seed", required_argument, NULL, OPTION_SEED},
    {"shell", optional_argument, NULL, OPTION_SHELL},
    {"setup", required_argument, NULL, OPTION_SETUP},
    {"prepare", required_argument, NULL, OPTION_PREPARE},
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},
    {"ignore-failure", no_argument, NULL, OPTION_IGNORE_FAILURE},
    {"operators", no_argument, NULL, OPTION_OPERATORS},
    {"timeline", optional_argument, NULL, OPTION_TIMELINE},
    {"keep-peak", no_argument, NULL, OPTION_KEEP_PEAK},
    {"interval", required_argument, NULL, OPTION_INTERVAL},
    {"gpus", required_argument, NULL, OPTION_GPUS},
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

/* One use of a flag. */
struct use {
    int code;
    const char *flag, *value;
};

bool cli_bench_refuse(struct cli_bench_options *options, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(options->error, sizeof options->error, format, arguments);
    va_end(arguments);
    return false;
}

static bool add_text(struct cli_bench_options *options, struct cli_texts *texts, const char *text)
{
    const char **items = realloc(texts->items, (texts->count + 1) * sizeof *items);
    if (!items)
        return cli_bench_refuse(options, "out of memory");
    items[texts->count++] = text;
    texts->items = items;
    return true;
}

static bool set_whole(struct cli_bench_options *options, struct use use, uint64_t least,
                      uint64_t most, uint64_t *value)
{
    if (lw_parse_whole(use.value, value) && *value >= least && *value <= most)
        return true;
    return cli_bench_refuse(options,
                            "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                            use.flag, least, most, use.value);
}

static bool set_time(struct cli_bench_options *options, struct use use, int64_t *ns)
{
    return (lw_parse_duration(use.value, ns) && *ns > 0) ||
           cli_bench_refuse(options, "--%s takes a time with its unit, such as 10s, not '%s'",
                            use.flag, use.value);
}

static bool set_percent(struct cli_bench_options *options, struct use use, double *fraction)
{
    double percent;
    *fraction = lw_parse_percent(use.value, &percent) ? percent / 100 : 0;
    return (*fraction > 0 && *fraction <= 1) ||
           cli_bench_refuse(options,
                            "--%s takes a percentage above 0%% and up to 100%%, such as 1.5%%, "
                            "not '%s'",
                            use.flag, use.value);
}

const char *cli_optimize_name(enum cli_optimize level)
{
    static const char *const names[] = {"none", "basic", "extended", "all"};
    return names[level];
}

static bool set_optimize(struct cli_bench_options *options, const char *name)
{
    for (enum cli_optimize level = CLI_OPTIMIZE_NONE; level <= CLI_OPTIMIZE_ALL; level++) {
        options->optimize = level;
        if (lw_is_word(name, cli_optimize_name(level)))
            return true;
    }
    return cli_bench_refuse(options, "--optimize takes none, basic, extended or all, not '%s'",
                            name);
}

/* Splits in place at each comma, except one that follows a backslash. */
static bool split_values(struct cli_bench_options *options, struct cli_texts *values, char *text)
{
    char *value = text, *to = text;
    for (const char *from = text;; from++) {
        char byte = *from;
        if (byte == '\\' && from[1] == ',') {
            *to++ = *++from;
        } else if (byte && byte != ',') {
            *to++ = byte;
        } else {
            *to++ = '\0';
            if (!add_text(options, values, value))
                return false;
            if (!byte)
                return true;
            value = to;
        }
    }
}

static bool add_sweep(struct cli_bench_options *options, const char *text)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return cli_bench_refuse(options, "--sweep takes KEY=A,B,C, such as threads=1,2,4, not '%s'",
                                text);
    if (options->sweep_count == CLI_MAX_SWEEPS)
        return cli_bench_refuse(options, "bench takes at most %d sweeps", CLI_MAX_SWEEPS);
    char *key = strdup(text);
    if (!key)
        return cli_bench_refuse(options, "out of memory");
    struct cli_sweep *sweep = &options->sweeps[options->sweep_count++];
    sweep->key = key;
    key[equals - text] = '\0';
    for (const struct cli_sweep *earlier = options->sweeps; earlier < sweep; earlier++)
        if (strcmp(earlier->key, key) == 0)
            return cli_bench_refuse(options, "--sweep is given twice for '%s'", key);
    return split_values(options, &sweep->values, key + (equals - text) + 1);
}

static bool set_measuring_option(struct cli_bench_options *options, struct use use)
{
    switch (use.code) {
    case OPTION_RUNS:
        options->fixed_runs = true;
        return set_whole(options, use, 0, MAX_RUNS, &options->runs);
    case OPTION_WARMUP:
        options->fixed_warmup = true;
        return set_whole(options, use, 0, MAX_RUNS, &options->warmup);
    case OPTION_MIN_RUNS:
        return set_whole(options, use, 1, MAX_RUNS, &options->min_runs);
    case OPTION_MAX_RUNS:
        return set_whole(options, use, 1, MAX_RUNS, &options->max_runs);
    case OPTION_BUDGET:
        return set_time(options, use, &options->budget_ns);
    case OPTION_PRECISION:
        return set_percent(options, use, &options->precision);
    case OPTION_TOLERANCE:
        return set_percent(options, use, &options->tolerance);
    default:
        options->fixed_seed = true;
        return set_whole(options, use, 0, UINT64_MAX, &options->seed);
    }
}

static bool set_command_option(struct cli_bench_options *options, struct use use)
{
    switch (use.code) {
    case OPTION_SHELL:
        options->shell = use.value ? use.value : "/bin/sh";
        return true;
    case OPTION_SETUP:
        return add_text(options, &options->setups, use.value);
    case OPTION_PREPARE:
        return add_text(options, &options->prepares, use.value);
    case OPTION_TIMEOUT:
        return set_time(options, use, &options->timeout_ns);
    default:
        options->ignore_failure = true;
        return true;
    }
}

static bool set_model_option(struct cli_bench_options *options, struct use use)
{
    switch (use.code) {
    case OPTION_OPERATORS:
        options->operators = true;
        return true;
    case OPTION_TIMELINE:
        options->timeline = true;
        options->timeline_size = use.value;
        return true;
    case OPTION_KEEP_PEAK:
        options->keep_peak = true;
        return true;
    case OPTION_THREADS:
        return set_whole(options, use, 1, CLI_MAX_THREADS, &options->threads);
    case OPTION_PROVIDER:
        options->provider = use.value;
        return true;
    case OPTION_OPTIMIZE:
        return set_optimize(options, use.value);
    case OPTION_RUNTIME_LIB:
        options->runtime_lib = cli_expand_home(use.value);
        return true;
    default:
        return cli_bench_setting_add(options, (enum cli_setting_kind)(use.code - OPTION_SETTING),
                                     use.flag, use.value);
    }
}

static bool set_option(struct cli_bench_options *options, struct use use)
{
    switch (use.code) {
    case 'h':
        options->help = true;
        return true;
    case 'o':
        options->output = cli_expand_home(use.value);
        return true;
    case 'c':
        options->commands = true;
        return add_text(options, &options->subjects, use.value);
    case OPTION_APPEND:
        options->append = true;
        return true;
    case OPTION_FORMAT:
        options->format = use.value;
        return true;
    case OPTION_VIEW:
        options->view = optarg;
        return true;
    case OPTION_INTERVAL:
        options->interval = use.value;
        return true;
    case OPTION_GPUS:
        options->gpus = use.value;
        return true;
    case OPTION_SWEEP:
        return add_sweep(options, use.value);
    case OPTION_NAME:
        return *use.value ? add_text(options, &options->names, use.value)
                          : cli_bench_refuse(options, "--name is empty");
    case OPTION_ITEMS:
        options->items = use.value;
        return true;
    case '?':
    case ':':
        options->bad_option = use.code;
        return false;
    default:
        if (use.code >= FIRST_FOR_MODELS)
            return set_model_option(options, use);
        return use.code >= FIRST_FOR_COMMANDS ? set_command_option(options, use)
                                              : set_measuring_option(options, use);
    }
}

/* A key is FLAG, or FLAG:NAME for a flag that takes NAME=VALUE, or else names a dimension. */
bool cli_bench_options_sweep(struct cli_bench_options *options, const char *key, const char *value)
{
    size_t length = strcspn(key, ":");
    const struct option *option = long_options;
    while (option->name && (strncmp(option->name, key, length) != 0 || option->name[length]))
        option++;
    if (!option->name)
        return cli_bench_setting_add_pair(options, CLI_SETTING_DIM, "dim", key, value);
    if (option->val >= OPTION_SETTING && key[length])
        return cli_bench_setting_add_pair(options,
                                          (enum cli_setting_kind)(option->val - OPTION_SETTING),
                                          option->name, key + length + 1, value);
    if (option->val >= OPTION_SETTING)
        return cli_bench_refuse(options, "say which to sweep, as in --sweep %s:NAME=A,B", key);
    if (option->val < FIRST_SWEPT || key[length])
        return cli_bench_refuse(options, "'%s' cannot be swept: for a dimension, write dim:%s", key,
                                key);
    return set_model_option(options, (struct use){option->val, option->name, value});
}

static bool check_stopping(struct cli_bench_options *options)
{
    const char *other = options->min_runs         ? "min-runs"
                        : options->max_runs       ? "max-runs"
                        : options->budget_ns      ? "budget"
                        : options->precision != 0 ? "precision"
                                                  : NULL;
    if (options->fixed_runs && other)
        return cli_bench_refuse(options, "--runs fixes the number of runs, so --%s cannot apply",
                                other);
    if (options->max_runs && options->min_runs > options->max_runs)
        return cli_bench_refuse(options, "--min-runs is more than --max-runs");
    if (options->fixed_runs && !options->runs && options->commands)
        return cli_bench_refuse(options, "--runs must be at least 1 for a command");
    return true;
}

static bool check_counts(struct cli_bench_options *options)
{
    size_t count = options->subjects.count;
    if (options->names.count && options->names.count != count)
        return cli_bench_refuse(options, "give --name once for each %s, or not at all",
                                options->commands ? "command" : "model");
    const char *flag = NULL;
    if (options->setups.count > 1 && options->setups.count != count)
        flag = "setup";
    if (options->prepares.count > 1 && options->prepares.count != count)
        flag = "prepare";
    return !flag || cli_bench_refuse(options, "give --%s once, or once for each command", flag);
}

static bool take_models(struct cli_bench_options *options, int count, char **words)
{
    if (options->commands && count)
        return cli_bench_refuse(options,
                                "'%s' is outside any command: quote each whole, as in --command "
                                "'ls -l'. Models need a bench of their own",
                                *words);
    if (!options->commands && !count)
        return cli_bench_refuse(options, "name a model or a command, as in 'lapwing bench "
                                         "model.onnx' or 'lapwing bench --command ./program'");
    for (int i = 0; i < count; i++)
        if (!add_text(options, &options->subjects, cli_expand_home(words[i])))
            return false;
    options->model = count ? *options->subjects.items : NULL;
    return true;
}

bool cli_bench_options_parse(struct cli_bench_options *options, int argc, char **argv)
{
    *options = (struct cli_bench_options){
        .provider = "cpu", .seed = DEFAULT_SEED, .optimize = CLI_OPTIMIZE_ALL};
    const char *for_models = NULL, *for_commands = NULL;
    opterr = 0;
    for (int code, index = 0;
         (code = getopt_long(argc, argv, ":ho:c:", long_options, &index)) != -1;) {
        const char *flag = long_options[index].name;
        if (!set_option(options, (struct use){code, flag, optarg}))
            return false;
        if (options->help)
            return true;
        if (code >= FIRST_FOR_COMMANDS)
            *(code >= FIRST_FOR_MODELS ? &for_models : &for_commands) = flag;
    }
    if (!take_models(options, argc - optind, argv + optind))
        return false;
    if (options->commands && for_models)
        return cli_bench_refuse(options, "--%s is for models, not commands", for_models);
    if (!options->commands && for_commands)
        return cli_bench_refuse(options, "--%s is for commands, not models", for_commands);
    return check_stopping(options) && check_counts(options);
}

void cli_bench_options_free(struct cli_bench_options *options)
{
    for (size_t i = 0; i < options->setting_count; i++)
        free(options->settings[i].name);
    free(options->settings);
    for (size_t i = 0; i < options->sweep_count; i++) {
        free(options->sweeps[i].key);
        free(options->sweeps[i].values.items);
    }
    free(options->subjects.items);
    free(options->names.items);
    free(options->setups.items);
    free(options->prepares.items);
}
