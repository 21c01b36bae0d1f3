// cvt. One slow function converts any type to any other; the conversions that ordinary kernels
// are full of have fast ones as well.
#include "simulator/alu/family.h"
#include "simulator/alu/formats.h"

// mode.wrap stands for .satfinite, and mode.variant for what happens to a float on the way.
enum { KEEP_FRACTION, ROUND_TO_WHOLE, RECTIFY };

static double round_to_whole(double value, enum rounding rounding)
{
    return rounding == ROUND_NEAREST   ? nearbyint(value)
           : rounding == ROUND_TO_ZERO ? trunc(value)
           : rounding == ROUND_DOWN    ? floor(value)
                                       : ceil(value);
}

static u64 highest_of(enum type type)
{
    return TYPES[type].mask - TYPES[type].sign;
}

static u64 integer_to_integer(u64 value, union mode mode)
{
    if (!mode.saturate)
        return value;
    s64 lowest = (s64)(0 - TYPES[mode.type].sign);
    if (is_signed(mode.source_type) && (s64)value < 0)
        return (s64)value < lowest ? (u64)lowest : value;
    return value > highest_of(mode.type) ? highest_of(mode.type) : value;
}

static u64 integer_to_float(u64 value, union mode mode)
{
    bool negative = is_signed(mode.source_type) && (s64)value < 0;
    if (mode.saturate)
        return format_round(!negative && value != 0, mode.type, ROUND_NEAREST);
    return format_round_parts(negative, negative ? -value : value, 0, mode.type, mode.rounding);
}

// .ftz concerns single precision only.
static double source_value(u64 bits, union mode mode)
{
    double value = format_value(bits, mode.source_type, mode.flush && mode.source_type == TYPE_F32);
    if (mode.variant == RECTIFY)
        return rectify(value);
    return mode.variant == ROUND_TO_WHOLE ? round_to_whole(value, mode.rounding) : value;
}

static u64 float_to_integer(u64 bits, union mode mode)
{
    double value = source_value(bits, mode);
    unsigned width = bits_of(mode.type);
    if (isnan(value))
        return mode.source_type == TYPE_F64 || width == 64 ? 1ULL << (width - 1) : 0;
    if (value >= (double)highest_of(mode.type))
        return highest_of(mode.type);
    if (value <= -(double)TYPES[mode.type].sign)
        return 0 - TYPES[mode.type].sign;
    return value < 0 ? (u64)(s64)value : (u64)value;
}

// A conversion to or from double precision keeps a NaN's sign and the top of its payload.
static u64 convert_nan(u64 bits, union mode mode)
{
    static const unsigned FRACTION_BITS[] = {
        [TYPE_F16] = 10, [TYPE_BF16] = 7, [TYPE_F32] = 23, [TYPE_F64] = 52};
    if (mode.source_type != TYPE_F64 && mode.type != TYPE_F64)
        return format_round(NAN, mode.type, ROUND_NEAREST);
    u64 sign = bits >> (bits_of(mode.source_type) - 1) << (bits_of(mode.type) - 1);
    u64 fraction = bits << (64 - FRACTION_BITS[mode.source_type]) | 1ULL << 63;
    return sign | format_round(INFINITY, mode.type, ROUND_NEAREST) |
           fraction >> (64 - FRACTION_BITS[mode.type]);
}

static u64 float_to_float(u64 bits, union mode mode)
{
    double value = source_value(bits, mode);
    if (mode.saturate)
        value = clamp_to_unit(value);
    if (isnan(value))
        return convert_nan(mode.flush && mode.source_type == TYPE_F32 ? F32_NAN : bits, mode);
    if (mode.wrap)
        value = copysign(fmin(fabs(value), mode.type == TYPE_F16 ? 0x1.ffcp15 : 0x1.fep127), value);
    return mode.flush && mode.type == TYPE_F32
               ? format_round_flushed(value, mode.type, mode.rounding)
               : format_round(value, mode.type, mode.rounding);
}

WARP_FUNCTION(convert_any)
{
    const union mode mode = {packed};
    u64 (*convert)(u64, union mode) =
        is_integer(mode.source_type)
            ? (is_integer(mode.type) ? integer_to_integer : integer_to_float)
            : (is_integer(mode.type) ? float_to_integer : float_to_float);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        write_lane(result, lane, mode.type, convert(read_lane(as, lane, mode.source_type), mode));
}

UNARY(resize_32, u32, u32, extend32(extend32(a, mode.source_type), mode.type))
UNARY(resize_64, u64, u64, a)
UNARY(narrow_64, u32, u64, extend32((u32)a, mode.type))
UNARY(widen_unsigned, u64, u32, a &(u32)TYPES[mode.source_type].mask)
UNARY(widen_signed, s64, u32, (s32)extend32(a, mode.source_type))

static alu_function *fast_between_integers(union mode mode)
{
    if (bits_of(mode.source_type) == 64)
        return bits_of(mode.type) == 64 ? resize_64 : narrow_64;
    if (bits_of(mode.type) == 64)
        return is_signed(mode.source_type) ? widen_signed : widen_unsigned;
    return resize_32;
}

UNARY(signed_to_f32, float, u32, (s32)extend32(a, mode.source_type))
UNARY(signed_to_f64, double, u32, (s32)extend32(a, mode.source_type))
UNARY(u32_to_f32, float, u32, a)
UNARY(u32_to_f64, double, u32, a)
UNARY(u64_to_f32, float, u64, a)
UNARY(u64_to_f64, double, u64, a)
UNARY(s64_to_f32, float, s64, a)
UNARY(s64_to_f64, double, s64, a)

static alu_function *fast_from_integer(union mode mode)
{
    bool single = mode.type == TYPE_F32;
    switch (mode.source_type) {
    case TYPE_U32:
        return single ? u32_to_f32 : u32_to_f64;
    case TYPE_U64:
        return single ? u64_to_f32 : u64_to_f64;
    case TYPE_S64:
        return single ? s64_to_f32 : s64_to_f64;
    default:
        return single ? signed_to_f32 : signed_to_f64;
    }
}

// C leaves a cast undefined when the number does not fit, so these clamp it first. A NaN fails
// every comparison.
static inline u32 truncate_to_s32(float value)
{
    float inside = fabsf(value) < 0x1p31F ? value : 0;
    return (u32)(s32)inside | (value >= 0x1p31F ? INT32_MAX : 0) |
           (value <= -0x1p31F ? 1U << 31 : 0);
}

static inline u32 truncate_to_u32(float value)
{
    float inside = ((value > 0) & (value < 0x1p32F)) ? value : 0;
    return (u32)inside | -(u32)(value >= 0x1p32F);
}

static inline s32 truncate_f64_to_s32(double value)
{
    double above = value > INT32_MIN ? value : INT32_MIN;
    return (s32)(above < INT32_MAX ? above : INT32_MAX);
}

UNARY(f32_to_s32, u32, float, truncate_to_s32(a))
UNARY(f32_to_u32, u32, float, truncate_to_u32(a))
UNARY(f32_to_nearest_s32, u32, float, truncate_to_s32(nearbyintf(a)))
UNARY(f32_to_nearest_u32, u32, float, truncate_to_u32(nearbyintf(a)))
UNARY(f32_to_lower_s32, u32, float, truncate_to_s32(floorf(a)))
UNARY(f64_to_s32, s32, double, truncate_f64_to_s32(a))
UNARY(f32_nearest, u32, float, f32_result(nearbyintf(a)))
UNARY(f32_truncate, u32, float, f32_result(truncf(a)))
UNARY(f32_floor, u32, float, f32_result(floorf(a)))
UNARY(f32_ceiling, u32, float, f32_result(ceilf(a)))
UNARY(f32_saturate, float, float, a > 1 ? 1 : a > 0 ? a : 0)

// IEEE 754 hosts carry a NaN between these two formats just as the GPU does.
UNARY(f32_to_f64, double, float, a)
UNARY(f64_to_f32, float, double, a)

static inline u32 nearest_bfloat(u32 bits)
{
    return bits << 1 > 0xff000000 ? F16_NAN : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

UNARY(f32_to_bf16, u32, u32, nearest_bfloat(a))
BINARY(f32_to_bf16_pair, u32, u32, u32, nearest_bfloat(a) << 16 | nearest_bfloat(b))

static alu_function *fast_from_float(union mode mode)
{
    static const struct {
        enum type to, from;
        unsigned variant;
        enum rounding rounding;
        alu_function *compute;
    } FAST[] = {
        {TYPE_S32, TYPE_F32, ROUND_TO_WHOLE, ROUND_TO_ZERO, f32_to_s32},
        {TYPE_U32, TYPE_F32, ROUND_TO_WHOLE, ROUND_TO_ZERO, f32_to_u32},
        {TYPE_S32, TYPE_F32, ROUND_TO_WHOLE, ROUND_NEAREST, f32_to_nearest_s32},
        {TYPE_U32, TYPE_F32, ROUND_TO_WHOLE, ROUND_NEAREST, f32_to_nearest_u32},
        {TYPE_S32, TYPE_F32, ROUND_TO_WHOLE, ROUND_DOWN, f32_to_lower_s32},
        {TYPE_S32, TYPE_F64, ROUND_TO_WHOLE, ROUND_TO_ZERO, f64_to_s32},
        {TYPE_F32, TYPE_F32, ROUND_TO_WHOLE, ROUND_NEAREST, f32_nearest},
        {TYPE_F32, TYPE_F32, ROUND_TO_WHOLE, ROUND_TO_ZERO, f32_truncate},
        {TYPE_F32, TYPE_F32, ROUND_TO_WHOLE, ROUND_DOWN, f32_floor},
        {TYPE_F32, TYPE_F32, ROUND_TO_WHOLE, ROUND_UP, f32_ceiling},
        {TYPE_F64, TYPE_F32, KEEP_FRACTION, ROUND_NEAREST, f32_to_f64},
        {TYPE_F32, TYPE_F64, KEEP_FRACTION, ROUND_NEAREST, f64_to_f32},
        {TYPE_BF16, TYPE_F32, KEEP_FRACTION, ROUND_NEAREST, f32_to_bf16},
    };
    for (size_t i = 0; i < sizeof FAST / sizeof *FAST; i++)
        if (FAST[i].to == mode.type && FAST[i].from == mode.source_type &&
            FAST[i].variant == mode.variant && FAST[i].rounding == mode.rounding)
            return FAST[i].compute;
    return convert_any;
}

static alu_function *pick_conversion(union mode mode)
{
    if (mode.flush || mode.wrap)
        return convert_any;
    if (mode.saturate) {
        bool only_clamps =
            mode.type == TYPE_F32 && mode.source_type == TYPE_F32 && mode.variant == KEEP_FRACTION;
        return only_clamps ? f32_saturate : convert_any;
    }
    if (mode.type == mode.source_type && mode.variant == KEEP_FRACTION)
        return bits_of(mode.type) == 64 ? resize_64 : resize_32;
    if (!is_integer(mode.source_type))
        return fast_from_float(mode);
    if (is_integer(mode.type))
        return fast_between_integers(mode);
    return !is_half(mode.type) && mode.rounding == ROUND_NEAREST ? fast_from_integer(mode)
                                                                 : convert_any;
}

static bool is_number(enum type type)
{
    return type != TYPE_PREDICATE && !is_pair(type);
}

static bool decode_convert(struct opcode *opcode)
{
    static const char *const TO_WHOLE[] = {"rni", "rzi", "rmi", "rpi", NULL};
    union mode *mode = &opcode->mode;
    if (!is_number(mode->type) || !is_number(mode->source_type))
        return false;

    int rounding = is_integer(mode->source_type) ? -1 : ptx_take_one_of(&opcode->words, TO_WHOLE);
    if (rounding >= 0) {
        mode->variant = ROUND_TO_WHOLE;
        mode->rounding = rounding;
    } else if (!is_integer(mode->type)) {
        opcode_take_rounding(opcode);
    } else if (!is_integer(mode->source_type)) {
        return false;
    }
    mode->flush =
        ptx_take_modifier(&opcode->words, "ftz") && !is_half(mode->type); // which the GPU ignores
    mode->saturate = ptx_take_modifier(&opcode->words, "sat");
    if (is_half(mode->type) && ptx_take_modifier(&opcode->words, "relu"))
        mode->variant = RECTIFY;
    mode->wrap = is_half(mode->type) && mode->source_type == TYPE_F32 &&
                 ptx_take_modifier(&opcode->words, "satfinite");
    if (is_integer(mode->type) && is_integer(mode->source_type) && !mode->saturate)
        opcode_moves_bits(opcode, 1);
    return opcode_define(opcode, pick_conversion(*mode), mode->type, mode->source_type, TYPE_NONE,
                         TYPE_NONE, TYPE_NONE);
}

BINARY(floats_to_pair, u32, u32, u32, float_to_float(a, mode) << 16 | float_to_float(b, mode))

static bool decode_pair(struct opcode *opcode)
{
    union mode *mode = &opcode->mode;
    mode->type = element_of(opcode->types[0]);
    if (ptx_take_modifier(&opcode->words, "relu"))
        mode->variant = RECTIFY;
    mode->wrap = ptx_take_modifier(&opcode->words, "satfinite");
    return is_pair(opcode->types[0]) && opcode->types[1] == TYPE_F32 &&
           opcode_take_rounding(opcode) &&
           opcode_define(opcode,
                         pick_conversion(*mode) == f32_to_bf16 ? f32_to_bf16_pair : floats_to_pair,
                         opcode->types[0], TYPE_F32, TYPE_F32, TYPE_NONE, TYPE_NONE);
}

// A tf32 is a float whose lowest 13 bits are zeros. With mode.high, a tie goes away from zero, and
// a NaN is only cut short.
static inline u32 round_to_tf32(u32 bits, union mode mode)
{
    const u32 step = 1 << 13, infinity = 0x7f800000;
    u32 magnitude = bits & INT32_MAX;
    if (magnitude > infinity && !mode.high)
        return F32_NAN & -step;
    if (mode.variant == RECTIFY && bits != magnitude)
        return 0;
    if (magnitude < infinity && mode.rounding == ROUND_NEAREST)
        bits += step / 2 - 1 + (mode.high || bits & step);
    bits &= -step;
    return mode.wrap && (bits & infinity) == infinity ? bits - step : bits;
}

UNARY(f32_to_tf32, u32, u32, round_to_tf32(a, mode))

static bool decode_tf32(struct opcode *opcode)
{
    union mode *mode = &opcode->mode;
    mode->high = ptx_take_modifier(&opcode->words, "rna");
    mode->wrap = ptx_take_modifier(&opcode->words, "satfinite");
    if (ptx_take_modifier(&opcode->words, "relu"))
        mode->variant = RECTIFY;
    return ptx_take_modifier(&opcode->words, "tf32") && mode->type == TYPE_F32 &&
           (mode->high || opcode_take_rounding(opcode)) && mode->rounding <= ROUND_TO_ZERO &&
           opcode_define(opcode, f32_to_tf32, TYPE_U32, TYPE_F32, TYPE_NONE, TYPE_NONE, TYPE_NONE);
}

static inline u32 pack_two(s32 a, s32 b, enum type type)
{
    u32 mask = (u32)TYPES[type].mask;
    return ((u32)saturate(a, type) & mask) << bits_of(type) | ((u32)saturate(b, type) & mask);
}

BINARY(pack_halves, u32, s32, s32, pack_two(a, b, mode.type))
TERNARY(pack_bytes, u32, s32, s32, u32, c << 16 | pack_two(a, b, mode.type))

static bool decode_pack(struct opcode *opcode)
{
    enum type type = opcode->types[0];
    bool bytes = bits_of(type) == 8;
    return ptx_take_modifier(&opcode->words, "pack") && ptx_take_modifier(&opcode->words, "sat") &&
           is_integer(type) && bits_of(type) <= 16 && opcode->types[1] == TYPE_S32 &&
           opcode_define(opcode, bytes ? pack_bytes : pack_halves, TYPE_U32, TYPE_S32, TYPE_S32,
                         bytes ? TYPE_U32 : TYPE_NONE, TYPE_NONE);
}

const struct mnemonic CONVERT_MNEMONICS[] = {
    {"cvt", decode_convert, 2, KEEP_FRACTION},
    {"cvt", decode_pair, 2, KEEP_FRACTION},
    {"cvt", decode_tf32, 1, KEEP_FRACTION},
    {"cvt", decode_pack, 0, 0},
    {0},
};
