/* The yardstick for `lapwing bench`: two clock reads around the runtime's plain Run call, with no
 * code of Lapwing's. Prints the nanoseconds of each timed run, one to a line.
 *
 * Usage: bare_onnxruntime LIBRARY MODEL THREADS WARMUP RUNS LENGTH
 * Inputs must be float32 or int64. A dynamic first axis is 1, and any other is LENGTH. */
#include <onnxruntime_c_api.h>

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum {
    API_VERSION = 15,
    MAX_TENSORS = 8,
    MAX_RANK = 8
};

struct tensors {
    size_t count;
    char *names[MAX_TENSORS];
    OrtValue *values[MAX_TENSORS];
};

static const OrtApi *ort;
static OrtAllocator *allocator;
static OrtSession *session;
static struct tensors inputs, outputs;

static _Noreturn void die(const char *message)
{
    fprintf(stderr, "bare_onnxruntime: %s\n", message);
    exit(2);
}

static void check(const OrtStatus *status)
{
    if (status)
        die(ort->GetErrorMessage(status));
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void load(const char *library_path, const char *model, int threads)
{
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
    void *library = dlopen(library_path, RTLD_NOW);
    void *symbol = library ? dlsym(library, "OrtGetApiBase") : NULL;
    if (!symbol)
        die(dlerror());
    const OrtApiBase *(*get_base)(void);
    memcpy(&get_base, &symbol, sizeof get_base);
    ort = get_base()->GetApi(API_VERSION);
    if (!ort)
        die("the runtime is too old");

    OrtEnv *environment;
    OrtSessionOptions *options;
    check(ort->CreateEnv(ORT_LOGGING_LEVEL_ERROR, "bare", &environment));
    check(ort->DisableTelemetryEvents(environment));
    check(ort->CreateSessionOptions(&options));
    check(ort->SetIntraOpNumThreads(options, threads));
    check(ort->CreateSession(environment, model, options, &session));
    check(ort->GetAllocatorWithDefaultOptions(&allocator));
}

static OrtValue *make_input(size_t index, int64_t length)
{
    OrtTypeInfo *info;
    const OrtTensorTypeAndShapeInfo *declared;
    ONNXTensorElementDataType type;
    size_t rank;
    check(ort->SessionGetInputTypeInfo(session, index, &info));
    check(ort->CastTypeInfoToTensorInfo(info, &declared));
    check(ort->GetTensorElementType(declared, &type));
    check(ort->GetDimensionsCount(declared, &rank));
    bool is_float = type == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
    if (rank > MAX_RANK || (!is_float && type != ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64))
        die("an input has a type or rank that this loop cannot make");

    int64_t shape[MAX_RANK];
    int64_t count = 1;
    check(ort->GetDimensions(declared, shape, rank));
    for (size_t axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0)
            shape[axis] = axis == 0 ? 1 : length;
        count *= shape[axis];
    }
    ort->ReleaseTypeInfo(info);

    OrtValue *value;
    void *data;
    check(ort->CreateTensorAsOrtValue(allocator, shape, rank, type, &value));
    check(ort->GetTensorMutableData(value, &data));
    for (int64_t i = 0; i < count; i++) {
        if (is_float)
            ((float *)data)[i] = (float)(i % 97 + 1) / 97;
        else
            ((int64_t *)data)[i] = 1;
    }
    return value;
}

static void prepare(int64_t length)
{
    check(ort->SessionGetInputCount(session, &inputs.count));
    check(ort->SessionGetOutputCount(session, &outputs.count));
    if (inputs.count > MAX_TENSORS || outputs.count > MAX_TENSORS)
        die("the model has too many inputs or outputs");
    for (size_t i = 0; i < inputs.count; i++) {
        check(ort->SessionGetInputName(session, i, allocator, &inputs.names[i]));
        inputs.values[i] = make_input(i, length);
    }
    for (size_t i = 0; i < outputs.count; i++)
        check(ort->SessionGetOutputName(session, i, allocator, &outputs.names[i]));
}

static int64_t time_one_run(void)
{
    int64_t start = now_ns();
    OrtStatus *status = ort->Run(session, NULL, (const char *const *)inputs.names,
                                 (const OrtValue *const *)inputs.values, inputs.count,
                                 (const char *const *)outputs.names, outputs.count, outputs.values);
    int64_t elapsed = now_ns() - start;
    check(status);
    for (size_t i = 0; i < outputs.count; i++) {
        ort->ReleaseValue(outputs.values[i]);
        outputs.values[i] = NULL;
    }
    return elapsed;
}

int main(int argc, char **argv)
{
    if (argc != 7)
        die("usage: bare_onnxruntime LIBRARY MODEL THREADS WARMUP RUNS LENGTH");
    long warmup = strtol(argv[4], NULL, 10);
    long runs = strtol(argv[5], NULL, 10);
    load(argv[1], argv[2], (int)strtol(argv[3], NULL, 10));
    prepare(strtol(argv[6], NULL, 10));
    for (long run = -warmup; run < runs; run++) {
        int64_t elapsed = time_one_run();
        if (run >= 0)
            printf("%" PRId64 "\n", elapsed); /* Buffered until the end, when it is a pipe. */
    }
    return 0;
}
