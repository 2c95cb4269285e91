#include "profile/read/training.h"

#include "format/shared.h"

static bool is_sound(const struct lw_steps_record *record)
{
    const uint64_t most_steps = 1ULL << 40;
    bool sound = record->ends_with < LW_STEP_ENDS && record->steps < most_steps &&
                 record->evaluations < most_steps && record->first_ns >= 0 && record->min_ns >= 0 &&
                 record->max_ns >= 0 && record->evaluation_ns >= 0 &&
                 record->memory_count <= LW_STEP_MEMORY_POINTS;
    for (size_t page = 0; page < LW_STEP_PAGES; page++) {
        for (size_t part = 0; part < LW_STEP_PARTS; part++)
            sound &= record->parts_ns[page][part] >= 0;
        for (size_t place = 0; place < LW_PAGE_BUCKETS; place++)
            sound &= record->buckets[page][place] < most_steps;
    }
    return sound;
}

static void add_up(struct lw_loop *loop)
{
    for (size_t part = 0; part < LW_STEP_PARTS; part++) {
        for (size_t page = 0; page < LW_STEP_PAGES; page++)
            loop->parts_ns[part] += (double)loop->record.parts_ns[page][part];
        loop->later_ns += loop->parts_ns[part];
    }
}

/* The newest loop takes the place of its process's lesser one of the same kind, or is dropped. */
static void keep_best_of_kind(struct lw_loops *loops)
{
    const struct lw_loop *newest = &loops->list[loops->count - 1];
    for (size_t i = loops->count - 1; i-- > 0 && loops->list[i].process == newest->process;) {
        if (loops->list[i].record.ends_with != newest->record.ends_with)
            continue;
        if (lw_loop_outranks(newest, &loops->list[i]))
            loops->list[i] = *newest;
        loops->count--;
        return;
    }
}

bool lw_read_steps(struct lw_builder *builder, const void *payload, size_t bytes)
{
    struct lw_loops *loops = &builder->loops;
    if (bytes < sizeof(struct lw_steps_record) || builder->process == LW_NO_INDEX)
        return false;
    struct lw_loop *loop = LW_BUILDER_PUSH(builder, loops->list, loops->count);
    if (!loop)
        return true;
    *loop = (struct lw_loop){.process = builder->process};
    lw_copy_words(&loop->record, payload, sizeof loop->record);
    add_up(loop);
    bool sound = is_sound(&loop->record);
    if (!sound || !loop->record.steps)
        loops->count--;
    else
        keep_best_of_kind(loops);
    return sound;
}
