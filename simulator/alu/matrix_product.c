// Matrix products, rounded as the tensor cores of compute capability 9.0 round them.
//
// The products of floats are exact. They and the accumulator are lined up with the largest of their
// exponents, each is cut off 25 bits below that, and their sum is rounded once: towards zero for a
// float, and to the nearest for a half. The exponent of a product is the sum of its factors'.
#include "simulator/alu/formats.h"
#include "simulator/alu/matrix.h"

enum {
    KEPT_BITS = 25,
    LOWEST_EXPONENT = -133,
    EXPONENT_OF_ZERO = -1000,
    MAX_FLOATS = 512, // in a fragment
    STRIP = 8,        // columns that are computed at once; every shape has a multiple
};

typedef s32 integers __attribute__((vector_size(STRIP * sizeof(s32)), aligned(4), may_alias));
typedef s32 four_integers __attribute__((vector_size(4 * sizeof(s32))));
typedef double four_doubles __attribute__((vector_size(4 * sizeof(double)), aligned(8), may_alias));

// The analyser cannot see that a fragment's places cover its matrix.
// NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult,clang-analyzer-core.CallAndMessage)

// Each element's bits, extended as its type asks, row by row. Returns the next operand's registers.
static const void *const *unpack(const struct fragment *fragment, const void *const *registers,
                                 u32 *restrict elements)
{
    unsigned bits = matrix_type_bits(fragment->type), spare = 32 - bits;
    bool has_sign = fragment->type == MATRIX_S8 || fragment->type == MATRIX_S4;
    const uint16_t *places = fragment->places;
    for (unsigned r = 0; r < fragment->distinct_registers; r++) {
        for (unsigned shift = 0; shift < 32; shift += bits, places += WARP_SIZE) {
            u32 lanes[WARP_SIZE];
            FOR_EACH_LANE (lane) {
                u32 top = ((const u32 *)registers[r])[lane] << (spare - shift);
                lanes[lane] = has_sign ? (u32)((s32)top >> spare) : top >> spare;
            }
            FOR_EACH_LANE (lane)
                elements[places[lane]] = lanes[lane];
        }
    }
    return registers + fragment->registers;
}

static void pack(const struct fragment *fragment, const u32 *elements, void *const *registers)
{
    const uint16_t *places = fragment->places;
    for (unsigned r = 0; r < fragment->registers; r++) {
        u32 *lanes = registers[r];
        FOR_EACH_LANE (lane)
            lanes[lane] = elements[*places++];
        if (fragment->type == MATRIX_F16)
            FOR_EACH_LANE (lane)
                lanes[lane] |= elements[*places++] << 16;
    }
}

static void multiply_integers(const struct matrix_product *product, const u32 *a, const u32 *b,
                              u32 *sums)
{
    unsigned depth = product->a.columns, columns = product->d.columns;
    for (unsigned at = 0; at < product->d.rows * columns; at += STRIP) {
        const u32 *row = a + at / columns * depth;
        integers sum = {0};
        for (unsigned k = 0; k < depth; k++) {
            integers strip = *(const integers *)(b + k * columns + at % columns);
            sum += product->is_xor ? strip ^ (s32)row[k] : strip * (s32)row[k];
        }
        for (unsigned i = 0; i < STRIP; i++) {
            s64 total = (s64)(s32)sums[at + i] + sum[i];
            sums[at + i] = (u32)(product->saturates ? saturate(total, TYPE_S32) : total);
        }
    }
}

struct floats {
    double values[MAX_FLOATS];
    s32 exponents[MAX_FLOATS]; // a subnormal number has that of the smallest normal one
    bool are_finite;
};

static inline u32 half_to_single(u32 half)
{
    u32 magnitude = (half & 0x7fff) << 13;
    u32 bits = magnitude >= 0x7c00 << 13 ? magnitude | 0x7f800000
               : magnitude >= 1 << 23    ? magnitude + (112 << 23)
                                         : f32_bits((float)(s32)(half & 0x3ff) * 0x1p-24F);
    return bits | (half & 0x8000) << 16;
}

static void read_floats(struct floats *restrict floats, u32 *restrict elements, unsigned count,
                        enum matrix_type type)
{
    const s32 lowest = type == MATRIX_F16 ? -14 : -126;
    const unsigned shift = type == MATRIX_BF16 ? 16 : 0;
    const u32 mask = type == MATRIX_TF32 ? ~0x1fffU : ~0U;
    for (unsigned i = 0; type == MATRIX_F16 && i < count; i++)
        elements[i] = half_to_single(elements[i]);
    s32 highest = 0;
    for (unsigned i = 0; i < count; i++) {
        u32 bits = elements[i] << shift & mask;
        s32 exponent = (s32)(bits >> 23 & 0xff) - 127;
        highest = exponent > highest ? exponent : highest;
        floats->values[i] = f32_value(bits);
        floats->exponents[i] = !(bits << 1)        ? EXPONENT_OF_ZERO
                               : exponent < lowest ? lowest
                                                   : exponent;
    }
    floats->are_finite = highest < 128;
}

static inline double power_of_two(s32 exponent)
{
    return f64_value((u64)(exponent + 1023) << 52);
}

// One row of A and a strip of B, each from the same k on.
struct terms {
    const double *a, *b;
    const s32 *a_exponents, *b_exponents;
    unsigned count, b_stride;
};

static inline void add_terms(const struct terms *terms, double *restrict sums,
                             const s32 *restrict sum_exponents)
{
    s32 largest[STRIP];
    for (unsigned i = 0; i < STRIP; i++)
        largest[i] = sum_exponents[i] > LOWEST_EXPONENT ? sum_exponents[i] : LOWEST_EXPONENT;
    for (unsigned k = 0; k < terms->count; k++) {
        integers exponents =
            *(const integers *)(terms->b_exponents + k * terms->b_stride) + terms->a_exponents[k];
        *(integers *)largest ^=
            (*(integers *)largest ^ exponents) & (exponents > *(integers *)largest);
    }
    double scales[STRIP], units[STRIP];
    for (unsigned i = 0; i < STRIP; i++) {
        scales[i] = power_of_two(KEPT_BITS - largest[i]);
        units[i] = power_of_two(largest[i] - KEPT_BITS);
    }
    for (unsigned i = 0; i < STRIP; i += 4) {
        four_doubles scale = *(four_doubles *)(scales + i), *sum = (four_doubles *)(sums + i);
        four_integers total = {0}; // 16 products, each below 4, just fit
        for (unsigned k = 0; k < terms->count; k++)
            total += __builtin_convertvector(
                *(const four_doubles *)(terms->b + k * terms->b_stride + i) * terms->a[k] * scale,
                four_integers);
        four_integers before = __builtin_convertvector(*sum * scale, four_integers);
        *sum = (__builtin_convertvector(total, four_doubles) +
                __builtin_convertvector(before, four_doubles)) *
               *(four_doubles *)(units + i);
    }
}

// Where there is an infinity or a NaN, no rounding matters.
static void add_terms_of_any_kind(const struct terms *terms, double *sums, const s32 *sum_exponents)
{
    double plain[STRIP];
    for (unsigned i = 0; i < STRIP; i++) {
        plain[i] = sums[i];
        for (unsigned k = 0; k < terms->count; k++)
            plain[i] += terms->a[k] * terms->b[k * terms->b_stride + i];
    }
    add_terms(terms, sums, sum_exponents);
    for (unsigned i = 0; i < STRIP; i++)
        sums[i] = isfinite(plain[i]) ? sums[i] : plain[i];
}

static void round_sums(const double *restrict sums, u32 *restrict elements, unsigned count,
                       enum matrix_type type)
{
    for (unsigned i = 0; type == MATRIX_F16 && i < count; i++) {
        u32 bits = (u32)format_round(sums[i], TYPE_F16, ROUND_NEAREST);
        elements[i] = bits == 0x8000 ? 0 : bits;
    }
    if (type == MATRIX_F16)
        return;
    for (unsigned i = 0; i < count; i++) {
        float nearest = (float)sums[i];
        bool is_beyond = (fabs((double)nearest) > fabs(sums[i])) & (fabs(sums[i]) < 0x1p128);
        u32 bits = f32_result(nearest) - is_beyond;
        elements[i] = bits << 1 ? bits : 0;
    }
}

static void multiply_floats(const struct matrix_product *product, u32 *a_elements, u32 *b_elements,
                            u32 *elements)
{
    unsigned depth = product->a.columns, columns = product->d.columns;
    unsigned count = product->d.rows * columns;
    struct floats a, b, sums;
    read_floats(&a, a_elements, product->a.rows * depth, product->a.type);
    read_floats(&b, b_elements, depth * columns, product->b.type);
    // If only one of C and D holds halves, the sum is made in floats.
    enum matrix_type type = product->c.type == product->d.type ? product->c.type : MATRIX_F32;
    for (unsigned i = 0; product->c.type != type && i < count; i++)
        elements[i] = half_to_single(elements[i]);
    for (unsigned k = 0; k < depth; k += product->depth) {
        read_floats(&sums, elements, count, type);
        for (unsigned row = 0, at = 0; row < product->d.rows; row++) {
            for (unsigned column = 0; column < columns; column += STRIP, at += STRIP) {
                unsigned in_a = row * depth + k, in_b = k * columns + column;
                struct terms terms = {a.values + in_a,    b.values + in_b, a.exponents + in_a,
                                      b.exponents + in_b, product->depth,  columns};
                if (a.are_finite && b.are_finite && sums.are_finite)
                    add_terms(&terms, sums.values + at, sums.exponents + at);
                else
                    add_terms_of_any_kind(&terms, sums.values + at, sums.exponents + at);
            }
        }
        round_sums(sums.values, elements, count, type);
    }
    for (unsigned i = 0; product->d.type != type && i < count; i++)
        elements[i] = (u32)format_round(f32_value(elements[i]), TYPE_F16, ROUND_NEAREST);
}

// A chain of fused multiply-adds for one element of each lane. For doubles it starts from the
// accumulator. For the halves of m8n8k4, which a card multiplies as floats, that is added last.
static void add_in_turn(const struct matrix_product *product, enum type type, const u64 *a,
                        const u64 *b, const uint16_t *places, unsigned first, u64 *sums)
{
    unsigned depth = product->a.columns, columns = product->d.columns;
    u32 zero = f32_bits(product->d.type == MATRIX_F16 ? -0.0F : 0.0F);
    _Alignas(32) u64 left[WARP_SIZE], right[WARP_SIZE], sum[WARP_SIZE], next[WARP_SIZE];
    FOR_EACH_LANE (lane)
        write_lane(sum, lane, type, type == TYPE_F64 ? sums[places[lane]] : zero);
    for (unsigned k = first; k < first + product->depth; k++) {
        FOR_EACH_LANE (lane) {
            write_lane(left, lane, type, a[places[lane] / columns * depth + k]);
            write_lane(right, lane, type, b[k * columns + places[lane] % columns]);
        }
        product->multiply_add.compute(next, left, right, sum, sum, product->multiply_add.mode);
        memcpy(sum, next, sizeof sum);
    }
    FOR_EACH_LANE (lane) {
        u64 bits = read_lane(sum, lane, type), *total = &sums[places[lane]];
        *total =
            type == TYPE_F64 ? bits : f32_result(f32_value((u32)bits) + f32_value((u32)*total));
    }
}

// As unpack(), but a double stays whole and a half becomes a float.
static const void *const *unpack_widely(const struct fragment *fragment,
                                        const void *const *registers, u64 *elements)
{
    unsigned each = elements_per_register(fragment);
    for (unsigned i = 0; i < fragment->registers * each * WARP_SIZE; i++) {
        unsigned element = i / WARP_SIZE;
        u64 bits = read_lane(registers[element / each], i % WARP_SIZE,
                             fragment->type == MATRIX_F64 ? TYPE_U64 : TYPE_U32);
        elements[fragment->places[i]] =
            each == 1 ? bits : half_to_single(bits >> 16 * (element % 2) & 0xffff);
    }
    return registers + fragment->registers;
}

static void multiply_in_turn(const struct matrix_product *product, const void *const *sources,
                             void *const *results)
{
    const struct fragment *d = &product->d;
    enum type type = d->type == MATRIX_F64 ? TYPE_F64 : TYPE_F32;
    u64 a[MAX_FLOATS], b[MAX_FLOATS], sums[MAX_MATRIX_SIDE * MAX_MATRIX_SIDE];
    unpack_widely(&product->c,
                  unpack_widely(&product->b, unpack_widely(&product->a, sources, a), b), sums);
    unsigned each = elements_per_register(d);
    for (unsigned element = 0; element < d->registers * each; element++) {
        const uint16_t *places = d->places + element * WARP_SIZE;
        for (unsigned k = 0; k < product->a.columns; k += product->depth)
            add_in_turn(product, type, a, b, places, k, sums);
        FOR_EACH_LANE (lane) {
            u64 bits = sums[places[lane]];
            if (each == 2)
                bits = format_round(f32_value((u32)bits), TYPE_F16, ROUND_NEAREST);
            if (element % each)
                bits = bits << 16 | read_lane(results[element / each], lane, TYPE_U16);
            write_lane(results[element / each], lane, type, bits);
        }
    }
}

void matrix_multiply(const struct matrix_product *product, const void *const *sources,
                     void *const *results)
{
    if (product->multiply_add.compute) {
        multiply_in_turn(product, sources, results);
        return;
    }
    u32 a[MAX_MATRIX_ELEMENTS], b[MAX_MATRIX_ELEMENTS], sums[MAX_FLOATS];
    unpack(&product->c, unpack(&product->b, unpack(&product->a, sources, a), b), sums);
    if (product->d.type == MATRIX_S32)
        multiply_integers(product, a, b, sums);
    else
        multiply_floats(product, a, b, sums);
    pack(&product->d, sums, results);
}

// NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult,clang-analyzer-core.CallAndMessage)
