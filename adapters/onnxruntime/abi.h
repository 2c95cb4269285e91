/* The part of ONNX Runtime's C interface that the adapter uses, declared here so that it builds
 * without the runtime. tests/onnxruntime/abi.c holds it to the runtime's own header. */
#ifndef LW_ONNXRUNTIME_ABI_H
#define LW_ONNXRUNTIME_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct OrtAllocator OrtAllocator;
typedef struct OrtCANNProviderOptions OrtCANNProviderOptions;
typedef struct OrtCUDAProviderOptionsV2 OrtCUDAProviderOptionsV2;
typedef struct OrtDnnlProviderOptions OrtDnnlProviderOptions;
typedef struct OrtEnv OrtEnv;
typedef struct OrtEpAssignedNode OrtEpAssignedNode;
typedef struct OrtEpAssignedSubgraph OrtEpAssignedSubgraph;
typedef struct OrtIoBinding OrtIoBinding;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtOptionalTypeInfo OrtOptionalTypeInfo;
typedef struct OrtROCMProviderOptions OrtROCMProviderOptions;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtSequenceTypeInfo OrtSequenceTypeInfo;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtStatus OrtStatus;
typedef struct OrtTensorRTProviderOptionsV2 OrtTensorRTProviderOptionsV2;
typedef struct OrtTensorTypeAndShapeInfo OrtTensorTypeAndShapeInfo;
typedef struct OrtTypeInfo OrtTypeInfo;
typedef struct OrtValue OrtValue;

/* Any of the runtime's enums that has no negative member. */
typedef unsigned lw_ort_enum;

enum {
    LW_ORT_INVALID_PROTOBUF = 7,
    LW_ORT_NOT_IMPLEMENTED = 9,

    LW_ORT_LOGGING_LEVEL_WARNING = 2,

    LW_ORT_DISABLE_ALL = 0,
    LW_ORT_ENABLE_BASIC = 1,
    LW_ORT_ENABLE_EXTENDED = 2,
    LW_ORT_ENABLE_ALL = 99,

    LW_ORT_SEQUENTIAL = 0,
    LW_ORT_PARALLEL = 1,

    LW_ORT_ARENA_ALLOCATOR = 1,
    LW_ORT_DEFAULT_MEMORY = 0,

    LW_ONNX_TYPE_TENSOR = 1,
    LW_ONNX_TYPE_SEQUENCE = 2,
    LW_ONNX_TYPE_MAP = 3,
    LW_ONNX_TYPE_SPARSETENSOR = 5,
    LW_ONNX_TYPE_OPTIONAL = 6,

    LW_ONNX_ELEMENT_UNDEFINED = 0,
    LW_ONNX_ELEMENT_UINT2 = 24,
    LW_ONNX_ELEMENT_INT2 = 25,
    LW_ONNX_ELEMENT_FLOAT8E8M0 = 26
};

typedef void (*lw_ort_logger)(void *context, lw_ort_enum severity, const char *category,
                              const char *log_id, const char *location, const char *message);

/* An exported function, such as OrtSessionOptionsAppendExecutionProvider_MIGraphX. */
typedef OrtStatus *(*lw_ort_append_on_device)(OrtSessionOptions *session, int device_id);

/* The API that has all of these calls. ROCM's options are from API 16, the calls from place 390
 * are from API 24, and the rest are in API 15. */
#define LW_ORT_API_VERSION 24

/* X(place in the runtime's table, result, name, parameters...). A release only appends to it. */
#define LW_ORT_CALLS(X)                                                                            \
    X(1, lw_ort_enum, GetErrorCode, const OrtStatus *)                                             \
    X(2, const char *, GetErrorMessage, const OrtStatus *)                                         \
    X(4, OrtStatus *, CreateEnvWithCustomLogger, lw_ort_logger, void *, lw_ort_enum, const char *, \
      OrtEnv **)                                                                                   \
    X(6, OrtStatus *, DisableTelemetryEvents, const OrtEnv *)                                      \
    X(7, OrtStatus *, CreateSession, const OrtEnv *, const char *, const OrtSessionOptions *,      \
      OrtSession **)                                                                               \
    X(8, OrtStatus *, CreateSessionFromArray, const OrtEnv *, const void *, size_t,                \
      const OrtSessionOptions *, OrtSession **)                                                    \
    X(9, OrtStatus *, Run, OrtSession *, const OrtRunOptions *, const char *const *,               \
      const OrtValue *const *, size_t, const char *const *, size_t, OrtValue **)                   \
    X(10, OrtStatus *, CreateSessionOptions, OrtSessionOptions **)                                 \
    X(13, OrtStatus *, SetSessionExecutionMode, OrtSessionOptions *, lw_ort_enum)                  \
    X(14, OrtStatus *, EnableProfiling, OrtSessionOptions *, const char *)                         \
    X(16, OrtStatus *, EnableMemPattern, OrtSessionOptions *)                                      \
    X(17, OrtStatus *, DisableMemPattern, OrtSessionOptions *)                                     \
    X(18, OrtStatus *, EnableCpuMemArena, OrtSessionOptions *)                                     \
    X(19, OrtStatus *, DisableCpuMemArena, OrtSessionOptions *)                                    \
    X(23, OrtStatus *, SetSessionGraphOptimizationLevel, OrtSessionOptions *, lw_ort_enum)         \
    X(24, OrtStatus *, SetIntraOpNumThreads, OrtSessionOptions *, int)                             \
    X(25, OrtStatus *, SetInterOpNumThreads, OrtSessionOptions *, int)                             \
    X(30, OrtStatus *, SessionGetInputCount, const OrtSession *, size_t *)                         \
    X(31, OrtStatus *, SessionGetOutputCount, const OrtSession *, size_t *)                        \
    X(33, OrtStatus *, SessionGetInputTypeInfo, const OrtSession *, size_t, OrtTypeInfo **)        \
    X(34, OrtStatus *, SessionGetOutputTypeInfo, const OrtSession *, size_t, OrtTypeInfo **)       \
    X(36, OrtStatus *, SessionGetInputName, const OrtSession *, size_t, OrtAllocator *, char **)   \
    X(37, OrtStatus *, SessionGetOutputName, const OrtSession *, size_t, OrtAllocator *, char **)  \
    X(39, OrtStatus *, CreateRunOptions, OrtRunOptions **)                                         \
    X(48, OrtStatus *, CreateTensorAsOrtValue, OrtAllocator *, const int64_t *, size_t,            \
      lw_ort_enum, OrtValue **)                                                                    \
    X(50, OrtStatus *, IsTensor, const OrtValue *, int *)                                          \
    X(51, OrtStatus *, GetTensorMutableData, OrtValue *, void **)                                  \
    X(55, OrtStatus *, CastTypeInfoToTensorInfo, const OrtTypeInfo *,                              \
      const OrtTensorTypeAndShapeInfo **)                                                          \
    X(56, OrtStatus *, GetOnnxTypeFromTypeInfo, const OrtTypeInfo *, lw_ort_enum *)                \
    X(60, OrtStatus *, GetTensorElementType, const OrtTensorTypeAndShapeInfo *, lw_ort_enum *)     \
    X(61, OrtStatus *, GetDimensionsCount, const OrtTensorTypeAndShapeInfo *, size_t *)            \
    X(62, OrtStatus *, GetDimensions, const OrtTensorTypeAndShapeInfo *, int64_t *, size_t)        \
    X(63, OrtStatus *, GetSymbolicDimensions, const OrtTensorTypeAndShapeInfo *, const char **,    \
      size_t)                                                                                      \
    X(65, OrtStatus *, GetTensorTypeAndShape, const OrtValue *, OrtTensorTypeAndShapeInfo **)      \
    X(67, OrtStatus *, GetValueType, const OrtValue *, lw_ort_enum *)                              \
    X(68, OrtStatus *, CreateMemoryInfo, const char *, int, int, int, OrtMemoryInfo **)            \
    X(69, OrtStatus *, CreateCpuMemoryInfo, int, int, OrtMemoryInfo **)                            \
    X(76, OrtStatus *, AllocatorFree, OrtAllocator *, void *)                                      \
    X(78, OrtStatus *, GetAllocatorWithDefaultOptions, OrtAllocator **)                            \
    X(80, OrtStatus *, GetValue, const OrtValue *, int, OrtAllocator *, OrtValue **)               \
    X(81, OrtStatus *, GetValueCount, const OrtValue *, size_t *)                                  \
    X(82, OrtStatus *, CreateValue, const OrtValue *const *, size_t, lw_ort_enum, OrtValue **)     \
    X(92, void, ReleaseEnv, OrtEnv *)                                                              \
    X(93, void, ReleaseStatus, OrtStatus *)                                                        \
    X(94, void, ReleaseMemoryInfo, OrtMemoryInfo *)                                                \
    X(95, void, ReleaseSession, OrtSession *)                                                      \
    X(96, void, ReleaseValue, OrtValue *)                                                          \
    X(97, void, ReleaseRunOptions, OrtRunOptions *)                                                \
    X(98, void, ReleaseTypeInfo, OrtTypeInfo *)                                                    \
    X(99, void, ReleaseTensorTypeAndShapeInfo, OrtTensorTypeAndShapeInfo *)                        \
    X(100, void, ReleaseSessionOptions, OrtSessionOptions *)                                       \
    X(104, OrtStatus *, CastTypeInfoToSequenceTypeInfo, const OrtTypeInfo *,                       \
      const OrtSequenceTypeInfo **)                                                                \
    X(107, OrtStatus *, GetSequenceElementType, const OrtSequenceTypeInfo *, OrtTypeInfo **)       \
    X(110, OrtStatus *, SessionEndProfiling, OrtSession *, OrtAllocator *, char **)                \
    X(125, OrtStatus *, GetAvailableProviders, char ***, int *)                                    \
    X(126, OrtStatus *, ReleaseAvailableProviders, char **, int)                                   \
    X(129, OrtStatus *, FillStringTensorElement, OrtValue *, const char *, size_t)                 \
    X(130, OrtStatus *, AddSessionConfigEntry, OrtSessionOptions *, const char *, const char *)    \
    X(133, OrtStatus *, RunWithBinding, OrtSession *, const OrtRunOptions *, const OrtIoBinding *) \
    X(134, OrtStatus *, CreateIoBinding, OrtSession *, OrtIoBinding **)                            \
    X(135, void, ReleaseIoBinding, OrtIoBinding *)                                                 \
    X(136, OrtStatus *, BindInput, OrtIoBinding *, const char *, const OrtValue *)                 \
    X(137, OrtStatus *, BindOutput, OrtIoBinding *, const char *, const OrtValue *)                \
    X(138, OrtStatus *, BindOutputToDevice, OrtIoBinding *, const char *, const OrtMemoryInfo *)   \
    X(140, OrtStatus *, GetBoundOutputValues, const OrtIoBinding *, OrtAllocator *, OrtValue ***,  \
      size_t *)                                                                                    \
    X(153, OrtStatus *, SessionOptionsAppendExecutionProvider_ROCM, OrtSessionOptions *,           \
      const OrtROCMProviderOptions *)                                                              \
    X(170, OrtStatus *, SessionOptionsAppendExecutionProvider_TensorRT_V2, OrtSessionOptions *,    \
      const OrtTensorRTProviderOptionsV2 *)                                                        \
    X(171, OrtStatus *, CreateTensorRTProviderOptions, OrtTensorRTProviderOptionsV2 **)            \
    X(172, OrtStatus *, UpdateTensorRTProviderOptions, OrtTensorRTProviderOptionsV2 *,             \
      const char *const *, const char *const *, size_t)                                            \
    X(174, void, ReleaseTensorRTProviderOptions, OrtTensorRTProviderOptionsV2 *)                   \
    X(192, OrtStatus *, HasValue, const OrtValue *, int *)                                         \
    X(202, OrtStatus *, SynchronizeBoundInputs, OrtIoBinding *)                                    \
    X(203, OrtStatus *, SynchronizeBoundOutputs, OrtIoBinding *)                                   \
    X(204, OrtStatus *, SessionOptionsAppendExecutionProvider_CUDA_V2, OrtSessionOptions *,        \
      const OrtCUDAProviderOptionsV2 *)                                                            \
    X(205, OrtStatus *, CreateCUDAProviderOptions, OrtCUDAProviderOptionsV2 **)                    \
    X(206, OrtStatus *, UpdateCUDAProviderOptions, OrtCUDAProviderOptionsV2 *,                     \
      const char *const *, const char *const *, size_t)                                            \
    X(208, void, ReleaseCUDAProviderOptions, OrtCUDAProviderOptionsV2 *)                           \
    X(216, OrtStatus *, SessionOptionsAppendExecutionProvider, OrtSessionOptions *, const char *,  \
      const char *const *, const char *const *, size_t)                                            \
    X(220, OrtStatus *, SessionOptionsAppendExecutionProvider_CANN, OrtSessionOptions *,           \
      const OrtCANNProviderOptions *)                                                              \
    X(221, OrtStatus *, CreateCANNProviderOptions, OrtCANNProviderOptions **)                      \
    X(222, OrtStatus *, UpdateCANNProviderOptions, OrtCANNProviderOptions *, const char *const *,  \
      const char *const *, size_t)                                                                 \
    X(224, void, ReleaseCANNProviderOptions, OrtCANNProviderOptions *)                             \
    X(228, OrtStatus *, RegisterCustomOpsLibrary_V2, OrtSessionOptions *, const char *)            \
    X(239, OrtStatus *, SessionOptionsAppendExecutionProvider_Dnnl, OrtSessionOptions *,           \
      const OrtDnnlProviderOptions *)                                                              \
    X(240, OrtStatus *, CreateDnnlProviderOptions, OrtDnnlProviderOptions **)                      \
    X(241, OrtStatus *, UpdateDnnlProviderOptions, OrtDnnlProviderOptions *, const char *const *,  \
      const char *const *, size_t)                                                                 \
    X(243, void, ReleaseDnnlProviderOptions, OrtDnnlProviderOptions *)                             \
    X(250, OrtStatus *, CastTypeInfoToOptionalTypeInfo, const OrtTypeInfo *,                       \
      const OrtOptionalTypeInfo **)                                                                \
    X(251, OrtStatus *, GetOptionalContainedTypeInfo, const OrtOptionalTypeInfo *, OrtTypeInfo **) \
    X(255, OrtStatus *, CreateROCMProviderOptions, OrtROCMProviderOptions **)                      \
    X(256, OrtStatus *, UpdateROCMProviderOptions, OrtROCMProviderOptions *, const char *const *,  \
      const char *const *, size_t)                                                                 \
    X(258, void, ReleaseROCMProviderOptions, OrtROCMProviderOptions *)                             \
    X(390, bool, TensorTypeAndShape_HasShape, const OrtTensorTypeAndShapeInfo *)                   \
    X(407, OrtStatus *, Session_GetEpGraphAssignmentInfo, const OrtSession *,                      \
      const OrtEpAssignedSubgraph *const **, size_t *)                                             \
    X(408, OrtStatus *, EpAssignedSubgraph_GetEpName, const OrtEpAssignedSubgraph *,               \
      const char **)                                                                               \
    X(409, OrtStatus *, EpAssignedSubgraph_GetNodes, const OrtEpAssignedSubgraph *,                \
      const OrtEpAssignedNode *const **, size_t *)                                                 \
    X(412, OrtStatus *, EpAssignedNode_GetOperatorType, const OrtEpAssignedNode *, const char **)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a member's name. */
#define LW_ORT_MEMBER(place, result, name, ...) \
    struct {                                    \
        void (*before_##name[place])(void);     \
        result (*name)(__VA_ARGS__);            \
    };
/* NOLINTEND(bugprone-macro-parentheses) */

union lw_ort_api {
    LW_ORT_CALLS(LW_ORT_MEMBER)
};

/* What the library's OrtGetApiBase returns. */
struct lw_ort_base {
    const union lw_ort_api *(*GetApi)(uint32_t version);
    const char *(*GetVersionString)(void);
};

#endif
