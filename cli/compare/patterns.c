/* Matches the user's patterns with rows. A pattern is a shell's, and is tried on the row's name and
 * on each longer ending of its path, joined as the report joins them or with "/". */
#include "compare/steps.h"
#include "compare/words.h"

#include <fnmatch.h>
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
static uint64_t match(const struct cli_rules *rules, const char *text)
{
    uint64_t matches = 0;
    for (size_t i = 0; i < rules->count; i++) {
        const char *pattern = rules->list[i].pattern;
        if (strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0)
            matches |= 1ULL << i;
    }
    return matches;
}

/* A null `joint` is the report's. */
static uint64_t match_endings(const struct cli_comparison *comparison, const struct cli_row *row,
                              const char *joint)
{
    struct path path;
    path.start = &path.bytes[PATH_BYTES - 1];
    *path.start = '\0';
    const char *candidate = row->candidate;
    uint64_t matches = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        prepend(&path, row->name);
        matches |= match(comparison->rules, path.start);
        if (row->parent == LW_NO_INDEX)
            break;
        prepend(&path, joint ? joint : cli_words_joint(row));
        row = &comparison->rows[row->parent];
    }
    if (!candidate)
        return matches;
    prepend(&path, joint ? joint : ": ");
    prepend(&path, candidate);
    return matches | match(comparison->rules, path.start);
}

uint64_t cli_rules_of_kind(const struct cli_comparison *comparison, enum cli_rule_kind kind)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < comparison->rules->count; i++)
        bits |= (uint64_t)(comparison->rules->list[i].kind == kind) << i;
    return bits;
}

/* The rules that ask for a test, and name a row in full. */
static uint64_t insisting_rules(const struct cli_rules *rules)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < rules->count; i++)
        bits |= (uint64_t)(rules->list[i].kind != CLI_RULE_IGNORE &&
                           !strpbrk(rules->list[i].pattern, "*?"))
                << i;
    return bits;
}

void cli_match_rules(struct cli_comparison *comparison, size_t first)
{
    uint64_t insisting = insisting_rules(comparison->rules);
    for (size_t i = first; i < comparison->row_count && comparison->rules->count; i++) {
        struct cli_row *row = &comparison->rows[i];
        const struct cli_row *parent = cli_row_parent(comparison, row);
        row->direct_matches = match_endings(comparison, row, NULL);
        if (parent || row->candidate)
            row->direct_matches |= match_endings(comparison, row, "/");
        row->matches = row->direct_matches | (parent ? parent->matches : 0);
        row->is_insisted_on = row->direct_matches & insisting;
    }
}
