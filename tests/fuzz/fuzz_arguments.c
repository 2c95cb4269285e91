/* Flags, settings, commands and keys. An input is words with a NUL between them. Nothing is run. */
#include "harness.h"

#include "cli/bench/candidates.h"
#include "cli/bench/command/words.h"
#include "cli/cli.h"
#include "cli/options/formats.h"
#include "cli/options/metrics.h"
#include "cli/options/polling.h"
#include "cli/options/view_options.h"
#include "cli/shell_words.h"
#include "cli/top/keys.h"

#include "record/job.h"
#include "record/settings.h"
#include "text/typed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void require_explained(bool accepted)
{
    REQUIRE(take_message() != accepted);
}

static void read_as_values(char *word)
{
    int64_t ns;
    REQUIRE(!lw_parse_duration(word, &ns) || ns >= 0);
    uint64_t whole;
    double number;
    REQUIRE(!lw_parse_number(word, &number) || (number >= 0 && isfinite(number)));
    REQUIRE(!lw_parse_whole(word, &whole) || lw_parse_number(word, &number));
    REQUIRE(!lw_parse_size(word, &whole) || whole <= INT64_MAX);
    struct cli_polling polling;
    require_explained(cli_polling_parse(&polling, word, NULL) == CLI_OK);
    require_explained(cli_polling_parse(&polling, NULL, word) == CLI_OK);
    char *label = strdup(word);
    require_explained(cli_store_label(&(struct cli_labels){0}, &(struct cli_use){.value = label}) ==
                      CLI_OK);
    free(label);
    lapwing_format format;
    require_explained(cli_format_choose(word, NULL, &format) == CLI_OK);
    require_explained(cli_format_choose(NULL, word, &format) == CLI_OK);
    for (const struct cli_option *option = cli_view_options; option->name; option++) {
        lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
        char *copy = strdup(word);
        struct cli_use use = {.option = option, .value = copy};
        require_explained(option->store((char *)&options + option->offset, &use) == CLI_OK);
        REQUIRE(options.depth >= 0 && options.min_share >= 0 && options.min_share <= 1);
        free(copy);
    }
    struct top_screen screen = {.height = 24};
    top_keys_apply(&screen, word);
    REQUIRE(screen.order < TOP_ORDERS && screen.view < TOP_VIEWS);
}

static void ignore_complaint(const char *message)
{
    (void)message;
}

static void read_as_settings(char **words, int count)
{
    static const char *const names[] = {"LAPWING_TIMELINE", "LAPWING_MAX_DEPTH", "RANK",
                                        "WORLD_SIZE",       "SLURM_PROCID",      "SLURM_STEP_ID"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        static char pairs[LENGTH(names)][128]; /* setenv would keep every value for ever. */
        snprintf(pairs[i], sizeof pairs[i], "%s=%s", names[i], words[i % (size_t)count]);
        putenv(pairs[i]);
    }
    lw_settings_read();
    lw_settings_check(ignore_complaint);
    REQUIRE(lw_settings.timeline <= LW_TIMELINE_MOST && lw_settings.max_depth >= 1);
    struct lw_job job = lw_job_find();
    REQUIRE(job.rank >= -1 && (job.size == 0 || job.rank < job.size));
}

/* What is quoted for printing splits into the same words, unless it needed a shell's $'...'. */
static void quote_and_split(char **words)
{
    char *line = cli_shell_words((const char *const *)words);
    if (!strstr(line, "$'") && !strchr(words[0], '=')) {
        char **split = cli_command_words("--command", line, NULL);
        REQUIRE(split);
        size_t i = 0;
        for (; words[i]; i++)
            REQUIRE(split[i] && strcmp(split[i], words[i]) == 0);
        REQUIRE(!split[i]);
        free(split);
    }
    free(line);
}

static void read_as_bench(char **words, int count)
{
    struct cli_bench_options options;
    struct cli_candidates candidates = {0};
    int status = cli_bench_options_parse(&options, count, words);
    bool accepted = status == CLI_OK && cli_candidates_make(&candidates, &options);
    require_explained(accepted || status == CLI_WANTS_HELP);
    for (size_t i = 0; accepted && options.commands && i < candidates.count; i++) {
        const struct cli_candidate *candidate = &candidates.items[i];
        char **split = cli_command_words("--command", candidate->command, options.shell);
        require_explained(split != NULL);
        free(split);
    }
    cli_candidates_free(&candidates);
    cli_bench_options_free(&options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int count;
    char **words = split_words(data, size, '\0', &count);
    read_as_values(words[0]);
    read_as_settings(words, count);
    quote_and_split(words);
    read_as_bench(words, count);
    free_words(words);
    return 0;
}
