#include "monitor/nvml.h"

#include "os/os.h"

#include <pthread.h>

struct lw_nvml lw_nvml;
static void *library;

#define BIND(field, symbol) ((field) = (__typeof__(field))lw_os_library_find(library, symbol))

/* _v2 comes before _v3, whose items have the same layout except in the first R535 drivers. */
static void bind_process_list(struct lw_nvml_process_list *list, const char *kind)
{
    static const char *const versions[] = {"_v2", "_v3", ""};
    for (size_t i = 0; i < sizeof versions / sizeof *versions && !list->read; i++) {
        char symbol[64];
        snprintf(symbol, sizeof symbol, "nvmlDeviceGet%sRunningProcesses%s", kind, versions[i]);
        BIND(list->read, symbol);
        list->item_bytes =
            *versions[i] ? sizeof(struct lw_nvml_process_v2) : sizeof(struct lw_nvml_process_v1);
    }
}

static void load(void)
{
    library = lw_os_library_load(LW_NVML_LIBRARY);
    if (!library)
        return;
    BIND(lw_nvml.init, "nvmlInit_v2");
    BIND(lw_nvml.count, "nvmlDeviceGetCount_v2");
    BIND(lw_nvml.device, "nvmlDeviceGetHandleByIndex_v2");
    BIND(lw_nvml.uuid, "nvmlDeviceGetUUID");
    BIND(lw_nvml.name, "nvmlDeviceGetName");
    BIND(lw_nvml.pci, "nvmlDeviceGetPciInfo_v3");
    BIND(lw_nvml.memory_v1, "nvmlDeviceGetMemoryInfo");
    BIND(lw_nvml.memory_v2, "nvmlDeviceGetMemoryInfo_v2");
    BIND(lw_nvml.utilization, "nvmlDeviceGetUtilizationRates");
    BIND(lw_nvml.milliwatts, "nvmlDeviceGetPowerUsage");
    BIND(lw_nvml.millijoules, "nvmlDeviceGetTotalEnergyConsumption");
    BIND(lw_nvml.mig_mode, "nvmlDeviceGetMigMode");
    BIND(lw_nvml.mig_slots, "nvmlDeviceGetMaxMigDeviceCount");
    BIND(lw_nvml.mig_device, "nvmlDeviceGetMigDeviceHandleByIndex");
    BIND(lw_nvml.gpu_instance, "nvmlDeviceGetGpuInstanceId");
    BIND(lw_nvml.compute_instance, "nvmlDeviceGetComputeInstanceId");
    bind_process_list(&lw_nvml.processes[0], "Compute");
    bind_process_list(&lw_nvml.processes[1], "MPSCompute");
    bind_process_list(&lw_nvml.processes[2], "Graphics");
}

bool lw_nvml_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return library != NULL;
}

const char *lw_nvml_reason(int error)
{
    switch (error) {
    case 0:
        return NULL;
    case LW_NVML_NOT_SUPPORTED:
        return "the GPU does not report it";
    case LW_NVML_NO_PERMISSION:
    case LW_NVML_OPERATING_SYSTEM:
        return "this user may not read the GPU";
    case LW_NVML_DRIVER_NOT_LOADED:
        return "NVIDIA's driver is not running";
    case LW_NVML_LIBRARY_NOT_FOUND:
        return "NVIDIA's driver is not installed (no libnvidia-ml.so.1)";
    case LW_NVML_FUNCTION_NOT_FOUND:
        return "this version of NVIDIA's driver lacks the call";
    case LW_NVML_GPU_IS_LOST:
        return "the GPU has fallen off the bus";
    case LW_NVML_RESET_REQUIRED:
        return "the GPU needs a reset";
    case LW_NVML_LIB_RM_VERSION_MISMATCH:
        return "NVIDIA's driver and library differ in version, as after an upgrade with no reboot";
    case LW_NVML_GPU_NOT_FOUND:
        return "NVIDIA's driver found no GPU";
    case LW_NVML_SILENT:
        return "NVIDIA's driver did not answer in time";
    case LW_NVML_CRASHED:
        return "NVIDIA's library crashed, or the process that runs it was killed";
    case LW_NVML_NO_ROOM:
        return "memory, descriptors or threads ran out";
    case LW_NVML_CUT_OFF:
        return "the program closed Lapwing's descriptors";
    default:
        return "NVIDIA's driver gave an error";
    }
}
