/* The options of `lapwing report` that choose which table it shows, and which rows. */
#ifndef LW_CLI_OPTIONS_VIEW_OPTIONS_H
#define LW_CLI_OPTIONS_VIEW_OPTIONS_H

#include "profile/profile.h"

#include <getopt.h>

enum {
    CLI_VIEW = 1000,
    CLI_VIEW_SORT,
    CLI_VIEW_DEPTH,
    CLI_VIEW_MIN_SHARE,
    CLI_VIEW_GROUP,
    CLI_VIEW_WORST,
    CLI_VIEW_SET,
    CLI_VIEW_STAT,
    CLI_VIEW_PER_THREAD,
};

/* clang-format off */
#define CLI_VIEW_OPTIONS                                        \
    {"view", required_argument, NULL, CLI_VIEW},                \
    {"sort", required_argument, NULL, CLI_VIEW_SORT},           \
    {"depth", required_argument, NULL, CLI_VIEW_DEPTH},         \
    {"min-share", required_argument, NULL, CLI_VIEW_MIN_SHARE}, \
    {"group", required_argument, NULL, CLI_VIEW_GROUP},         \
    {"worst", required_argument, NULL, CLI_VIEW_WORST},         \
    {"set", required_argument, NULL, CLI_VIEW_SET},             \
    {"stat", required_argument, NULL, CLI_VIEW_STAT},           \
    {"per-thread", no_argument, NULL, CLI_VIEW_PER_THREAD}
/* clang-format on */

#define CLI_VIEW_HELP                                                                  \
    "      --view VIEW      one table, whole: tree, flat, sums (over laps), groups,\n" \
    "                       stats, phases, counters, benchmarks, barriers, ranks,\n"   \
    "                       processes or summary\n"                                    \
    "      --sort KEY       order scopes by total, self or count\n"                    \
    "      --depth N        show N levels of the tree\n"                               \
    "      --min-share P%   hide scopes that took less than P% of the time\n"          \
    "      --group NAME=PATTERN\n"                                                     \
    "                       add up the names that match, such as 'matmul=*gemm*'.\n"   \
    "                       Repeat it for more groups; the first match wins\n"         \
    "      --worst N        list a barrier's N worst participants, or all, even if\n"  \
    "                       none is a straggler\n"                                     \
    "      --set SET, --stat NAME\n"                                                   \
    "                       show one set of stats, or one stat\n"                      \
    "      --per-thread     show each thread's part of a stat\n"

/* Each returns CLI_OK, or prints the cause and returns CLI_ERROR. */

int cli_view_settle(lapwing_report_options *options);

/* Takes one of those options. It keeps `value`, and may split it in place. */
int cli_view_option(int found, char *value, lapwing_report_options *options);

/* Whether the options agree with each other, and name only stats that the profile has. */
int cli_view_check(const struct lapwing_profile *profile, lapwing_report_options *options);

/* CSV, folded stacks and gbench have no place for warnings, so these go to standard error. */
void cli_view_warn(const struct lapwing_profile *profile, const lapwing_report_options *options);

#endif
