#include "profile/builder/builder.h"

#include "base/array.h"

#include <stdarg.h>
#include <stdlib.h>

bool lw_builder_begin(struct lw_builder *builder)
{
    builder->profile = calloc(1, sizeof *builder->profile);
    if (builder->profile)
        builder->profile->strings = calloc(1, sizeof *builder->profile->strings);
    builder->out_of_memory = !builder->profile || !builder->profile->strings;
    return !builder->out_of_memory;
}

static const char *or_nothing(struct lw_builder *builder, const char *kept)
{
    /* Like a kept string, this has an id before its text. */
    static const char nothing[sizeof(uint32_t) + 1];
    builder->out_of_memory |= !kept;
    return kept ? kept : nothing + sizeof(uint32_t);
}

const char *lw_builder_text(struct lw_builder *builder, const char *text, size_t limit)
{
    return or_nothing(builder, lw_strings_keep_name(builder->profile->strings, text, limit));
}

const char *lw_builder_detail(struct lw_builder *builder, const char *text, size_t limit)
{
    return or_nothing(builder, lw_strings_keep_hidden(builder->profile->strings, text, limit));
}

const char *lw_builder_path(struct lw_builder *builder, const char *path)
{
    return or_nothing(builder, lw_strings_keep(builder->profile->strings, path, SIZE_MAX));
}

void *lw_builder_push(struct lw_builder *builder, void *array, size_t *count, size_t item_bytes)
{
    void *item = lw_array_push(array, count, item_bytes);
    builder->out_of_memory |= !item;
    return item;
}

uint32_t lw_builder_place(struct lw_builder *builder, struct lw_keyed_array keyed, uint64_t key,
                          bool *is_new)
{
    *is_new = false;
    size_t count = *keyed.count;
    uint32_t position =
        builder->out_of_memory ? LW_NO_INDEX : lw_index_get_or_put(keyed.index, key, count);
    if (position < count)
        return position;
    *is_new =
        position != LW_NO_INDEX &&
        (!keyed.parallel || lw_array_push(keyed.parallel, &count, keyed.parallel_item_bytes)) &&
        lw_array_push(keyed.array, keyed.count, keyed.item_bytes);
    builder->out_of_memory |= !*is_new;
    return *is_new ? position : LW_NO_INDEX;
}

void lw_builder_warn(struct lw_builder *builder, const char *code, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    struct lapwing_profile *profile = builder->profile;
    const char *message = lw_builder_detail(builder, text, sizeof text);
    struct lw_keyed_array warnings = {.index = &builder->warnings,
                                      .count = &profile->warning_count,
                                      .array = (void *)&profile->warnings,
                                      .item_bytes = sizeof *profile->warnings};
    bool is_new;
    uint32_t at = lw_builder_place(builder, warnings, lw_strings_id(message), &is_new);
    if (is_new)
        profile->warnings[at] =
            (struct lw_warning){lw_builder_text(builder, code, SIZE_MAX), message};
}

static void free_mpi(struct lw_mpi_records *records)
{
    for (size_t i = 0; i < records->window_count; i++)
        free(records->windows[i].rounds);
    free(records->windows);
    free(records->ranks);
}

static void free_stack_notes(struct lw_stack_notes *notes)
{
    free(notes->samplings);
    free(notes->scopes);
    lw_index_free(&notes->paths);
    lw_index_free(&notes->functions);
    lw_index_free(&notes->frames);
    lw_index_free(&notes->processes);
}

void lw_builder_free(struct lw_builder *builder)
{
    free(builder->process_notes);
    free(builder->sightings);
    free(builder->tokens.runs);
    free(builder->tokens.loads);
    free(builder->tokens.gaps_ns);
    free(builder->scope_notes);
    free(builder->stat_notes);
    free(builder->subtotals);
    free(builder->scope_subtotals);
    for (size_t i = 0; i < builder->scope_part_count; i++)
        lw_distribution_free(&builder->scope_parts[i].scope.time.distribution);
    free(builder->scope_parts);
    lw_index_free(&builder->worker_files);
    free(builder->gpu_watches);
    free_mpi(&builder->mpi);
    free(builder->loops.list);
    free_mpi(&builder->torch);
    free(builder->phase_totals);
    free_stack_notes(&builder->stacks);
    struct lw_index *indexes[] = {&builder->processes, &builder->scopes, &builder->stats,
                                  &builder->counters,  &builder->phases, &builder->facts,
                                  &builder->warnings,  &builder->work};
    for (size_t i = 0; i < sizeof indexes / sizeof(struct lw_index *); i++)
        lw_index_free(indexes[i]);
}
