#include "cli/options/bench_options.h"

#include "cli/options/bench_subjects.h"
#include "cli/options/bench_sweep.h"
#include "cli/options/home.h"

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
    OPTION_RULE, /* Plus an enum cli_rule_kind. */

    FIRST_FOR_COMMANDS = OPTION_RULE + CLI_RULE_KINDS,
    OPTION_SHELL = FIRST_FOR_COMMANDS,
    OPTION_SETUP,
    OPTION_PREPARE,
    OPTION_STDOUT,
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
    OPTION_SETTING,                                      /* Plus an enum worker_setting_kind. */
    OPTION_INPUT = OPTION_SETTING + WORKER_SETTING_INPUT /* It is also for commands. */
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
    CLI_RULE_OPTIONS(OPTION_RULE),
    {"shell", optional_argument, NULL, OPTION_SHELL},
    {"setup", required_argument, NULL, OPTION_SETUP},
    {"prepare", required_argument, NULL, OPTION_PREPARE},
    {"stdout", required_argument, NULL, OPTION_STDOUT},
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
    {"shape", required_argument, NULL, OPTION_SETTING + WORKER_SETTING_SHAPE},
    {"dim", required_argument, NULL, OPTION_SETTING + WORKER_SETTING_DIM},
    {"range", required_argument, NULL, OPTION_SETTING + WORKER_SETTING_RANGE},
    {"input", required_argument, NULL, OPTION_INPUT},
    {"provider-option", required_argument, NULL, OPTION_SETTING + WORKER_SETTING_PROVIDER},
    {"session-option", required_argument, NULL, OPTION_SETTING + WORKER_SETTING_SESSION},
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

bool cli_bench_add_text(struct cli_bench_options *options, struct cli_texts *texts,
                        const char *text)
{
    const char **items = realloc(texts->items, (texts->count + 1) * sizeof *items);
    if (!items)
        return cli_bench_refuse(options, "out of memory");
    items[texts->count++] = text;
    texts->items = items;
    return true;
}

bool cli_bench_add_owned(struct cli_bench_options *options, struct cli_texts *texts, char *text)
{
    if (text && cli_bench_add_text(options, texts, text))
        return true;
    free(text);
    return cli_bench_refuse(options, "out of memory");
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

static bool set_optimize(struct cli_bench_options *options, const char *name)
{
    for (enum worker_optimize level = WORKER_OPTIMIZE_NONE; level <= WORKER_OPTIMIZE_ALL; level++) {
        options->optimize = level;
        if (lw_is_word(name, worker_optimize_name(level)))
            return true;
    }
    return cli_bench_refuse(options, "--optimize takes none, basic, extended or all, not '%s'",
                            name);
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
        options->shell = use.value ? cli_expand_home(use.value) : CLI_DEFAULT_SHELL;
        return true;
    case OPTION_SETUP:
        return cli_bench_add_text(options, &options->setups, use.value);
    case OPTION_PREPARE:
        return cli_bench_add_text(options, &options->prepares, use.value);
    case OPTION_STDOUT:
        return *use.value
                   ? cli_bench_add_text(options, &options->outputs, use.value)
                   : cli_bench_refuse(options,
                                      "--stdout takes pipe, null, inherit or a file, and is empty");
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
        return set_whole(options, use, 1, WORKER_MAX_THREADS, &options->threads);
    case OPTION_PROVIDER:
        options->provider = use.value;
        return true;
    case OPTION_OPTIMIZE:
        return set_optimize(options, use.value);
    case OPTION_RUNTIME_LIB:
        options->runtime_lib = cli_expand_home(use.value);
        return true;
    default:
        return cli_bench_setting_add(options, (enum worker_setting_kind)(use.code - OPTION_SETTING),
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
        return cli_bench_add_text(options, &options->subjects, use.value);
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
        return cli_sweep_add(options, use.value);
    case OPTION_NAME:
        return *use.value ? cli_bench_add_text(options, &options->names, use.value)
                          : cli_bench_refuse(options, "--name is empty");
    case OPTION_INPUT:
        return cli_bench_add_text(options, &options->inputs, use.value);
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
        if (use.code >= FIRST_FOR_COMMANDS)
            return set_command_option(options, use);
        return use.code >= OPTION_RULE
                   ? cli_bench_add_text(options, &options->rules[use.code - OPTION_RULE], use.value)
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
    if (!option->name || (option->val >= OPTION_RULE && option->val < FIRST_FOR_COMMANDS))
        return cli_bench_setting_add_pair(options, WORKER_SETTING_DIM, "dim", key, value);
    if (option->val >= OPTION_SETTING && key[length])
        return cli_bench_setting_add_pair(options,
                                          (enum worker_setting_kind)(option->val - OPTION_SETTING),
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
    const struct {
        const char *flag;
        size_t uses;
    } lists[] = {{"setup", options->setups.count},
                 {"prepare", options->prepares.count},
                 {"input", options->inputs.count},
                 {"stdout", options->outputs.count}};
    for (size_t i = 0; options->commands && i < sizeof lists / sizeof *lists; i++)
        if (lists[i].uses > 1 && lists[i].uses != count)
            return cli_bench_refuse(options, "give --%s once, or once for each command",
                                    lists[i].flag);
    return true;
}

/* Other tools call a command's standard output --output. A folder of such a name is ./pipe. */
static bool names_stream(const char *output)
{
    return lw_is_word(output, "pipe null inherit /dev/null");
}

/* What the flags showed, for when it is known whether they are for commands or models. */
struct reading {
    const char *for_models, *for_commands; /* A flag that only suits those. */
    const char *after_shell;               /* The word after a bare --shell. */
    const char *stream;                    /* The last --output that names one. */
    bool after_dashes;
};

static bool read_flags(struct cli_bench_options *options, int argc, char **argv,
                       struct reading *reading)
{
    opterr = 0;
    while (!options->help) {
        int index = -1;
        int next = optind ? optind : 1;
        reading->after_dashes = next < argc && strcmp(argv[next], "--") == 0;
        int code = getopt_long(argc, argv, ":ho:c:", long_options, &index);
        if (code == -1)
            break;
        struct use use = {code, index < 0 ? NULL : long_options[index].name, optarg};
        if (code == 'o' && use.flag && names_stream(optarg)) {
            reading->stream = optarg;
            use.code = OPTION_STDOUT;
        }
        if (!set_option(options, use))
            return false;
        if (code == OPTION_SHELL && !optarg && optind < argc)
            reading->after_shell = argv[optind];
        if (code >= FIRST_FOR_COMMANDS && code != OPTION_INPUT)
            *(code >= FIRST_FOR_MODELS ? &reading->for_models : &reading->for_commands) = use.flag;
    }
    return true;
}

static bool settle_commands(struct cli_bench_options *options, const struct reading *reading)
{
    if (reading->for_models)
        return cli_bench_refuse(options, "--%s is for models, not commands", reading->for_models);
    const char *shell = options->shell;
    if (shell && !shell[strspn(shell, " \t\r\n")])
        return cli_bench_refuse(options, "--shell is empty: name one, as in --shell=bash");
    if (shell && lw_is_word(shell, "none"))
        options->shell = NULL;
    if (shell && lw_is_word(shell, "default"))
        options->shell = CLI_DEFAULT_SHELL;
    return true;
}

static bool settle_models(struct cli_bench_options *options, const struct reading *reading)
{
    if (reading->for_commands)
        return cli_bench_refuse(options, "--%s is for commands, not models", reading->for_commands);
    if (!options->output)
        options->output = reading->stream;
    /* A gate must be able to name the operator that is to blame. */
    options->operators |= options->rules[CLI_RULE_LIMIT].count || options->rules[CLI_RULE_BY].count;
    for (size_t i = 0; i < options->inputs.count; i++)
        if (!cli_bench_setting_add(options, WORKER_SETTING_INPUT, "input",
                                   options->inputs.items[i]))
            return false;
    return true;
}

bool cli_bench_options_parse(struct cli_bench_options *options, int argc, char **argv)
{
    *options = (struct cli_bench_options){
        .provider = "cpu", .seed = DEFAULT_SEED, .optimize = WORKER_OPTIMIZE_ALL};
    struct reading reading = {0};
    if (!read_flags(options, argc, argv, &reading))
        return false;
    if (options->help)
        return true;
    return cli_subjects_take(options, argc - optind, argv + optind, reading.after_shell,
                             reading.after_dashes) &&
           (options->commands ? settle_commands : settle_models)(options, &reading) &&
           check_stopping(options) && check_counts(options);
}

void cli_bench_options_free(struct cli_bench_options *options)
{
    for (size_t i = 0; i < options->setting_count; i++)
        free(options->settings[i].name);
    free(options->settings);
    for (size_t i = 0; i < options->sweep_count; i++)
        cli_sweep_free(&options->sweeps[i]);
    free(options->subjects.items);
    free(options->names.items);
    for (size_t i = 0; i < CLI_RULE_KINDS; i++)
        free(options->rules[i].items);
    free(options->setups.items);
    free(options->prepares.items);
    free(options->inputs.items);
    free(options->outputs.items);
    for (size_t i = 0; i < options->made.count; i++)
        free((char *)options->made.items[i]);
    free(options->made.items);
}
