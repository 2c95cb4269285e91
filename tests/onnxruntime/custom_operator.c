/* A library with one operator, Times in DOMAIN, which multiplies a vector of floats by FACTOR. */
#include <onnxruntime_c_api.h>

#include <stdlib.h>

enum {
    API_VERSION = 15
};

static const OrtApi *ort;

static void check(const OrtStatus *status)
{
    if (status)
        abort();
}

static void compute(void *kernel, OrtKernelContext *context)
{
    (void)kernel;
    const OrtValue *input;
    OrtValue *output;
    OrtTensorTypeAndShapeInfo *shape;
    int64_t length;
    float *from, *to;
    check(ort->KernelContext_GetInput(context, 0, &input));
    check(ort->GetTensorTypeAndShape(input, &shape));
    check(ort->GetDimensions(shape, &length, 1));
    ort->ReleaseTensorTypeAndShapeInfo(shape);
    check(ort->KernelContext_GetOutput(context, 0, &length, 1, &output));
    check(ort->GetTensorMutableData((OrtValue *)input, (void **)&from));
    check(ort->GetTensorMutableData(output, (void **)&to));
    for (int64_t i = 0; i < length; i++)
        to[i] = from[i] * FACTOR;
}

static void *create_kernel(const OrtCustomOp *op, const OrtApi *api, const OrtKernelInfo *info)
{
    (void)op, (void)api, (void)info;
    return NULL;
}

static const char *name(const OrtCustomOp *op)
{
    (void)op;
    return "Times";
}

static const char *any_provider(const OrtCustomOp *op)
{
    (void)op;
    return NULL;
}

static size_t one(const OrtCustomOp *op)
{
    (void)op;
    return 1;
}

static ONNXTensorElementDataType floats(const OrtCustomOp *op, size_t index)
{
    (void)op, (void)index;
    return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
}

static OrtCustomOpInputOutputCharacteristic required(const OrtCustomOp *op, size_t index)
{
    (void)op, (void)index;
    return INPUT_OUTPUT_REQUIRED;
}

static OrtMemType usual_memory(const OrtCustomOp *op, size_t index)
{
    (void)op, (void)index;
    return OrtMemTypeDefault;
}

OrtStatus *RegisterCustomOps(OrtSessionOptions *options, const OrtApiBase *base);

__attribute__((visibility("default"))) OrtStatus *RegisterCustomOps(OrtSessionOptions *options,
                                                                    const OrtApiBase *base)
{
    static const OrtCustomOp times = {.version = API_VERSION,
                                      .GetInputCharacteristic = required,
                                      .GetOutputCharacteristic = required,
                                      .GetInputMemoryType = usual_memory,
                                      .CreateKernel = create_kernel,
                                      .GetName = name,
                                      .GetExecutionProviderType = any_provider,
                                      .GetInputType = floats,
                                      .GetInputTypeCount = one,
                                      .GetOutputType = floats,
                                      .GetOutputTypeCount = one,
                                      .KernelCompute = compute,
                                      .KernelDestroy = free};
    static OrtCustomOpDomain *domain;
    ort = base->GetApi(API_VERSION);
    check(ort->CreateCustomOpDomain(DOMAIN, &domain));
    check(ort->CustomOpDomain_Add(domain, &times));
    return ort->AddCustomOpDomain(options, domain);
}
