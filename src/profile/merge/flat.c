#include "profile/merge/flat.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct time_pair {
    double finished, with_open;
};

struct occurrence {
    uint32_t entry; /* In the flat list. */
    uint32_t outer; /* The nearest ancestor with the same name, or LW_NO_INDEX. */
    struct time_pair inner;
};

struct name_state {
    uint32_t entries_plus_one[2]; /* Outside any candidate, and in the latest. */
    uint32_t innermost;           /* Among the ancestors of the scope in hand. */
};

static bool add_to_entry(struct lw_builder *builder, uint32_t *entry_plus_one,
                         const struct lw_scope *scope, const char *candidate)
{
    struct lapwing_profile *profile = builder->profile;
    if (!*entry_plus_one || profile->flat[*entry_plus_one - 1].candidate != candidate) {
        struct lw_scope *entry = LW_BUILDER_PUSH(builder, profile->flat, profile->flat_count);
        if (!entry)
            return false;
        *entry = (struct lw_scope){.name = lw_scope_flat_name(scope),
                                   .candidate = candidate,
                                   .parent = LW_NO_INDEX,
                                   .first_call_ns = NAN};
        lw_summary_init(&entry->time);
        *entry_plus_one = (uint32_t)profile->flat_count;
    }
    struct lw_scope *entry = &profile->flat[*entry_plus_one - 1];
    entry->self_ns += scope->self_ns;
    entry->self_estimated |= scope->self_estimated;
    entry->open += scope->open;
    entry->launches += scope->launches;
    entry->device_self_ns += scope->device_self_ns;
    entry->timer_calls += scope->timer_calls;
    entry->timer_ns += scope->timer_ns;
    entry->first_call_ns = fmin(entry->first_call_ns, scope->first_call_ns);
    bool merged = lw_summary_merge(&entry->time, &scope->time);
    entry->time.total = 0;
    return merged;
}

static bool gather(struct lw_builder *builder, struct occurrence *occurrences,
                   struct name_state *names)
{
    const struct lw_scope *scopes = builder->profile->scopes;
    const char *rival = NULL;
    for (uint32_t i = 0; i < builder->profile->scope_count; i++) {
        for (uint32_t left = i - 1; i > 0 && left != scopes[i].parent; left = scopes[left].parent)
            names[lw_strings_id(lw_scope_flat_name(&scopes[left]))].innermost =
                occurrences[left].outer;
        struct name_state *name = &names[lw_strings_id(lw_scope_flat_name(&scopes[i]))];
        if (!name->entries_plus_one[0] && !name->entries_plus_one[1])
            name->innermost = LW_NO_INDEX;
        if (scopes[i].depth == 0)
            rival = lw_profile_rival(builder->profile, scopes[i].name);
        const char *candidate = scopes[i].depth ? rival : NULL;
        uint32_t *entry_plus_one = &name->entries_plus_one[candidate != NULL];
        if (!add_to_entry(builder, entry_plus_one, &scopes[i], candidate))
            return false;
        occurrences[i] = (struct occurrence){*entry_plus_one - 1, name->innermost, {0, 0}};
        name->innermost = i;
    }
    return true;
}

/* The inner calls can add up to more than the outer ones, when an outer one never ended. */
static void total_outermost(struct lapwing_profile *profile, struct occurrence *occurrences)
{
    for (size_t i = profile->scope_count; i-- > 0;) {
        const struct lw_scope *scope = &profile->scopes[i];
        const struct occurrence *here = &occurrences[i];
        struct time_pair time = {fmax(scope->time.total, here->inner.finished),
                                 fmax(scope->time.total + scope->open_ns, here->inner.with_open)};
        if (here->outer == LW_NO_INDEX) {
            profile->flat[here->entry].time.total += time.finished;
            profile->flat[here->entry].device_ns += scope->device_ns;
            profile->flat[here->entry].open_ns += time.with_open - time.finished;
        } else {
            occurrences[here->outer].inner.finished += time.finished;
            occurrences[here->outer].inner.with_open += time.with_open;
        }
    }
}

static int compare_self_times(const void *left, const void *right)
{
    const struct lw_scope *a = left;
    const struct lw_scope *b = right;
    if (a->self_ns != b->self_ns)
        return a->self_ns > b->self_ns ? -1 : 1;
    return strcmp(a->name, b->name);
}

void lw_finish_flat(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    if (profile->scope_count == 0 || builder->skips_flat_list)
        return;
    struct occurrence *occurrences = calloc(profile->scope_count, sizeof *occurrences);
    struct name_state *names = calloc(profile->strings->count, sizeof *names);
    if (occurrences && names && gather(builder, occurrences, names)) {
        total_outermost(profile, occurrences);
        qsort(profile->flat, profile->flat_count, sizeof *profile->flat, compare_self_times);
    } else {
        builder->out_of_memory = true;
    }
    free(occurrences);
    free(names);
}
