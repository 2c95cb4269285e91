/* Checks the options of `lapwing bench` against each other. bench_table.c has their rows. */
#include "cli/options/bench_options.h"

#include "cli/cli.h"
#include "cli/options/bench_subjects.h"
#include "cli/options/bench_sweep.h"
#include "cli/options/bench_table.h"

#include "base/array.h"
#include "text/typed.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_SEED = 1 /* The help repeats it. */
};

bool cli_texts_add(struct cli_texts *texts, const char *text)
{
    const char **added = LW_PUSH(texts->items, texts->count);
    if (!added)
        return CLI_REFUSE("out of memory");
    *added = text;
    return true;
}

bool cli_texts_adopt(struct cli_texts *texts, char *text)
{
    if (!text)
        return CLI_REFUSE("out of memory");
    bool added = cli_texts_add(texts, text);
    if (!added)
        free(text);
    return added;
}

static bool check_stopping(const struct cli_bench_options *options)
{
    const char *other = options->min_runs         ? "min-runs"
                        : options->max_runs       ? "max-runs"
                        : options->budget_ns      ? "budget"
                        : options->precision != 0 ? "precision"
                                                  : NULL;
    if (options->fixed_runs && other)
        return CLI_REFUSE("--runs fixes the number of runs, so --%s cannot apply", other);
    if (options->max_runs && options->min_runs > options->max_runs)
        return CLI_REFUSE("--min-runs is more than --max-runs");
    if (options->fixed_runs && !options->runs && options->commands)
        return CLI_REFUSE("--runs must be at least 1 for a command");
    return true;
}

static bool check_counts(const struct cli_bench_options *options)
{
    size_t count = options->subjects.count;
    if (options->names.count && options->names.count != count)
        return CLI_REFUSE("give --name once for each %s, or not at all",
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
            return CLI_REFUSE("give --%s once, or once for each command", lists[i].flag);
    return true;
}

static bool settle_commands(struct cli_bench_options *options,
                            const struct cli_bench_reading *reading)
{
    if (reading->for_models)
        return CLI_REFUSE("--%s is for models, not commands", reading->for_models);
    const char *shell = options->shell;
    if (shell && !shell[strspn(shell, " \t\r\n")])
        return CLI_REFUSE("--shell is empty: name one, as in --shell=bash");
    if (shell && lw_is_word(shell, "none"))
        options->shell = NULL;
    if (shell && lw_is_word(shell, "default"))
        options->shell = CLI_DEFAULT_SHELL;
    return true;
}

static bool settle_models(struct cli_bench_options *options,
                          const struct cli_bench_reading *reading)
{
    if (reading->for_commands)
        return CLI_REFUSE("--%s is for commands, not models", reading->for_commands);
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

int cli_bench_options_parse(struct cli_bench_options *options, int argc, char **argv)
{
    struct cli_bench_reading reading = {
        .options = {.seed = DEFAULT_SEED,
                    .runtime = CLI_RUNTIME_UNSET,
                    .optimize = WORKER_OPTIMIZE_ALL,
                    .language = {WORKER_UNSET, WORKER_UNSET, WORKER_UNSET, WORKER_UNSET, NULL}}};
    struct cli_operands operands;
    int status = cli_options_parse(&cli_bench_table, argc, argv, &reading, &operands);
    *options = reading.options;
    if (status != CLI_OK)
        return status;
    options->interval = reading.polling.interval;
    options->gpus = reading.polling.gpus;
    bool is_valid = cli_subjects_take(options, operands.count, operands.words, reading.after_shell,
                                      operands.follow_dashes) &&
                    (options->commands ? settle_commands : settle_models)(options, &reading) &&
                    check_stopping(options) && check_counts(options);
    return is_valid ? CLI_OK : CLI_ERROR;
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
