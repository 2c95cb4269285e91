/* PyTorch's getNvtxStr appends these in order, and may leave out any:
 *   , seq = 7, op_id = 9, sizes = [[2, 3], []], input_op_ids = [(8,0), (0,-1)] */
#include "api/range_names.h"

#include <stdbool.h>
#include <string.h>

#define SKIP(text, word) \
    (strncmp(text, word, sizeof(word) - 1) == 0 ? (text) + sizeof(word) - 1 : NULL)

struct suffix {
    const char *sizes, *after_sizes;
    bool has_op_id, has_seq;
};

/* Each of these gives the end of the field at `at`, or `at` if it is not one. */
static const char *skip_number(const char *at, const char *value)
{
    const char *end = value;
    while (end && *end >= '0' && *end <= '9')
        end++;
    return end == value ? at : end;
}

static const char *skip_list(const char *at, const char *items)
{
    if (!items)
        return at;
    const char *end = items + strspn(items, "0123456789-, []()");
    while (end > items && end[-1] != ']')
        end--;
    return end == items ? at : end;
}

/* False unless PyTorch's fields fill all of `at`. */
static bool read_suffix(const char *at, struct suffix *suffix)
{
    const char *op_id = skip_number(at, SKIP(at, ", seq = "));
    const char *sizes = skip_number(op_id, SKIP(op_id, ", op_id = "));
    const char *inputs = skip_list(sizes, SKIP(sizes, ", sizes = ["));
    const char *end = skip_list(inputs, SKIP(inputs, ", input_op_ids = ["));
    *suffix = (struct suffix){sizes, inputs, sizes != op_id || end != inputs, op_id != at};
    return !*end;
}

/* Releases without op_id send only a seq, which in a program's own name may well be a length. */
static bool is_from_pytorch(const char *name, const struct suffix *suffix)
{
    return suffix->has_op_id ||
           (suffix->has_seq && (strstr(name, "::") || strstr(name, "Backward")));
}

static size_t append(char *room, size_t used, size_t most, const char *from, const char *to)
{
    size_t length = (size_t)(to - from) < most - used ? (size_t)(to - from) : most - used;
    memcpy(room + used, from, length);
    return used + length;
}

const char *lw_range_name_without_ids(const char *name, char *room, size_t room_bytes)
{
    struct suffix suffix;
    const char *at = strchr(name, ',');
    while (at && !read_suffix(at, &suffix))
        at = strchr(at + 1, ',');
    if (!at || at == name || !is_from_pytorch(name, &suffix))
        return name;
    size_t used = append(room, 0, room_bytes - 1, name, at);
    room[append(room, used, room_bytes - 1, suffix.sizes, suffix.after_sizes)] = '\0';
    return room;
}
