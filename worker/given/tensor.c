#include "worker/given/tensor.h"

#include "worker/status.h"
#include "worker/text.h"

#include "base/array.h"
#include "base/hash.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CHUNK = 1 << 20
};

struct tensor *tensor_list_add(struct tensor_list *list, const char *source)
{
    if (list->count == TENSOR_LIST_LIMIT) {
        status_set_error("'%s' holds more than %d tensors", source, TENSOR_LIST_LIMIT);
        return NULL;
    }
    struct tensor *tensor = LW_PUSH(list->items, list->count);
    if (!tensor)
        status_set_error("out of memory");
    return tensor;
}

void tensor_list_free(struct tensor_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct tensor *tensor = &list->items[i];
        bool has_strings = tensor->elements && tensor->element->kind == ELEMENT_STRING;
        for (size_t at = 0; has_strings && at < tensor->count; at++)
            free(((char **)tensor->elements)[at]);
        free(tensor->elements);
    }
    free(list->items);
    *list = (struct tensor_list){0};
}

bool tensor_count(const struct worker_shape *shape, const char *source, size_t *count)
{
    *count = 1;
    for (size_t axis = 0; axis < shape->rank; axis++) {
        if (shape->sizes[axis] < 0)
            return STATUS_FAIL("'%s' has a dimension of negative size", source);
        if (__builtin_mul_overflow(*count, shape->sizes[axis], count))
            return STATUS_FAIL("'%s' claims a shape too large for any file", source);
    }
    return true;
}

bool tensor_check_memory(double bytes, const char *source)
{
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return bytes <= memory || STATUS_FAIL("'%s' needs %.4g GiB, and this machine has %.4g GiB",
                                          source, bytes / 0x1p30, memory / 0x1p30);
}

bool tensor_allocate(struct tensor *tensor, const char *source)
{
    const struct element *element = tensor->element;
    if (!tensor_check_memory((double)tensor->count * element->bits / 8, source))
        return false;
    size_t bytes = element->kind == ELEMENT_STRING ? tensor->count * sizeof(char *)
                                                   : element_bytes(element, tensor->count);
    tensor->elements = calloc(bytes + 1, 1);
    return tensor->elements || STATUS_FAIL("there is not enough memory to read '%s'", source);
}

static void release_pages(char *start, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = -(uintptr_t)start % page;
    if (bytes >= lead + page)
        madvise(start + lead, (bytes - lead) / page * page, MADV_DONTNEED);
}

void tensor_move_bytes(void *to, void *from, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += CHUNK) {
        size_t part = bytes - done < CHUNK ? bytes - done : CHUNK;
        memcpy((char *)to + done, (char *)from + done, part);
        if (bytes > CHUNK)
            release_pages((char *)from + done, part);
    }
}

static void add_index(struct text *text, const struct tensor *tensor, size_t index)
{
    size_t stride = tensor->count;
    for (size_t axis = 0; axis < tensor->shape.rank; axis++) {
        stride /= (size_t)tensor->shape.sizes[axis];
        text_add(text, "%s%zu", axis ? ", " : " at [", index / stride);
        index %= stride;
    }
    text_add(text, "%s", tensor->shape.rank ? "]" : "");
}

static bool refuse_value(const struct tensor *tensor, size_t index, const struct element *element,
                         const char *input, const char *source)
{
    long double value = element_load(tensor->element, tensor->elements, index);
    struct text place = {0};
    add_index(&place, tensor, index);
    int digits = value == floorl(value) && fabsl(value) <= 0x1p64L ? 20
                 : tensor->element->bits > 32                      ? 16
                                                                   : 8;
    return STATUS_FAIL("input '%s' is %s, which cannot hold the value %.*Lg that %s gives%s", input,
                       element->name, digits, value, source, place.bytes);
}

bool tensor_convert(struct tensor *tensor, const struct element *element, const char *input,
                    const char *source)
{
    const struct element *held = tensor->element;
    if (held == element)
        return true;
    if (held->kind == ELEMENT_STRING || element->kind == ELEMENT_STRING)
        return STATUS_FAIL("input '%s' is %s, but %s gives %s", input, element->name, source,
                           held->kind == ELEMENT_STRING ? "strings" : "numbers");
    struct tensor converted = {element, tensor->shape, tensor->count, NULL};
    if (!tensor_allocate(&converted, source))
        return false;
    for (size_t i = 0; i < tensor->count; i++) {
        if (!element_store(element, converted.elements, i,
                           element_load(held, tensor->elements, i))) {
            free(converted.elements);
            return refuse_value(tensor, i, element, input, source);
        }
        if ((i + 1) % CHUNK == 0)
            release_pages((char *)tensor->elements + element_bytes(held, i + 1 - CHUNK),
                          element_bytes(held, CHUNK));
    }
    free(tensor->elements);
    *tensor = converted;
    return true;
}

static uint64_t hash_number(long double value, bool is_real, uint64_t seed)
{
    /* A 64-bit integer needs both parts. Adding 0 drops the sign of a zero. */
    double parts[2] = {isnan(value) ? NAN : (double)value + 0, 0};
    if (is_real && fabs(parts[0]) >= FLT_MIN && fabs(parts[0]) <= FLT_MAX)
        parts[0] = (float)parts[0];
    else if (!is_real)
        parts[1] = (double)(value - parts[0]) + 0;
    return lw_hash_bytes(parts, sizeof parts, seed);
}

uint64_t tensor_hash(const struct tensor *tensor, bool is_for_reals, uint64_t seed)
{
    const struct worker_shape *shape = &tensor->shape;
    uint64_t hash = lw_hash_bytes(shape->sizes, shape->rank * sizeof *shape->sizes, seed);
    for (size_t i = 0; i < tensor->count; i++) {
        if (tensor->element->kind == ELEMENT_STRING)
            hash = lw_hash_mix(hash) + lw_hash_text(((char **)tensor->elements)[i]);
        else
            hash =
                hash_number(element_load(tensor->element, tensor->elements, i), is_for_reals, hash);
    }
    return hash;
}
