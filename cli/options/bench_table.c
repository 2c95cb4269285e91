#include "cli/options/bench_table.h"

#include "cli/cli.h"
#include "cli/options/bench_runtimes.h"
#include "cli/options/bench_sweep.h"
#include "cli/options/formats.h"
#include "cli/options/home.h"
#include "cli/options/rule_options.h"
#include "cli/options/values.h"

#include "text/typed.h"

#include <string.h>

#define OPTIONS struct cli_bench_options
#define STORE_TEXTS(function, member) CLI_STORE(function, struct cli_texts, OPTIONS, member)
#define STORE_RUNS(member, fewest) \
    CLI_STORE_WHOLE(OPTIONS, member), .least = (fewest), .most = 10000000
#define STORE_TIME(member)                                                                     \
    CLI_STORE_TIME(OPTIONS, member), .takes = "a time with its unit, such as 10s", .least = 1, \
                                     .most = INT64_MAX

static int status_of(bool succeeded)
{
    return succeeded ? CLI_OK : CLI_ERROR;
}

static int add_text(void *texts, const struct cli_use *use)
{
    return status_of(cli_texts_add(texts, use->value));
}

static int add_sweep(void *options, const struct cli_use *use)
{
    return status_of(cli_sweep_add(options, use->value));
}

static int add_name(void *texts, const struct cli_use *use)
{
    return *use->value ? add_text(texts, use) : cli_fail("--name is empty");
}

static const struct cli_option candidate_options[] = {
    {"sweep", "KEY=A,B,C",
     "a candidate for each value, or for each of a range such as 1..8. A command has {KEY} "
     "replaced. For a model, KEY is a dimension, a flag such as threads, runtime or "
     "prompt-tokens, or FLAG:NAME, as shape:image",
     .store = add_sweep},
    {"name", "NAME", "what to call each model or command, in their order",
     STORE_TEXTS(add_name, names)},
    {"items", "N", "items in a run, for throughput; may be {KEY}", CLI_STORE_TEXT(OPTIONS, items)},
    {0},
};

static const struct cli_option measuring_options[] = {
    {"runs", "N", "exactly N timed runs of each; or use the next four", STORE_RUNS(runs, 0)},
    {"precision", "PERCENT", "stop at this interval (default: tolerance / 4)",
     CLI_STORE_FRACTION(OPTIONS, precision)},
    {"budget", "TIME", "stop after this long (default: 4s for each, or 14s with --fail-above)",
     STORE_TIME(budget_ns)},
    {"min-runs", "N", "make at least this many runs (default: 10)", STORE_RUNS(min_runs, 1)},
    {"max-runs", "N", "make at most this many runs (default: 10000)", STORE_RUNS(max_runs, 1)},
    {"warmup", "N", "untimed runs first (default: until the times settle)", STORE_RUNS(warmup, 0)},
    {"tolerance", "PERCENT", "the largest change that is 'same' (default: 2%)",
     CLI_STORE_FRACTION(OPTIONS, tolerance)},
    {"seed", "N",
     "seed of the order (default: new each time), and of a model's generated inputs (default: 1)",
     CLI_STORE_WHOLE(OPTIONS, seed), .most = UINT64_MAX},
    {0},
};

/* For these three, 0 is a value like any other. */
static int note_fixed(void *request, const struct cli_use *use)
{
    struct cli_bench_options *options = request;
    options->fixed_runs |= use->option->offset == offsetof(OPTIONS, runs);
    options->fixed_warmup |= use->option->offset == offsetof(OPTIONS, warmup);
    options->fixed_seed |= use->option->offset == offsetof(OPTIONS, seed);
    return CLI_OK;
}

static int add_command(void *request, const struct cli_use *use)
{
    struct cli_bench_options *options = request;
    options->commands = true;
    return add_text(&options->subjects, use);
}

static int store_shell(void *request, const struct cli_use *use)
{
    struct cli_bench_reading *reading = request;
    reading->options.shell = use->value ? cli_expand_home(use->value) : CLI_DEFAULT_SHELL;
    if (!use->value && *use->rest)
        reading->after_shell = *use->rest;
    return CLI_OK;
}

static int add_stdout(void *texts, const struct cli_use *use)
{
    return *use->value ? add_text(texts, use)
                       : cli_fail("--stdout takes pipe, null, inherit or a file, and is empty");
}

static const struct cli_option command_options[] = {
    {"command", "COMMAND", "a command to time; it is split into words and run without a shell",
     .letter = 'c', .kind = CLI_VALUE_COMMAND, .store = add_command},
    {"shell", "SHELL", "run each with SHELL -c instead (default: " CLI_DEFAULT_SHELL ")",
     .is_optional = true, .kind = CLI_VALUE_COMMAND, .store = store_shell},
    {"input", "FILE",
     "each run's standard input (default: a copy of what is redirected or piped to lapwing); or "
     "null",
     .kind = CLI_VALUE_FILE, STORE_TEXTS(add_text, inputs), .tag = WORKER_SETTING_INPUT},
    {"stdout", "WHERE",
     "its standard output: pipe (default), which is drained; null, inherit, or a file",
     STORE_TEXTS(add_stdout, outputs)},
    {"setup", "COMMAND", "run this untimed, once before all runs", .kind = CLI_VALUE_COMMAND,
     STORE_TEXTS(add_text, setups)},
    {"prepare", "COMMAND", "run this untimed, before each run", .kind = CLI_VALUE_COMMAND,
     STORE_TEXTS(add_text, prepares)},
    {"timeout", "TIME", "fail if a run takes longer", STORE_TIME(timeout_ns)},
    {"ignore-failure", NULL, "time a run whatever status it exits with",
     CLI_STORE_FLAG(OPTIONS, ignore_failure)},
    {0},
};

/* --input also suits a model. */
static bool is_input(const struct cli_option *option)
{
    return option->offset == offsetof(OPTIONS, inputs);
}

static int note_for_commands(void *request, const struct cli_use *use)
{
    if (!is_input(use->option))
        ((struct cli_bench_reading *)request)->for_commands = use->option->name;
    return CLI_OK;
}

static int add_rule(void *request, const struct cli_use *use)
{
    return add_text(&((OPTIONS *)request)->rules[use->option->tag], use);
}

static int store_timeline(void *request, const struct cli_use *use)
{
    struct cli_bench_options *options = request;
    options->timeline = true;
    options->timeline_size = use->value;
    return CLI_OK;
}

static const struct cli_option model_options[] = {
    {"operators", NULL, "time each operator, in a pass of its own",
     CLI_STORE_FLAG(OPTIONS, operators)},
    {"timeline", "SIZE", "also keep a timeline, in SIZE (default: 64M)", .is_optional = true,
     .store = store_timeline},
    {"keep-peak", NULL, "leave the kernel's peak RSS for other tools to read",
     CLI_STORE_FLAG(OPTIONS, keep_peak)},
    {0},
};

/* The row's tag is its kind. */
static int add_setting(void *options, const struct cli_use *use)
{
    return status_of(cli_bench_setting_add(options, (enum worker_setting_kind)use->option->tag,
                                           use->option->name, use->value));
}

static const struct cli_option input_options[] = {
    {"dim", "NAME=N", "size of a named dynamic dimension (default: 1)", .store = add_setting,
     .tag = WORKER_SETTING_DIM},
    {"shape", "INPUT=AxBxC", "shape of one input", .store = add_setting,
     .tag = WORKER_SETTING_SHAPE},
    {"range", "INPUT=LO:HI", "values of one input, ends included; or INPUT=VALUE",
     .store = add_setting, .tag = WORKER_SETTING_RANGE},
    {"input", "INPUT=FILE",
     .help =
         "one input, from a .npy, .npz or .pb file; or INPUT=VALUES, such as scales=0.667,1,0.8"},
    {"input", "FOLDER",
     .help = "all inputs, from a test_data_set_N or a folder of INPUT.npy; or from a .npz file"},
    {0},
};

static const char *optimize_choice(size_t level)
{
    return level <= WORKER_OPTIMIZE_ALL ? worker_optimize_name((enum worker_optimize)level) : NULL;
}

static int store_optimize(void *field, const struct cli_use *use)
{
    int level = cli_choice_find(optimize_choice, use->value);
    if (level < 0)
        return cli_refuse_value(use, cli_choices_list(optimize_choice).text);
    *(enum worker_optimize *)field = (enum worker_optimize)level;
    return CLI_OK;
}

static int store_runtime(void *field, const struct cli_use *use)
{
    int runtime = lw_is_word(use->value, "llama.cpp")
                      ? CLI_RUNTIME_LLAMA
                      : cli_choice_find(cli_runtime_choice, use->value);
    if (runtime < 0)
        return cli_refuse_value(use, cli_choices_list(cli_runtime_choice).text);
    *(enum cli_runtime *)field = (enum cli_runtime)runtime;
    return CLI_OK;
}

static int add_custom_ops(void *options, const struct cli_use *use)
{
    if (!*use->value)
        return cli_fail("--custom-ops takes a library's file, and is empty");
    return status_of(cli_bench_setting_add_pair(
        options, WORKER_SETTING_CUSTOM_OPS, use->option->name, cli_expand_home(use->value), ""));
}

/* Each row of these two lists can be swept. */
static const struct cli_option language_options[] = {
    {"prompt-tokens", "N", "tokens of the prompt (default: 128, or all of --prompt-file)",
     CLI_STORE_WHOLE(OPTIONS, language.prompt_tokens), .most = WORKER_MAX_TOKENS},
    {"new-tokens", "N", "tokens to generate, one by one, after the first (default: 64)",
     CLI_STORE_WHOLE(OPTIONS, language.new_tokens), .most = WORKER_MAX_NEW_TOKENS},
    {"context-depth", "N", "tokens that are in the cache before the prompt (default: 0)",
     CLI_STORE_WHOLE(OPTIONS, language.depth), .most = WORKER_MAX_TOKENS},
    {"prompt-file", "FILE", "take the prompt from a text file", .kind = CLI_VALUE_FILE,
     CLI_STORE_PATH(OPTIONS, language.prompt_file)},
    {"gpu-layers", "N", "layers to run on a GPU (default: all, if there is one)",
     CLI_STORE_WHOLE(OPTIONS, language.gpu_layers), .most = INT32_MAX},
    {0},
};

static const struct cli_option runtime_options[] = {
    {"runtime", "NAME", CLI_CHOICES " (default: by the model's file)", .choice = cli_runtime_choice,
     CLI_STORE(store_runtime, enum cli_runtime, OPTIONS, runtime)},
    {"threads", "N", "threads within an operator (default: one for each core that it may use)",
     CLI_STORE_WHOLE(OPTIONS, threads), .least = 1, .most = WORKER_MAX_THREADS},
    {"optimize", "LEVEL", CLI_CHOICES " (default: all)", .choice = optimize_choice,
     CLI_STORE(store_optimize, enum worker_optimize, OPTIONS, optimize)},
    {"provider", "NAME", "execution provider, such as cuda, or OpenVINO's device (default: cpu)",
     CLI_STORE_TEXT(OPTIONS, provider)},
    {"provider-option", "KEY=VALUE", "a setting of that provider, such as device_id=1",
     .store = add_setting, .tag = WORKER_SETTING_PROVIDER},
    {"session-option", "KEY=VALUE",
     "a setting of the session, such as session.intra_op.allow_spinning=0", .store = add_setting,
     .tag = WORKER_SETTING_SESSION},
    {"custom-ops", "FILE", "a library of custom operators for ONNX Runtime; may be repeated",
     .kind = CLI_VALUE_FILE, .store = add_custom_ops},
    {"runtime-lib", "FILE", "the libonnxruntime.so, libopenvino_c.so or libllama.so to load",
     .kind = CLI_VALUE_FILE, CLI_STORE_PATH(OPTIONS, runtime_lib)},
    {0},
};

static int note_for_models(void *request, const struct cli_use *use)
{
    ((struct cli_bench_reading *)request)->for_models = use->option->name;
    return CLI_OK;
}

/* Other tools call a command's standard output --output. A folder of such a name is ./pipe. */
static int store_output(void *request, const struct cli_use *use)
{
    struct cli_bench_reading *reading = request;
    if (use->is_short || !lw_is_word(use->value, "pipe null inherit /dev/null"))
        return cli_store_path(&reading->options.output, use);
    reading->stream = use->value;
    return add_text(&reading->options.outputs, use);
}

/* A trace is only saved, by its file's name. */
static const char *format_choice(size_t index)
{
    const char *name = cli_format_choice(index);
    return name && lw_format_is_trace(lw_formats[index].format) ? "" : name;
}

static const struct cli_option report_options[] = {
    {"output", "DIR",
     "record in DIR (default: a new one in lapwing-runs/). A name such as out.html or out.json "
     "saves that report",
     .letter = 'o', .kind = CLI_VALUE_FOLDER, .store = store_output},
    {"append", NULL, "add to a recording that is already in DIR", CLI_STORE_FLAG(OPTIONS, append)},
    {"format", "FORMAT", CLI_CHOICES " (default: text). A csv has a row for each candidate",
     .choice = format_choice, CLI_STORE_TEXT(OPTIONS, format)},
    {"view", "VIEW", "one table, as in lapwing report: " CLI_CHOICES, .choice = cli_view_choice,
     CLI_STORE_TEXT(OPTIONS, view)},
    {0},
};

const struct cli_option_group cli_bench_groups[] = {
    {"Candidates", .options = candidate_options},
    {"Measuring", .options = measuring_options, .on_use = note_fixed},
    {.options = cli_polling_options, .offset = offsetof(struct cli_bench_reading, polling)},
    {"Commands", .options = command_options, .on_use = note_for_commands},
    {"Judging, as in lapwing compare, whose report it then gives", .options = cli_rule_options,
     .on_use = add_rule},
    {"Models", .options = model_options, .on_use = note_for_models},
    {"A model's inputs, which are generated from its types and shapes unless given",
     .options = input_options, .on_use = note_for_models},
    {"A language model's work", .options = language_options, .on_use = note_for_models},
    {"A model's runtime", .options = runtime_options, .on_use = note_for_models},
    {"Report", .options = report_options},
    {"", .options = cli_help_options},
    {0},
};

const struct cli_subcommand cli_bench_table = {.name = "bench", .groups = cli_bench_groups};

/* A key is FLAG, or FLAG:NAME for a flag that takes NAME=VALUE, or else names a dimension. */
bool cli_bench_options_sweep(struct cli_bench_options *options, const char *key, const char *value)
{
    size_t length = strcspn(key, ":");
    struct cli_option_walk row = cli_options_find(&cli_bench_table, key, length);
    const struct cli_option *option = row.option;
    if (!option || row.group->options == cli_rule_options)
        return cli_bench_setting_add_pair(options, WORKER_SETTING_DIM, "dim", key, value);
    bool is_setting = option->store == add_setting || is_input(option);
    if (is_setting && key[length])
        return cli_bench_setting_add_pair(options, (enum worker_setting_kind)option->tag,
                                          option->name, key + length + 1, value);
    if (is_input(option))
        return cli_bench_setting_add_pair(options, WORKER_SETTING_INPUT, option->name, "", value);
    if (is_setting)
        return CLI_REFUSE("say which to sweep, as in --sweep %s:NAME=A,B", key);
    if ((row.group->options != runtime_options && row.group->options != language_options) ||
        key[length])
        return CLI_REFUSE("'%s' cannot be swept: for a dimension, write dim:%s", key, key);
    struct cli_use use = {.option = option, .value = (char *)value};
    return option->store((char *)options + option->offset, &use) == CLI_OK;
}
