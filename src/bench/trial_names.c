#include "bench/trial_names.h"

#include "base/hash.h"
#include "format/trial.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SLOTS = 512
};

/* The hashes of the names so far. Once it is full, every name counts as seen. */
static uint64_t seen[SLOTS];
static unsigned unnamed;

/* Returns whether it was there already. */
static bool note_name(const char *name)
{
    uint64_t hash = lw_hash_text(name) | 1;
    for (size_t i = 0; i < SLOTS; i++) {
        uint64_t found = 0;
        if (__atomic_compare_exchange_n(&seen[(hash / 2 + i) % SLOTS], &found, hash, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return false;
        if (found == hash)
            return true;
    }
    return true;
}

static size_t copy_number(const lapwing_candidate *candidates, size_t index)
{
    size_t copy = 1;
    for (size_t i = 0; i < index; i++)
        copy += strcmp(candidates[i].name, candidates[index].name) == 0;
    return copy;
}

unsigned lw_number_unnamed(const lapwing_candidate *candidates, size_t count)
{
    unsigned number = __atomic_add_fetch(&unnamed, 1, __ATOMIC_RELAXED);
    bool repeats = false;
    for (size_t i = 0; i < count; i++)
        if (copy_number(candidates, i) == 1)
            repeats |= note_name(candidates[i].name);
    return repeats ? number : 0;
}

char *lw_candidate_scope_name(const char *title, const lapwing_candidate *candidates, size_t index)
{
    char numbered[LW_NAME_LIMIT], titled[LW_NAME_LIMIT];
    const char *name = candidates[index].name;
    size_t copy = copy_number(candidates, index);
    if (copy > 1) {
        snprintf(numbered, sizeof numbered, "%.1000s #%u", name, (unsigned)copy);
        name = numbered;
    }
    if (title)
        snprintf(titled, sizeof titled, LW_TITLED_SCOPE, title, name);
    return strdup(title ? titled : name);
}
