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

static double busy_ns(const struct lw_steps_record *record)
{
    double ns = (double)record->first_ns;
    for (size_t page = 0; page < LW_STEP_PAGES; page++)
        for (size_t part = 0; part < LW_STEP_OTHER; part++)
            ns += (double)record->parts_ns[page][part];
    return ns;
}

bool lw_read_steps(struct lw_builder *builder, const void *payload, size_t bytes)
{
    struct lw_loops *loops = &builder->loops;
    if (bytes < sizeof(struct lw_steps_record) || builder->process == LW_NO_INDEX)
        return false;
    struct lw_loop *loop = LW_BUILDER_PUSH(builder, loops->list, loops->count);
    if (!loop)
        return true;
    loop->process = builder->process;
    lw_copy_words(&loop->record, payload, sizeof loop->record);
    loop->busy_ns = busy_ns(&loop->record);
    bool sound = is_sound(&loop->record), is_kept = sound && loop->record.steps > 0;
    if (is_kept && loops->count > 1 && loop[-1].process == loop->process) {
        if (lw_loop_outranks(loop, &loop[-1]))
            loop[-1] = *loop;
        is_kept = false;
    }
    loops->count -= !is_kept;
    return sound;
}
