#include "profile/merge/series.h"

/* The first process that each launcher started, by the id of the launcher's file. */
static void index_launched(struct lw_builder *builder, struct lw_index *launched)
{
    for (uint32_t i = 0; i < builder->profile->process_count; i++) {
        uint64_t file_id = builder->process_notes[i].launcher_file_id;
        builder->out_of_memory |=
            file_id && lw_index_get_or_put(launched, file_id, i) == LW_NO_INDEX;
    }
}

void lw_finish_series(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_index launched = {0};
    index_launched(builder, &launched);
    for (size_t i = 0; i < profile->series_count; i++) {
        struct lw_series *series = &profile->series[i];
        series->beside = series->process == LW_NO_INDEX ? lw_index_get(&launched, series->file_id)
                                                        : series->process;
        int64_t reached = 0;
        for (size_t j = 0; j < series->point_count; j++) {
            struct lw_point *point = &series->points[j];
            if (series->beside != LW_NO_INDEX)
                point->end_ns = lw_clock_offset_remove(
                    &profile->processes[series->beside].clock_offset, point->end_ns, 0);
            int64_t end =
                (int64_t)((uint64_t)point->end_ns - (uint64_t)profile->timeline.origin_wall_ns);
            point->end_ns = reached = end > reached && end < INT64_MAX / 2 ? end : reached;
        }
    }
    lw_index_free(&launched);
}
