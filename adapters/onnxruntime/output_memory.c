#include "output_memory.h"

#include "worker/status.h"

#include "api/private.h"
#include "text/typed.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* By TensorProto.DataType. 0 for strings and packed types, which go to the host. */
static size_t type_bytes(lw_ort_enum type)
{
    static const unsigned char bytes[] = {0, 4, 1, 1, 2,  2, 4, 8, 0, 1, 2,
                                          8, 4, 8, 8, 16, 2, 1, 1, 1, 1};
    return type < sizeof bytes ? bytes[type] : 0;
}

static bool find_if_on_device(const struct output_memory *memory, size_t index, bool *is_on_device)
{
    OrtTypeInfo *declared = NULL;
    const OrtTensorTypeAndShapeInfo *tensor;
    lw_ort_enum kind, type = LW_ONNX_ELEMENT_UNDEFINED;
    bool ok = !memory->device ||
              (ort_ok(ort->SessionGetOutputTypeInfo(memory->model, index, &declared)) &&
               ort_ok(ort->GetOnnxTypeFromTypeInfo(declared, &kind)) &&
               (kind != LW_ONNX_TYPE_TENSOR ||
                (ort_ok(ort->CastTypeInfoToTensorInfo(declared, &tensor)) &&
                 ort_ok(ort->GetTensorElementType(tensor, &type)))));
    ort->ReleaseTypeInfo(declared);
    *is_on_device = type_bytes(type) != 0;
    return ok;
}

/* Binding an output again frees the last run's, which the runtime would otherwise reuse even where
 * its shape has changed. */
static bool bind_all(const struct output_memory *memory)
{
    OrtAllocator *allocator;
    size_t count = 0;
    bool ok = ort_ok(ort->GetAllocatorWithDefaultOptions(&allocator)) &&
              ort_ok(ort->SessionGetOutputCount(memory->model, &count));
    for (size_t i = 0; ok && i < count; i++) {
        char *name;
        bool is_on_device;
        if (!find_if_on_device(memory, i, &is_on_device) ||
            !ort_ok(ort->SessionGetOutputName(memory->model, i, allocator, &name)))
            return false;
        ok = ort_ok(ort->BindOutputToDevice(memory->binding, name,
                                            is_on_device ? memory->device : memory->host));
        ort_free(allocator, name);
    }
    return ok;
}

static bool captures_graph(const struct worker_settings *settings)
{
    static const char *const keys[] = {"enable_cuda_graph", "trt_cuda_graph_enable",
                                       "nv_cuda_graph_enable", "enable_hip_graph"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (provider_option_is_on(settings, keys[i]))
            return true;
    return false;
}

static bool create_device_memory(struct output_memory *memory,
                                 const struct worker_settings *settings)
{
    const char *device_id = provider_option(settings, "device_id", "0");
    uint64_t device;
    if (!lw_parse_whole(device_id, &device) || device > INT_MAX)
        return STATUS_FAIL("--provider-option device_id takes a whole number, not '%s'", device_id);
    memory->is_fixed = captures_graph(settings);
    return ort_ok(ort->CreateMemoryInfo(provider_is_nvidia(memory->provider) ? "Cuda" : "Hip",
                                        LW_ORT_ARENA_ALLOCATOR, (int)device, LW_ORT_DEFAULT_MEMORY,
                                        &memory->device));
}

bool output_memory_create(struct output_memory *memory, const OrtSession *model,
                          OrtIoBinding *binding, const struct worker_settings *settings)
{
    enum provider provider = provider_named(settings->provider);
    *memory = (struct output_memory){.model = model, .binding = binding, .provider = provider};
    bool stay = provider_is_nvidia(provider) || provider_is_amd(provider);
    if (!provider_is_on_cpu(settings))
        lapwing_private_fact("timed copies",
                             stay ? "none: inputs and outputs stay on the device"
                                  : "outputs to the host, and any inputs that the provider copies");
    return ort_ok(ort->CreateCpuMemoryInfo(LW_ORT_ARENA_ALLOCATOR, LW_ORT_DEFAULT_MEMORY,
                                           &memory->host)) &&
           (!stay || create_device_memory(memory, settings)) && bind_all(memory);
}

void output_memory_release(struct output_memory *memory)
{
    ort->ReleaseMemoryInfo(memory->device);
    ort->ReleaseMemoryInfo(memory->host);
}

bool output_memory_wait(const struct output_memory *memory)
{
    return !memory->device || ort_ok(ort->SynchronizeBoundOutputs(memory->binding));
}

bool output_memory_reset(const struct output_memory *memory)
{
    return memory->is_fixed || bind_all(memory);
}

/* The runtime's C interface cannot copy from a built-in provider's device, and one more run would
 * only replay a captured graph. The provider has loaded the library that can. */
static bool copy_to_host(enum provider provider, void *host, void *device, size_t bytes)
{
    const char *file = provider == PROVIDER_ROCM       ? "libonnxruntime_providers_rocm.so"
                       : provider == PROVIDER_MIGRAPHX ? "libonnxruntime_providers_migraphx.so"
                                                       : "libcuda.so.1";
    const char *name = provider_is_amd(provider) ? "hipMemcpyDtoH" : "cuMemcpyDtoH_v2";
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, name) : NULL;
    if (!symbol)
        return STATUS_FAIL("cannot copy the outputs from the device: %s", dlerror());
    int (*copy)(void *host, void *device, size_t bytes);
    memcpy(&copy, &symbol, sizeof copy);
    int error = copy(host, device, bytes);
    return !error ||
           STATUS_FAIL("cannot copy the outputs from the device: %s gave error %d", name, error);
}

/* Makes a tensor on the host of the same type and shape. */
static bool create_like(const OrtValue *value, OrtAllocator *allocator, OrtValue **like,
                        size_t *bytes)
{
    OrtTensorTypeAndShapeInfo *info = NULL;
    lw_ort_enum type = LW_ONNX_ELEMENT_UNDEFINED;
    size_t rank = 0;
    bool ok = ort_ok(ort->GetTensorTypeAndShape(value, &info)) &&
              ort_ok(ort->GetTensorElementType(info, &type)) &&
              ort_ok(ort->GetDimensionsCount(info, &rank));
    int64_t *sizes = calloc(rank + 1, sizeof *sizes);
    ok = ok && (sizes || STATUS_FAIL("out of memory")) &&
         ort_ok(ort->GetDimensions(info, sizes, rank)) &&
         ort_ok(ort->CreateTensorAsOrtValue(allocator, sizes, rank, type, like));
    *bytes = type_bytes(type);
    for (size_t axis = 0; ok && axis < rank; axis++)
        *bytes *= (size_t)sizes[axis];
    free(sizes);
    ort->ReleaseTensorTypeAndShapeInfo(info);
    return ok;
}

static bool fetch_one(const struct output_memory *memory, size_t index, OrtValue *value,
                      OrtAllocator *allocator)
{
    OrtValue *copy = NULL;
    size_t bytes;
    void *host, *device;
    char *name = NULL;
    bool ok = create_like(value, allocator, &copy, &bytes) &&
              ort_ok(ort->GetTensorMutableData(copy, &host)) &&
              ort_ok(ort->GetTensorMutableData(value, &device)) &&
              (!bytes || copy_to_host(memory->provider, host, device, bytes)) &&
              ort_ok(ort->SessionGetOutputName(memory->model, index, allocator, &name)) &&
              ort_ok(ort->BindOutput(memory->binding, name, copy));
    ort_free(allocator, name);
    ort->ReleaseValue(copy);
    return ok;
}

bool output_memory_fetch(const struct output_memory *memory)
{
    if (!memory->device)
        return true;
    OrtAllocator *allocator;
    OrtValue **values = NULL;
    size_t count = 0;
    if (!ort_ok(ort->GetAllocatorWithDefaultOptions(&allocator)) ||
        !ort_ok(ort->GetBoundOutputValues(memory->binding, allocator, &values, &count)))
        return false;
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        bool is_on_device;
        ok = ok && find_if_on_device(memory, i, &is_on_device) &&
             (!is_on_device || fetch_one(memory, i, values[i], allocator));
        ort->ReleaseValue(values[i]);
    }
    ort_free(allocator, values);
    return ok;
}
