#include "profile/merge/models.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Workers finish in the candidates' order. */
static int compare_passes(const void *left, const void *right)
{
    const struct lw_operator_pass *a = left;
    const struct lw_operator_pass *b = right;
    if (a->stage != b->stage)
        return a->stage > b->stage ? 1 : -1;
    return (a->wall_ns > b->wall_ns) - (a->wall_ns < b->wall_ns);
}

static int compare_outputs(const void *left, const void *right)
{
    const struct lw_output *a = left;
    const struct lw_output *b = right;
    return (a->wall_ns > b->wall_ns) - (a->wall_ns < b->wall_ns);
}

static int compare_predictions(const void *left, const void *right)
{
    const struct lw_predictions *a = left;
    const struct lw_predictions *b = right;
    return (a->wall_ns > b->wall_ns) - (a->wall_ns < b->wall_ns);
}

static int compare_operators(const void *left, const void *right)
{
    const struct lw_operator *a = left;
    const struct lw_operator *b = right;
    double size_a = fabs(lw_operator_change(a)), size_b = fabs(lw_operator_change(b));
    return size_a != size_b ? (size_a < size_b) - (size_a > size_b) : strcmp(a->type, b->type);
}

static void keep_since(struct lapwing_profile *profile, double started_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->pass_count; i++) {
        if ((double)profile->passes[i].wall_ns >= started_ns)
            profile->passes[kept++] = profile->passes[i];
        else
            free(profile->passes[i].operators);
    }
    profile->pass_count = kept;
    kept = 0;
    for (size_t i = 0; i < profile->output_count; i++)
        if ((double)profile->outputs[i].wall_ns >= started_ns)
            profile->outputs[kept++] = profile->outputs[i];
    profile->output_count = kept;
    kept = 0;
    for (size_t i = 0; i < profile->prediction_count; i++)
        if ((double)profile->predictions[i].wall_ns >= started_ns)
            profile->predictions[kept++] = profile->predictions[i];
    profile->prediction_count = kept;
}

static void set_against(struct lw_builder *builder, struct lw_operator_pass *pass,
                        const struct lw_operator_pass *base)
{
    pass->base = base->candidate;
    for (size_t i = 0; i < base->operator_count; i++) {
        const struct lw_operator *theirs = &base->operators[i];
        size_t at = 0;
        while (at < pass->operator_count && pass->operators[at].type != theirs->type)
            at++;
        if (at == pass->operator_count) {
            if (!LW_BUILDER_PUSH(builder, pass->operators, pass->operator_count))
                return;
            pass->operators[at] = (struct lw_operator){.type = theirs->type};
        }
        pass->operators[at].base_calls = theirs->calls;
        pass->operators[at].base_ns = theirs->time_ns;
    }
}

/* Which candidates have a fact's key, and whether they all give it one value. */
struct agreement {
    const char *value;
    size_t holders;
    bool differs, is_listed, is_candidate;
};

/* A fact on which all the candidates agree is the benchmark's. The others go together by key. */
static void merge_facts(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    struct agreement *by_id = calloc(profile->strings->count + 1, sizeof *by_id);
    builder->out_of_memory |= !by_id;
    size_t candidates = 0, kept = 0;
    for (size_t i = 0; by_id && i < profile->fact_count; i++) {
        const struct lw_fact *fact = &profile->facts[i];
        if (!fact->candidate)
            continue;
        struct agreement *key = &by_id[lw_strings_id(fact->key)];
        key->differs |= key->holders++ && key->value != fact->value;
        key->value = fact->value;
        candidates += !by_id[lw_strings_id(fact->candidate)].is_candidate;
        by_id[lw_strings_id(fact->candidate)].is_candidate = true;
    }
    for (size_t i = 0; by_id && i < profile->fact_count; i++) {
        struct lw_fact fact = profile->facts[i];
        struct agreement *key = &by_id[lw_strings_id(fact.key)];
        size_t place = kept;
        if (fact.candidate && !key->differs && key->holders == candidates) {
            if (key->is_listed)
                continue;
            fact.candidate = NULL;
        }
        while (key->is_listed && profile->facts[place - 1].key != fact.key)
            place--;
        memmove(&profile->facts[place + 1], &profile->facts[place], (kept++ - place) * sizeof fact);
        profile->facts[place] = fact;
        key->is_listed = true;
    }
    profile->fact_count = kept;
    free(by_id);
}

/* Each phase's candidates stand together and in their own order, not that of their random turns. */
static void order_phases(struct lapwing_profile *profile, const struct lw_trial *trial)
{
    static const char *const names[] = {"load", "prepare", "warmup", "execute"};
    struct lw_phase *next = profile->phases, *end = next + profile->phase_count;
    for (size_t i = 0; i < sizeof names / sizeof *names * trial->candidate_count; i++) {
        const char *candidate = trial->candidates[i % trial->candidate_count].name;
        struct lw_phase *at = next;
        while (at < end && (at->of_trial || at->candidate != candidate ||
                            strcmp(at->name, names[i / trial->candidate_count]) != 0))
            at++;
        if (at == end)
            continue;
        struct lw_phase found = *at;
        memmove(next + 1, next, (size_t)(at - next) * sizeof found);
        *next++ = found;
    }
}

static bool are_comparable(const struct lapwing_profile *profile, const struct lw_operator_pass *a,
                           const struct lw_operator_pass *b)
{
    return a->tokens == b->tokens && lw_is_same_runtime(lw_profile_backend(profile, a->candidate),
                                                        lw_profile_backend(profile, b->candidate));
}

static void finish_passes(struct lw_builder *builder, const struct lw_trial *trial)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_operator_pass *first = profile->passes, *end = first + profile->pass_count;
    qsort(first, profile->pass_count, sizeof *first, compare_passes);
    for (struct lw_operator_pass *pass = first; pass < end; pass++) {
        if (pass->stage != first->stage)
            first = pass;
        if (pass != first && (!trial || first->candidate == trial->candidates->name) &&
            are_comparable(profile, pass, first))
            set_against(builder, pass, first);
        if (pass->operator_count)
            qsort(pass->operators, pass->operator_count, sizeof *pass->operators,
                  compare_operators);
    }
}

void lw_finish_models(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    merge_facts(builder);
    const struct lw_trial *trial = lw_profile_model_trial(profile);
    if (trial)
        keep_since(profile, trial->started_ns);
    if (trial && trial->candidate_count > 1 && profile->phase_count)
        order_phases(profile, trial);
    if (profile->output_count)
        qsort(profile->outputs, profile->output_count, sizeof *profile->outputs, compare_outputs);
    if (profile->prediction_count)
        qsort(profile->predictions, profile->prediction_count, sizeof *profile->predictions,
              compare_predictions);
    if (profile->pass_count)
        finish_passes(builder, trial);
}
