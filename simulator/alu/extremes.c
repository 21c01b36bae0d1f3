// min and max in the forms that came after Turing: of halves, with .NaN or .relu, and of two 16-bit
// integers in a register. The sum of such integers is here as well.
#include "simulator/alu/family.h"
#include "simulator/alu/formats.h"

enum { MINIMUM, MAXIMUM, ADD };

// mode.invert: a NaN wins. mode.high: magnitudes are compared, and the signs are multiplied.
static u32 extreme_float(u32 a, u32 b, union mode mode)
{
    enum type type = element_of(mode.type);
    double left = format_value(a, type, mode.flush), right = format_value(b, type, mode.flush);
    if (mode.invert && (isnan(left) || isnan(right)))
        return (u32)format_round(NAN, type, ROUND_NEAREST);
    double sign = mode.high && (a ^ b) >> (bits_of(type) - 1) & 1 ? -1 : 1;
    if (mode.high) {
        left = fabs(left);
        right = fabs(right);
    }
    bool left_is_less = left < right || (left == right && signbit(left));
    bool takes_left = isnan(right) || (!isnan(left) && left_is_less == (mode.variant == MINIMUM));
    return (u32)format_round(sign * (takes_left ? left : right), type, ROUND_NEAREST);
}

BINARY(of_floats, u32, u32, u32,
       (is_pair(mode.type) ? extreme_float(a >> 16, b >> 16, mode) << 16 : 0) |
           extreme_float(a, b, mode))

static bool decode_floats(struct opcode *opcode)
{
    union mode *mode = &opcode->mode;
    mode->flush = ptx_take_modifier(&opcode->words, "ftz");
    mode->invert = ptx_take_modifier(&opcode->words, "NaN");
    mode->high = ptx_take_modifier(&opcode->words, "xorsign");
    if (mode->high && !ptx_take_modifier(&opcode->words, "abs"))
        return false;
    return (is_half(mode->type) || mode->type == TYPE_F32) &&
           opcode_define_uniform(opcode, of_floats, 2);
}

// mode.saturate: .relu
static u32 combine_integers(u32 a, u32 b, union mode mode)
{
    s32 left = (s32)extend32(a, mode.type), right = (s32)extend32(b, mode.type);
    s32 value = mode.variant == ADD                           ? left + right
                : (left < right) == (mode.variant == MINIMUM) ? left
                                                              : right;
    return mode.saturate && value < 0 ? 0 : (u32)value & (u32)TYPES[mode.type].mask;
}

BINARY(of_integers, u32, u32, u32,
       (mode.parts == 2 ? combine_integers(a >> 16, b >> 16, mode) << 16 : 0) |
           combine_integers(a, b, mode))

static bool decode_integers(struct opcode *opcode)
{
    static const char *const PAIRS[] = {"u16x2", "s16x2", NULL};
    union mode *mode = &opcode->mode;
    int pair = opcode->type_count ? -1 : ptx_take_one_of(&opcode->words, PAIRS);
    mode->saturate = mode->variant != ADD && ptx_take_modifier(&opcode->words, "relu");
    if (pair >= 0) {
        mode->parts = 2;
        mode->type = pair ? TYPE_S16 : TYPE_U16;
    } else if (opcode->type_count != 1 || mode->type != TYPE_S32 || !mode->saturate) {
        return false;
    }
    return opcode_define(opcode, of_integers, TYPE_U32, TYPE_U32, TYPE_U32, TYPE_NONE, TYPE_NONE);
}

const struct mnemonic EXTREME_MNEMONICS[] = {
    {"min", decode_floats, 1, MINIMUM},   {"max", decode_floats, 1, MAXIMUM},
    {"min", decode_integers, 0, MINIMUM}, {"max", decode_integers, 0, MAXIMUM},
    {"add", decode_integers, 0, ADD},     {0},
};
