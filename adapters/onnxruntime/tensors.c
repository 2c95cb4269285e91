#include "tensors.h"

#include "empty_sequence.h"

#include "worker/given/sequence.h"
#include "worker/inputs/values.h"
#include "worker/status.h"

#include <stdlib.h>

/* The runtime numbers its types as ONNX does, except for these. */
static const struct {
    lw_ort_enum number;
    const char *name;
} renumbered[] = {{LW_ONNX_ELEMENT_UINT2, "uint2"},
                  {LW_ONNX_ELEMENT_INT2, "int2"},
                  {LW_ONNX_ELEMENT_FLOAT8E8M0, "float8_e8m0fnu"}};

static const struct element *element_of(lw_ort_enum number)
{
    for (size_t i = 0; i < sizeof renumbered / sizeof *renumbered; i++)
        if (renumbered[i].number == number)
            return element_named(renumbered[i].name);
    return element_of_onnx(number);
}

static lw_ort_enum number_of(const struct element *element)
{
    for (size_t i = 0; i < sizeof renumbered / sizeof *renumbered; i++)
        if (element_named(renumbered[i].name) == element)
            return renumbered[i].number;
    return element->onnx_type;
}

struct tensor_type {
    lw_ort_enum number;            /* The runtime's. */
    const struct element *element; /* Null if the worker has no such type. */
    size_t rank;
    int64_t sizes[WORKER_MAX_RANK]; /* Unless the rank is higher. */
};

static bool read_tensor_type(const OrtTensorTypeAndShapeInfo *info, struct tensor_type *type)
{
    if (!ort_ok(ort->GetTensorElementType(info, &type->number)) ||
        !ort_ok(ort->GetDimensionsCount(info, &type->rank)))
        return false;
    type->element = element_of(type->number);
    return type->rank > WORKER_MAX_RANK ||
           ort_ok(ort->GetDimensions(info, type->sizes, type->rank));
}

static bool declare_tensor(struct input *input, const OrtTypeInfo *declared)
{
    const OrtTensorTypeAndShapeInfo *info;
    struct tensor_type type;
    if (!ort_ok(ort->CastTypeInfoToTensorInfo(declared, &info)) || !read_tensor_type(info, &type))
        return false;
    if (!type.element)
        return STATUS_FAIL("input '%s' has element type %d, which bench cannot make", input->name,
                           (int)type.number);
    input->may_be_any_rank = ort_version < 24 && type.rank == 0;
    input->any_rank = ort_version >= 24 && !ort->TensorTypeAndShape_HasShape(info);
    const char *symbols[WORKER_MAX_RANK] = {0};
    return (type.rank > WORKER_MAX_RANK ||
            ort_ok(ort->GetSymbolicDimensions(info, symbols, type.rank))) &&
           input_declare_tensor(input, type.element, type.rank, type.sizes, symbols);
}

static bool refuse_kind(const struct input *input, lw_ort_enum kind)
{
    const char *what = kind == LW_ONNX_TYPE_SEQUENCE       ? "a sequence"
                       : kind == LW_ONNX_TYPE_MAP          ? "a map"
                       : kind == LW_ONNX_TYPE_SPARSETENSOR ? "a sparse tensor"
                                                           : "of an opaque type";
    return STATUS_FAIL("input '%s' %s %s, and bench can make only dense tensors and sequences of "
                       "them: export the model with tensor inputs",
                       input->name, input->is_sequence ? "has items that are each" : "is", what);
}

/* An optional that cannot be made is left out. */
static bool declare_value(struct input *input, const OrtTypeInfo *declared)
{
    lw_ort_enum kind;
    if (!ort_ok(ort->GetOnnxTypeFromTypeInfo(declared, &kind)))
        return false;
    const OrtSequenceTypeInfo *sequence;
    OrtTypeInfo *item = NULL;
    input->is_sequence = kind == LW_ONNX_TYPE_SEQUENCE;
    bool ok =
        !input->is_sequence || (ort_ok(ort->CastTypeInfoToSequenceTypeInfo(declared, &sequence)) &&
                                ort_ok(ort->GetSequenceElementType(sequence, &item)) &&
                                ort_ok(ort->GetOnnxTypeFromTypeInfo(item, &kind)));
    ok = ok && (kind == LW_ONNX_TYPE_TENSOR ? declare_tensor(input, item ? item : declared)
                                            : input->is_optional || refuse_kind(input, kind));
    ort->ReleaseTypeInfo(item);
    return ok;
}

static bool declare(struct input *input, const OrtTypeInfo *declared)
{
    lw_ort_enum kind;
    if (!ort_ok(ort->GetOnnxTypeFromTypeInfo(declared, &kind)))
        return false;
    input->is_optional = kind == LW_ONNX_TYPE_OPTIONAL;
    if (!input->is_optional)
        return declare_value(input, declared);
    const OrtOptionalTypeInfo *optional;
    OrtTypeInfo *contained = NULL;
    bool ok = ort_ok(ort->CastTypeInfoToOptionalTypeInfo(declared, &optional)) &&
              ort_ok(ort->GetOptionalContainedTypeInfo(optional, &contained)) &&
              declare_value(input, contained);
    ort->ReleaseTypeInfo(contained);
    return ok;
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

static bool read_tensor(OrtValue *tensor, struct tensor_type *type, void **elements)
{
    OrtTensorTypeAndShapeInfo *info = NULL;
    bool ok = ort_ok(ort->GetTensorTypeAndShape(tensor, &info)) && read_tensor_type(info, type);
    ort->ReleaseTensorTypeAndShapeInfo(info);
    bool has_numbers = ok && type->element && type->element->kind != ELEMENT_STRING;
    return has_numbers ? ort_ok(ort->GetTensorMutableData(tensor, elements)) : ok;
}

/* Some releases, such as 1.24, report a renumbered type by their own number but make it by ONNX's.
 */
static lw_ort_enum number_to_make(OrtAllocator *allocator, const struct element *element)
{
    lw_ort_enum number = number_of(element);
    if (number == element->onnx_type)
        return number;
    OrtValue *probe = NULL;
    struct tensor_type type;
    void *elements;
    ort->ReleaseStatus(ort->CreateTensorAsOrtValue(allocator, &(int64_t){1}, 1, number, &probe));
    bool is_right = probe && read_tensor(probe, &type, &elements) && type.element == element;
    ort->ReleaseValue(probe);
    return is_right ? number : element->onnx_type;
}

static bool make_tensor(const struct input *input, OrtValue **tensor)
{
    OrtAllocator *allocator;
    status_advise("try smaller inputs with --dim or --shape");
    if (!ort_ok(ort->GetAllocatorWithDefaultOptions(&allocator)) ||
        !ort_ok(ort->CreateTensorAsOrtValue(allocator, input->shape.sizes, input->shape.rank,
                                            number_to_make(allocator, input->element), tensor)))
        return false;
    status_advise("");
    return fill(input, *tensor);
}

static bool make_sequence(const struct input *input, OrtValue **sequence)
{
    size_t length = sequence_length(input);
    if (!length)
        return empty_sequence_make(input->element, sequence);
    OrtValue **tensors = (OrtValue **)calloc(length, sizeof(OrtValue *));
    if (!tensors)
        return STATUS_FAIL("out of memory");
    bool ok = true;
    for (size_t i = 0; ok && i < length; i++) {
        struct input item = sequence_item(input, i);
        ok = make_tensor(&item, &tensors[i]);
    }
    ok = ok && ort_ok(ort->CreateValue((const OrtValue *const *)tensors, length,
                                       LW_ONNX_TYPE_SEQUENCE, sequence));
    for (size_t i = 0; i < length; i++)
        ort->ReleaseValue(tensors[i]);
    free((void *)tensors);
    return ok;
}

/* The binding keeps the value, or its copy on the provider's device. */
static bool bind_input(void *binding, const struct input *input)
{
    OrtValue *value = NULL;
    bool ok = (input->is_sequence ? make_sequence : make_tensor)(input, &value) &&
              ort_ok(ort->BindInput(binding, input->name, value)) &&
              ort_ok(ort->SynchronizeBoundInputs(binding));
    ort->ReleaseValue(value);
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

static bool append_items(struct outputs *outputs, const OrtValue *sequence)
{
    OrtAllocator *allocator;
    size_t length = 0;
    bool ok = ort_ok(ort->GetAllocatorWithDefaultOptions(&allocator)) &&
              ort_ok(ort->GetValueCount(sequence, &length));
    int is_tensor = 1;
    for (size_t i = 0; ok && is_tensor && i < length; i++) {
        OrtValue *item = NULL;
        struct tensor_type type;
        void *elements = NULL;
        ok = ort_ok(ort->GetValue(sequence, (int)i, allocator, &item)) &&
             ort_ok(ort->IsTensor(item, &is_tensor)) &&
             (!is_tensor ||
              (read_tensor(item, &type, &elements) &&
               outputs_append(outputs, type.element, type.rank, type.sizes, elements)));
        ort->ReleaseValue(item);
    }
    return ok;
}

static bool add_output(struct outputs *outputs, const char *name, OrtValue *value)
{
    int has_value = 0;
    lw_ort_enum kind = 0;
    if (!ort_ok(ort->HasValue(value, &has_value)) ||
        (has_value && !ort_ok(ort->GetValueType(value, &kind))))
        return false;
    if (kind != LW_ONNX_TYPE_TENSOR)
        return outputs_add(outputs, name, NULL, 0, NULL, NULL) &&
               (kind != LW_ONNX_TYPE_SEQUENCE || append_items(outputs, value));
    struct tensor_type type;
    void *elements = NULL;
    return read_tensor(value, &type, &elements) &&
           outputs_add(outputs, name, type.element, type.rank, type.sizes, elements);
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
