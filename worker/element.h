/* Tensors' element types, and how each one stores a number. */
#ifndef LW_WORKER_ELEMENT_H
#define LW_WORKER_ELEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum element_kind {
    ELEMENT_REAL,
    ELEMENT_INTEGER,
    ELEMENT_BOOL,
    ELEMENT_STRING
};

struct element {
    const char *name;   /* As NumPy spells it. */
    unsigned onnx_type; /* Its TensorProto.DataType. */
    enum element_kind kind;
    unsigned bits;
    char npy_kind; /* NumPy's letter: 'V' where it saves raw bytes. */
    long double lowest, highest;
    int fraction_bits, exponent_bias; /* For reals. */
};

/* Null for a type that cannot be generated. */
const struct element *element_named(const char *name);
const struct element *element_of_onnx(uint64_t onnx_type);

/* Of long doubles, which no model takes. It can only be loaded. */
extern const struct element element_exact;

size_t element_bytes(const struct element *element, size_t count);

/* Each sets one element of a packed array. Elements narrower than a byte must be set in order. */
void element_store_integer(const struct element *element, void *array, size_t index,
                           uint64_t twos_complement);
/* `value` must lie between the type's limits, and is rounded to the nearest that it can hold. */
void element_store_real(const struct element *element, void *array, size_t index, double value);
/* For any type of numbers. False, with nothing set, if it would change by more than rounding. */
bool element_store(const struct element *element, void *array, size_t index, long double value);

/* One element of a packed array of numbers. A long double holds any of them exactly. */
long double element_load(const struct element *element, const void *array, size_t index);

#endif
