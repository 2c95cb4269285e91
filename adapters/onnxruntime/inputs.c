#include "inputs.h"

#include "shapes.h"
#include "status.h"
#include "values.h"

#include "api/private.h"
#include "base/hash.h"

static bool read_tensor_type(struct input *input, const OrtTypeInfo *type)
{
    const OrtTensorTypeAndShapeInfo *tensor;
    ONNXTensorElementDataType onnx_type;
    size_t rank;
    if (!runtime_ok(ort->CastTypeInfoToTensorInfo(type, &tensor)) ||
        !runtime_ok(ort->GetTensorElementType(tensor, &onnx_type)) ||
        !runtime_ok(ort->GetDimensionsCount(tensor, &rank)))
        return false;
    input->element = element_find((int)onnx_type);
    if (!input->element)
        return STATUS_FAIL("input '%s' has ONNX element type %d, which bench cannot make",
                           input->name, (int)onnx_type);
    if (rank > CLI_MAX_RANK)
        return STATUS_FAIL("input '%s' has %zu dimensions, and the limit is %d", input->name, rank,
                           CLI_MAX_RANK);
    input->declared.rank = rank;
#if ORT_API_VERSION >= 24
    input->any_rank = ort_version >= 24 && !ort->TensorTypeAndShape_HasShape(tensor);
#endif
    return runtime_ok(ort->GetDimensions(tensor, input->declared.sizes, rank)) &&
           runtime_ok(ort->GetSymbolicDimensions(tensor, input->symbols, rank));
}

/* An optional tensor is supplied like any other. Any other optional is left out. */
static bool read_optional_type(struct input *input)
{
    const OrtOptionalTypeInfo *optional;
    OrtTypeInfo *contained;
    if (!runtime_ok(ort->CastTypeInfoToOptionalTypeInfo(input->type, &optional)) ||
        !runtime_ok(ort->GetOptionalContainedTypeInfo(optional, &contained)))
        return false;
    ort->ReleaseTypeInfo(input->type);
    input->type = contained;
    ONNXType kind;
    return runtime_ok(ort->GetOnnxTypeFromTypeInfo(contained, &kind)) &&
           (kind != ONNX_TYPE_TENSOR || read_tensor_type(input, contained));
}

static bool read_type(struct input *input)
{
    ONNXType kind;
    if (!runtime_ok(ort->GetOnnxTypeFromTypeInfo(input->type, &kind)))
        return false;
    if (kind == ONNX_TYPE_TENSOR)
        return read_tensor_type(input, input->type);
    if (kind == ONNX_TYPE_OPTIONAL)
        return read_optional_type(input);
    const char *what = kind == ONNX_TYPE_SEQUENCE       ? "a sequence"
                       : kind == ONNX_TYPE_MAP          ? "a map"
                       : kind == ONNX_TYPE_SPARSETENSOR ? "a sparse tensor"
                                                        : "of an opaque type";
    return STATUS_FAIL("input '%s' is %s, and bench can make only dense tensors: export the model "
                       "with tensor inputs",
                       input->name, what);
}

static bool read_declarations(struct inputs *inputs, const OrtSession *session,
                              OrtAllocator *allocator)
{
    size_t count;
    if (!runtime_ok(ort->SessionGetInputCount(session, &count)))
        return false;
    inputs->items = calloc(count + 1, sizeof *inputs->items);
    if (!inputs->items)
        return STATUS_FAIL("out of memory");
    for (size_t i = 0; i < count; i++) {
        struct input *input = &inputs->items[inputs->count++];
        char *name;
        if (!runtime_ok(ort->SessionGetInputName(session, i, allocator, &name)))
            return false;
        input->name = strdup(name);
        allocator->Free(allocator, name);
        if (!input->name)
            return STATUS_FAIL("out of memory");
        if (!runtime_ok(ort->SessionGetInputTypeInfo(session, i, &input->type)) ||
            !read_type(input))
            return false;
    }
    return true;
}

static struct input *find_input(const struct inputs *inputs, const struct cli_setting *setting)
{
    struct text known = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->items[i];
        if (!input->element)
            continue;
        if (strcmp(input->name, setting->name) == 0)
            return input;
        text_add(&known, "%s'%s'", known.length ? ", " : ", only ", input->name);
    }
    status_set_error("--%s: the model has no tensor input '%s'%s", setting->flag, setting->name,
                     known.bytes);
    return NULL;
}

static bool match_settings(const struct inputs *inputs, const struct cli_bench_options *options)
{
    for (size_t i = 0; i < options->setting_count; i++) {
        const struct cli_setting *setting = &options->settings[i];
        if (setting->kind != CLI_SETTING_SHAPE && setting->kind != CLI_SETTING_RANGE &&
            setting->kind != CLI_SETTING_INPUT)
            continue;
        struct input *input = find_input(inputs, setting);
        if (!input ||
            (setting->kind == CLI_SETTING_INPUT && !npy_open(&input->file, setting->value)))
            return false;
    }
    return true;
}

/* The binding keeps the tensor, or its copy on the provider's device. */
static bool bind_input(const struct input *input, uint64_t seed, OrtAllocator *allocator,
                       OrtIoBinding *binding)
{
    OrtValue *tensor;
    status_advise("try smaller inputs with --dim or --shape");
    if (!runtime_ok(ort->CreateTensorAsOrtValue(
            allocator, input->shape.sizes, input->shape.rank,
            (ONNXTensorElementDataType)input->element->onnx_type, &tensor)))
        return false;
    status_advise("");
    bool ok = values_fill(input, seed, tensor) &&
              runtime_ok(ort->BindInput(binding, input->name, tensor)) &&
              runtime_ok(ort->SynchronizeBoundInputs(binding));
    ort->ReleaseValue(tensor);
    return ok;
}

static void record_input(const struct input *input)
{
    struct text key = {0};
    struct text value = {0};
    text_add(&key, "input %s", input->name);
    if (input->element) {
        text_add(&value, "%s ", input->element->name);
        text_add_shape(&value, &input->shape);
        text_add(&value, ", ");
        values_describe(input, &value);
    } else {
        text_add(&value, "optional, left out");
    }
    lapwing_private_fact(key.bytes, value.bytes);
}

static void record_defaults(const struct inputs *inputs)
{
    if (!inputs->defaulted.length)
        return;
    struct text message = {0};
    text_add(&message, "Dynamic dimensions were set to 1: %s. For real sizes, give %s",
             inputs->defaulted.bytes, inputs->shape_flags.bytes);
    lapwing_private_warn("defaulted_dimensions", message.bytes);
}

bool inputs_bind(struct inputs *inputs, const OrtSession *session, OrtIoBinding *binding,
                 const struct cli_bench_options *options)
{
    OrtAllocator *allocator;
    if (!runtime_ok(ort->GetAllocatorWithDefaultOptions(&allocator)) ||
        !read_declarations(inputs, session, allocator) || !match_settings(inputs, options) ||
        !shapes_settle(inputs, options))
        return false;
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->items[i];
        if (input->element && !(values_choose(input, options) &&
                                bind_input(input, options->seed, allocator, binding)))
            return false;
        record_input(input);
    }
    record_defaults(inputs);
    return true;
}

uint64_t inputs_fingerprint(const struct inputs *inputs, uint64_t seed)
{
    uint64_t sum = 0;
    for (const struct input *input = inputs->items; input < inputs->items + inputs->count;
         input++) {
        if (!input->element)
            continue;
        bool is_random =
            !input->file.path && !input->counts_up && input->range.low != input->range.high;
        struct text text = {0};
        text_add_shape(&text, &input->shape);
        text_add(&text, is_random && input->element->kind == ELEMENT_REAL ? " real " : " ");
        values_describe(input, &text);
        sum += lw_hash_bytes(text.bytes, text.length,
                             lw_hash_text(input->name) + (is_random ? seed : 0));
    }
    return sum;
}

void inputs_free(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        npy_close(&inputs->items[i].file);
        ort->ReleaseTypeInfo(inputs->items[i].type);
        free(inputs->items[i].name);
    }
    free(inputs->items);
}
