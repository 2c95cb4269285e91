/* Holds the adapter's declarations to ONNX Runtime's own header. It only has to compile. */
#include "onnxruntime/abi.h"

#include <onnxruntime_c_api.h>

#include <assert.h>

#define TYPE_OF(holder, member) __typeof__(((holder *)0)->member)
#define SAME_PLACE(ours, theirs, member) \
    static_assert(offsetof(ours, member) == offsetof(theirs, member), #member)
#define SAME_MEMBER(ours, theirs, member)                                                       \
    SAME_PLACE(ours, theirs, member);                                                           \
    static_assert(__builtin_types_compatible_p(TYPE_OF(ours, member), TYPE_OF(theirs, member)), \
                  #member)
#define SAME_CALL(place, result, name, ...) SAME_MEMBER(union lw_ort_api, OrtApi, name);
#define SAME_AS(ours, theirs) static_assert((int)(ours) == (int)(theirs), #ours)
#define SAME(name) SAME_AS(LW_##name, name)

static_assert(LW_ORT_API_VERSION <= ORT_API_VERSION, "the header is too old to check every call");
LW_ORT_CALLS(SAME_CALL)
SAME_PLACE(struct lw_ort_base, OrtApiBase, GetApi);
SAME_MEMBER(struct lw_ort_base, OrtApiBase, GetVersionString);
static_assert(
    __builtin_types_compatible_p(lw_ort_append_on_device,
                                 __typeof__(&OrtSessionOptionsAppendExecutionProvider_MIGraphX)),
    "MIGraphX");

SAME(ORT_INVALID_PROTOBUF);
SAME(ORT_NOT_IMPLEMENTED);
SAME(ORT_LOGGING_LEVEL_WARNING);
SAME(ORT_DISABLE_ALL);
SAME(ORT_ENABLE_BASIC);
SAME(ORT_ENABLE_EXTENDED);
SAME(ORT_ENABLE_ALL);
SAME(ORT_SEQUENTIAL);
SAME(ORT_PARALLEL);
SAME_AS(LW_ORT_ARENA_ALLOCATOR, OrtArenaAllocator);
SAME_AS(LW_ORT_DEFAULT_MEMORY, OrtMemTypeDefault);
SAME(ONNX_TYPE_TENSOR);
SAME(ONNX_TYPE_SEQUENCE);
SAME(ONNX_TYPE_MAP);
SAME(ONNX_TYPE_SPARSETENSOR);
SAME(ONNX_TYPE_OPTIONAL);
SAME_AS(LW_ONNX_ELEMENT_UNDEFINED, ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED);
SAME_AS(LW_ONNX_ELEMENT_UINT2, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2);
SAME_AS(LW_ONNX_ELEMENT_INT2, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2);
