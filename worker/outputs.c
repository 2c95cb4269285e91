#include "worker/outputs.h"

#include "worker/shared_file.h"
#include "worker/status.h"
#include "worker/text.h"

#include "api/private.h"
#include "base/array.h"
#include "base/hash.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_ELEMENTS = 4096
};

/* The file holds a struct outputs, one of these for each output, and then their elements. */
struct output {
    char name[sizeof((struct lw_output_record){0}).name];
    uint64_t name_hash;
    char type[24]; /* Its element's name. Empty unless it is a tensor of numbers. */
    struct worker_shape shape;
    size_t count;
    off_t offset;
    const void *elements; /* In the process that made it. */
    void *copy;           /* A sequence owns its elements. */
    uint64_t layout;      /* A hash of the shapes in a sequence, or else 0. */
    bool is_matched;
};

static size_t bytes_of(const struct output *output, size_t count)
{
    return *output->type ? element_bytes(element_named(output->type), count) : 0;
}

bool outputs_add(struct outputs *outputs, const char *name, const struct element *element,
                 size_t rank, const int64_t *sizes, const void *elements)
{
    struct output *output = LW_PUSH(outputs->items, outputs->count);
    if (!output)
        return STATUS_FAIL("out of memory");
    snprintf(output->name, sizeof output->name, "%s", name);
    output->name_hash = lw_hash_text(name);
    if (!element || element->kind == ELEMENT_STRING || rank > WORKER_MAX_RANK)
        return true;
    snprintf(output->type, sizeof output->type, "%s", element->name);
    output->elements = elements;
    output->shape.rank = rank;
    output->count = 1;
    for (size_t axis = 0; axis < rank; axis++) {
        output->shape.sizes[axis] = sizes[axis];
        output->count *= (size_t)sizes[axis];
    }
    return true;
}

bool outputs_append(struct outputs *outputs, const struct element *element, size_t rank,
                    const int64_t *sizes, const void *elements)
{
    struct output *output = &outputs->items[outputs->count - 1];
    if (!element || element->kind == ELEMENT_STRING || element->bits < 8 || rank > WORKER_MAX_RANK)
        return true;
    size_t count = 1;
    for (size_t axis = 0; axis < rank; axis++)
        count *= (size_t)sizes[axis];
    char *copy = realloc(output->copy, element_bytes(element, output->count + count) + 1);
    if (!copy)
        return STATUS_FAIL("out of memory");
    if (count)
        memcpy(copy + element_bytes(element, output->count), elements,
               element_bytes(element, count));
    snprintf(output->type, sizeof output->type, "%s", element->name);
    output->elements = output->copy = copy;
    output->count += count;
    output->layout = lw_hash_bytes(sizes, rank * sizeof *sizes, output->layout);
    return true;
}

void outputs_free(struct outputs *outputs)
{
    for (size_t i = 0; i < outputs->count; i++)
        free(outputs->items[i].copy);
    free(outputs->items);
}

bool outputs_save(const struct outputs *own, int file)
{
    size_t list_bytes = own->count * sizeof *own->items;
    off_t offset = (off_t)(sizeof *own + list_bytes);
    for (size_t i = 0; i < own->count; i++) {
        struct output *output = &own->items[i];
        size_t bytes = bytes_of(output, output->count);
        output->offset = offset;
        if (!shared_file_write(file, output->elements, bytes, offset, "outputs"))
            return false;
        offset += (off_t)bytes;
    }
    return shared_file_write(file, own, sizeof *own, 0, "outputs") &&
           shared_file_write(file, own->items, list_bytes, sizeof *own, "outputs");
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

static bool measure(const struct output *base, const struct output *own, int file)
{
    const struct element *base_type = element_named(base->type);
    const struct element *own_type = element_named(own->type);
    void *chunk = malloc(CHUNK_ELEMENTS * sizeof(uint64_t));
    bool ok = chunk || STATUS_FAIL("out of memory");
    struct sums sums = {0};
    for (size_t from = 0; ok && from < own->count; from += CHUNK_ELEMENTS) {
        size_t count = own->count - from < CHUNK_ELEMENTS ? own->count - from : CHUNK_ELEMENTS;
        ok = shared_file_read(file, chunk, bytes_of(base, count),
                              base->offset + (off_t)bytes_of(base, from), "outputs");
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
static void find_obstacle(const struct output *base, const struct output *own, struct text *why)
{
    if (!*base->type || !*own->type) {
        text_add(why, "it is not a tensor of numbers in both");
    } else if (base->layout != own->layout || (own->layout && base->count != own->count)) {
        text_add(why, "it is not a sequence of the same shapes in both");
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
static struct output *find_match(const struct outputs *bases, const struct outputs *own,
                                 const struct output *output)
{
    for (size_t i = 0; i < bases->count; i++)
        if (bases->items[i].name_hash == output->name_hash ||
            (bases->count == 1 && own->count == 1))
            return &bases->items[i];
    return NULL;
}

static bool compare_lists(const struct outputs *bases, const struct outputs *own, int file)
{
    for (size_t i = 0; i < own->count; i++) {
        const struct output *output = &own->items[i];
        struct output *base = find_match(bases, own, output);
        if (!base) {
            record_unknown(output->name, "the first candidate has no output of this name");
            continue;
        }
        base->is_matched = true;
        struct text why = {0};
        if (bases->inputs_fingerprint != own->inputs_fingerprint)
            text_add(&why, "the two have different inputs");
        else
            find_obstacle(base, output, &why);
        if (why.length)
            record_unknown(output->name, why.bytes);
        else if (!measure(base, output, file))
            return false;
    }
    for (size_t i = 0; i < bases->count; i++)
        if (!bases->items[i].is_matched)
            record_unknown(bases->items[i].name, "only the first candidate has this output");
    return true;
}

bool outputs_compare(const struct outputs *own, int file)
{
    struct outputs bases;
    if (!shared_file_read(file, &bases, sizeof bases, 0, "outputs"))
        return false;
    bases.items = calloc(bases.count + 1, sizeof *bases.items);
    bool ok = (bases.items || STATUS_FAIL("out of memory")) &&
              shared_file_read(file, bases.items, bases.count * sizeof *bases.items, sizeof bases,
                               "outputs") &&
              compare_lists(&bases, own, file);
    free(bases.items);
    return ok;
}
