#include "profile/read/mpi.h"

#include <stdlib.h>
#include <string.h>

static bool read_rank(struct lw_builder *builder, struct lw_mpi_records *mpi,
                      const struct lw_file *file, const struct lw_mpi_rank_record *record)
{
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
                                     .is_torch = mpi == &builder->torch,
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

static bool read_window(struct lw_builder *builder, struct lw_mpi_records *mpi,
                        const struct lw_file *file, const struct lw_mpi_window_record *record,
                        size_t places)
{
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
                               .only_counts = rank->is_torch && capacity == 1,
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
        builder->profile->omits_mpi_barriers |=
            type == LW_RECORD_MPI_WINDOW || type == LW_RECORD_TORCH_WINDOW;
        return true;
    }
    builder->mpi.wanted |= type == LW_RECORD_MPI_WANTED;
    if (type == LW_RECORD_MPI_WANTED || builder->process == LW_NO_INDEX)
        return true;
    bool is_torch = type == LW_RECORD_TORCH_RANK || type == LW_RECORD_TORCH_WINDOW;
    struct lw_mpi_records *mpi = is_torch ? &builder->torch : &builder->mpi;
    if (type == LW_RECORD_MPI_RANK || type == LW_RECORD_TORCH_RANK)
        return bytes >= sizeof(struct lw_mpi_rank_record) && read_rank(builder, mpi, file, payload);
    size_t head = sizeof(struct lw_mpi_window_record);
    return bytes >= head &&
           read_window(builder, mpi, file, payload, (bytes - head) / sizeof(struct lw_mpi_round));
}
