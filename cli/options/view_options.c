#include "cli/options/view_options.h"

#include "cli/cli.h"
#include "cli/options/formats.h"
#include "cli/options/values.h"

#include "text/typed.h"

#include <limits.h>
#include <string.h>

enum {
    MOST_GROUPS = 1024
};

static int store_view(void *field, const struct cli_use *use)
{
    return cli_view_choose(use->value, field);
}

static const char *order_choice(size_t order)
{
    static const char *const orders[] = {"",
                                         [LAPWING_ORDER_TOTAL] = "total",
                                         [LAPWING_ORDER_SELF] = "self",
                                         [LAPWING_ORDER_COUNT] = "count",
                                         [LAPWING_ORDER_GPU] = "gpu",
                                         NULL};
    return orders[order];
}

static int store_order(void *field, const struct cli_use *use)
{
    int order = cli_sort_key_find(use);
    if (order < 0)
        return CLI_ERROR;
    *(lapwing_order *)field = (lapwing_order)order;
    return CLI_OK;
}

static int store_depth(void *field, const struct cli_use *use)
{
    uint64_t depth;
    if (!lw_parse_whole(use->value, &depth) || depth < 1)
        return cli_fail("--depth needs a number of levels, from 1 up, but was given '%s'",
                        use->value);
    *(int *)field = depth < INT_MAX ? (int)depth : INT_MAX;
    return CLI_OK;
}

static int store_worst(void *field, const struct cli_use *use)
{
    uint64_t count = SIZE_MAX;
    if (!lw_is_word(use->value, "all") && (!lw_parse_whole(use->value, &count) || count < 1))
        return cli_fail("--worst needs a number from 1 up, or all, but was given '%s'", use->value);
    *(size_t *)field = (size_t)count;
    return CLI_OK;
}

static int store_share(void *field, const struct cli_use *use)
{
    double percent;
    if (!lw_parse_percent(use->value, &percent) || percent > 100)
        return cli_fail("--min-share needs a percentage such as 0.5%%, but was given '%s'",
                        use->value);
    *(double *)field = percent / 100;
    return CLI_OK;
}

static int store_group(void *field, const struct cli_use *use)
{
    static lapwing_group groups[MOST_GROUPS];
    lapwing_report_options *options = field;
    char *text = use->value, *equals = strchr(text, '=');
    if (!equals || equals == text)
        return cli_fail("--group needs NAME=PATTERN, such as 'matmul=*gemm*', but was given '%s'",
                        text);
    if (options->group_count == MOST_GROUPS)
        return cli_fail("--group may be given at most %d times", MOST_GROUPS);
    *equals = '\0';
    groups[options->group_count++] = (lapwing_group){text, equals + 1};
    options->groups = groups;
    return CLI_OK;
}

const struct cli_option cli_view_options[] = {
    {"view", "VIEW", "show one table whole. It is " CLI_CHOICES ". The sums are over laps",
     .choice = cli_view_choice, CLI_STORE(store_view, lapwing_view, lapwing_report_options, view)},
    {"sort", "KEY", "order scopes by " CLI_CHOICES, .choice = order_choice,
     CLI_STORE(store_order, lapwing_order, lapwing_report_options, order)},
    {"depth", "N", "show N levels of the tree",
     CLI_STORE(store_depth, int, lapwing_report_options, depth)},
    {"min-share", "P%", "hide scopes that took less than P% of the time",
     CLI_STORE(store_share, double, lapwing_report_options, min_share)},
    {"group", "NAME=PATTERN",
     "add up the names that match, such as 'matmul=*gemm*'. Repeat it for more groups; the first "
     "match wins",
     .store = store_group},
    {"worst", "N", "list a barrier's N worst participants, or all, even if none is a straggler",
     CLI_STORE(store_worst, size_t, lapwing_report_options, worst)},
    {"set", "SET", "show one set of stats", CLI_STORE_TEXT(lapwing_report_options, set)},
    {"stat", "NAME", "show one stat", CLI_STORE_TEXT(lapwing_report_options, stat)},
    {"per-thread", NULL, "show each thread's part of a stat",
     CLI_STORE_FLAG(lapwing_report_options, per_thread)},
    {0},
};
