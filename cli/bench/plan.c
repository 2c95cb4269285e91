#include "cli/bench/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static bool progress_is_shown;

static bool has_terminal(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

/* The line must not wrap, or it could not be erased. A job in the background draws nothing. */
void cli_progress_show(const char *line)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (!has_terminal() || (foreground > 0 && foreground != getpgrp()))
        return;
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, ERASE_LINE "%.*s", window.ws_col - 1, line);
    progress_is_shown = true;
}

void cli_progress_erase(void)
{
    if (progress_is_shown)
        fputs(ERASE_LINE, stderr);
    progress_is_shown = false;
}

static void show_rounds(void *context, const struct lw_trial_progress *progress)
{
    (void)context;
    char line[80], precision[32] = "";
    unsigned long long rounds = progress->rounds;
    if (isfinite(progress->precision))
        snprintf(precision, sizeof precision, ", within %.2g%%", progress->precision * 100);
    if (progress->warmup)
        snprintf(line, sizeof line, "Warming up: round %llu", rounds);
    else
        snprintf(line, sizeof line, "Measuring: round %llu, %.0f%% done%s", rounds,
                 progress->done * 100, precision);
    cli_progress_show(line);
}

struct lw_trial_plan cli_bench_plan(const struct cli_bench_options *options)
{
    /* To the engine, 0 means a new seed each time. */
    uint64_t seed = options->seed ? options->seed : UINT32_MAX;
    return (struct lw_trial_plan){.kind = options->commands ? LW_TRIAL_COMMANDS : LW_TRIAL_MODELS,
                                  .runs = options->fixed_runs ? options->runs : 0,
                                  .min_runs = options->min_runs,
                                  .max_runs = options->max_runs,
                                  .budget_ns = options->budget_ns,
                                  .precision = options->precision,
                                  .tolerance = options->tolerance,
                                  .fixed_warmup = options->fixed_warmup,
                                  .warmup = options->warmup,
                                  .seed = options->fixed_seed ? seed : 0,
                                  .progress = has_terminal() ? show_rounds : NULL};
}
