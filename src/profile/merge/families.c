#include "profile/merge/families.h"

#include <math.h>
#include <stdlib.h>

struct family {
    double ended_ns, recorded_until_ns;
    uint32_t eldest;  /* The first to record. */
    uint32_t founder; /* The one that forked the rest, or LW_NO_INDEX if it recorded nothing. */
};

static void join(struct family *family, const struct lw_builder *builder, uint32_t index)
{
    const struct lw_process *processes = builder->profile->processes;
    const struct lw_process_notes *notes = &builder->process_notes[index];
    family->ended_ns = fmax(family->ended_ns, notes->ended_ns);
    family->recorded_until_ns = fmax(family->recorded_until_ns, notes->recorded_until_ns);
    if (processes[index].started_ns < processes[family->eldest].started_ns)
        family->eldest = family->founder = index;
}

/* The eldest is no founder if its parent recorded later, or if it has a sibling. */
static void weigh_founder(struct family *family, const struct lw_builder *builder, uint32_t index)
{
    const struct lw_process *process = &builder->profile->processes[index];
    int64_t parent = builder->process_notes[family->eldest].parent_pid;
    bool has_sibling = index == family->eldest ? process->members > 1
                                               : builder->process_notes[index].parent_pid == parent;
    if (process->pid == parent)
        family->founder = index;
    else if (has_sibling && family->founder == family->eldest)
        family->founder = LW_NO_INDEX;
}

static void take_from(const struct family *family, struct lw_process_notes *notes, uint32_t index)
{
    notes->is_fork = index != family->founder;
    notes->lacks_founder = family->founder == LW_NO_INDEX;
    notes->family_ended_ns = family->ended_ns;
    notes->family_recorded_until_ns = family->recorded_until_ns;
}

/* A family is kept at the index of its first file. */
static void gather(struct lw_builder *builder, struct lw_index *by_key, struct family *families,
                   uint32_t *family_of)
{
    size_t count = builder->profile->process_count;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t key = builder->process_notes[i].family_key;
        families[i] = (struct family){NAN, NAN, i, i};
        family_of[i] = key ? lw_index_get_or_put(by_key, key, i) : i;
        if (family_of[i] == LW_NO_INDEX) {
            builder->out_of_memory = true;
            return;
        }
        join(&families[family_of[i]], builder, i);
    }
    for (uint32_t i = 0; i < count; i++)
        weigh_founder(&families[family_of[i]], builder, i);
    for (uint32_t i = 0; i < count; i++)
        take_from(&families[family_of[i]], &builder->process_notes[i], i);
}

void lw_finish_families(struct lw_builder *builder)
{
    struct lw_index by_key = {0};
    struct family *families = calloc(builder->profile->process_count + 1, sizeof *families);
    uint32_t *family_of = calloc(builder->profile->process_count + 1, sizeof *family_of);
    if (families && family_of)
        gather(builder, &by_key, families, family_of);
    else
        builder->out_of_memory = true;
    free(families);
    free(family_of);
    lw_index_free(&by_key);
}
