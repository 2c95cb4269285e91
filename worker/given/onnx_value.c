#include "worker/given/onnx_value.h"

#include "worker/status.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The fields of a TensorProto. */
enum {
    DIMS = 1,
    DATA_TYPE = 2,
    FLOAT_DATA = 4,
    INT32_DATA = 5,
    STRING_DATA = 6,
    INT64_DATA = 7,
    TENSOR_NAME = 8,
    RAW_DATA = 9,
    DOUBLE_DATA = 10,
    UINT64_DATA = 11,
    EXTERNAL_DATA = 13,
    FIELDS = 15
};

/* A SequenceProto and an OptionalProto share their fields, and the values of ITEM_KIND. */
enum {
    CONTAINER_NAME = 1,
    ITEM_KIND = 2,
    TENSOR_ITEM = 3,
    SEQUENCE_ITEM = 5,

    KIND_TENSOR = 1,
    KIND_SEQUENCE = 3
};

#define MOST_BYTES ((size_t)INT32_MAX) /* Of any protobuf message. */

/* The last of each field. One that is missing has the number 0. */
struct fields {
    struct protobuf_field last[FIELDS];
    bool is_whole;
};

static struct fields fields_of(struct protobuf message)
{
    struct fields fields = {0};
    for (struct protobuf_field field; protobuf_next(&message, &field);)
        if (field.number < FIELDS)
            fields.last[field.number] = field;
    fields.is_whole = message.size == 0;
    return fields;
}

static bool has(const struct fields *fields, unsigned number, enum protobuf_wire wire)
{
    return fields->last[number].number && fields->last[number].wire == wire;
}

/* Whether it has more than a container's name, kind and `item`. */
static bool has_other_than(const struct fields *fields, unsigned item)
{
    for (unsigned number = TENSOR_ITEM; number < FIELDS; number++)
        if (number != item && fields->last[number].number)
            return true;
    return has(fields, DIMS, PROTOBUF_VARINT);
}

static struct protobuf message_of(const struct onnx_value *value)
{
    return (struct protobuf){value->bytes, value->size};
}

static bool damaged(const char *path)
{
    return STATUS_FAIL("'%s' is a damaged .pb file, or is cut short", path);
}

static bool foreign(const char *path)
{
    return STATUS_FAIL("'%s' is not a .npy, .npz or .pb file: write one with numpy.save", path);
}

/* A stream of something else may have no end, so its type must show in the first part. */
bool onnx_value_open(struct onnx_value *value, FILE *stream, const char *path)
{
    *value = (struct onnx_value){.path = path};
    struct stat file;
    bool is_too_long = fstat(fileno(stream), &file) == 0 && (uint64_t)file.st_size > MOST_BYTES;
    for (size_t room = 1 << 16; !value->bytes || !feof(stream); room *= 2) {
        unsigned char *bytes = realloc(value->bytes, room);
        if (!bytes)
            return STATUS_FAIL("there is not enough memory to read '%s'", path);
        value->bytes = bytes;
        value->size += fread(bytes + value->size, 1, room - value->size, stream);
        if (ferror(stream))
            return STATUS_FAIL("cannot read '%s': %s", path, strerror(errno));
        struct fields fields = fields_of(message_of(value));
        if (!has(&fields, DATA_TYPE, PROTOBUF_VARINT))
            return value->size ? foreign(path) : STATUS_FAIL("'%s' is empty", path);
        if (is_too_long || value->size > MOST_BYTES)
            return STATUS_FAIL("'%s' is over 2 GiB, which no .pb file is", path);
    }
    return fields_of(message_of(value)).is_whole || damaged(path);
}

struct protobuf onnx_value_name(const struct onnx_value *value)
{
    struct fields fields = fields_of(message_of(value));
    unsigned number = has_other_than(&fields, TENSOR_ITEM) && has_other_than(&fields, SEQUENCE_ITEM)
                          ? TENSOR_NAME
                          : CONTAINER_NAME;
    return has(&fields, number, PROTOBUF_BYTES) ? fields.last[number].bytes : (struct protobuf){0};
}

/* An empty sequence of tensors has the same fields. */
bool onnx_value_is_absent(const struct onnx_value *value, bool is_sequence)
{
    struct fields fields = fields_of(message_of(value));
    return !has_other_than(&fields, 0) &&
           !(is_sequence && fields.last[ITEM_KIND].value == KIND_TENSOR);
}

/* The values of a repeated field, packed or not. */
struct repeated {
    struct protobuf message, packed;
    unsigned number;
    enum protobuf_wire wire;
    bool is_damaged;
};

/* A string is left in `packed`. */
static bool next_value(struct repeated *list, uint64_t *value)
{
    bool is_string = list->wire == PROTOBUF_BYTES;
    for (struct protobuf_field field; is_string || !list->packed.size;) {
        if (!protobuf_next(&list->message, &field))
            return false;
        if (field.number != list->number)
            continue;
        list->is_damaged = field.wire != list->wire && field.wire != PROTOBUF_BYTES;
        list->packed = field.bytes;
        if (is_string || list->is_damaged)
            return !list->is_damaged;
    }
    list->is_damaged = !protobuf_next_number(&list->packed, list->wire, value);
    return !list->is_damaged;
}

static struct repeated values_of(struct protobuf message, const struct element *element)
{
    struct repeated list = {.message = message, .number = INT32_DATA, .wire = PROTOBUF_VARINT};
    if (element->kind == ELEMENT_STRING) {
        list.number = STRING_DATA;
        list.wire = PROTOBUF_BYTES;
    } else if (element->bits >= 32 && element->kind == ELEMENT_REAL) {
        list.number = element->bits == 32 ? FLOAT_DATA : DOUBLE_DATA;
        list.wire = element->bits == 32 ? PROTOBUF_FIXED32 : PROTOBUF_FIXED64;
    } else if (element->bits >= 32 && element->lowest == 0) {
        list.number = UINT64_DATA;
    } else if (element->bits == 64) {
        list.number = INT64_DATA;
    }
    return list;
}

static bool read_shape(struct protobuf message, const char *path, struct tensor *tensor)
{
    struct repeated dims = {.message = message, .number = DIMS, .wire = PROTOBUF_VARINT};
    for (uint64_t size = 0; next_value(&dims, &size);) {
        if (tensor->shape.rank == WORKER_MAX_RANK)
            return STATUS_FAIL("'%s' has more than %d dimensions", path, WORKER_MAX_RANK);
        tensor->shape.sizes[tensor->shape.rank++] = (int64_t)size;
    }
    return dims.is_damaged ? damaged(path) : tensor_count(&tensor->shape, path, &tensor->count);
}

static bool refuse_count(const struct tensor *tensor, const char *path)
{
    return STATUS_FAIL("'%s' does not hold the %zu values that its shape needs", path,
                       tensor->count);
}

static bool read_raw(struct protobuf raw, const char *path, struct tensor *tensor)
{
    if (tensor->count / 8 > raw.size || element_bytes(tensor->element, tensor->count) != raw.size)
        return refuse_count(tensor, path);
    if (!tensor_allocate(tensor, path))
        return false;
    tensor_move_bytes(tensor->elements, (void *)raw.at, raw.size);
    return true;
}

static bool store_string(struct protobuf bytes, const char *path, char **string)
{
    if (memchr(bytes.at, 0, bytes.size))
        return STATUS_FAIL(
            "'%s' holds a string with a NUL in it, which the runtime cannot be given", path);
    *string = strndup((const char *)bytes.at, bytes.size);
    return *string || STATUS_FAIL("out of memory");
}

/* Each number holds an element's bits, or a byte of elements that are narrower. */
static bool read_listed(struct protobuf message, const char *path, struct tensor *tensor)
{
    const struct element *element = tensor->element;
    const struct element *unit = element->bits < 8 ? element_named("uint8") : element;
    struct repeated list = values_of(message, element), counted = list;
    size_t count = 0;
    uint64_t bits = 0;
    while (next_value(&counted, &bits))
        count++;
    if (counted.is_damaged)
        return damaged(path);
    if (tensor->count / 8 > count ||
        count != (unit == element ? tensor->count : element_bytes(element, tensor->count)))
        return refuse_count(tensor, path);
    if (!tensor_allocate(tensor, path))
        return false;
    for (size_t i = 0; next_value(&list, &bits); i++) {
        if (element->kind != ELEMENT_STRING)
            element_store_integer(unit, tensor->elements, i, bits);
        else if (!store_string(list.packed, path, (char **)tensor->elements + i))
            return false;
    }
    return true;
}

static bool add_tensor(struct protobuf message, const char *path, struct tensor_list *tensors)
{
    struct fields fields = fields_of(message);
    if (!fields.is_whole || !has(&fields, DATA_TYPE, PROTOBUF_VARINT))
        return damaged(path);
    if (fields.last[EXTERNAL_DATA].number)
        return STATUS_FAIL("'%s' keeps its values in another file: save it with them inside", path);
    struct tensor *tensor = tensor_list_add(tensors, path);
    if (!tensor)
        return false;
    tensor->element = element_of_onnx(fields.last[DATA_TYPE].value);
    if (!tensor->element)
        return STATUS_FAIL("'%s' has ONNX element type %" PRIu64 ", which bench cannot read", path,
                           fields.last[DATA_TYPE].value);
    if (!read_shape(message, path, tensor))
        return false;
    if (has(&fields, RAW_DATA, PROTOBUF_BYTES) && tensor->element->kind != ELEMENT_STRING)
        return read_raw(fields.last[RAW_DATA].bytes, path, tensor);
    return read_listed(message, path, tensor);
}

static bool add_sequence(struct protobuf message, const char *path, struct tensor_list *tensors)
{
    struct fields fields = fields_of(message);
    if (!fields.is_whole)
        return damaged(path);
    if (has_other_than(&fields, TENSOR_ITEM))
        return STATUS_FAIL("'%s' does not hold a sequence of tensors", path);
    struct repeated items = {.message = message, .number = TENSOR_ITEM, .wire = PROTOBUF_BYTES};
    for (uint64_t unused; next_value(&items, &unused);)
        if (!add_tensor(items.packed, path, tensors))
            return false;
    return !items.is_damaged || damaged(path);
}

bool onnx_value_load(const struct onnx_value *value, bool is_sequence, bool is_optional,
                     struct tensor_list *tensors)
{
    struct protobuf message = message_of(value);
    struct fields fields = fields_of(message);
    unsigned item = is_sequence ? SEQUENCE_ITEM : TENSOR_ITEM;
    size_t items = 0;
    struct repeated list = {.message = message, .number = item, .wire = PROTOBUF_BYTES};
    for (uint64_t unused; next_value(&list, &unused);)
        items++;
    if (is_optional && items == 1 && !has_other_than(&fields, item) &&
        fields.last[ITEM_KIND].value == (is_sequence ? KIND_SEQUENCE : KIND_TENSOR))
        message = list.packed;
    else if (!is_sequence && items)
        return STATUS_FAIL("'%s' holds a sequence or an optional, and the input is a tensor",
                           value->path);
    return (is_sequence ? add_sequence : add_tensor)(message, value->path, tensors);
}
