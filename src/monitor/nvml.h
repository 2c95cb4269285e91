/* The part of NVIDIA's management library that Lapwing calls, declared here so that it builds
 * without CUDA. tests/gpu checks these declarations against nvml.h. */
#ifndef LW_MONITOR_NVML_H
#define LW_MONITOR_NVML_H

#include <stdbool.h>

enum {
    LW_NVML_NOT_SUPPORTED = 3,
    LW_NVML_NO_PERMISSION = 4,
    LW_NVML_INSUFFICIENT_SIZE = 7,
    LW_NVML_DRIVER_NOT_LOADED = 9,
    LW_NVML_LIBRARY_NOT_FOUND = 12,
    LW_NVML_FUNCTION_NOT_FOUND = 13,
    LW_NVML_GPU_IS_LOST = 15,
    LW_NVML_RESET_REQUIRED = 16,
    LW_NVML_OPERATING_SYSTEM = 17,
    LW_NVML_LIB_RM_VERSION_MISMATCH = 18,
    LW_NVML_GPU_NOT_FOUND = 28,

    /* Lapwing's own. */
    LW_NVML_SILENT = -1,
    LW_NVML_CRASHED = -2,
    LW_NVML_NO_ROOM = -3,
    LW_NVML_CUT_OFF = -4,

    LW_NVML_MIG_ENABLE = 1,
    LW_NVML_TEXT_BYTES = 96,
    LW_NVML_PROCESS_LISTS = 3 /* Compute, clients of the multi-process service, and graphics. */
};

typedef struct nvmlDevice_st *lw_nvml_device;

struct lw_nvml_memory_v1 {
    unsigned long long total, free, used;
};

struct lw_nvml_memory_v2 {
    unsigned version;
    unsigned long long total, reserved, free, used;
};
#define LW_NVML_MEMORY_V2 ((unsigned)sizeof(struct lw_nvml_memory_v2) | 2U << 24)

struct lw_nvml_utilization {
    unsigned gpu, memory;
};

struct lw_nvml_pci {
    char legacy_id[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char id[32];
};

struct lw_nvml_process_v1 {
    unsigned pid;
    unsigned long long bytes; /* All ones where the driver cannot tell. */
};

struct lw_nvml_process_v2 {
    struct lw_nvml_process_v1 v1;
    unsigned gpu_instance, compute_instance;
};

struct lw_nvml_process_list {
    int (*read)(lw_nvml_device, unsigned *count, void *processes);
    unsigned item_bytes;
};

/* Each returns 0 or an error, and any may be null: call them through LW_NVML. */
struct lw_nvml {
    int (*init)(void);
    int (*count)(unsigned *);
    int (*device)(unsigned index, lw_nvml_device *);
    int (*uuid)(lw_nvml_device, char *, unsigned size);
    int (*name)(lw_nvml_device, char *, unsigned size);
    int (*pci)(lw_nvml_device, struct lw_nvml_pci *);
    int (*memory_v1)(lw_nvml_device, struct lw_nvml_memory_v1 *);
    int (*memory_v2)(lw_nvml_device, struct lw_nvml_memory_v2 *);
    int (*utilization)(lw_nvml_device, struct lw_nvml_utilization *);
    int (*milliwatts)(lw_nvml_device, unsigned *);
    int (*millijoules)(lw_nvml_device, unsigned long long *);
    int (*mig_mode)(lw_nvml_device, unsigned *current, unsigned *pending);
    int (*mig_slots)(lw_nvml_device, unsigned *);
    int (*mig_device)(lw_nvml_device, unsigned slot, lw_nvml_device *);
    int (*gpu_instance)(lw_nvml_device, unsigned *);
    int (*compute_instance)(lw_nvml_device, unsigned *);
    struct lw_nvml_process_list processes[LW_NVML_PROCESS_LISTS];
};

extern struct lw_nvml lw_nvml;
#define LW_NVML(call, ...) (lw_nvml.call ? lw_nvml.call(__VA_ARGS__) : LW_NVML_FUNCTION_NOT_FOUND)

#define LW_NVML_LIBRARY "libnvidia-ml.so.1"

/* Loads the library once, and returns whether it is there. Only the server does. */
bool lw_nvml_load(void);

/* Why a figure is unknown, as a static text. Null for 0. */
const char *lw_nvml_reason(int error);

#endif
