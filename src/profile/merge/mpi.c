#include "profile/merge/mpi.h"

#include "profile/merge/mpi_barriers.h"
#include "profile/merge/mpi_clocks.h"

#include <stdlib.h>

static int compare_starts(const struct lw_mpi_rank *a, const struct lw_mpi_rank *b)
{
    int64_t start_a = lw_mpi_entered_wall_ns(a, &a->record.init);
    int64_t start_b = lw_mpi_entered_wall_ns(b, &b->record.init);
    return (start_a > start_b) - (start_a < start_b);
}

static int compare_ranks(const void *left, const void *right)
{
    const struct lw_mpi_rank *a = left;
    const struct lw_mpi_rank *b = right;
    if (a->record.job != b->record.job)
        return a->record.job < b->record.job ? -1 : 1;
    if (a->record.rank != b->record.rank)
        return a->record.rank < b->record.rank ? -1 : 1;
    return compare_starts(a, b);
}

static int compare_leads(const void *left, const void *right)
{
    return compare_starts(*(struct lw_mpi_rank *const *)left, *(struct lw_mpi_rank *const *)right);
}

/* Where jobs share a key, each rank's nth start belongs to the nth of them. */
static void find_jobs(struct lw_mpi_records *mpi, struct lw_mpi_rank **leads)
{
    qsort(mpi->ranks, mpi->rank_count, sizeof *mpi->ranks, compare_ranks);
    size_t first_lead = 0, nth = 0;
    for (struct lw_mpi_rank *rank = mpi->ranks; rank < mpi->ranks + mpi->rank_count; rank++) {
        bool same_key = rank > mpi->ranks && rank[-1].record.job == rank->record.job;
        first_lead = same_key ? first_lead : mpi->job_count;
        nth = same_key && rank[-1].record.rank == rank->record.rank ? nth + 1 : 0;
        if (first_lead + nth == mpi->job_count)
            leads[mpi->job_count++] = rank;
        rank->lead = leads[first_lead + nth];
    }
    qsort((void *)leads, mpi->job_count, sizeof(struct lw_mpi_rank *), compare_leads);
    for (uint32_t i = 0; i < mpi->job_count; i++)
        leads[i]->job = i + 1;
    for (struct lw_mpi_rank *rank = mpi->ranks; rank < mpi->ranks + mpi->rank_count; rank++) {
        rank->job = rank->lead->job;
        for (size_t i = 0; i < rank->window_count; i++)
            mpi->windows[rank->first_window + i].rank = rank;
    }
}

static void warn_of_missing(struct lw_builder *builder, const struct lw_mpi_records *mpi)
{
    double expected = 0;
    bool live = false, is_torch = mpi->ranks->is_torch;
    for (const struct lw_mpi_rank *rank = mpi->ranks; rank < mpi->ranks + mpi->rank_count; rank++) {
        expected += rank->lead == rank ? rank->record.size : 0;
        live |= rank->live;
    }
    if (live || expected <= (double)mpi->rank_count)
        return;
    if (lw_profile_is_damaged(builder->profile))
        lw_builder_warn(builder, "missing_ranks",
                        "Only %zu of %.0f %s ranks could be read, so their rounds are incomplete. "
                        "The others may be in the files that were damaged or left out.",
                        mpi->rank_count, expected, is_torch ? "PyTorch" : "MPI");
    else
        lw_builder_warn(builder, "missing_ranks",
                        "Only %zu of %.0f %s ranks were recorded, so their rounds are incomplete. "
                        "Start every rank %s, and gather all hosts' files in one folder.",
                        mpi->rank_count, expected, is_torch ? "PyTorch" : "MPI",
                        is_torch ? "under lapwing run --torch" : "with mpirun lapwing run --mpi");
}

static void warn_of_unrecorded(struct lw_builder *builder, const struct lw_mpi_records *mpi)
{
    bool unrecorded = false;
    for (size_t i = 0; i < mpi->rank_count; i++)
        unrecorded |= mpi->ranks[i].record.unrecorded != 0;
    if (unrecorded)
        lw_builder_warn(builder, "barriers_full",
                        "A rank had no room for more barriers, so some collectives are only "
                        "scopes. Use fewer %s at once, or if the recording is full "
                        "raise LAPWING_MEMORY_LIMIT.",
                        mpi->ranks->is_torch ? "process groups" : "communicators");
}

static void warn_of_no_ranks(struct lw_builder *builder)
{
    const struct lapwing_profile *profile = builder->profile;
    if (builder->mpi.wanted && !lw_profile_is_running(profile) && !lw_profile_was_off(profile) &&
        !lw_profile_is_damaged(profile) && !lw_profile_has_warning(profile, "mpi_sessions"))
        lw_builder_warn(builder, "mpi_unseen",
                        "--mpi saw no process finish MPI_Init, or communicate through MPI "
                        "sessions. It sees only blocking calls to a shared MPI library's C "
                        "interface, in processes that keep LD_PRELOAD.");
}

/* False if there are no ranks, or memory ran out. */
static bool join_ranks(struct lw_builder *builder, struct lw_mpi_records *mpi)
{
    if (!mpi->rank_count)
        return false;
    struct lw_mpi_rank **leads = (void *)calloc(mpi->rank_count, sizeof(struct lw_mpi_rank *));
    builder->out_of_memory |= !leads;
    if (!leads)
        return false;
    find_jobs(mpi, leads);
    free((void *)leads);
    warn_of_missing(builder, mpi);
    warn_of_unrecorded(builder, mpi);
    lw_mpi_join_windows(builder, mpi);
    return true;
}

void lw_finish_mpi(struct lw_builder *builder)
{
    if (!builder->mpi.rank_count)
        warn_of_no_ranks(builder);
    if (join_ranks(builder, &builder->mpi))
        lw_mpi_align_clocks(builder);
    join_ranks(builder, &builder->torch);
}
