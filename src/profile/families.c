/* A program and its forks are one run, even where the parent records nothing and no two children
 * overlap. So each process is taken to last until its family's last one ends. */
#include "profile/builder.h"

#include <math.h>
#include <stdlib.h>

struct family {
    double started_ns, ended_ns, recorded_until_ns;
};

static void extend(struct lw_builder *builder, struct lw_index *by_key, struct family *families)
{
    size_t count = builder->profile->process_count;
    for (uint32_t i = 0; i < count; i++) {
        const struct lw_process_notes *notes = &builder->process_notes[i];
        families[i] = (struct family){builder->profile->processes[i].started_ns, notes->ended_ns,
                                      notes->recorded_until_ns};
        uint32_t first = notes->family_key ? lw_index_get_or_put(by_key, notes->family_key, i) : i;
        if (first == LW_NO_INDEX) {
            builder->out_of_memory = true;
            return;
        }
        struct family *family = &families[first];
        family->started_ns = fmin(family->started_ns, families[i].started_ns);
        family->ended_ns = fmax(family->ended_ns, notes->ended_ns);
        family->recorded_until_ns = fmax(family->recorded_until_ns, notes->recorded_until_ns);
    }
    for (uint32_t i = 0; i < count; i++) {
        struct lw_process_notes *notes = &builder->process_notes[i];
        const struct family *family =
            &families[notes->family_key ? lw_index_get(by_key, notes->family_key) : i];
        notes->is_fork = builder->profile->processes[i].started_ns > family->started_ns;
        notes->family_ended_ns = family->ended_ns;
        notes->family_recorded_until_ns = family->recorded_until_ns;
    }
}

void lw_finish_families(struct lw_builder *builder)
{
    struct lw_index by_key = {0};
    struct family *families = calloc(builder->profile->process_count + 1, sizeof *families);
    if (families)
        extend(builder, &by_key, families);
    else
        builder->out_of_memory = true;
    free(families);
    lw_index_free(&by_key);
}
