#include "profile/read/records.h"

#include "format/gpu.h"
#include "profile/read/barrier.h"
#include "profile/read/collected.h"
#include "profile/read/commands.h"
#include "profile/read/gpus.h"
#include "profile/read/members.h"
#include "profile/read/models.h"
#include "profile/read/mpi.h"
#include "profile/read/phases.h"
#include "profile/read/series.h"
#include "profile/read/stacks.h"
#include "profile/read/training.h"
#include "profile/read/trial.h"
#include "profile/read/warmups.h"
#include "profile/read/written.h"

#include <string.h>

static void set_fact(struct lw_builder *builder, const char *key, const char *value)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_keyed_array facts = {.index = &builder->facts,
                                   .count = &profile->fact_count,
                                   .array = (void *)&profile->facts,
                                   .item_bytes = sizeof *profile->facts};
    bool is_new;
    uint64_t owner = builder->candidate ? lw_strings_id(builder->candidate) + 1ULL : 0;
    uint32_t at = lw_builder_place(builder, facts, owner << 32 | lw_strings_id(key), &is_new);
    if (at != LW_NO_INDEX)
        profile->facts[at] = (struct lw_fact){key, value, builder->candidate};
}

static bool read_text_pair(struct lw_builder *builder, uint32_t type, const char *payload,
                           size_t bytes)
{
    size_t split = strnlen(payload, bytes) + 1;
    if (split >= bytes)
        return false;
    const char *first = lw_builder_text(builder, payload, split);
    const char *second = lw_builder_detail(builder, payload + split, bytes - split);
    if (type == LW_RECORD_FACT && lw_is_secret_fact(first, second))
        second = lw_builder_detail(builder, LW_SECRET_MASK, SIZE_MAX);
    if (type == LW_RECORD_FACT)
        set_fact(builder, first, second);
    else
        lw_builder_warn(builder, first, "%s", second);
    return true;
}

static bool read_trial(struct lw_builder *builder, struct lw_file *file,
                       struct lw_collected_reader *collected, const void *payload, size_t bytes)
{
    lw_finish_collected(builder, collected, file);
    bool is_sound = lw_read_trial(builder, file, payload, bytes);
    if (is_sound && !builder->out_of_memory)
        collected->trial_plus_one = builder->profile->trial_count;
    return is_sound;
}

static bool read_arguments(struct lw_builder *builder, uint32_t process, const char *payload,
                           size_t bytes)
{
    if (process != LW_NO_INDEX && !*builder->profile->processes[process].command)
        builder->profile->processes[process].command = lw_builder_detail(builder, payload, bytes);
    return true;
}

static bool keep_for_later(struct lw_builder *builder, struct lw_late_record record)
{
    if (builder->process == LW_NO_INDEX)
        return false;
    struct lw_late_record *kept =
        LW_BUILDER_PUSH(builder, builder->late_records, builder->late_record_count);
    if (kept)
        *kept = record;
    return true;
}

static bool read_phase(struct lw_builder *builder, struct lw_file *file, const void *payload,
                       size_t bytes)
{
    if (bytes < sizeof(struct lw_phase_record))
        return false;
    lw_read_phase(builder, file, payload, bytes - sizeof(struct lw_phase_record));
    return true;
}

static bool read_command(struct lw_builder *builder, struct lw_file *file, const void *payload,
                         size_t bytes)
{
    if (bytes < sizeof(struct lw_command_record))
        return false;
    lw_read_command(builder, file, payload, bytes - sizeof(struct lw_command_record));
    return true;
}

static bool read_series(struct lw_builder *builder, struct lw_file *file, uint32_t process,
                        const void *payload, size_t bytes)
{
    if (bytes < sizeof(struct lw_series_record))
        return false;
    lw_read_series(builder, file, process, payload, bytes - sizeof(struct lw_series_record));
    return true;
}

static bool read_gpu(struct lw_builder *builder, struct lw_file *file, const void *payload,
                     size_t bytes)
{
    if (bytes < sizeof(struct lw_gpu_record))
        return false;
    lw_read_gpu(builder, file, payload);
    return true;
}

/* Returns false if the payload is too short for its type. */
static bool read_payload(struct lw_builder *builder, struct lw_file *file, uint32_t process,
                         struct lw_collected_reader *collected, const struct lw_record *record,
                         size_t bytes)
{
    const void *payload = record + 1;
    switch (record->type) {
    case LW_RECORD_FACT:
    case LW_RECORD_WARNING:
        return read_text_pair(builder, record->type, payload, bytes);
    case LW_RECORD_PHASE:
        return read_phase(builder, file, payload, bytes);
    case LW_RECORD_WARMUP:
        return lw_read_warmup(builder, file, payload, bytes);
    case LW_RECORD_COMMAND:
        return read_command(builder, file, payload, bytes);
    case LW_RECORD_SERIES:
        return read_series(builder, file, process, payload, bytes);
    case LW_RECORD_GPU:
        return read_gpu(builder, file, payload, bytes);
    case LW_RECORD_MEMBER_END:
        return lw_read_member_end(builder, payload, bytes);
    case LW_RECORD_TRIAL:
        return read_trial(builder, file, collected, payload, bytes);
    case LW_RECORD_COLLECTION:
    case LW_RECORD_COLLECTED_ROW:
    case LW_RECORD_COLLECTED_RUN:
        return lw_read_collected(builder, collected, record->type, payload, bytes);
    case LW_RECORD_BARRIER:
        return lw_read_barrier(builder, file, payload, bytes);
    case LW_RECORD_CANDIDATE:
    case LW_RECORD_OPERATORS:
    case LW_RECORD_STAGE_OPERATORS:
    case LW_RECORD_OUTPUT:
    case LW_RECORD_TOKENS:
    case LW_RECORD_PREDICTIONS:
        return lw_read_model(builder, record->type, payload, bytes);
    case LW_RECORD_MPI_RANK:
    case LW_RECORD_MPI_WINDOW:
    case LW_RECORD_MPI_WANTED:
    case LW_RECORD_TORCH_RANK:
    case LW_RECORD_TORCH_WINDOW:
        return lw_read_mpi(builder, file, record->type, payload, bytes);
    case LW_RECORD_STACKS:
        return lw_read_stacks(builder, file, payload, bytes);
    case LW_RECORD_STEPS:
        return lw_read_steps(builder, payload, bytes);
    case LW_RECORD_TORCH_WANTED:
        builder->loops.wanted = true;
        return true;
    case LW_RECORD_CONCURRENT:
        return lw_read_concurrent(builder, payload, bytes);
    case LW_RECORD_DEVICE:
    case LW_RECORD_DEVICE_WORK:
    case LW_RECORD_LAUNCHES:
        return keep_for_later(builder, (struct lw_late_record){record->type, payload, bytes});
    case LW_RECORD_ARGUMENTS:
        return read_arguments(builder, process, payload, bytes);
    default:
        return true;
    }
}

void lw_read_records(struct lw_builder *builder, struct lw_file *file, uint32_t process)
{
    const struct lw_record *record;
    struct lw_collected_reader collected = {0};
    lw_ref ref = LW_ACQUIRE(file->header->records);
    /* Records lie in the order of their list. A process's own report skips an earlier one's. */
    lw_ref last_foreign = file->shared && file->own ? file->shared->newest_record : 0;
    for (size_t left = lw_file_list_length(file, ref);
         left && (record = lw_file_peek(file, ref, sizeof *record));
         left--, ref = LW_ACQUIRE(record->next)) {
        if (ref <= last_foreign && record->type != LW_RECORD_ARGUMENTS)
            continue;
        uint64_t bytes = LW_LOAD(record->bytes);
        if (bytes > file->size || !lw_file_visit(file, ref, sizeof *record + bytes) ||
            !read_payload(builder, file, process, &collected, record, bytes))
            file->missed = true;
    }
    lw_finish_collected(builder, &collected, file);
}
