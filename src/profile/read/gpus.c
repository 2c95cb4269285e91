#include "profile/read/gpus.h"

void lw_read_gpu(struct lw_builder *builder, const struct lw_file *file,
                 const struct lw_gpu_record *record)
{
    struct lw_gpu_totals totals;
    lw_copy_current(&totals, &record->sequence, record->totals, sizeof totals);
    struct lw_gpu_watch *watch =
        totals.first_wall_ns
            ? LW_BUILDER_PUSH(builder, builder->gpu_watches, builder->gpu_watch_count)
            : NULL;
    if (!watch)
        return;
    *watch = (struct lw_gpu_watch){
        .uuid = lw_builder_text(builder, record->uuid, sizeof record->uuid),
        .name = lw_builder_text(builder, record->name, sizeof record->name),
        .host = lw_builder_text(builder, file->header->host, sizeof file->header->host),
        .index = record->index,
        .instance = record->instance,
        .file_id = file->header->file_id,
        .totals = totals};
    for (size_t i = 0; i < LW_GPU_FIGURES; i++)
        if (totals.reasons >> i & 1 && record->unknown[i][0])
            watch->unknown[i] = lw_builder_text(builder, record->unknown[i], LW_GPU_REASON_BYTES);
}
