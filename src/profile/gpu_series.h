/* Which series hold a card's samples. */
#ifndef LW_PROFILE_GPU_SERIES_H
#define LW_PROFILE_GPU_SERIES_H

#include "profile/profile.h"

struct lw_gpu_series_name {
    char text[64];
};

/* `figure` is "memory", "utilization" or "power". Cards of other hosts have the same names. */
static inline struct lw_gpu_series_name lw_gpu_series_name(const struct lw_gpu *gpu,
                                                           const char *figure)
{
    struct lw_gpu_series_name name;
    if (gpu->instance < 0)
        snprintf(name.text, sizeof name.text, "gpu %d %s", gpu->index, figure);
    else
        snprintf(name.text, sizeof name.text, "gpu %d:%d %s", gpu->index, gpu->instance, figure);
    return name;
}

#endif
