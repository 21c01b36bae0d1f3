// The figures are those of the code that ptxas 13.0 makes for compute capability 9.0. Cards
// from 7.5 on have much the same instructions, and differ in how many of each they run at once.
#include "simulator/meter/prices.h"

#include <string.h>

// What a sum takes in.
enum {
    FLOAT_TERMS = FUSES_FLOAT_PRODUCT | FUSES_SIGN,
    INTEGER_TERMS = FUSES_PRODUCT | FUSES_SHIFT | FUSES_SUM,
};

static const struct price NOTHING = {0};
static const struct price OTHER = {1, .latency = 4};
static const struct price DIVISION_AGAIN = {8, .integer = 4, .multiplier = 4, .latency = 45};

// The first row holds that has the opcode's mnemonic, and one of whose parts the opcode contains.
static const struct row {
    const char *mnemonics, *parts; // with a space after each
    struct price price;
} ROWS[] = {
    // clang-format off
    {"mov cvta ", "", {.instructions = 0}},
    // A constant is often an operand of the instruction that uses it.
    {"ld ", ".param .const ", {0.7F, .latency = 4}},
    {"ld ", ".nc ", {1, .is_read_only = true}},
    {"ld st atom red bra ret exit bar barrier shfl tex cp ", "", {1, .latency = 4}},

    {"cvt ", "f64 ", {1, .fp64 = 1, .special = 1, .latency = 19}},
    {"cvt ", "rn.f32.s32 rn.f32.u32 rn.f16 rn.bf16 tf32 ", {1, .integer = 1, .latency = 6}},
    {"cvt ", "f32.f16 f32.bf16 sat.f32.f32 ", {1, .fp32 = 1, .latency = 6}},
    {"cvt ", "f32 f16 ", {1, .special = 1, .latency = 19}},
    {"cvt ", "cvt.u32.u64 cvt.u16.u32 cvt.u32.u16 cvt.u64.u32 cvt.u16.u64 ", {.instructions = 0}},

    {"fma mad ", "f64 ", {1, .fp64 = 1, .latency = 8, .takes = FUSES_SIGN, .flops = 2}},
    {"mul ", "rn.f64 ", {1, .fp64 = 1, .latency = 8, .flops = 1}},
    {"mul ", "f64 ", {1, .fp64 = 1, .latency = 8, FUSES_FLOAT_PRODUCT, .flops = 1}},
    {"add sub ", "f64 ", {1, .fp64 = 1, .latency = 8, .takes = FLOAT_TERMS, .flops = 1}},
    {"div ", "f64 ", {17, 1, 4, .fp64 = 8, 1, 125, .branches = true, .flops = 1}},
    {"rcp ", "approx.ftz.f64 ", {1, .special = 1, .latency = 19, .flops = 1}},
    {"sqrt rsqrt rcp ", "f64 ", {17, 0, 4, .fp64 = 8, 1, 95, .branches = true, .flops = 1}},
    {"min max ", "f64 ", {4, .integer = 3, .fp64 = 1, .latency = 20, .flops = 1}},
    {"setp set ", "f64 ", {1, .fp64 = 1, .latency = 12, .takes = FUSES_SIGN}},

    {"fma ", "f16x2 ", {1, .fp32 = 1, .latency = 6, .flops = 4}},
    {"add sub mul ", "f16x2 ", {1, .fp32 = 1, .latency = 6, .flops = 2}},
    {"fma mad ", "f32 f16 ", {1, .fp32 = 1, .latency = 4, .takes = FUSES_SIGN, .flops = 2}},
    {"mul ", "rn.f32 ", {1, .fp32 = 1, .latency = 4, .takes = FUSES_SIGN, .flops = 1}},
    {"mul ", "f32 f16 ", {1, .fp32 = 1, .latency = 4, FUSES_FLOAT_PRODUCT, FUSES_SIGN, .flops = 1}},
    {"add sub ", "f32 f16 ", {1, .fp32 = 1, .latency = 4, .takes = FLOAT_TERMS, .flops = 1}},
    {"neg abs ", "f32 f16 f64 ", {1, .fp32 = 1, .latency = 4, FUSES_SIGN}},
    {"min max ", "f32 f16 ", {1, .integer = 1, .latency = 4, .takes = FUSES_SIGN, .flops = 1}},
    {"div ", "approx.ftz ", {2, 1, .special = 1, .latency = 23, .flops = 1}},
    {"div ", "approx full ", {5, 3, 1, .special = 1, .latency = 40, .flops = 1}},
    {"div ", "f32 ", {12, 5, 1, .special = 2, .latency = 57, .branches = true, .flops = 1}},
    {"sin cos ", "", {2, 1, .special = 1, .latency = 23, .flops = 1}},
    {"ex2 lg2 rcp rsqrt sqrt tanh ", "approx.ftz tanh f16 ", {1, .special = 1, .latency = 18, .flops = 1}},
    {"ex2 lg2 rcp rsqrt sqrt ", "approx ", {4, 2, 1, .special = 1, .latency = 39, .flops = 1}},
    {"sqrt rcp ", "", {12, 4, 2, .special = 1, .latency = 56, .branches = true, .flops = 1}},

    // The PTX has a way of its own for numbers that fit in 32 bits.
    {"div rem ", "64 ", {90, 0, 35, 50, 0, 3, 340, .branches = true}},
    {"div rem ", "", {19, 0, 8, 8, 0, 3, 130, .again = &DIVISION_AGAIN}},
    {"mul ", "wide ", {1, .multiplier = 2, .latency = 8, FUSES_PRODUCT}},
    {"mul mad ", "hi.u64 hi.s64 ", {8, .integer = 2, .multiplier = 9, .latency = 30}},
    {"mul ", "64 ", {3.5F, .integer = 0.5F, .multiplier = 4, .latency = 14, FUSES_PRODUCT}},
    {"mad ", "wide ", {1, .multiplier = 2, .latency = 8}},
    {"mad ", "64 ", {4, .integer = 1, .multiplier = 4, .latency = 16}},
    {"mul mad ", "hi ", {1, .multiplier = 2, .latency = 9}},
    {"mul mul24 ", "", {1, .multiplier = 1, .latency = 4, FUSES_PRODUCT}},
    {"mad mad24 madc dp4a dp2a ", "", {1, .multiplier = 1, .latency = 4}},
    // Either unit can add and shift left, and ptxas shares these out.
    {"add sub ", "64 ", {2, .integer = 1.5F, .multiplier = 0.5F, .latency = 9, .takes = INTEGER_TERMS}},
    {"add sub ", "", {1, .integer = 0.6F, .multiplier = 0.4F, .latency = 5, FUSES_SUM, .takes = INTEGER_TERMS}},
    {"shl ", "64 ", {2, .integer = 1.5F, .multiplier = 0.5F, .latency = 5, FUSES_SHIFT}},
    {"shl ", "", {1, .integer = 0.5F, .multiplier = 0.5F, .latency = 5, FUSES_SHIFT}},
    {"popc clz bfind brev ", "64 ", {3, .integer = 1, .special = 2, .latency = 30}},
    {"popc clz bfind brev ", "", {1, .special = 1, .latency = 18}},
    {"and or xor not ", "64 ", {2, .integer = 2, .latency = 5, FUSES_LOGIC, FUSES_LOGIC}},
    {"and or xor not ", "", {1, .integer = 1, .latency = 5, FUSES_LOGIC, FUSES_LOGIC}},
    {"setp ", "64 ", {2, .integer = 2, .latency = 10}},
    {"setp ", "", {1, .integer = 1, .latency = 6, FUSES_LOGIC, FUSES_SIGN}},
    {"selp shr min max neg abs ", "64 ", {2, .integer = 2, .latency = 6}},
    {"cvt selp shr shf min max neg abs bfe bfi prmt lop3 set addc subc sad copysign ", "",
     {1, .integer = 1, .latency = 5}},
    {"vote activemask ", "", {1, .integer = 1, .latency = 13}},
    {"redux ", "", {2, .special = 1, .latency = 42}},
    {"match ", "", {1, .special = 16, .latency = 200}},
    // clang-format on
};

static bool has_mnemonic(const char *list, const char *opcode, size_t length)
{
    for (const char *end; (end = strchr(list, ' ')); list = end + 1)
        if ((size_t)(end - list) == length && strncmp(list, opcode, length) == 0)
            return true;
    return false;
}

static bool has_part(const char *list, const char *opcode)
{
    for (const char *end; (end = strchr(list, ' ')); list = end + 1)
        if (memmem(opcode, strlen(opcode), list, (size_t)(end - list)))
            return true;
    return false;
}

const struct price *price_of(const char *opcode)
{
    if (!opcode)
        return &NOTHING;
    size_t length = strcspn(opcode, ".");
    for (const struct row *row = ROWS; row < ROWS + sizeof ROWS / sizeof *ROWS; row++)
        if (has_mnemonic(row->mnemonics, opcode, length) &&
            (!*row->parts || has_part(row->parts, opcode)))
            return &row->price;
    return &OTHER;
}
