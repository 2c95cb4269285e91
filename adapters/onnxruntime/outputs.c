#include "outputs.h"

#include "status.h"

#include "api/private.h"
#include "base/hash.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

enum {
    CHUNK_ELEMENTS = 4096
};

/* The file holds a head, a description for each output, and then their elements. */
struct head {
    uint64_t inputs_fingerprint, count;
};

struct description {
    char name[sizeof((struct lw_output_record){0}).name];
    uint64_t name_hash;
    int onnx_type; /* 0 unless it is a tensor of numbers. */
    struct cli_shape shape;
    size_t count;
    off_t offset;
    const void *elements; /* In the process that made it. */
    bool is_matched;
};

struct outputs {
    struct head head;
    struct description *items;
};

static size_t bytes_of(const struct description *output, size_t count)
{
    return output->onnx_type ? (count * element_find(output->onnx_type)->bits + 7) / 8 : 0;
}

static bool describe_tensor(OrtValue *value, const OrtTensorTypeAndShapeInfo *info,
                            struct description *output)
{
    ONNXTensorElementDataType type;
    size_t rank;
    if (!runtime_ok(ort->GetTensorElementType(info, &type)) ||
        !runtime_ok(ort->GetDimensionsCount(info, &rank)))
        return false;
    const struct element *element = element_find((int)type);
    if (!element || element->kind == ELEMENT_STRING || rank > CLI_MAX_RANK)
        return true;
    output->onnx_type = element->onnx_type;
    output->shape.rank = rank;
    void *elements = NULL;
    bool ok = runtime_ok(ort->GetDimensions(info, output->shape.sizes, rank)) &&
              runtime_ok(ort->GetTensorShapeElementCount(info, &output->count)) &&
              runtime_ok(ort->GetTensorMutableData(value, &elements));
    output->elements = elements;
    return ok;
}

static bool describe(OrtValue *value, const char *name, struct description *output)
{
    snprintf(output->name, sizeof output->name, "%s", name);
    output->name_hash = lw_hash_text(name);
    int has_value = 0, is_tensor = 0;
    if (!runtime_ok(ort->HasValue(value, &has_value)) ||
        !runtime_ok(ort->IsTensor(value, &is_tensor)))
        return false;
    if (!has_value || !is_tensor)
        return true;
    OrtTensorTypeAndShapeInfo *info = NULL;
    bool ok = runtime_ok(ort->GetTensorTypeAndShape(value, &info)) &&
              describe_tensor(value, info, output);
    ort->ReleaseTensorTypeAndShapeInfo(info);
    return ok;
}

/* The elements stay the binding's, until the model is reset. */
static bool describe_all(const struct model *model, struct outputs *outputs)
{
    OrtAllocator *allocator;
    OrtValue **values = NULL;
    size_t count = 0;
    if (!runtime_ok(ort->GetAllocatorWithDefaultOptions(&allocator)) ||
        !runtime_ok(ort->GetBoundOutputValues(model->binding, allocator, &values, &count)))
        return false;
    outputs->head = (struct head){inputs_fingerprint(&model->inputs, model->options->seed), count};
    outputs->items = calloc(count + 1, sizeof *outputs->items);
    bool ok = outputs->items || STATUS_FAIL("out of memory");
    for (size_t i = 0; i < count; i++) {
        char *name = NULL;
        ok = ok && runtime_ok(ort->SessionGetOutputName(model->session, i, allocator, &name)) &&
             describe(values[i], name, &outputs->items[i]);
        allocator->Free(allocator, name);
        ort->ReleaseValue(values[i]);
    }
    allocator->Free(allocator, values);
    return ok;
}

static bool write_at(int file, const void *data, size_t bytes, off_t offset)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t more = pwrite(file, (const char *)data + done, bytes - done, offset + (off_t)done);
        if (more <= 0)
            return STATUS_FAIL("cannot keep the outputs for comparing: %s", strerror(errno));
        done += (size_t)more;
    }
    return true;
}

static bool read_at(int file, void *data, size_t bytes, off_t offset)
{
    return pread(file, data, bytes, offset) == (ssize_t)bytes ||
           STATUS_FAIL("cannot read the first candidate's outputs");
}

static bool save(struct outputs *own, int file)
{
    size_t list_bytes = own->head.count * sizeof *own->items;
    off_t offset = (off_t)(sizeof own->head + list_bytes);
    for (struct description *output = own->items; output < own->items + own->head.count; output++) {
        size_t bytes = bytes_of(output, output->count);
        output->offset = offset;
        if (!write_at(file, output->elements, bytes, offset))
            return false;
        offset += (off_t)bytes;
    }
    return write_at(file, &own->head, sizeof own->head, 0) &&
           write_at(file, own->items, list_bytes, sizeof own->head);
}

static void record_unknown(const char *name, const char *reason)
{
    struct lw_output_record record = {0};
    snprintf(record.name, sizeof record.name, "%s", name);
    snprintf(record.unknown, sizeof record.unknown, "%.199s", reason);
    lapwing_private_output(&record);
}

struct sums {
    long double largest, differences, magnitudes;
    uint64_t finite, different, nonfinite;
};

/* Two NaNs agree, as do two infinities of one sign. */
static void add_pair(struct sums *sums, long double base, long double own)
{
    bool differs = base != own && !(isnan(base) && isnan(own));
    sums->different += differs;
    if (!isfinite(base) || !isfinite(own)) {
        sums->nonfinite += differs;
        return;
    }
    long double difference = fabsl(own - base);
    sums->largest = difference > sums->largest ? difference : sums->largest;
    sums->differences += difference;
    sums->magnitudes += fabsl(base);
    sums->finite++;
}

static bool measure(const struct description *base, const struct description *own, int file)
{
    const struct element *base_type = element_find(base->onnx_type);
    const struct element *own_type = element_find(own->onnx_type);
    void *chunk = malloc(CHUNK_ELEMENTS * sizeof(uint64_t));
    bool ok = chunk || STATUS_FAIL("out of memory");
    struct sums sums = {0};
    for (size_t from = 0; ok && from < own->count; from += CHUNK_ELEMENTS) {
        size_t count = own->count - from < CHUNK_ELEMENTS ? own->count - from : CHUNK_ELEMENTS;
        ok =
            read_at(file, chunk, bytes_of(base, count), base->offset + (off_t)bytes_of(base, from));
        for (size_t i = 0; ok && i < count; i++)
            add_pair(&sums, element_load(base_type, chunk, i),
                     element_load(own_type, own->elements, from + i));
    }
    free(chunk);
    struct lw_output_record record = {
        .elements = own->count,
        .different = sums.different,
        .nonfinite = sums.nonfinite,
        .largest = sums.finite ? (double)sums.largest : NAN,
        .mean = sums.finite ? (double)(sums.differences / sums.finite) : NAN,
        .base_mean = sums.finite ? (double)(sums.magnitudes / sums.finite) : NAN};
    memcpy(record.name, own->name, sizeof record.name);
    if (ok)
        lapwing_private_output(&record);
    return ok;
}

/* Leaves the text empty if they can be compared. */
static void find_obstacle(const struct description *base, const struct description *own,
                          struct text *why)
{
    if (!base->onnx_type || !own->onnx_type) {
        text_add(why, "it is not a tensor of numbers in both");
    } else if (base->shape.rank != own->shape.rank ||
               memcmp(base->shape.sizes, own->shape.sizes,
                      own->shape.rank * sizeof *own->shape.sizes) != 0) {
        text_add(why, "its shape is ");
        text_add_shape(why, &own->shape);
        text_add(why, ", and the first candidate's is ");
        text_add_shape(why, &base->shape);
    }
}

/* A model's only output matches another's, whatever the two are called. */
static struct description *find_match(const struct outputs *bases, const struct outputs *own,
                                      const struct description *output)
{
    for (size_t i = 0; i < bases->head.count; i++)
        if (bases->items[i].name_hash == output->name_hash ||
            (bases->head.count == 1 && own->head.count == 1))
            return &bases->items[i];
    return NULL;
}

static bool compare_lists(const struct outputs *bases, const struct outputs *own, int file)
{
    for (size_t i = 0; i < own->head.count; i++) {
        const struct description *output = &own->items[i];
        struct description *base = find_match(bases, own, output);
        if (!base) {
            record_unknown(output->name, "the first candidate has no output of this name");
            continue;
        }
        base->is_matched = true;
        struct text why = {0};
        if (bases->head.inputs_fingerprint != own->head.inputs_fingerprint)
            text_add(&why, "the two have different inputs");
        else
            find_obstacle(base, output, &why);
        if (why.length)
            record_unknown(output->name, why.bytes);
        else if (!measure(base, output, file))
            return false;
    }
    for (size_t i = 0; i < bases->head.count; i++)
        if (!bases->items[i].is_matched)
            record_unknown(bases->items[i].name, "only the first candidate has this output");
    return true;
}

static bool compare(const struct outputs *own, int file)
{
    struct outputs bases;
    if (!read_at(file, &bases.head, sizeof bases.head, 0))
        return false;
    bases.items = calloc(bases.head.count + 1, sizeof *bases.items);
    bool ok =
        (bases.items || STATUS_FAIL("out of memory")) &&
        read_at(file, bases.items, bases.head.count * sizeof *bases.items, sizeof bases.head) &&
        compare_lists(&bases, own, file);
    free(bases.items);
    return ok;
}

bool outputs_share(const struct model *model, int file, bool is_first)
{
    struct outputs own = {0};
    bool ok = model_run(model) && describe_all(model, &own) &&
              (is_first ? save(&own, file) : compare(&own, file));
    free(own.items);
    return ok;
}
