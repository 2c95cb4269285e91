#include "profile/merge/ranks.h"

#include "profile/ranked.h"

#include <inttypes.h>
#include <stdlib.h>

/* In `srun lapwing run -- torchrun ...`, the task's number is not among the workers' ranks. */
static void drop_outer_ranks(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    uint32_t recorded_under = 0;
    for (size_t i = 0; i < profile->process_count; i++)
        if (profile->processes[i].clock && profile->processes[i].rank >= 0)
            recorded_under |= 1U << builder->process_notes[i].job_launcher % 32;
    for (size_t i = 0; recorded_under && i < profile->process_count; i++) {
        if (profile->processes[i].rank < 0 ||
            recorded_under & 1U << builder->process_notes[i].job_launcher % 32)
            continue;
        profile->processes[i].rank = -1;
        builder->has_outer_launcher = true;
    }
}

/* `sorted` has the processes that have a rank, each with that as its owner. */
static void list_ranks(struct lw_builder *builder, const struct lw_ranked *sorted, size_t count)
{
    struct lapwing_profile *profile = builder->profile;
    for (size_t i = 0; i < count; i++) {
        const struct lw_process *process = &profile->processes[sorted[i].index];
        if (!process->clock)
            continue;
        if (!profile->rank_count || profile->ranks[profile->rank_count - 1].rank != process->rank) {
            struct lw_rank *added = LW_BUILDER_PUSH(builder, profile->ranks, profile->rank_count);
            if (!added)
                return;
            *added = (struct lw_rank){.rank = process->rank, .host = process->host};
        }
        profile->ranks[profile->rank_count - 1].processes++;
        builder->process_notes[sorted[i].index].rank = (uint32_t)profile->rank_count - 1;
    }
}

static bool has_several_jobs(const struct lw_builder *builder, const struct lw_ranked *sorted,
                             size_t count)
{
    const struct lw_process_notes *notes = builder->process_notes;
    for (size_t i = 0, launched = SIZE_MAX; i < count; i++) {
        if (notes[sorted[i].index].job_key != notes[sorted[0].index].job_key)
            return true;
        if (!notes[sorted[i].index].launcher_file_id)
            continue;
        if (launched != SIZE_MAX && sorted[launched].owner == sorted[i].owner)
            return true;
        launched = i;
    }
    return false;
}

static void warn_of_missing(struct lw_builder *builder, const struct lw_ranked *sorted,
                            size_t count)
{
    uint32_t size = UINT32_MAX, present = 0, first_missing = 0; /* Of the smallest job. */
    for (size_t i = 0; i < count; i++) {
        uint32_t own = builder->process_notes[sorted[i].index].job_size;
        size = own < size ? own : size;
        present += i == 0 || sorted[i].owner != sorted[i - 1].owner;
        first_missing += sorted[i].owner == first_missing;
    }
    if (present < size)
        lw_builder_warn(
            builder, "missing_ranks",
            "The recording has %" PRIu32 " of the job's %" PRIu32 " ranks, and the "
            "first that it lacks is %" PRIu32 ". %s",
            present, size, first_missing,
            builder->has_written_file
                ? "To see more ranks, give all their traces to one lapwing import."
                : "If they recorded on other hosts, copy their files into this folder.");
}

void lw_finish_ranks(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_ranked *sorted = calloc(profile->process_count + 1, sizeof *sorted);
    builder->out_of_memory |= !sorted;
    if (!sorted)
        return;
    drop_outer_ranks(builder);
    size_t count = 0;
    for (uint32_t i = 0; i < profile->process_count; i++)
        if (profile->processes[i].rank >= 0)
            sorted[count++] = (struct lw_ranked){(uint32_t)profile->processes[i].rank, i, 0};
    lw_ranked_sort(sorted, count);
    list_ranks(builder, sorted, count);
    if (has_several_jobs(builder, sorted, count))
        lw_builder_warn(builder, "several_jobs",
                        "The recording holds several jobs, or a job that was restarted, and each "
                        "rank's times add up over them. To keep jobs apart, give each a folder.");
    /* The MPI adapter's records may have shown it already. */
    if (count && builder->is_of_folder && !builder->is_of_one_rank &&
        !lw_profile_has_warning(profile, "missing_ranks"))
        warn_of_missing(builder, sorted, count);
    free(sorted);
}
