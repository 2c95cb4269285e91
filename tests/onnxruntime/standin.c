/* The real ONNX Runtime, made to list providers that it lacks. It prints each call that concerns
 * them, and runs the model on the CPU. It also stands in for the libraries that copy from a GPU.
 *
 *     STANDIN_REAL       the real library
 *     STANDIN_VERSION    the release to claim
 *     STANDIN_PROVIDERS  such as "Tensorrt CUDA"
 */
#include <onnxruntime_c_api.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define SAY(format, ...) fprintf(stderr, "call: " format "\n", __VA_ARGS__)

enum {
    TEXT_BYTES = 1024,
    MOST_PROVIDERS = 16
};

static const OrtApi *real;
static const OrtMemoryInfo *device_memory;
static char device_name[32];

static OrtStatus *list_providers(char ***names, int *count)
{
    static char texts[MOST_PROVIDERS][64];
    static char *list[MOST_PROVIDERS];
    *count = 0;
    for (const char *rest = getenv("STANDIN_PROVIDERS"); rest && *rest; rest += strspn(rest, " ")) {
        int length = (int)strcspn(rest, " ");
        snprintf(texts[*count], sizeof *texts, "%.*sExecutionProvider", length, rest);
        list[*count] = texts[*count];
        ++*count;
        rest += length;
    }
    *names = list;
    return NULL;
}

static OrtStatus *release_providers(char **names, int count)
{
    (void)names, (void)count;
    return NULL;
}

static void add_pairs(char *text, const char *const *keys, const char *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        snprintf(text + strlen(text), TEXT_BYTES - strlen(text), " %s=%s", keys[i], values[i]);
}

/* An options object is the text of its pairs. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names. */
#define DEFINE_PROVIDER(Provider, Options)                                                  \
    static OrtStatus *create_##Provider(Options **options)                                  \
    {                                                                                       \
        *options = calloc(1, TEXT_BYTES);                                                   \
        return NULL;                                                                        \
    }                                                                                       \
    static OrtStatus *update_##Provider(Options *options, const char *const *keys,          \
                                        const char *const *values, size_t count)            \
    {                                                                                       \
        add_pairs((char *)options, keys, values, count);                                    \
        return NULL;                                                                        \
    }                                                                                       \
    static OrtStatus *append_##Provider(OrtSessionOptions *session, const Options *options) \
    {                                                                                       \
        (void)session;                                                                      \
        SAY("append " #Provider "%s", (const char *)options);                               \
        return NULL;                                                                        \
    }                                                                                       \
    static void release_##Provider(Options *options)                                        \
    {                                                                                       \
        free(options);                                                                      \
    }
#define USE_PROVIDER(api, Provider, AppendCall)                    \
    (api).Create##Provider##ProviderOptions = create_##Provider;   \
    (api).Update##Provider##ProviderOptions = update_##Provider;   \
    (api).Release##Provider##ProviderOptions = release_##Provider; \
    (api).SessionOptionsAppendExecutionProvider_##AppendCall = append_##Provider
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_PROVIDER(CUDA, OrtCUDAProviderOptionsV2)
DEFINE_PROVIDER(TensorRT, OrtTensorRTProviderOptionsV2)
DEFINE_PROVIDER(ROCM, OrtROCMProviderOptions)
DEFINE_PROVIDER(CANN, OrtCANNProviderOptions)
DEFINE_PROVIDER(Dnnl, OrtDnnlProviderOptions)

static OrtStatus *append_by_name(OrtSessionOptions *session, const char *name,
                                 const char *const *keys, const char *const *values, size_t count)
{
    (void)session;
    char text[TEXT_BYTES] = "";
    add_pairs(text, keys, values, count);
    SAY("append by name %s%s", name, text);
    return NULL;
}

EXPORT OrtStatus *OrtSessionOptionsAppendExecutionProvider_MIGraphX(OrtSessionOptions *options,
                                                                    int device_id)
{
    (void)options;
    SAY("append MIGraphX on %d", device_id);
    return NULL;
}

static OrtStatus *add_entry(OrtSessionOptions *session, const char *key, const char *value)
{
    SAY("entry %s=%s", key, value);
    return real->AddSessionConfigEntry(session, key, value);
}

static OrtStatus *set_threads(OrtSessionOptions *session, int threads)
{
    const char *openmp = getenv("OMP_NUM_THREADS");
    SAY("threads %d, OpenMP %s", threads, openmp ? openmp : "unset");
    return real->SetIntraOpNumThreads(session, threads);
}

static OrtStatus *create_memory(const char *name, OrtAllocatorType type, int id, OrtMemType kind,
                                OrtMemoryInfo **memory)
{
    /* The real one must know the name. */
    OrtStatus *status = real->CreateMemoryInfo(name, type, id, kind, memory);
    if (status)
        return status;
    real->ReleaseMemoryInfo(*memory);
    snprintf(device_name, sizeof device_name, "%s %d", name, id);
    status = real->CreateCpuMemoryInfo(type, kind, memory);
    device_memory = *memory;
    return status;
}

static OrtStatus *bind_output(OrtIoBinding *binding, const char *name, const OrtMemoryInfo *memory)
{
    SAY("bind %s to %s", name, memory == device_memory ? device_name : "host");
    return real->BindOutputToDevice(binding, name, memory);
}

static OrtStatus *run(OrtSession *session, const OrtRunOptions *options,
                      const OrtIoBinding *binding)
{
    SAY("%s", "run");
    return real->RunWithBinding(session, options, binding);
}

static OrtStatus *wait_for_outputs(OrtIoBinding *binding)
{
    SAY("%s", "wait");
    return real->SynchronizeBoundOutputs(binding);
}

int cuMemcpyDtoH_v2(void *host, const void *device, size_t bytes);
int hipMemcpyDtoH(void *host, const void *device, size_t bytes);

EXPORT int cuMemcpyDtoH_v2(void *host, const void *device, size_t bytes)
{
    SAY("copy %zu from Cuda", bytes);
    memcpy(host, device, bytes);
    return 0;
}

EXPORT int hipMemcpyDtoH(void *host, const void *device, size_t bytes)
{
    SAY("copy %zu from Hip", bytes);
    memcpy(host, device, bytes);
    return 0;
}

static const OrtApi *get_api(uint32_t version)
{
    (void)version;
    void *symbol = dlsym(dlopen(getenv("STANDIN_REAL"), RTLD_NOW | RTLD_LOCAL), "OrtGetApiBase");
    const OrtApiBase *(*get_base)(void);
    memcpy(&get_base, &symbol, sizeof get_base);
    real = get_base()->GetApi(ORT_API_VERSION);
    static OrtApi api;
    api = *real;
    api.GetAvailableProviders = list_providers;
    api.ReleaseAvailableProviders = release_providers;
    USE_PROVIDER(api, CUDA, CUDA_V2);
    USE_PROVIDER(api, TensorRT, TensorRT_V2);
    USE_PROVIDER(api, ROCM, ROCM);
    USE_PROVIDER(api, CANN, CANN);
    USE_PROVIDER(api, Dnnl, Dnnl);
    api.SessionOptionsAppendExecutionProvider = append_by_name;
    api.AddSessionConfigEntry = add_entry;
    api.SetIntraOpNumThreads = set_threads;
    api.CreateMemoryInfo = create_memory;
    api.BindOutputToDevice = bind_output;
    api.RunWithBinding = run;
    api.SynchronizeBoundOutputs = wait_for_outputs;
    return &api;
}

static const char *get_version(void)
{
    return getenv("STANDIN_VERSION");
}

EXPORT const OrtApiBase *OrtGetApiBase(void)
{
    static const OrtApiBase base = {get_api, get_version};
    return &base;
}
