#include "cli/options/view_options.h"

#include "cli/cli.h"
#include "cli/options/formats.h"

#include "profile/view/view.h"
#include "render/settle.h"
#include "text/typed.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_GROUPS = 1024
};

/* Returns 0, which is each list's default and has no word, if there is no match. */
static int find_word(const char *word, const char *const *words)
{
    for (int i = 1; words[i]; i++) {
        if (lw_is_word(word, words[i]))
            return i;
    }
    return 0;
}

static int parse_order(const char *word, lapwing_report_options *options)
{
    static const char *const orders[] = {[LAPWING_ORDER_TOTAL] = "total",
                                         [LAPWING_ORDER_SELF] = "self",
                                         [LAPWING_ORDER_COUNT] = "count",
                                         NULL};
    options->order = (lapwing_order)find_word(word, orders);
    return options->order ? CLI_OK
                          : cli_fail("cannot sort by '%s': choose total, self or count", word);
}

static int parse_depth(const char *text, lapwing_report_options *options)
{
    uint64_t depth;
    if (!lw_parse_whole(text, &depth) || depth < 1)
        return cli_fail("--depth needs a number of levels, from 1 up, but was given '%s'", text);
    options->depth = depth < INT_MAX ? (int)depth : INT_MAX;
    return CLI_OK;
}

static int parse_worst(const char *text, lapwing_report_options *options)
{
    uint64_t count = SIZE_MAX;
    if (!lw_is_word(text, "all") && (!lw_parse_whole(text, &count) || count < 1))
        return cli_fail("--worst needs a number from 1 up, or all, but was given '%s'", text);
    options->worst = (size_t)count;
    return CLI_OK;
}

static int parse_share(const char *text, lapwing_report_options *options)
{
    double percent;
    if (!lw_parse_percent(text, &percent) || percent > 100)
        return cli_fail("--min-share needs a percentage such as 0.5%%, but was given '%s'", text);
    options->min_share = percent / 100;
    return CLI_OK;
}

static int parse_group(char *text, lapwing_report_options *options)
{
    static lapwing_group groups[MOST_GROUPS];
    char *equals = strchr(text, '=');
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

int cli_view_option(int found, char *value, lapwing_report_options *options)
{
    switch (found) {
    case CLI_VIEW:
        return cli_view_choose(value, &options->view);
    case CLI_VIEW_SORT:
        return parse_order(value, options);
    case CLI_VIEW_DEPTH:
        return parse_depth(value, options);
    case CLI_VIEW_MIN_SHARE:
        return parse_share(value, options);
    case CLI_VIEW_GROUP:
        return parse_group(value, options);
    case CLI_VIEW_WORST:
        return parse_worst(value, options);
    case CLI_VIEW_SET:
        options->set = value;
        return CLI_OK;
    case CLI_VIEW_STAT:
        options->stat = value;
        return CLI_OK;
    default:
        options->per_thread = true;
        return CLI_OK;
    }
}

int cli_view_settle(lapwing_report_options *options)
{
    const char *conflict = lw_report_settle(options);
    return conflict ? cli_fail("%s: see lapwing report --help", conflict) : CLI_OK;
}

int cli_view_check(const struct lapwing_profile *profile, lapwing_report_options *options)
{
    if (cli_view_settle(options) != CLI_OK)
        return CLI_ERROR;
    if (lw_view_stat_exists(profile, options))
        return CLI_OK;
    const char *advice = "to list them all, give --view stats instead";
    if (!options->stat)
        return cli_fail("there is no set of stats '%s': %s", options->set, advice);
    if (options->set && *options->set)
        return cli_fail("there is no stat '%s' in '%s': %s", options->stat, options->set, advice);
    return cli_fail("there is no stat '%s' in the global set: %s", options->stat, advice);
}

void cli_view_warn(const struct lapwing_profile *profile, const lapwing_report_options *options)
{
    lapwing_format format = options->format;
    bool has_no_place = lw_format_has(format, LW_FORMAT_LACKS_WARNINGS);
    bool is_terse = lw_format_has(format, LW_FORMAT_IS_SCRAPED) ||
                    (format != LAPWING_FORMAT_JSON && (options->set || options->stat));
    for (size_t i = 0; i < profile->warning_count; i++)
        if (has_no_place || (is_terse && lw_warning_is_of_damage(profile->warnings[i].code)))
            cli_fail("warning: %s", profile->warnings[i].message);
}
