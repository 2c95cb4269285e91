/* Stands in for libnvidia-ml.so.1. NVIDIA's own header gives every name, type and layout.
 *
 * DRIVER picks the symbols: 440, 535 (whose _v3 lists have wider items), 580, or 0 for the fewest.
 * STANDIN is a list of words that change the machine. STANDIN_LOAD names a file that holds what
 * runs on the card with the first PCI address: "PID MEBIBYTES PERCENT", or "lost".
 * STANDIN_ONLY is the number of the one card that a container shows, as index 0.
 * STANDIN_FAULT is "crash", "exit" or "hang", then a step: "load", "init", "memory" or "energy". It
 * strikes while the file `fault` exists, and leaves its pid in the file `struck`. */
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

#include "monitor/nvml.h"

#include <assert.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SAME_CODE(name) static_assert((int)LW_NVML_##name == (int)NVML_ERROR_##name, #name)
SAME_CODE(NOT_SUPPORTED);
SAME_CODE(NO_PERMISSION);
SAME_CODE(INSUFFICIENT_SIZE);
SAME_CODE(DRIVER_NOT_LOADED);
SAME_CODE(LIBRARY_NOT_FOUND);
SAME_CODE(FUNCTION_NOT_FOUND);
SAME_CODE(GPU_IS_LOST);
SAME_CODE(RESET_REQUIRED);
SAME_CODE(OPERATING_SYSTEM);
SAME_CODE(LIB_RM_VERSION_MISMATCH);
SAME_CODE(GPU_NOT_FOUND);
static_assert(LW_NVML_MIG_ENABLE == NVML_DEVICE_MIG_ENABLE, "mode");
static_assert(LW_NVML_TEXT_BYTES == NVML_DEVICE_UUID_V2_BUFFER_SIZE, "size");
static_assert(LW_NVML_TEXT_BYTES == NVML_DEVICE_NAME_V2_BUFFER_SIZE, "size");
static_assert(sizeof(struct lw_nvml_memory_v1) == sizeof(nvmlMemory_t), "size");
static_assert(sizeof(struct lw_nvml_memory_v2) == sizeof(nvmlMemory_v2_t), "size");
static_assert(sizeof(struct lw_nvml_utilization) == sizeof(nvmlUtilization_t), "size");
static_assert(sizeof(struct lw_nvml_pci) == sizeof(nvmlPciInfo_t), "size");
static_assert(sizeof(struct lw_nvml_process_v1) == sizeof(nvmlProcessInfo_v1_t), "size");
static_assert(sizeof(struct lw_nvml_process_v2) == sizeof(nvmlProcessInfo_v2_t), "size");
static_assert(LW_NVML_MEMORY_V2 == nvmlMemory_v2, "version");

#define SAME_FIELD(ours, our_field, theirs, their_field)                                       \
    static_assert(offsetof(struct lw_nvml_##ours, our_field) == offsetof(theirs, their_field), \
                  #ours "." #our_field)
SAME_FIELD(memory_v1, total, nvmlMemory_t, total);
SAME_FIELD(memory_v1, free, nvmlMemory_t, free);
SAME_FIELD(memory_v1, used, nvmlMemory_t, used);
SAME_FIELD(memory_v2, version, nvmlMemory_v2_t, version);
SAME_FIELD(memory_v2, total, nvmlMemory_v2_t, total);
SAME_FIELD(memory_v2, reserved, nvmlMemory_v2_t, reserved);
SAME_FIELD(memory_v2, free, nvmlMemory_v2_t, free);
SAME_FIELD(memory_v2, used, nvmlMemory_v2_t, used);
SAME_FIELD(utilization, gpu, nvmlUtilization_t, gpu);
SAME_FIELD(utilization, memory, nvmlUtilization_t, memory);
SAME_FIELD(pci, domain, nvmlPciInfo_t, domain);
SAME_FIELD(pci, bus, nvmlPciInfo_t, bus);
SAME_FIELD(pci, device, nvmlPciInfo_t, device);
SAME_FIELD(pci, id, nvmlPciInfo_t, busId);
SAME_FIELD(process_v1, pid, nvmlProcessInfo_v1_t, pid);
SAME_FIELD(process_v1, bytes, nvmlProcessInfo_v1_t, usedGpuMemory);
SAME_FIELD(process_v2, v1.pid, nvmlProcessInfo_v2_t, pid);
SAME_FIELD(process_v2, v1.bytes, nvmlProcessInfo_v2_t, usedGpuMemory);
SAME_FIELD(process_v2, gpu_instance, nvmlProcessInfo_v2_t, gpuInstanceId);
SAME_FIELD(process_v2, compute_instance, nvmlProcessInfo_v2_t, computeInstanceId);

#define MIB (1ULL << 20)

enum {
    CARDS = 3,
    BUSY_CARD = 1,
    DIVIDED_CARD = 2,
    STRANGER_PID = 4000000,
    RESERVED_MIB = 500,
    STRANGER_MIB = 100
};

struct nvmlDevice_st {
    const char *uuid;
    unsigned domain, bus, total_mib, gpu_instance;
};

/* NVML's order is not the PCI order, which is 1, 0, 2. The last two are instances of card 2. */
static struct nvmlDevice_st devices[] = {
    {"GPU-aaaa0000-0000-0000-0000-000000000000", 0, 0x80, 16000, 0},
    {"GPU-aaaa1111-1111-1111-1111-111111111111", 0, 0x10, 16000, 0},
    {"GPU-bbbb2222-2222-2222-2222-222222222222", 1, 0x01, 16000, 0},
    {"MIG-cccc3333-3333-3333-3333-333333333333", 0, 0, 4000, 7},
    {"MIG-cccc4444-4444-4444-4444-444444444444", 0, 0, 8000, 9},
};
static pid_t started_by;

static void pass(const char *step)
{
    const char *fault = getenv("STANDIN_FAULT");
    if (!fault || !strstr(fault, step) || access("fault", F_OK) != 0)
        return;
    FILE *file = fopen("struck.part", "we");
    fprintf(file, "%d", getpid());
    fclose(file);
    rename("struck.part", "struck");
    if (strstr(fault, "crash"))
        abort();
    if (strstr(fault, "exit")) {
        puts("The stand-in gives up.");
        exit(1);
    }
    while (access("fault", F_OK) == 0)
        usleep(5000);
}

__attribute__((constructor)) static void be_loaded(void)
{
    pass("load");
}

static bool machine_is(const char *word)
{
    const char *words = getenv("STANDIN");
    return words && strstr(words, word);
}

struct load {
    bool lost;
    unsigned pid, mib, percent;
};

static struct load load_of(nvmlDevice_t device)
{
    const char *path = getenv("STANDIN_LOAD");
    FILE *file = path && device == &devices[BUSY_CARD] ? fopen(path, "re") : NULL;
    if (!file)
        return (struct load){0};
    char text[64] = "";
    char *next = fgets(text, sizeof text, file) ? text : "";
    fclose(file);
    struct load load = {.lost = strncmp(text, "lost", 4) == 0};
    load.pid = (unsigned)strtoul(next, &next, 10);
    load.mib = (unsigned)strtoul(next, &next, 10);
    load.percent = (unsigned)strtoul(next, &next, 10);
    return load;
}

/* As in the real library, a forked child must start it again. */
static nvmlReturn_t state_of(nvmlDevice_t device)
{
    if (started_by != getpid())
        return NVML_ERROR_UNINITIALIZED;
    return load_of(device).lost ? NVML_ERROR_GPU_IS_LOST : NVML_SUCCESS;
}

nvmlReturn_t nvmlInit_v2(void)
{
    pass("init");
    if (machine_is("stopped"))
        return NVML_ERROR_DRIVER_NOT_LOADED;
    if (machine_is("mismatched"))
        return NVML_ERROR_LIB_RM_VERSION_MISMATCH;
    if (machine_is("modprobe")) {
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        waitpid(child, NULL, 0);
    }
    started_by = getpid();
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned int *deviceCount)
{
    *deviceCount = getenv("STANDIN_ONLY") ? 1 : CARDS;
    return state_of(NULL);
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned int index, nvmlDevice_t *device)
{
    if (index >= CARDS)
        return NVML_ERROR_INVALID_ARGUMENT;
    if (index == BUSY_CARD && machine_is("forbidden"))
        return NVML_ERROR_NO_PERMISSION;
    const char *only = getenv("STANDIN_ONLY");
    *device = &devices[only ? strtoul(only, NULL, 10) : index];
    return state_of(*device);
}

static unsigned long long used_bytes(nvmlDevice_t device)
{
    pass("memory");
    return (STRANGER_MIB + load_of(device).mib) * MIB;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory)
{
    if (machine_is("integrated"))
        return NVML_ERROR_NOT_SUPPORTED;
    memory->total = device->total_mib * MIB;
    memory->used = used_bytes(device) + RESERVED_MIB * MIB;
    memory->free = memory->total - memory->used;
    return state_of(device);
}

#if DRIVER > 0

static nvmlReturn_t give_text(const char *text, char *to, unsigned size)
{
    if (strlen(text) >= size)
        return NVML_ERROR_INSUFFICIENT_SIZE;
    memset(to, 0, size);
    memcpy(to, text, strlen(text) + 1);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned int length)
{
    return give_text(device->uuid, uuid, length);
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned int length)
{
    if (device->gpu_instance)
        return give_text("NVIDIA Stand-in MIG", name, length);
    bool unlike = device == devices && machine_is("unlike");
    return give_text(unlike ? "NVIDIA Other" : "NVIDIA Stand-in", name, length);
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t *pci)
{
    memset(pci, 'x', sizeof *pci);
    pci->domain = device->domain;
    pci->bus = device->bus;
    pci->device = 0;
    return state_of(device);
}

static nvmlReturn_t whole_card_state(nvmlDevice_t device)
{
    return device->gpu_instance ? NVML_ERROR_INVALID_ARGUMENT : state_of(device);
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *utilization)
{
    if (machine_is("slow"))
        usleep(2000);
    utilization->gpu = load_of(device).percent;
    utilization->memory = utilization->gpu / 2;
    return whole_card_state(device);
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned int *power)
{
    *power = 70500;
    return machine_is("unmetered") ? NVML_ERROR_NOT_SUPPORTED : whole_card_state(device);
}

enum list {
    COMPUTE,
    SHARED,
    GRAPHICS
};

static bool is_listed(enum list list)
{
    if (machine_is("mps"))
        return list == SHARED;
    return list == COMPUTE || (list == GRAPHICS && machine_is("drawing"));
}

/* Strangers come first, so that a wrong item size loses the process that a test looks for.
 * `item_bytes` tells the three layouts apart, which all begin alike. */
static nvmlReturn_t give_processes(nvmlDevice_t device, enum list list, unsigned *count,
                                   void *items, size_t item_bytes)
{
    struct load load = load_of(device);
    unsigned strangers = machine_is("crowded") ? 300 : 1;
    unsigned capacity = *count;
    *count = strangers + (load.pid && is_listed(list));
    if (capacity < *count)
        return NVML_ERROR_INSUFFICIENT_SIZE;
    memset(items, 0xff, capacity * item_bytes);
    for (unsigned i = 0; i < *count; i++) {
        nvmlProcessInfo_v1_t *process = (void *)((char *)items + i * item_bytes);
        process->pid = i < strangers ? STRANGER_PID + i : load.pid;
        process->usedGpuMemory = (i < strangers ? STRANGER_MIB : load.mib) * MIB;
        if (machine_is("untracked"))
            process->usedGpuMemory = (unsigned long long)NVML_VALUE_NOT_AVAILABLE;
    }
    return state_of(device);
}

#endif
#if DRIVER > 0 && DRIVER < 580

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned int *infoCount,
                                                  nvmlProcessInfo_v1_t *infos)
{
    return give_processes(device, COMPUTE, infoCount, infos, sizeof *infos);
}

#endif
#if DRIVER == 535

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t device, unsigned int *infoCount,
                                                     nvmlProcessInfo_v2_t *infos)
{
    return give_processes(device, COMPUTE, infoCount, infos, sizeof *infos);
}

#endif
#if DRIVER >= 535

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned int *infoCount,
                                                     nvmlProcessInfo_t *infos)
{
    return give_processes(device, COMPUTE, infoCount, infos,
                          DRIVER == 535 ? sizeof(nvmlProcessDetail_v1_t) : sizeof *infos);
}

nvmlReturn_t nvmlDeviceGetMPSComputeRunningProcesses_v2(nvmlDevice_t device,
                                                        unsigned int *infoCount,
                                                        nvmlProcessInfo_v2_t *infos)
{
    return give_processes(device, SHARED, infoCount, infos, sizeof *infos);
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v2(nvmlDevice_t device, unsigned int *infoCount,
                                                      nvmlProcessInfo_v2_t *infos)
{
    return give_processes(device, GRAPHICS, infoCount, infos, sizeof *infos);
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory)
{
    if (memory->version != nvmlMemory_v2)
        return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
    if (machine_is("integrated"))
        return NVML_ERROR_NOT_SUPPORTED;
    memory->total = device->total_mib * MIB;
    memory->reserved = RESERVED_MIB * MIB;
    memory->used = used_bytes(device);
    memory->free = memory->total - memory->reserved - memory->used;
    if (machine_is("inclusive"))
        memory->used += memory->reserved;
    return state_of(device);
}

/* A steady 70.5 W. */
nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *energy)
{
    pass("energy");
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *energy = (unsigned long long)(((double)now.tv_sec + (double)now.tv_nsec / 1e9) * 70500);
    return machine_is("unmetered") ? NVML_ERROR_NOT_SUPPORTED : whole_card_state(device);
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned int *currentMode,
                                  unsigned int *pendingMode)
{
    if (device != &devices[DIVIDED_CARD])
        return NVML_ERROR_NOT_SUPPORTED;
    *currentMode = machine_is("divided") ? NVML_DEVICE_MIG_ENABLE : NVML_DEVICE_MIG_DISABLE;
    *pendingMode = NVML_DEVICE_MIG_ENABLE;
    return state_of(device);
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned int *count)
{
    *count = 7;
    return state_of(device);
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned int index,
                                                 nvmlDevice_t *migDevice)
{
    if (index != 0 && index != 2)
        return NVML_ERROR_NOT_FOUND;
    *migDevice = &devices[CARDS + index / 2];
    return state_of(device);
}

nvmlReturn_t nvmlDeviceGetGpuInstanceId(nvmlDevice_t device, unsigned int *id)
{
    *id = device->gpu_instance;
    return state_of(device);
}

nvmlReturn_t nvmlDeviceGetComputeInstanceId(nvmlDevice_t device, unsigned int *id)
{
    *id = 0;
    return state_of(device);
}

#endif
