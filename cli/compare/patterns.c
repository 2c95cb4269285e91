/* Matches the user's patterns with rows. A pattern is a shell's, and is tried on the row's name,
 * and on a kernel's short one. * One that has a joint is also tried on each longer ending of the
 * row's path, joined as the report joins them or with "/". */
#include "cli/compare/steps.h"
#include "cli/compare/words.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_STEPS = 16,
    MOST_NAME_BYTES = 1100,
    PATH_BYTES = (MOST_STEPS + 1) * (MOST_NAME_BYTES + 8)
};

/* It grows towards the front. */
struct path {
    char bytes[PATH_BYTES];
    char *start;
};

static void prepend(struct path *path, const char *text)
{
    size_t length = strnlen(text, MOST_NAME_BYTES);
    path->start -= length;
    memcpy(path->start, text, length);
}

/* A name such as "layer[0]" is meant as it stands. */
static uint64_t match(const struct cli_rules *rules, uint64_t tried, const char *text)
{
    uint64_t matches = 0;
    for (size_t i = 0; i < rules->count; i++) {
        const char *pattern = rules->list[i].pattern;
        if (tried >> i & 1 && (strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0))
            matches |= 1ULL << i;
    }
    return matches;
}

uint64_t cli_match_name(const struct cli_rules *rules, const char *name)
{
    return match(rules, ~0ULL, name);
}

static uint64_t match_short_name(const struct cli_rules *rules, const struct cli_row *row)
{
    if (!row->short_name)
        return 0;
    return match(rules, ~0ULL, row->short_name) |
           match(rules, ~0ULL, cli_label_of_text(row->short_name).text);
}

/* A null `joint` is the report's. */
static uint64_t match_endings(const struct cli_comparison *comparison, const struct cli_row *row,
                              uint64_t tried, const char *joint)
{
    struct path path;
    path.start = &path.bytes[PATH_BYTES - 1];
    *path.start = '\0';
    const char *candidate = row->candidate;
    uint64_t matches = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        prepend(&path, cli_shown_name(row));
        matches |= step ? match(comparison->rules, tried, path.start) : 0;
        if (row->parent == LW_NO_INDEX)
            break;
        prepend(&path, joint ? joint : cli_words_joint(row));
        row = &comparison->rows[row->parent];
    }
    if (!candidate)
        return matches;
    prepend(&path, joint ? joint : ": ");
    prepend(&path, candidate);
    return matches | match(comparison->rules, tried, path.start);
}

uint64_t cli_rules_of_kind(const struct cli_comparison *comparison, enum cli_rule_kind kind)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < comparison->rules->count; i++)
        bits |= (uint64_t)(comparison->rules->list[i].kind == kind) << i;
    return bits;
}

static uint64_t rules_with(const struct cli_rules *rules, const char *text)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < rules->count; i++)
        bits |= (uint64_t)(strstr(rules->list[i].pattern, text) != NULL) << i;
    return bits;
}

void cli_match_rules(struct cli_comparison *comparison, size_t first)
{
    const struct cli_rules *rules = comparison->rules;
    uint64_t insisting = ~(cli_rules_of_kind(comparison, CLI_RULE_IGNORE) | rules_with(rules, "*") |
                           rules_with(rules, "?"));
    uint64_t printed = rules_with(rules, "›") | rules_with(rules, ",") | rules_with(rules, ":"),
             slashed = rules_with(rules, "/");
    /* Names repeat far more often than paths. */
    struct by_name {
        uint64_t matches;
        bool was_tried;
    } *names = memory_zeroed(comparison->strings.count, sizeof *names);
    for (size_t i = first; i < comparison->row_count && rules->count; i++) {
        struct cli_row *row = &comparison->rows[i];
        struct by_name *name = &names[lw_strings_id(row->name)];
        if (!name->was_tried)
            *name = (struct by_name){match(rules, ~0ULL, row->name), true};
        row->direct_matches = name->matches | match_short_name(rules, row) |
                              (printed ? match_endings(comparison, row, printed, NULL) : 0) |
                              (slashed ? match_endings(comparison, row, slashed, "/") : 0);
        row->matches = row->direct_matches |
                       (row->parent == LW_NO_INDEX ? 0 : comparison->rows[row->parent].matches);
        row->is_insisted_on = row->direct_matches & insisting;
    }
    free(names);
}
