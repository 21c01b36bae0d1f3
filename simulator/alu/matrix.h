// What tensor cores compute. A matrix is spread over the registers of a warp, and a lane's share
// of it is its fragment.
#pragma once

#include "simulator/alu/alu.h"

enum matrix_type {
    MATRIX_F16,
    MATRIX_BF16,
    MATRIX_TF32,
    MATRIX_F32,
    MATRIX_F64,
    MATRIX_S32,
    MATRIX_S8,
    MATRIX_U8,
    MATRIX_S4,
    MATRIX_U4,
    MATRIX_B1,
};

// As PTX spells them, in that order, and then NULL.
extern const char *const MATRIX_TYPE_NAMES[];

enum matrix_role { MATRIX_A, MATRIX_B, MATRIX_ACCUMULATOR };

// A is m x k, and B is k x n.
struct matrix_shape {
    unsigned m, n, k;
};

enum {
    MAX_FRAGMENT_REGISTERS = 8,
    MAX_MATRIX_SIDE = 32, // but for k
    MAX_MATRIX_ELEMENTS = 4096,
};

struct fragment {
    enum matrix_type type;
    unsigned rows, columns;
    unsigned registers;
    unsigned distinct_registers; // wmma gives a fragment of halves eight, and repeats what it needs
    // For each of a lane's elements and then each lane: row * columns + column.
    uint16_t *places;
};

unsigned matrix_type_bits(enum matrix_type type);

static inline unsigned register_bits(const struct fragment *fragment)
{
    return fragment->type == MATRIX_F64 ? 64 : 32;
}

static inline unsigned elements_per_register(const struct fragment *fragment)
{
    return register_bits(fragment) / matrix_type_bits(fragment->type);
}

// Returns false if no fragment can be so.
bool fragment_lay_out(struct fragment *fragment, struct matrix_shape shape, enum matrix_role role,
                      enum matrix_type type, bool is_wmma);

// mma.m8n8k4 on halves makes four products, each among eight lanes. They are laid out as the blocks
// on the diagonal of one product of 32 x 32.
void fragment_lay_out_quads(struct fragment *fragment, enum matrix_role role, enum matrix_type type,
                            bool is_row_major);

// D = A * B + C
struct matrix_product {
    struct fragment a, b, c, d;
    unsigned depth; // how many products of floats go into the accumulator at a time
    bool saturates;
    bool is_xor;                       // of bits, in place of their product
    struct alu_operation multiply_add; // for products that take no tensor core's way; else zeros
};

// Each register is an array of its lanes. `sources` are those of A, then B, then C.
void matrix_multiply(const struct matrix_product *product, const void *const *sources,
                     void *const *results);
