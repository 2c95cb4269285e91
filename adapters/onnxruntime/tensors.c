#include "tensors.h"

#include "worker/inputs/values.h"
#include "worker/status.h"

#include <string.h>

/* By TensorProto.DataType. */
static const char *const element_names[] = {[1] = "float32",        [2] = "uint8",
                                            [3] = "int8",           [4] = "uint16",
                                            [5] = "int16",          [6] = "int32",
                                            [7] = "int64",          [8] = "string",
                                            [9] = "bool",           [10] = "float16",
                                            [11] = "float64",       [12] = "uint32",
                                            [13] = "uint64",        [16] = "bfloat16",
                                            [17] = "float8_e4m3fn", [18] = "float8_e4m3fnuz",
                                            [19] = "float8_e5m2",   [20] = "float8_e5m2fnuz",
                                            [21] = "uint4",         [22] = "int4",
                                            [23] = "float4_e2m1fn"};

enum {
    ELEMENT_TYPES = sizeof element_names / sizeof *element_names
};

struct tensor_type {
    lw_ort_enum onnx_type;
    const struct element *element; /* Null if the worker has no such type. */
    size_t rank;
    int64_t sizes[WORKER_MAX_RANK]; /* Unless the rank is higher. */
};

static bool read_tensor_type(const OrtTensorTypeAndShapeInfo *info, struct tensor_type *type)
{
    if (!ort_ok(ort->GetTensorElementType(info, &type->onnx_type)) ||
        !ort_ok(ort->GetDimensionsCount(info, &type->rank)))
        return false;
    size_t number = (size_t)type->onnx_type;
    const char *name = number < ELEMENT_TYPES ? element_names[number] : NULL;
    type->element = name ? element_named(name) : NULL;
    return type->rank > WORKER_MAX_RANK ||
           ort_ok(ort->GetDimensions(info, type->sizes, type->rank));
}

static lw_ort_enum onnx_type_of(const struct element *element)
{
    for (size_t number = 0; number < ELEMENT_TYPES; number++)
        if (element_names[number] && strcmp(element_names[number], element->name) == 0)
            return (lw_ort_enum)number;
    return LW_ONNX_ELEMENT_UNDEFINED;
}

static bool declare_tensor(struct input *input, const OrtTypeInfo *declared)
{
    const OrtTensorTypeAndShapeInfo *info;
    struct tensor_type type;
    if (!ort_ok(ort->CastTypeInfoToTensorInfo(declared, &info)) || !read_tensor_type(info, &type))
        return false;
    if (!type.element)
        return STATUS_FAIL("input '%s' has ONNX element type %d, which bench cannot make",
                           input->name, (int)type.onnx_type);
    input->may_be_any_rank = ort_version < 24 && type.rank == 0;
    input->any_rank = ort_version >= 24 && !ort->TensorTypeAndShape_HasShape(info);
    const char *symbols[WORKER_MAX_RANK] = {0};
    return (type.rank > WORKER_MAX_RANK ||
            ort_ok(ort->GetSymbolicDimensions(info, symbols, type.rank))) &&
           input_declare_tensor(input, type.element, type.rank, type.sizes, symbols);
}

/* An optional tensor is supplied like any other. Any other optional is left out. */
static bool declare_optional(struct input *input, const OrtTypeInfo *declared)
{
    const OrtOptionalTypeInfo *optional;
    OrtTypeInfo *contained = NULL;
    lw_ort_enum kind;
    bool ok = ort_ok(ort->CastTypeInfoToOptionalTypeInfo(declared, &optional)) &&
              ort_ok(ort->GetOptionalContainedTypeInfo(optional, &contained)) &&
              ort_ok(ort->GetOnnxTypeFromTypeInfo(contained, &kind)) &&
              (kind != LW_ONNX_TYPE_TENSOR || declare_tensor(input, contained));
    ort->ReleaseTypeInfo(contained);
    return ok;
}

static bool declare(struct input *input, const OrtTypeInfo *declared)
{
    lw_ort_enum kind;
    if (!ort_ok(ort->GetOnnxTypeFromTypeInfo(declared, &kind)))
        return false;
    if (kind == LW_ONNX_TYPE_TENSOR)
        return declare_tensor(input, declared);
    if (kind == LW_ONNX_TYPE_OPTIONAL)
        return declare_optional(input, declared);
    const char *what = kind == LW_ONNX_TYPE_SEQUENCE       ? "a sequence"
                       : kind == LW_ONNX_TYPE_MAP          ? "a map"
                       : kind == LW_ONNX_TYPE_SPARSETENSOR ? "a sparse tensor"
                                                           : "of an opaque type";
    return STATUS_FAIL("input '%s' is %s, and bench can make only dense tensors: export the model "
                       "with tensor inputs",
                       input->name, what);
}

static bool add_input(const OrtSession *model, size_t index, OrtAllocator *allocator,
                      struct inputs *inputs)
{
    char *name;
    if (!ort_ok(ort->SessionGetInputName(model, index, allocator, &name)))
        return false;
    struct input *input = inputs_add(inputs, name);
    ort_free(allocator, name);
    OrtTypeInfo *declared = NULL;
    bool ok = input && ort_ok(ort->SessionGetInputTypeInfo(model, index, &declared)) &&
              declare(input, declared);
    ort->ReleaseTypeInfo(declared);
    return ok;
}

static bool set_string(void *tensor, size_t index, const char *string)
{
    return ort_ok(ort->FillStringTensorElement(tensor, string, index));
}

static bool fill(const struct input *input, OrtValue *tensor)
{
    if (input->element->kind == ELEMENT_STRING)
        return values_fill_strings(input, set_string, tensor);
    void *elements;
    return ort_ok(ort->GetTensorMutableData(tensor, &elements)) && values_fill(input, elements);
}

/* The binding keeps the tensor, or its copy on the provider's device. */
static bool bind_input(void *binding, const struct input *input)
{
    OrtAllocator *allocator;
    OrtValue *tensor;
    status_advise("try smaller inputs with --dim or --shape");
    if (!ort_ok(ort->GetAllocatorWithDefaultOptions(&allocator)) ||
        !ort_ok(ort->CreateTensorAsOrtValue(allocator, input->shape.sizes, input->shape.rank,
                                            onnx_type_of(input->element), &tensor)))
        return false;
    status_advise("");
    bool ok = fill(input, tensor) && ort_ok(ort->BindInput(binding, input->name, tensor)) &&
              ort_ok(ort->SynchronizeBoundInputs(binding));
    ort->ReleaseValue(tensor);
    return ok;
}

bool tensors_bind_inputs(const OrtSession *model, OrtIoBinding *binding, struct inputs *inputs)
{
    OrtAllocator *allocator;
    size_t count = 0;
    bool ok = ort_ok(ort->GetAllocatorWithDefaultOptions(&allocator)) &&
              ort_ok(ort->SessionGetInputCount(model, &count));
    for (size_t i = 0; ok && i < count; i++)
        ok = add_input(model, i, allocator, inputs);
    return ok && inputs_make(inputs, bind_input, binding);
}

static bool add_output(struct outputs *outputs, const char *name, OrtValue *value)
{
    int has_value = 0, is_tensor = 0;
    if (!ort_ok(ort->HasValue(value, &has_value)) || !ort_ok(ort->IsTensor(value, &is_tensor)))
        return false;
    if (!has_value || !is_tensor)
        return outputs_add(outputs, name, NULL, 0, NULL, NULL);
    OrtTensorTypeAndShapeInfo *info = NULL;
    struct tensor_type type;
    bool ok = ort_ok(ort->GetTensorTypeAndShape(value, &info)) && read_tensor_type(info, &type);
    ort->ReleaseTensorTypeAndShapeInfo(info);
    void *elements = NULL;
    if (ok && type.element && type.element->kind != ELEMENT_STRING)
        ok = ort_ok(ort->GetTensorMutableData(value, &elements));
    return ok && outputs_add(outputs, name, type.element, type.rank, type.sizes, elements);
}

bool tensors_list_outputs(const OrtSession *model, const OrtIoBinding *binding,
                          struct outputs *outputs)
{
    OrtAllocator *allocator;
    OrtValue **values = NULL;
    size_t count = 0;
    if (!ort_ok(ort->GetAllocatorWithDefaultOptions(&allocator)) ||
        !ort_ok(ort->GetBoundOutputValues(binding, allocator, &values, &count)))
        return false;
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        char *name = NULL;
        ok = ok && ort_ok(ort->SessionGetOutputName(model, i, allocator, &name)) &&
             add_output(outputs, name, values[i]);
        ort_free(allocator, name);
        ort->ReleaseValue(values[i]);
    }
    ort_free(allocator, values);
    return ok;
}
