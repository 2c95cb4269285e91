#include "worker/element.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct element elements[] = {
    {"float32", ELEMENT_REAL, 32, 'f', -FLT_MAX, FLT_MAX, 0, 0},
    {"uint8", ELEMENT_INTEGER, 8, 'u', 0, UINT8_MAX, 0, 0},
    {"int8", ELEMENT_INTEGER, 8, 'i', INT8_MIN, INT8_MAX, 0, 0},
    {"uint16", ELEMENT_INTEGER, 16, 'u', 0, UINT16_MAX, 0, 0},
    {"int16", ELEMENT_INTEGER, 16, 'i', INT16_MIN, INT16_MAX, 0, 0},
    {"int32", ELEMENT_INTEGER, 32, 'i', INT32_MIN, INT32_MAX, 0, 0},
    {"int64", ELEMENT_INTEGER, 64, 'i', INT64_MIN, INT64_MAX, 0, 0},
    {"string", ELEMENT_STRING, 256, 'U', 0, UINT64_MAX, 0, 0}, /* The size of a std::string. */
    {"bool", ELEMENT_BOOL, 8, 'b', 0, 1, 0, 0},
    {"float16", ELEMENT_REAL, 16, 'f', -65504, 65504, 10, 15},
    {"float64", ELEMENT_REAL, 64, 'f', -DBL_MAX, DBL_MAX, 0, 0},
    {"uint32", ELEMENT_INTEGER, 32, 'u', 0, UINT32_MAX, 0, 0},
    {"uint64", ELEMENT_INTEGER, 64, 'u', 0, UINT64_MAX, 0, 0},
    {"bfloat16", ELEMENT_REAL, 16, 'V', -0x1.fep127, 0x1.fep127, 7, 127},
    {"float8_e4m3fn", ELEMENT_REAL, 8, 'V', -448, 448, 3, 7},
    {"float8_e4m3fnuz", ELEMENT_REAL, 8, 'V', -240, 240, 3, 8},
    {"float8_e5m2", ELEMENT_REAL, 8, 'f', -57344, 57344, 2, 15},
    {"float8_e5m2fnuz", ELEMENT_REAL, 8, 'V', -57344, 57344, 2, 16},
    {"uint4", ELEMENT_INTEGER, 4, 0, 0, 15, 0, 0},
    {"int4", ELEMENT_INTEGER, 4, 0, -8, 7, 0, 0},
    {"float4_e2m1fn", ELEMENT_REAL, 4, 0, -6, 6, 1, 1},
};

const struct element *element_named(const char *name)
{
    for (size_t i = 0; i < sizeof elements / sizeof *elements; i++) {
        if (strcmp(elements[i].name, name) == 0)
            return &elements[i];
    }
    return NULL;
}

void element_store_integer(const struct element *element, void *array, size_t index,
                           uint64_t twos_complement)
{
    uint8_t *bytes = array;
    if (element->bits == 64)
        ((uint64_t *)array)[index] = twos_complement;
    else if (element->bits == 32)
        ((uint32_t *)array)[index] = (uint32_t)twos_complement;
    else if (element->bits == 16)
        ((uint16_t *)array)[index] = (uint16_t)twos_complement;
    else if (element->bits == 8)
        bytes[index] = (uint8_t)twos_complement;
    else if (index % 2 == 0)
        bytes[index / 2] = twos_complement & 0xf;
    else
        bytes[index / 2] |= (uint8_t)(twos_complement << 4);
}

static uint64_t encode_narrow_real(const struct element *element, double value)
{
    int least_exponent = 1 - element->exponent_bias;
    int exponent = value == 0 || ilogb(value) < least_exponent ? least_exponent : ilogb(value);
    /* The significand's leading 1 is added into the exponent field, as is a carry from rounding. */
    uint64_t significand = (uint64_t)lrint(ldexp(fabs(value), element->fraction_bits - exponent));
    uint64_t code = ((uint64_t)(exponent - least_exponent) << element->fraction_bits) + significand;
    /* Zero keeps no sign: in the fnuz types that pattern is NaN. */
    return value < 0 && code ? code | UINT64_C(1) << (element->bits - 1) : code;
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

static uint64_t load_bits(const struct element *element, const void *array, size_t index)
{
    const uint8_t *bytes = array;
    if (element->bits == 64)
        return ((const uint64_t *)array)[index];
    if (element->bits == 32)
        return ((const uint32_t *)array)[index];
    if (element->bits == 16)
        return ((const uint16_t *)array)[index];
    return element->bits == 8 ? bytes[index] : bytes[index / 2] >> index % 2 * 4 & 0xf;
}

/* Codes beyond the type's largest number are NaN, or first infinity where IEEE 754's rules hold. */
static double decode_narrow_real(const struct element *element, uint64_t code)
{
    uint64_t sign = UINT64_C(1) << (element->bits - 1), one = UINT64_C(1) << element->fraction_bits;
    if (code == sign && strstr(element->name, "fnuz"))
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
