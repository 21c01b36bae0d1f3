// What a PTX instruction becomes on a GPU, for the estimates.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// ptxas makes one instruction of some pairs, such as a product and a sum.
enum fusion {
    FUSES_FLOAT_PRODUCT = 1,
    FUSES_PRODUCT = 2,
    FUSES_SHIFT = 4,
    FUSES_SUM = 8,
    FUSES_LOGIC = 16,
    FUSES_SIGN = 32,
};

struct price {
    float instructions;
    float fp32, integer, multiplier, fp64, special; // how many of them each unit runs
    float latency;                                  // in cycles
    uint8_t gives, takes;                           // enum fusion
    bool branches;     // to a slow path, so that nothing is scheduled across it
    bool is_read_only; // a load that may pass a store
    uint8_t flops;
    bool is_double;
    const struct price *again; // of a division whose divisor's reciprocal is at hand; or NULL
};

const struct price *price_of(const char *opcode);
