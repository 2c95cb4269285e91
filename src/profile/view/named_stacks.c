#include "profile/view/named_stacks.h"

#include "base/hash.h"
#include "base/string_pool.h"

#include <stdlib.h>

static bool merge_frames(const struct lw_stacks *stacks, struct lw_named_frame *frames,
                         uint32_t *places)
{
    struct lw_index index = {0};
    uint32_t at = 0;
    for (size_t i = 0; i < stacks->frame_count && at != LW_NO_INDEX; i++) {
        const struct lw_frame *frame = &stacks->frames[i];
        struct lw_named_frame found = {frame->caller == LW_NO_INDEX ? LW_NO_INDEX
                                                                    : places[frame->caller],
                                       frame->is_guessed, stacks->functions[frame->function].name};
        uint64_t key =
            (uint64_t)found.caller << 32 | lw_strings_id(found.name) << 1 | found.is_guessed;
        places[i] = at = lw_index_get_or_put(&index, key, index.count);
        if (at != LW_NO_INDEX)
            frames[at] = found;
    }
    lw_index_free(&index);
    return at != LW_NO_INDEX;
}

static bool merge_stacks(const struct lw_stacks *stacks, const uint32_t *places,
                         const uint32_t *shown, struct lw_named_stacks *merged)
{
    struct lw_index index = {0};
    uint32_t at = 0;
    for (size_t i = 0; i < stacks->count && at != LW_NO_INDEX; i++) {
        const struct lw_stack *stack = &stacks->list[i];
        if (stack->is_idle)
            continue;
        uint32_t scope = stack->scope == LW_NO_INDEX ? LW_NO_INDEX : shown[stack->scope];
        struct lw_named_stack found = {places[stack->frame], scope,
                                       scope == LW_NO_INDEX && stack->scope != LW_NO_INDEX,
                                       stack->activity, 0};
        const uint32_t key[] = {found.frame, scope, found.is_in_hidden_scope, found.activity};
        at = lw_index_get_or_put(&index, lw_hash_bytes(key, sizeof key, 0), merged->count);
        if (at == merged->count)
            merged->list[merged->count++] = found;
        if (at != LW_NO_INDEX)
            merged->list[at].ns += stack->ns;
    }
    lw_index_free(&index);
    return at != LW_NO_INDEX;
}

bool lw_named_stacks_merge(const struct lapwing_profile *profile, const struct lw_outline *outline,
                           struct lw_named_stacks *merged)
{
    const struct lw_stacks *stacks = &profile->stacks;
    *merged = (struct lw_named_stacks){0};
    if (!stacks->count)
        return true;
    merged->frames = calloc(stacks->frame_count, sizeof *merged->frames);
    merged->list = calloc(stacks->count, sizeof *merged->list);
    uint32_t *places = calloc(stacks->frame_count, sizeof *places);
    uint32_t *shown = calloc(profile->scope_count + 1, sizeof *shown);
    for (uint32_t i = 0; shown && i < profile->scope_count; i++) {
        uint32_t parent = profile->scopes[i].parent;
        shown[i] = outline->places[i] != LW_NO_INDEX ? i
                   : parent == LW_NO_INDEX           ? LW_NO_INDEX
                                                     : shown[parent];
    }
    bool is_whole = merged->frames && merged->list && places && shown &&
                    merge_frames(stacks, merged->frames, places) &&
                    merge_stacks(stacks, places, shown, merged);
    free(places);
    free(shown);
    return is_whole;
}

void lw_named_stacks_free(struct lw_named_stacks *merged)
{
    free(merged->frames);
    free(merged->list);
}
