/* Reads each rank's records, and sorts the ranks into jobs. */
#include "profile/merge/builder.h"

#include <stdlib.h>
#include <string.h>

static bool read_rank(struct lw_builder *builder, const struct lw_file *file,
                      const struct lw_mpi_rank_record *record)
{
    struct lw_mpi_records *mpi = &builder->mpi;
    struct lw_mpi_rank_record copy;
    lw_copy_words(&copy, record, sizeof copy);
    if (copy.rank >= copy.size || copy.size > INT32_MAX || !lw_mpi_is_sound(&copy.init))
        return false;
    const struct lw_anchor *started = &file->header->started;
    struct lw_mpi_rank *rank = LW_BUILDER_PUSH(builder, mpi->ranks, mpi->rank_count);
    if (rank)
        *rank = (struct lw_mpi_rank){.record = copy,
                                     .file_id = file->header->file_id,
                                     .process = builder->process,
                                     .live = file->live,
                                     .wall_less_monotonic =
                                         lw_mpi_less(started->wall_ns, started->monotonic_ns),
                                     .first_window = mpi->window_count};
    return true;
}

/* The place of the next round may be half written, so the window holds one less than its size. */
static uint64_t oldest_kept(uint64_t sequence, uint32_t capacity)
{
    return sequence / 2 < capacity ? 0 : sequence / 2 - capacity + 1;
}

static void copy_rounds(struct lw_builder *builder, struct lw_mpi_window *window,
                        const struct lw_mpi_window_record *record, uint32_t capacity)
{
    uint64_t sequence = LW_ACQUIRE(record->sequence), oldest = oldest_kept(sequence, capacity);
    window->finished = sequence / 2;
    window->entered = window->finished + (sequence & 1);
    window->rounds = calloc(window->finished - oldest + 1, sizeof *window->rounds);
    builder->out_of_memory |= !window->rounds;
    if (!window->rounds)
        return;
    lw_copy_words(window->first, record->first, sizeof window->first);
    for (uint64_t n = oldest; n < window->finished; n++)
        lw_copy_words(&window->rounds[n - oldest], &record->latest[n % capacity],
                      sizeof *window->rounds);
    uint64_t intact = oldest_kept(LW_ACQUIRE(record->sequence), capacity);
    window->oldest = intact < oldest             ? oldest
                     : intact < window->finished ? intact
                                                 : window->finished;
    memmove(window->rounds, window->rounds + (window->oldest - oldest),
            (window->finished - window->oldest) * sizeof *window->rounds);
}

static bool read_window(struct lw_builder *builder, const struct lw_file *file,
                        const struct lw_mpi_window_record *record, size_t places)
{
    struct lw_mpi_records *mpi = &builder->mpi;
    struct lw_mpi_rank *rank = mpi->rank_count ? &mpi->ranks[mpi->rank_count - 1] : NULL;
    uint32_t capacity = LW_LOAD(record->capacity), size = LW_LOAD(record->size);
    if (!rank || rank->file_id != file->header->file_id || !capacity || capacity > places ||
        size < 2 || size > rank->record.size)
        return false;
    struct lw_mpi_window *window = LW_BUILDER_PUSH(builder, mpi->windows, mpi->window_count);
    if (!window)
        return true;
    rank->window_count++;
    *window =
        (struct lw_mpi_window){.members = record->members,
                               .twin = record->twin,
                               .successor = record->successor,
                               .size = size,
                               .call = lw_builder_text(builder, record->call, sizeof record->call),
                               .communicator = lw_builder_text(builder, record->communicator,
                                                               sizeof record->communicator)};
    copy_rounds(builder, window, record, capacity);
    return true;
}

/* A reading of one rank, one file or a process's own block cannot see the other ranks. */
bool lw_read_mpi(struct lw_builder *builder, const struct lw_file *file, uint32_t type,
                 const void *payload, size_t bytes)
{
    if (!builder->is_of_folder || builder->is_of_one_rank) {
        builder->profile->omits_mpi_barriers |= type == LW_RECORD_MPI_WINDOW;
        return true;
    }
    builder->mpi.wanted |= type == LW_RECORD_MPI_WANTED;
    if (type == LW_RECORD_MPI_WANTED || builder->process == LW_NO_INDEX)
        return true;
    if (type == LW_RECORD_MPI_RANK)
        return bytes >= sizeof(struct lw_mpi_rank_record) && read_rank(builder, file, payload);
    size_t head = sizeof(struct lw_mpi_window_record);
    return bytes >= head &&
           read_window(builder, file, payload, (bytes - head) / sizeof(struct lw_mpi_round));
}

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

static void warn_of_gaps(struct lw_builder *builder)
{
    const struct lw_mpi_records *mpi = &builder->mpi;
    double expected = 0;
    bool unrecorded = false, live = false;
    for (const struct lw_mpi_rank *rank = mpi->ranks; rank < mpi->ranks + mpi->rank_count; rank++) {
        expected += rank->lead == rank ? rank->record.size : 0;
        unrecorded |= rank->record.unrecorded != 0;
        live |= rank->live;
    }
    bool lacks_ranks = expected > (double)mpi->rank_count && !live;
    if (lacks_ranks && lw_profile_is_damaged(builder->profile))
        lw_builder_warn(builder, "missing_ranks",
                        "Only %zu of %.0f MPI ranks could be read, so their rounds are incomplete. "
                        "The others may be in the files that were damaged or left out.",
                        mpi->rank_count, expected);
    else if (lacks_ranks)
        lw_builder_warn(builder, "missing_ranks",
                        "Only %zu of %.0f MPI ranks were recorded, so their rounds are incomplete. "
                        "Start every rank with mpirun lapwing run --mpi, and gather all hosts' "
                        "files in one folder.",
                        mpi->rank_count, expected);
    if (unrecorded)
        lw_builder_warn(builder, "barriers_full",
                        "A rank had no room for more barriers, so some collectives are only "
                        "scopes. Use fewer communicators at once, or if the recording is full "
                        "raise LAPWING_MEMORY_LIMIT.");
}

static bool is_running(const struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->process_count; i++)
        if (profile->processes[i].state == LW_PROCESS_RUNNING)
            return true;
    return false;
}

static bool used_sessions(const struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->warning_count; i++)
        if (strcmp(profile->warnings[i].code, "mpi_sessions") == 0)
            return true;
    return false;
}

static void warn_of_no_ranks(struct lw_builder *builder)
{
    const struct lapwing_profile *profile = builder->profile;
    if (builder->mpi.wanted && !is_running(profile) && !lw_profile_was_off(profile) &&
        !lw_profile_is_damaged(profile) && !used_sessions(profile))
        lw_builder_warn(builder, "mpi_unseen",
                        "--mpi saw no process finish MPI_Init, or communicate through MPI "
                        "sessions. It sees only blocking calls to a shared MPI library's C "
                        "interface, in processes that keep LD_PRELOAD.");
}

void lw_finish_mpi(struct lw_builder *builder)
{
    struct lw_mpi_records *mpi = &builder->mpi;
    if (!mpi->rank_count) {
        warn_of_no_ranks(builder);
        return;
    }
    struct lw_mpi_rank **leads = (void *)calloc(mpi->rank_count, sizeof(struct lw_mpi_rank *));
    builder->out_of_memory |= !leads;
    if (!leads)
        return;
    find_jobs(mpi, leads);
    free((void *)leads);
    warn_of_gaps(builder);
    lw_mpi_join_windows(builder);
    lw_mpi_align_clocks(builder);
}

void lw_free_mpi(struct lw_mpi_records *records)
{
    for (size_t i = 0; i < records->window_count; i++)
        free(records->windows[i].rounds);
    free(records->windows);
    free(records->ranks);
}
