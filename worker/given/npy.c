#include "worker/given/npy.h"

#include "base/utf8.h"
#include "worker/status.h"
#include "worker/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_HEADER_BYTES = 65535 /* Only structured types, which no model takes, need more. */
};

static bool cut_short(const struct npy *npy)
{
    return STATUS_FAIL("'%s' is cut short", npy->path);
}

static bool read_exactly(const struct npy *npy, void *bytes, size_t size)
{
    if (size == 0 || fread(bytes, 1, size, npy->stream) == size)
        return true;
    if (ferror(npy->stream))
        return STATUS_FAIL("cannot read '%s': %s", npy->path, strerror(errno));
    return cut_short(npy);
}

/* The header is a Python dictionary. Each take_ function advances *text past what it accepts. */
static bool take(const char **text, const char *token)
{
    *text += strspn(*text, " \t\n");
    if (strncmp(*text, token, strlen(token)) != 0)
        return false;
    *text += strlen(token);
    return true;
}

static bool take_string(const char **text, char *string, size_t size)
{
    if (!take(text, "'") && !take(text, "\""))
        return false;
    const char *end = strchr(*text, (*text)[-1]);
    if (!end || (size_t)(end - *text) >= size)
        return false;
    snprintf(string, size, "%.*s", (int)(end - *text), *text);
    *text = end + 1;
    return true;
}

static bool take_shape(const char **text, struct npy *npy)
{
    struct worker_shape *shape = &npy->shape;
    shape->rank = 0;
    if (!take(text, "("))
        return false;
    while (!take(text, ")")) {
        if (!isdigit((unsigned char)**text))
            return false;
        if (shape->rank == WORKER_MAX_RANK)
            return STATUS_FAIL("'%s' has more than %d dimensions", npy->path, WORKER_MAX_RANK);
        char *end;
        shape->sizes[shape->rank++] = strtoll(*text, &end, 10);
        *text = end;
        take(text, "L"); /* Python 2 marked long integers. */
        if (!take(text, ","))
            return take(text, ")");
    }
    return true;
}

static bool take_type(const char **text, struct npy *npy)
{
    char type[32] = "";
    if (take(text, "["))
        return STATUS_FAIL("'%s' holds a structured array: save one field of it", npy->path);
    if (!take_string(text, type, sizeof type) || strlen(type) < 2 || !strchr("<>|=", type[0]))
        return false;
    if (type[1] == 'O')
        return STATUS_FAIL("'%s' holds pickled Python objects: convert the array with astype "
                           "before saving it",
                           npy->path);
    char *end;
    unsigned long size = strtoul(type + 2, &end, 10);
    if (!strchr("biufcSUV", type[1]) || *end || size == 0 || size > INT32_MAX / 4)
        return STATUS_FAIL("'%s' has the type %s, which no model takes", npy->path, type);
    npy->kind = type[1];
    npy->item_bytes = npy->kind == 'U' ? size * 4 : size;
    npy->swapped = type[0] == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');
    return true;
}

static bool take_order(const char **text, struct npy *npy)
{
    npy->fortran_order = take(text, "True");
    return npy->fortran_order || take(text, "False");
}

static bool parse_header(struct npy *npy, const char *text)
{
    static const struct {
        const char *key;
        bool (*take_value)(const char **text, struct npy *npy);
    } fields[] = {{"descr", take_type}, {"fortran_order", take_order}, {"shape", take_shape}};
    const size_t field_count = sizeof fields / sizeof *fields;

    unsigned seen = 0;
    if (!take(&text, "{"))
        return false;
    while (!take(&text, "}")) {
        char key[16];
        if (!take_string(&text, key, sizeof key) || !take(&text, ":"))
            return false;
        size_t field = 0;
        while (field < field_count && strcmp(key, fields[field].key) != 0)
            field++;
        if (field == field_count || !fields[field].take_value(&text, npy))
            return false;
        seen |= 1U << field;
        take(&text, ",");
    }
    return seen == (1U << field_count) - 1;
}

static bool read_header_length(const struct npy *npy, size_t *length)
{
    unsigned char start[8] = {0};
    if (fread(start, 1, sizeof start, npy->stream) < sizeof start && ferror(npy->stream))
        return STATUS_FAIL("cannot read '%s': %s", npy->path, strerror(errno));
    if (memcmp(start, "\x93NUMPY", 6) != 0)
        return STATUS_FAIL("'%s' is not a .npy file: write one with numpy.save", npy->path);
    if (feof(npy->stream))
        return cut_short(npy);
    if (start[6] < 1 || start[6] > 3)
        return STATUS_FAIL("'%s' is version %d of .npy, and only 1 to 3 can be read", npy->path,
                           start[6]);

    unsigned char bytes[4] = {0};
    if (!read_exactly(npy, bytes, start[6] == 1 ? 2 : 4))
        return false;
    *length = bytes[0] | (size_t)bytes[1] << 8 | (size_t)bytes[2] << 16 | (size_t)bytes[3] << 24;
    return *length <= MAX_HEADER_BYTES ||
           STATUS_FAIL("'%s' has a header of more than %d bytes", npy->path, MAX_HEADER_BYTES);
}

static bool check_size(struct npy *npy, uint64_t file_bytes)
{
    size_t bytes;
    if (!tensor_count(&npy->shape, npy->path, &npy->count))
        return false;
    if (__builtin_mul_overflow(npy->count, npy->item_bytes, &bytes))
        return STATUS_FAIL("'%s' claims a shape too large for any file", npy->path);
    return bytes <= file_bytes || cut_short(npy);
}

bool npy_open(struct npy *npy, FILE *stream, const char *path, uint64_t bytes)
{
    *npy = (struct npy){.path = path, .stream = stream};
    size_t length;
    char header[MAX_HEADER_BYTES + 1];
    if (!read_header_length(npy, &length) || !read_exactly(npy, header, length))
        return false;
    header[length] = '\0';
    if (!parse_header(npy, header))
        return STATUS_FAIL("'%s' has a damaged .npy header", path);
    return check_size(npy, bytes);
}

/* Items go straight to their places: a second copy would count in the phase's peak memory. */
static bool read_transposed(const struct npy *npy, unsigned char *items)
{
    const struct worker_shape *shape = &npy->shape;
    for (size_t in_file = 0; in_file < npy->count; in_file++) {
        size_t place = 0;
        for (size_t axis = 0, rest = in_file; axis < shape->rank; axis++) {
            size_t size = (size_t)shape->sizes[axis];
            place = place * size + rest % size;
            rest /= size;
        }
        if (!read_exactly(npy, items + place * npy->item_bytes, npy->item_bytes))
            return false;
    }
    return true;
}

static void swap_words(unsigned char *bytes, size_t size, size_t word_bytes)
{
    for (size_t word = 0; word < size; word += word_bytes) {
        for (size_t low = word, high = word + word_bytes - 1; low < high; low++, high--) {
            unsigned char held = bytes[low];
            bytes[low] = bytes[high];
            bytes[high] = held;
        }
    }
}

static bool read_items(const struct npy *npy, void *items)
{
    size_t size = npy->count * npy->item_bytes;
    if (npy->fortran_order ? !read_transposed(npy, items) : !read_exactly(npy, items, size))
        return false;
    if (npy->swapped && npy->kind != 'S')
        swap_words(items, size, npy->kind == 'U' ? 4 : npy->item_bytes);
    return true;
}

/* Writes it as UTF-8 and a NUL, in at most `item_bytes` + 1 bytes. */
static bool decode_string(const struct npy *npy, const void *item, char *string)
{
    char *end = string;
    if (npy->kind == 'S')
        end = mempcpy(string, item, npy->item_bytes);
    for (size_t at = 0; npy->kind == 'U' && at < npy->item_bytes; at += 4) {
        uint32_t point;
        memcpy(&point, (const char *)item + at, sizeof point);
        if (!lw_utf8_can_encode(point))
            return STATUS_FAIL("'%s' holds a string that is not valid Unicode", npy->path);
        end = lw_utf8_encode(end, point);
    }
    *end = '\0';
    while (end > string && end[-1] == '\0') /* NumPy pads with NULs. */
        end--;
    return strlen(string) == (size_t)(end - string) ||
           STATUS_FAIL("'%s' holds a string with a NUL in it, which the runtime cannot be given",
                       npy->path);
}

static bool load_strings(const struct npy *npy, struct tensor *tensor)
{
    if (!tensor_check_memory((double)npy->count * (double)npy->item_bytes, npy->path))
        return false;
    char *items = calloc(npy->count + 1, npy->item_bytes + 1);
    if (!items)
        return STATUS_FAIL("there is not enough memory to read '%s'", npy->path);
    char *string = items + npy->count * npy->item_bytes, **strings = tensor->elements;
    bool ok = read_items(npy, items);
    for (size_t i = 0; ok && i < npy->count; i++) {
        ok = decode_string(npy, items + i * npy->item_bytes, string);
        strings[i] = ok ? strdup(string) : NULL;
        ok = ok && (strings[i] || STATUS_FAIL("out of memory"));
    }
    free(items);
    return ok;
}

/* Null, and the worker's error, if it has none. */
static const struct element *element_of(const struct npy *npy, const struct element *wanted)
{
    static const char kinds[] = "iufc";
    static const char *const stems[] = {"int", "uint", "float", "complex"};
    const char *number = strchr(kinds, npy->kind);
    bool is_as_wide = npy->item_bytes == element_bytes(wanted, 1);
    if (npy->kind == 'S' || npy->kind == 'U')
        return element_named("string");
    if (npy->kind == wanted->npy_kind && is_as_wide)
        return wanted;
    struct text name = {0};
    if (number)
        text_add(&name, "%s%zu", stems[number - kinds], npy->item_bytes * 8);
    else if (npy->kind == 'b' && npy->item_bytes == 1)
        text_add(&name, "bool");
    else
        text_add(&name, "raw items of %zu bytes", npy->item_bytes);
    const struct element *element = element_named(name.bytes);
    /* People also save a real type that NumPy lacks as integers of its width. */
    if (element && element->kind == ELEMENT_INTEGER && is_as_wide && wanted->kind == ELEMENT_REAL &&
        wanted->npy_kind == 'V') {
        status_set_error(
            "'%s' holds %s, which may be numbers or the bits of %s: save it as float32", npy->path,
            name.bytes, wanted->name);
        return NULL;
    }
    if (!element)
        status_set_error("'%s' holds %s, which cannot be converted to %s", npy->path, name.bytes,
                         wanted->name);
    return element;
}

bool npy_load(const struct npy *npy, const struct element *wanted, struct tensor *tensor)
{
    const struct element *element = element_of(npy, wanted);
    if (!element)
        return false;
    /* An element that is narrower than a byte has a whole one in the file. */
    bool is_narrow = element->bits < 8;
    *tensor =
        (struct tensor){is_narrow ? element_named("uint8") : element, npy->shape, npy->count, NULL};
    if (!tensor_allocate(tensor, npy->path))
        return false;
    if (element->kind == ELEMENT_STRING)
        return load_strings(npy, tensor);
    if (!read_items(npy, tensor->elements))
        return false;
    for (size_t i = 0; is_narrow && i < npy->count; i++)
        element_store_integer(element, tensor->elements, i, ((uint8_t *)tensor->elements)[i]);
    tensor->element = element;
    return true;
}
