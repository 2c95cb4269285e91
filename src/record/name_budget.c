#include "record/name_budget.h"

#include "base/hash.h"
#include "record/settings.h"
#include "record/store.h"

enum {
    /* What a family keeps if its pattern has overflowed elsewhere, or the budget is crowded. */
    FEW_NAMES = 64,
    /* The budget is crowded at these multiples of LAPWING_MAX_NAMES, since a path may bring three
     * families. At one more of either, only names of a rare form are still kept. */
    CROWDED_PATHS = 3,
    CROWDED_ENTRIES = 6
};

/* A family's number in the table: its weight, its members, and whether it is full. */
#define ONE_MEMBER (1ULL << 32)
#define FULL (1ULL << 63)

static uint32_t weight_of(uint64_t family)
{
    return (uint32_t)family;
}

uint64_t lw_name_path(uint64_t parent, uint64_t key)
{
    return lw_hash_mix(lw_hash_mix(parent) + key) | 1;
}

uint64_t lw_name_family(uint64_t parent, uint32_t pattern)
{
    return lw_name_path(~parent, pattern);
}

static uint64_t overflow_key(uint32_t pattern)
{
    return lw_name_family(2, pattern); /* No path's hash is even, but the root's 0. */
}

/* Names with no ids spread over many loose families, so those of a parent are also counted as one.
 */
static uint64_t loose_names_key(uint64_t parent)
{
    return lw_name_family(parent, 0);
}

static uint64_t look_up(const struct lw_name_budget *budget, uint64_t key)
{
    return lw_key_table_number(&budget->table, key);
}

/* The table counts towards the memory limit, and may take a quarter of it. Without room, a name is
 * kept and not remembered. */
static void note(struct lw_name_budget *budget, uint64_t key, uint64_t number)
{
    bool may_grow = !lw_store_is_full() &&
                    budget->charged < lw_settings.memory_limit / 4 / LW_KEY_TABLE_BYTES_EACH;
    if (budget->table.count == budget->charged && !may_grow && !look_up(budget, key))
        return;
    lw_key_table_set_number(&budget->table, key, number);
    if (budget->table.count > budget->charged) {
        budget->charged++;
        lw_store_charge(LW_KEY_TABLE_BYTES_EACH);
    }
}

static void add_weight_around(struct lw_name_budget *budget, const struct lw_name_place *place,
                              int64_t change)
{
    for (size_t i = 0; i < place->family_count; i++) {
        uint64_t family = look_up(budget, place->families[i]);
        int64_t weight = weight_of(family) + change;
        if (family && weight <= UINT32_MAX)
            note(budget, place->families[i],
                 family - weight_of(family) + (uint64_t)(weight > 0 ? weight : 0));
    }
}

static void add_path(struct lw_name_budget *budget, const struct lw_name_place *place,
                     uint64_t path, uint32_t pattern)
{
    note(budget, path, pattern);
    budget->paths++;
    add_weight_around(budget, place, 1);
}

/* The closest family that exists, or else the loosest. */
static enum lw_likeness find_family(const struct lw_name_budget *budget, uint64_t parent,
                                    const struct lw_name_patterns *patterns, uint64_t *family)
{
    for (enum lw_likeness likeness = 0;; likeness++) {
        uint32_t pattern = patterns->id[likeness];
        *family = pattern ? look_up(budget, lw_name_family(parent, pattern)) : 0;
        if (*family || likeness == LW_ALIKE_IN_FORM)
            return likeness;
    }
}

static bool is_crowded(const struct lw_name_budget *budget, uint64_t more)
{
    return budget->paths >= (CROWDED_PATHS + more) * lw_settings.max_names ||
           budget->table.count >= (CROWDED_ENTRIES + more) * lw_settings.max_names;
}

/* A loose likeness may be chance, so a few heavy members do not fill such a family. */
static bool has_room(const struct lw_name_budget *budget, uint64_t family, uint32_t pattern,
                     enum lw_likeness likeness)
{
    uint64_t limit = lw_settings.max_names, members = family / ONE_MEMBER;
    bool is_heavy = weight_of(family) >= limit;
    if (members >= (limit < FEW_NAMES ? limit : FEW_NAMES))
        return !is_heavy && !is_crowded(budget, 0) && !look_up(budget, overflow_key(pattern));
    if (likeness == LW_ALIKE_IN_FORM)
        return true;
    return !is_crowded(budget, 1) && (!is_heavy || members < 2 || likeness == LW_ALIKE_FIRST_WORD);
}

/* The pattern will never be this heavy again, so the families around it get their room back. */
static void close_family(struct lw_name_budget *budget, const struct lw_name_place *place,
                         uint64_t family, uint32_t pattern)
{
    note(budget, lw_name_family(place->parent, pattern), family | FULL);
    if (look_up(budget, overflow_key(pattern)))
        return;
    note(budget, overflow_key(pattern), 1);
    add_weight_around(budget, place, -(int64_t)weight_of(family));
    lw_store_count(LW_INCIDENT_MERGED_NAMES);
}

static bool is_settled(const struct lw_name_budget *budget, uint64_t parent, uint64_t path,
                       struct lw_name_patterns *patterns, uint32_t *verdict)
{
    *verdict = (uint32_t)look_up(budget, path);
    if (*verdict)
        return true;
    uint64_t family;
    enum lw_likeness likeness = find_family(budget, parent, patterns, &family);
    if (family & FULL)
        lw_name_patterns_merged(patterns, likeness);
    return family & FULL;
}

/* A name that joins a loose family founds the closer ones, for those like it that follow. */
static uint32_t join_family(struct lw_name_budget *budget, const struct lw_name_place *place,
                            uint64_t path, struct lw_name_patterns *patterns)
{
    uint64_t family;
    enum lw_likeness likeness = find_family(budget, place->parent, patterns, &family);
    uint32_t pattern = patterns->id[likeness];
    bool is_loose = likeness != LW_ALIKE_BUT_FOR_IDS && family / ONE_MEMBER >= FEW_NAMES;
    uint64_t loose_names = is_loose ? look_up(budget, loose_names_key(place->parent)) : 0;
    if (loose_names >= lw_settings.max_names || !has_room(budget, family, pattern, likeness)) {
        close_family(budget, place, family, pattern);
        lw_name_patterns_merged(patterns, likeness);
        return 0;
    }
    note(budget, lw_name_family(place->parent, pattern), family + ONE_MEMBER + 1);
    if (is_loose)
        note(budget, loose_names_key(place->parent), loose_names + 1);
    for (enum lw_likeness closer = 0; closer < likeness; closer++)
        if (patterns->id[closer])
            note(budget, lw_name_family(place->parent, patterns->id[closer]), ONE_MEMBER + 1);
    if (patterns->id[LW_ALIKE_BUT_FOR_IDS])
        pattern = patterns->id[LW_ALIKE_BUT_FOR_IDS]; /* Its descendants weigh on that family. */
    add_path(budget, place, path, pattern);
    budget->admitted++;
    return pattern;
}

uint32_t lw_name_budget_admit(struct lw_name_budget *budget, const struct lw_name_place *place,
                              uint64_t key, const char *name, struct lw_name_patterns *patterns)
{
    uint64_t path = lw_name_path(place->parent, key);
    lw_name_patterns_find(patterns, name);
    uint32_t verdict;
    if (is_settled(budget, place->parent, path, patterns, &verdict))
        return verdict;
    lw_store_lock();
    if (!is_settled(budget, place->parent, path, patterns, &verdict))
        verdict = join_family(budget, place, path, patterns);
    lw_store_unlock();
    return verdict;
}

void lw_name_budget_count(struct lw_name_budget *budget, const struct lw_name_place *place,
                          uint64_t key)
{
    const uint32_t no_pattern = 2; /* Those of names are odd. */
    uint64_t path = lw_name_path(place->parent, key);
    if (!place->family_count || look_up(budget, path))
        return;
    lw_store_lock();
    if (!look_up(budget, path))
        add_path(budget, place, path, no_pattern);
    lw_store_unlock();
}

void lw_name_budget_clear(struct lw_name_budget *budget)
{
    lw_key_table_clear(&budget->table);
    budget->paths = budget->admitted = 0;
}
