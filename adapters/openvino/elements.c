#include "elements.h"

#include "api.h"

#define ELEMENT_ROW(theirs, ours, bits) {ours, bits},

static const struct {
    const char *name;
    size_t bits;
} types[] = {LW_OV_ELEMENTS(ELEMENT_ROW)};

enum {
    TYPES = sizeof types / sizeof *types,
    HIGHEST_FIRST = 2 /* Up to 2025.0, "undefined" and "dynamic" both come before it. */
};

static lw_ov_element first;

/* Eight elements take as many bytes as one has bits. */
static bool has_bits(lw_ov_element number, size_t bits)
{
    struct ov_tensor *tensor;
    if (ov.tensor_create(number, (lw_ov_shape){1, (int64_t[]){8}}, &tensor) != LW_OV_OK)
        return false;
    size_t bytes;
    bool has = ov.tensor_get_byte_size(tensor, &bytes) == LW_OV_OK && bytes == bits;
    ov.tensor_free(tensor);
    return has;
}

bool elements_find_numbers(void)
{
    for (first = HIGHEST_FIRST; first > 0; first--) {
        lw_ov_element type = 0;
        while (type < TYPES && (!types[type].bits || has_bits(first + type, types[type].bits)))
            type++;
        if (type == TYPES)
            return true;
    }
    return false;
}

const struct element *elements_from_number(lw_ov_element number)
{
    const char *name = number - first < TYPES ? types[number - first].name : NULL;
    return name ? element_named(name) : NULL;
}
