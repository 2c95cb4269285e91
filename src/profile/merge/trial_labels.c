#include "profile/merge/trial_labels.h"

#include "format/trial.h"

#include <stdio.h>
#include <stdlib.h>

/* What is known of one of the profile's strings. */
struct name {
    const struct lw_trial *trial; /* The first with a candidate of this name, */
    bool is_shared;               /* and whether one of another name has such a candidate too. */
    bool is_scope;
    const char *shorter; /* What to call the scopes of this name, or null. */
};

static const char *with_title(struct lw_builder *builder, const struct lw_trial *trial,
                              const char *name)
{
    char text[LW_NAME_LIMIT];
    snprintf(text, sizeof text, LW_TITLED_SCOPE, trial->name, name);
    return lw_builder_text(builder, text, sizeof text);
}

static const char *of_warmup(struct lw_builder *builder, const char *name)
{
    char text[LW_NAME_LIMIT];
    snprintf(text, sizeof text, LW_WARMUP_SCOPE, name);
    return lw_builder_text(builder, text, sizeof text);
}

/* This makes every string that is looked up later, so that their number is then fixed. */
static void label_in_full(struct lw_builder *builder, struct lw_trial *trial)
{
    for (size_t i = 0; i < trial->candidate_count && trial->name; i++) {
        struct lw_candidate *candidate = &trial->candidates[i];
        candidate->label = with_title(builder, trial, candidate->name);
        of_warmup(builder, candidate->label);
        of_warmup(builder, candidate->name);
    }
}

static void find_shared(const struct lw_trial *trial, struct name *names)
{
    for (size_t i = 0; i < trial->candidate_count; i++) {
        struct name *name = &names[lw_strings_id(trial->candidates[i].name)];
        name->trial = name->trial ? name->trial : trial;
        name->is_shared |= name->trial->name != trial->name;
    }
}

/* The title stays only where the name alone would be another candidate's or another scope's. */
static void shorten(struct lw_builder *builder, struct lw_trial *trial, struct name *names)
{
    for (size_t i = 0; i < trial->candidate_count && trial->name; i++) {
        struct lw_candidate *candidate = &trial->candidates[i];
        const struct name *plain = &names[lw_strings_id(candidate->name)];
        struct name *full = &names[lw_strings_id(candidate->label)];
        if (plain->is_scope ? full->is_scope : plain->is_shared)
            continue;
        full->shorter = candidate->name;
        names[lw_strings_id(of_warmup(builder, candidate->label))].shorter =
            of_warmup(builder, candidate->name);
        candidate->label = candidate->name;
    }
}

static void rename_scopes(struct lw_scope *scopes, size_t count, const struct name *names)
{
    for (size_t i = 0; i < count; i++) {
        const char *shorter = names[lw_strings_id(scopes[i].name)].shorter;
        scopes[i].name = shorter ? shorter : scopes[i].name;
    }
}

void lw_label_candidates(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    for (size_t i = 0; i < profile->trial_count; i++)
        label_in_full(builder, &profile->trials[i]);
    if (profile->trial_count == 0 || builder->out_of_memory)
        return;
    struct name *names = calloc(profile->strings->count, sizeof *names);
    builder->out_of_memory = !names;
    if (!names)
        return;
    for (size_t i = 0; i < profile->scope_count; i++)
        names[lw_strings_id(profile->scopes[i].name)].is_scope = true;
    for (size_t i = 0; i < profile->trial_count; i++)
        find_shared(&profile->trials[i], names);
    for (size_t i = 0; i < profile->trial_count; i++)
        shorten(builder, &profile->trials[i], names);
    rename_scopes(profile->scopes, profile->scope_count, names);
    for (enum lw_side side = LW_MAIN; side < LW_SIDES; side++)
        rename_scopes(profile->sides.of[side].scopes, profile->sides.of[side].scope_count, names);
    free(names);
}
