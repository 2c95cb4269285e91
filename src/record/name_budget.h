/* Decides which names that are made at run time get a row of their own, alike for every thread.
 *
 * A *family* is the names of one pattern under one parent. Its weight is the paths that they and
 * their descendants have. Once that is LAPWING_MAX_NAMES, its new names share one merged row. An
 * outer family is the heavier, so it fills first, and the children of its merged row stay apart. */
#ifndef LW_RECORD_NAME_BUDGET_H
#define LW_RECORD_NAME_BUDGET_H

#include "record/key_table.h"
#include "record/name_pattern.h"

enum {
    LW_MOST_FAMILIES_AROUND = 16
};

/* A zeroed struct is empty. */
struct lw_name_budget {
    struct lw_key_table table; /* The paths, the families, and the patterns that have overflowed. */
    size_t paths, admitted, charged; /* Those admitted are the paths whose own names vary. */
};

/* Where a new name would go. */
struct lw_name_place {
    uint64_t parent; /* A hash of its path. */
    uint64_t families[LW_MOST_FAMILIES_AROUND];
    size_t family_count;
};

uint64_t lw_name_path(uint64_t parent, uint64_t key);
uint64_t lw_name_family(uint64_t parent, uint32_t pattern);

/* These two take the store lock, but only for a path that is new to the process and is kept. */

/* Returns the pattern of the name's family. Or returns 0, with the merged row's name in
 * `patterns->text`. */
uint32_t lw_name_budget_admit(struct lw_name_budget *budget, const struct lw_name_place *place,
                              uint64_t key, const char *name, struct lw_name_patterns *patterns);

/* Adds a path that is never merged to the weight of the families around it. */
void lw_name_budget_count(struct lw_name_budget *budget, const struct lw_name_place *place,
                          uint64_t key);

/* Starts afresh, under the store lock. */
void lw_name_budget_clear(struct lw_name_budget *budget);

#endif
