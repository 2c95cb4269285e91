#include "cuda_order.h"

#include <stdlib.h>
#include <string.h>

enum {
    UUID_BYTES = 16
};

struct cuda {
    int (*init)(unsigned flags);
    int (*count)(int *);
    int (*device)(int *device, int ordinal);
    int (*uuid)(unsigned char uuid[UUID_BYTES], int device);
};

#define BIND(field, symbol) ((field) = (__typeof__(field))lw_os_library_find(library, symbol))

/* It is to list every card, in its default order. No context is made. */
static bool start(struct cuda *cuda)
{
    unsetenv("CUDA_VISIBLE_DEVICES");
    unsetenv("CUDA_DEVICE_ORDER");
    void *library = lw_os_library_load("libcuda.so.1");
    return library && BIND(cuda->init, "cuInit") && BIND(cuda->count, "cuDeviceGetCount") &&
           BIND(cuda->device, "cuDeviceGet") &&
           (BIND(cuda->uuid, "cuDeviceGetUuid_v2") || BIND(cuda->uuid, "cuDeviceGetUuid")) &&
           cuda->init(0) == 0;
}

/* As NVML spells it. */
static bool read_uuid(const struct cuda *cuda, int ordinal, char text[static LW_NVML_TEXT_BYTES])
{
    int device;
    unsigned char uuid[UUID_BYTES];
    if (cuda->device(&device, ordinal) != 0 || cuda->uuid(uuid, device) != 0)
        return false;
    size_t length = (size_t)snprintf(text, LW_NVML_TEXT_BYTES, "GPU");
    for (size_t i = 0; i < UUID_BYTES; i++) {
        bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        length += (size_t)snprintf(text + length, LW_NVML_TEXT_BYTES - length, "%s%02x",
                                   starts_group ? "-" : "", uuid[i]);
    }
    return true;
}

void cuda_order_find(struct lw_gpu_card *cards, size_t count)
{
    struct cuda cuda;
    int listed = 0;
    if (!start(&cuda) || cuda.count(&listed) != 0 || (size_t)listed != count)
        return;
    char uuid[LW_NVML_TEXT_BYTES];
    for (int ordinal = 0; ordinal < listed && read_uuid(&cuda, ordinal, uuid); ordinal++)
        for (size_t i = 0; i < count; i++)
            if (strcmp(cards[i].uuid, uuid) == 0)
                cards[i].cuda_ordinal = ordinal;
}
