/* What a GPU is called in tables, warnings and the names of its series. */
#ifndef LW_PROFILE_GPU_LABEL_H
#define LW_PROFILE_GPU_LABEL_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct lw_gpu_label {
    char text[72];
};

/* How much of a UUID tells it from that of a twin, a card that has the same number on its host. */
static inline size_t lw_gpu_uuid_length(const char *uuid, const char *twins_uuid)
{
    size_t length = sizeof "GPU-8932f937" - 1;
    while (length < strlen(uuid) && strncmp(uuid, twins_uuid, length) == 0)
        length++;
    return length;
}

/* "0", "2:1" for a MIG instance, or with a `uuid_length` "0/GPU-8932f937". */
static inline struct lw_gpu_label lw_gpu_label(int32_t index, int32_t instance, const char *uuid,
                                               size_t uuid_length)
{
    struct lw_gpu_label label;
    char part[16] = "";
    if (instance >= 0)
        snprintf(part, sizeof part, ":%d", instance);
    snprintf(label.text, sizeof label.text, "%d%s%s%.*s", index, part,
             uuid_length && *uuid ? "/" : "", uuid_length < 40 ? (int)uuid_length : 40, uuid);
    return label;
}

#endif
