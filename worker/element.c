#include "worker/element.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct element elements[] = {
    {"float32", 1, ELEMENT_REAL, 32, 'f', -FLT_MAX, FLT_MAX, 23, 127},
    {"uint8", 2, ELEMENT_INTEGER, 8, 'u', 0, UINT8_MAX, 0, 0},
    {"int8", 3, ELEMENT_INTEGER, 8, 'i', INT8_MIN, INT8_MAX, 0, 0},
    {"uint16", 4, ELEMENT_INTEGER, 16, 'u', 0, UINT16_MAX, 0, 0},
    {"int16", 5, ELEMENT_INTEGER, 16, 'i', INT16_MIN, INT16_MAX, 0, 0},
    {"int32", 6, ELEMENT_INTEGER, 32, 'i', INT32_MIN, INT32_MAX, 0, 0},
    {"int64", 7, ELEMENT_INTEGER, 64, 'i', INT64_MIN, INT64_MAX, 0, 0},
    {"string", 8, ELEMENT_STRING, 256, 'U', 0, UINT64_MAX, 0, 0}, /* The size of a std::string. */
    {"bool", 9, ELEMENT_BOOL, 8, 'b', 0, 1, 0, 0},
    {"float16", 10, ELEMENT_REAL, 16, 'f', -65504, 65504, 10, 15},
    {"float64", 11, ELEMENT_REAL, 64, 'f', -DBL_MAX, DBL_MAX, 52, 1023},
    {"uint32", 12, ELEMENT_INTEGER, 32, 'u', 0, UINT32_MAX, 0, 0},
    {"uint64", 13, ELEMENT_INTEGER, 64, 'u', 0, UINT64_MAX, 0, 0},
    {"bfloat16", 16, ELEMENT_REAL, 16, 'V', -0x1.fep127, 0x1.fep127, 7, 127},
    {"float8_e4m3fn", 17, ELEMENT_REAL, 8, 'V', -448, 448, 3, 7},
    {"float8_e4m3fnuz", 18, ELEMENT_REAL, 8, 'V', -240, 240, 3, 8},
    {"float8_e5m2", 19, ELEMENT_REAL, 8, 'f', -57344, 57344, 2, 15},
    {"float8_e5m2fnuz", 20, ELEMENT_REAL, 8, 'V', -57344, 57344, 2, 16},
    {"uint4", 21, ELEMENT_INTEGER, 4, 'V', 0, 15, 0, 0},
    {"int4", 22, ELEMENT_INTEGER, 4, 'V', -8, 7, 0, 0},
    {"float4_e2m1fn", 23, ELEMENT_REAL, 4, 'V', -6, 6, 1, 1},
    {"float8_e8m0fnu", 24, ELEMENT_REAL, 8, 'V', 0x1p-127, 0x1p127, 0, 127},
    {"uint2", 25, ELEMENT_INTEGER, 2, 'V', 0, 3, 0, 0},
    {"int2", 26, ELEMENT_INTEGER, 2, 'V', -2, 1, 0, 0},
};

const struct element element_exact = {
    .name = "exact", .kind = ELEMENT_REAL, .bits = sizeof(long double) * 8};

const struct element *element_named(const char *name)
{
    for (size_t i = 0; i < sizeof elements / sizeof *elements; i++) {
        if (strcmp(elements[i].name, name) == 0)
            return &elements[i];
    }
    return NULL;
}

const struct element *element_of_onnx(uint64_t onnx_type)
{
    for (size_t i = 0; i < sizeof elements / sizeof *elements; i++) {
        if (elements[i].onnx_type == onnx_type)
            return &elements[i];
    }
    return NULL;
}

size_t element_bytes(const struct element *element, size_t count)
{
    return (count * element->bits + 7) / 8;
}

/* It has no sign, no fraction and no zero. */
static bool is_power_of_two_type(const struct element *element)
{
    return element->lowest > 0;
}

/* Such a type has no negative zero: that pattern is its NaN. */
static bool has_unsigned_zero(const struct element *element)
{
    return element->bits == 8 && strstr(element->name, "fnuz");
}

static void store_in_byte(unsigned bits, uint8_t *bytes, size_t index, uint64_t value)
{
    size_t byte = index * bits / 8, shift = index * bits % 8;
    bytes[byte] = (uint8_t)((shift ? bytes[byte] : 0) | (value & ((1U << bits) - 1)) << shift);
}

void element_store_integer(const struct element *element, void *array, size_t index,
                           uint64_t twos_complement)
{
    if (element->bits == 64)
        ((uint64_t *)array)[index] = twos_complement;
    else if (element->bits == 32)
        ((uint32_t *)array)[index] = (uint32_t)twos_complement;
    else if (element->bits == 16)
        ((uint16_t *)array)[index] = (uint16_t)twos_complement;
    else
        store_in_byte(element->bits, array, index, twos_complement);
}

static uint64_t encode_narrow_real(const struct element *element, double value)
{
    if (is_power_of_two_type(element)) /* It goes up from halfway, which is 1.5 times the power. */
        return (uint64_t)ilogb(fmax(value / 0.75, 0x1p-127) * 0x1p127);
    int least_exponent = 1 - element->exponent_bias;
    int exponent = value == 0 || ilogb(value) < least_exponent ? least_exponent : ilogb(value);
    /* The significand's leading 1 is added into the exponent field, as is a carry from rounding. */
    uint64_t significand = (uint64_t)lrint(ldexp(fabs(value), element->fraction_bits - exponent));
    uint64_t code = ((uint64_t)(exponent - least_exponent) << element->fraction_bits) + significand;
    bool has_sign = signbit(value) && (code || !has_unsigned_zero(element));
    return has_sign ? code | UINT64_C(1) << (element->bits - 1) : code;
}

void element_store_real(const struct element *element, void *array, size_t index, double value)
{
    if (element->bits == 64)
        ((double *)array)[index] = value;
    else if (element->bits == 32)
        ((float *)array)[index] = (float)value;
    else
        element_store_integer(element, array, index, encode_narrow_real(element, value));
}

static bool store_nonfinite(const struct element *element, void *array, size_t index, double value)
{
    uint64_t sign = UINT64_C(1) << (element->bits - 1);
    /* Only the types that follow IEEE 754 have an infinity. */
    bool has_infinity = !strstr(element->name, "fn");
    if (element->bits >= 32)
        element_store_real(element, array, index, value);
    else if (isinf(value) && has_infinity)
        element_store_integer(element, array, index,
                              (sign - (UINT64_C(1) << element->fraction_bits)) |
                                  (value < 0 ? sign : 0));
    else if (isnan(value) && element->bits >= 8)
        element_store_integer(element, array, index,
                              has_unsigned_zero(element)      ? sign
                              : is_power_of_two_type(element) ? UINT8_MAX
                                                              : sign - 1);
    else
        return false;
    return true;
}

bool element_store(const struct element *element, void *array, size_t index, long double value)
{
    bool is_within = value >= element->lowest && value <= element->highest;
    if (element->kind != ELEMENT_REAL) {
        if (!is_within || value != floorl(value))
            return false;
        element_store_integer(element, array, index,
                              value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value);
        return true;
    }
    if (!isfinite(value))
        return store_nonfinite(element, array, index, (double)value);
    if (!is_within) {
        long double half_step = ldexpl(1, ilogbl(element->highest) - element->fraction_bits - 1);
        if (fabsl(value) - element->highest >= half_step ||
            (is_power_of_two_type(element) && value < element->lowest))
            return false;
        value = copysignl(element->highest, value);
    }
    element_store_real(element, array, index, (double)value);
    return true;
}

static uint64_t load_bits(const struct element *element, const void *array, size_t index)
{
    const uint8_t *bytes = array;
    if (element->bits == 64)
        return ((const uint64_t *)array)[index];
    if (element->bits == 32)
        return ((const uint32_t *)array)[index];
    if (element->bits == 16)
        return ((const uint16_t *)array)[index];
    size_t bit = index * element->bits;
    return bytes[bit / 8] >> bit % 8 & ((1U << element->bits) - 1);
}

/* Codes beyond the type's largest number are NaN, or first infinity where IEEE 754's rules hold. */
static double decode_narrow_real(const struct element *element, uint64_t code)
{
    uint64_t sign = UINT64_C(1) << (element->bits - 1), one = UINT64_C(1) << element->fraction_bits;
    if (is_power_of_two_type(element))
        return code == UINT8_MAX ? NAN : ldexp(1, (int)code - element->exponent_bias);
    if (code == sign && has_unsigned_zero(element))
        return NAN;
    uint64_t fraction = code & (one - 1);
    int field = (int)((code & (sign - 1)) >> element->fraction_bits);
    double value = ldexp((double)(field ? one + fraction : fraction),
                         (field ? field : 1) - element->exponent_bias - element->fraction_bits);
    if (value > element->highest)
        value = fraction ? NAN : INFINITY;
    return code & sign ? -value : value;
}

long double element_load(const struct element *element, const void *array, size_t index)
{
    if (element == &element_exact)
        return ((const long double *)array)[index];
    if (element->kind == ELEMENT_REAL && element->bits == 64)
        return ((const double *)array)[index];
    if (element->kind == ELEMENT_REAL && element->bits == 32)
        return ((const float *)array)[index];
    uint64_t bits = load_bits(element, array, index);
    if (element->kind == ELEMENT_REAL)
        return decode_narrow_real(element, bits);
    long double whole = (long double)bits;
    return whole > element->highest && element->lowest < 0 ? whole + 2 * element->lowest : whole;
}
