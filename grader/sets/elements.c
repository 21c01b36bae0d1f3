#include "grader/sets/elements.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    size_t bytes;
    long double lowest, highest;
} types[ELEMENT_TYPE_COUNT] = {
    [ELEMENT_BOOL] = {"bool", 1, 0, 1},
    [ELEMENT_I8] = {"signed char", 1, INT8_MIN, INT8_MAX},
    [ELEMENT_U8] = {"unsigned char", 1, 0, UINT8_MAX},
    [ELEMENT_I16] = {"short", 2, INT16_MIN, INT16_MAX},
    [ELEMENT_U16] = {"unsigned short", 2, 0, UINT16_MAX},
    [ELEMENT_I32] = {"int", 4, INT32_MIN, INT32_MAX},
    [ELEMENT_U32] = {"unsigned", 4, 0, UINT32_MAX},
    [ELEMENT_I64] = {"long", 8, INT64_MIN, INT64_MAX},
    [ELEMENT_U64] = {"unsigned long", 8, 0, UINT64_MAX},
    [ELEMENT_RGBA] = {"uchar4", 4, 0, UINT32_MAX},
    [ELEMENT_F16] = {"half", 2, -65504, 65504},
    [ELEMENT_BF16] = {"__nv_bfloat16", 2, -0x1.FEp127, 0x1.FEp127},
    [ELEMENT_F32] = {"float", 4, -FLT_MAX, FLT_MAX},
    [ELEMENT_F64] = {"double", 8, -DBL_MAX, DBL_MAX},
};

size_t element_bytes(enum element_type type)
{
    return types[type].bytes;
}

const char *element_name(enum element_type type)
{
    return types[type].name;
}

bool element_is_real(enum element_type type)
{
    return type == ELEMENT_F32 || type >= ELEMENT_F16;
}

bool element_can_hold(enum element_type type, long double value)
{
    // The largest float, as it is usually written, lies a little above itself.
    if (element_is_real(type))
        return !isfinite(value) || fabsl(value) <= types[type].highest * (1 + 0x1p-25L);
    return value >= types[type].lowest && value <= types[type].highest && value == floorl(value);
}

// The two formats of 16 bits differ only in how many of those are the fraction's.
static int fraction_bits(enum element_type type)
{
    return type == ELEMENT_F16 ? 10 : 7;
}

static double from_16_bits(unsigned bits, int fraction)
{
    if (fraction == fraction_bits(ELEMENT_BF16)) // the upper half of a float
        return (union {
                   uint32_t bits;
                   float value;
               }){bits << 16}
            .value;
    int top = (1 << (15 - fraction)) - 1, exponent = (int)(bits >> fraction) & top;
    unsigned digits = bits & ((1U << fraction) - 1);
    double size = exponent == top ? (digits ? NAN : INFINITY)
                                  : ldexp(digits | (exponent ? 1U << fraction : 0),
                                          MAX(exponent, 1) - top / 2 - fraction);
    return bits >> 15 ? -size : size;
}

static uint16_t to_16_bits(double value, int fraction)
{
    int top = (1 << (15 - fraction)) - 1;
    unsigned infinity = (unsigned)top << fraction, sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value) || value == 0)
        return isnan(value) ? 0x7FFF : sign | (value == 0 ? 0 : infinity);
    // The leading digit, or a carry out of the fraction, adds itself to the exponent.
    int exponent = MAX(ilogb(value) + top / 2, 1);
    unsigned digits = (unsigned)rint(ldexp(fabs(value), fraction + top / 2 - exponent));
    return sign | MIN(((unsigned)(exponent - 1) << fraction) + digits, infinity);
}

#define PLAIN_TYPES(X)       \
    X(ELEMENT_I8, int8_t)    \
    X(ELEMENT_U8, uint8_t)   \
    X(ELEMENT_I16, int16_t)  \
    X(ELEMENT_U16, uint16_t) \
    X(ELEMENT_I32, int32_t)  \
    X(ELEMENT_U32, uint32_t) \
    X(ELEMENT_I64, int64_t)  \
    X(ELEMENT_U64, uint64_t) \
    X(ELEMENT_F32, float)    \
    X(ELEMENT_F64, double)   \
    X(ELEMENT_BOOL, uint8_t) \
    X(ELEMENT_RGBA, uint32_t)

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-branch-clone): types, of which some are alike
long double element_get(enum element_type type, const void *values, size_t index)
{
    switch (type) {
#define GET(name, c_type) \
    case name:            \
        return ((const c_type *)values)[index];
        PLAIN_TYPES(GET)
    default:
        return from_16_bits(((const uint16_t *)values)[index], fraction_bits(type));
    }
}

void element_set(enum element_type type, void *values, size_t index, long double value)
{
    switch (type) {
#define SET(name, c_type)                          \
    case name:                                     \
        ((c_type *)values)[index] = (c_type)value; \
        break;
        PLAIN_TYPES(SET)
    default:
        ((uint16_t *)values)[index] = to_16_bits((double)value, fraction_bits(type));
    }
}
// NOLINTEND(bugprone-macro-parentheses,bugprone-branch-clone)

char *element_format(enum element_type type, const void *values, size_t index)
{
    const uint8_t *bytes = (const uint8_t *)values + index * element_bytes(type);
    long double value = element_get(type, values, index);
    if (type == ELEMENT_BOOL)
        return g_strdup(*bytes ? "true" : "false");
    if (type == ELEMENT_RGBA)
        return g_strdup_printf("(%u,%u,%u,%u)", bytes[0], bytes[1], bytes[2], bytes[3]);
    if (!element_is_real(type))
        return g_strdup_printf("%.0Lf", value);
    union {
        uint16_t half;
        float single;
        double whole;
    } again;
    for (int digits = element_bytes(type) == 2 ? 4 : 6;; digits++) {
        char *text = g_strdup_printf("%.*Lg", digits, value);
        element_set(type, &again, 0, strtod(text, NULL));
        if (isnan(value) || element_get(type, &again, 0) == value)
            return text;
        g_free(text);
    }
}

// As an adapter reads it.
union scalar {
    uint64_t bits;
    int64_t integer;
    float single;
    double real;
};

long double scalar_get(const struct argument *scalar)
{
    union scalar value = {scalar->scalar};
    if (element_is_real(scalar->type))
        return scalar->type == ELEMENT_F32 ? value.single : value.real;
    return types[scalar->type].lowest < 0 ? (long double)value.integer : (long double)value.bits;
}

void scalar_set(struct argument *scalar, long double number)
{
    union scalar value = {0};
    if (scalar->type == ELEMENT_F32)
        value.single = (float)number;
    else if (scalar->type == ELEMENT_F64)
        value.real = (double)number;
    else if (number < 0)
        value.integer = (int64_t)number;
    else
        value.bits = (uint64_t)number;
    scalar->scalar = value.bits;
}

static bool is_widened(enum element_type type)
{
    return type == ELEMENT_F16 || type == ELEMENT_BF16;
}

void *reference_borrow(const struct argument *array)
{
    size_t bytes = array->count * element_bytes(array->type);
    if (is_widened(array->type)) {
        float *values = g_new0(float, MAX(array->count, 1));
        for (size_t i = 0; array->contents && i < array->count; i++)
            values[i] = (float)element_get(array->type, array->contents, i);
        return values;
    }
    if (array->expected && array->contents)
        memcpy(array->expected, array->contents, bytes);
    if (array->expected || array->role == ROLE_INPUT)
        return array->expected ? array->expected : array->contents;
    return array->contents ? g_memdup2(array->contents, bytes) : g_malloc0(bytes);
}

void reference_give_back(struct argument *array, const void *borrowed)
{
    for (size_t i = 0; is_widened(array->type) && array->expected && i < array->count; i++)
        element_set(array->type, array->expected, i, ((const float *)borrowed)[i]);
    if (borrowed != array->expected && borrowed != array->contents)
        g_free((void *)borrowed);
}
