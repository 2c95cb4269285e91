/* `lapwing top`: watches a running job. */
#include "cli/cli.h"
#include "cli/commands/commands.h"
#include "cli/options/values.h"
#include "cli/top/watch.h"

#include "api/terminal.h"

#define SECOND_NS 1000000000LL

struct request {
    struct top_screen screen;
    int64_t interval_ns, stuck_ns;
    bool once;
};

static const char *order_choice(size_t order)
{
    return order < TOP_ORDERS ? top_order_names[order] : NULL;
}

static int store_order(void *field, const struct cli_use *use)
{
    int order = cli_sort_key_find(use);
    if (order < 0)
        return CLI_ERROR;
    *(enum top_order *)field = (enum top_order)order;
    return CLI_OK;
}

static int store_filter(void *field, const struct cli_use *use)
{
    struct top_screen *screen = field;
    size_t room = sizeof screen->filter;
    if ((size_t)snprintf(screen->filter, room, "%s", use->value) >= room)
        return cli_fail("--filter takes at most %zu bytes", room - 1);
    return CLI_OK;
}

#define TIME_LIMITS                                                          \
    .takes = "a time from 10ms to 1h, such as 2s", .least = SECOND_NS / 100, \
    .most = 3600 * SECOND_NS

static const struct cli_option options[] = {
    {"once", NULL,
     "watch for one interval, print every row and exit. This is the default without a terminal",
     CLI_STORE_FLAG(struct request, once)},
    {"interval", "TIME", "time between refreshes (default: 1s)",
     CLI_STORE_TIME(struct request, interval_ns), TIME_LIMITS},
    {"sort", "KEY", "order scopes by " CLI_CHOICES " (default: self)", .choice = order_choice,
     CLI_STORE(store_order, enum top_order, struct request, screen.order)},
    {"filter", "TEXT", "show only rows that hold TEXT, such as 'rank 3'",
     CLI_STORE(store_filter, struct top_screen, struct request, screen)},
    {"stuck", "TIME", "mark a thread that is quiet for so long (default: 5s)",
     CLI_STORE_TIME(struct request, stuck_ns), TIME_LIMITS},
    {0},
};

static const struct cli_option_group groups[] = {
    {"Options", .options = options},
    {.options = cli_help_options},
    {0},
};

static int run(int argc, char **argv)
{
    struct lw_render_options looks = lw_render_options_for(stdout);
    struct request request = {.screen = {.width = looks.width, .color = looks.color},
                              .interval_ns = SECOND_NS,
                              .stuck_ns = 5 * SECOND_NS};
    struct cli_operands operands;
    int status = cli_options_parse(&cli_top, argc, argv, &request, &operands);
    if (status == CLI_OK)
        status = cli_operands_recording(&operands, "top", &request.screen.recording);
    if (status != CLI_OK)
        return status;
    request.screen.stuck_ns = (double)request.stuck_ns;
    return top_watch(&request.screen, request.interval_ns, request.once);
}

const struct cli_subcommand cli_top = {
    .name = "top",
    .summary = "watch a running job, and find where it hangs",
    .usage = "[DIR] [OPTION]...",
    .description = "Watches a running job: calls a second, recent percentiles, CPU, memory and "
                   "GPUs, and what each thread is inside. With sampled stacks, it also shows the "
                   "hottest functions and each thread's frames. DIR is a recording's folder; the "
                   "default is the newest under lapwing-runs/.",
    .groups = groups,
    .keys = {"Keys", "s sort   / filter   Esc clear it   Tab next table   arrows scroll\n"
                     "Space pause   q quit"},
    .examples = {"Example", "lapwing run -o job -- ./train &\n"
                            "lapwing top job"},
    .run = run,
};
