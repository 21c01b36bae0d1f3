// Decodes what the ALU computes, and what can be spelt with it: packing and address conversions.
#include <stdio.h>
#include <string.h>

#include "simulator/decode/decoder.h"

// The sources of an opcode through which a pointer stays a pointer into the same buffer.
static uint8_t pointer_sources(const char *opcode)
{
    static const struct {
        const char *prefix;
        uint8_t sources;
    } passes[] = {{"mov.", 1}, {"cvt.", 1}, {"sub.", 1},  {"add.", 3}, {"and.", 3}, {"or.", 3},
                  {"xor.", 3}, {"min.", 3}, {"selp.", 3}, {"max.", 3}, {"bfi.", 3}, {"mad.", 4}};
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        if (strncmp(opcode, passes[i].prefix, strlen(passes[i].prefix)) == 0)
            return passes[i].sources;
    return 0;
}

static struct instruction computation(const struct alu_operation *operation, struct operand result,
                                      const struct operand *sources)
{
    struct instruction instruction = {
        OP_COMPUTE,
        .result_count = 1,
        .source_count = (uint8_t)(operation->source_count + operation->reads_carry),
        .results = {result},
        .compute = {operation->compute, operation->mode, (uint8_t)operation->undefined_rule,
                    .data_sources = operation->data_sources},
    };
    for (unsigned i = 0; i < instruction.source_count; i++) {
        instruction.sources[i] = sources[i];
        instruction.compute.source_bits[i] =
            i < operation->source_count ? operation->sources[i].bits : 32;
    }
    return instruction;
}

void emit_computation(struct decoder *decoder, const char *opcode, struct operand result,
                      unsigned source_count, const struct operand *sources)
{
    struct alu_operation operation;
    if (alu_find(opcode, source_count, &operation) &&
        width_of(operation.result.bits) == result.width)
        emit(decoder, computation(&operation, result, sources))->pointer_sources =
            pointer_sources(opcode);
    else
        decoder->failed = true;
}

struct operand computed(struct decoder *decoder, const char *opcode, enum width width,
                        unsigned source_count, const struct operand *sources)
{
    struct operand result = new_register(decoder, width);
    emit_computation(decoder, opcode, result, source_count, sources);
    return result;
}

// Copies a value into a register that may be wider.
static void emit_copy(struct decoder *decoder, struct operand to, struct operand from,
                      bool is_signed)
{
    static const char *const moves[] = {
        [WIDTH_PREDICATE] = "mov.pred", [WIDTH_32] = "mov.b32", [WIDTH_64] = "mov.b64"};
    const char *widening = is_signed ? "cvt.s64.s32" : "cvt.u64.u32";
    emit_computation(decoder, to.width == from.width ? moves[to.width] : widening, to, 1, &from);
}

// The carry of add.cc, or the q of setp p|q. It goes to a register of its own first, since the main
// result needs the sources as they were.
static struct operand emit_second_result(struct decoder *decoder, struct alu_operation operation,
                                         alu_function *function, enum width width,
                                         const struct operand *sources)
{
    struct operand result = new_register(decoder, width);
    operation.compute = function;
    operation.undefined_rule = UNDEFINED_ALL;
    decoder->failed |= !function;
    emit(decoder, computation(&operation, result, sources));
    return result;
}

void decode_computation(struct decoder *decoder)
{
    const struct ptx_statement *statement = decoder->statement;
    struct alu_operation operation;
    unsigned count = statement->operand_count - 1;
    if (decode_variable_address(decoder))
        return;
    if (count > MAX_ALU_SOURCES || !alu_find(statement->name, count, &operation)) {
        decoder->failed = true;
        return;
    }
    decoder->opcode.modifier_count = 0;

    const struct operand carry = {CARRY_REGISTER, STORAGE_VIRTUAL, WIDTH_32};
    struct operand sources[MAX_ALU_SOURCES + 1];
    for (unsigned i = 0; i < count; i++)
        sources[i] = source(decoder, &statement->operands[i + 1], operation.sources[i]);
    sources[count] = carry;

    const struct ptx_operand *written = &statement->operands[0];
    struct operand second = {0}, second_home = carry;
    if (written->kind == OPERAND_PAIR) {
        second_home = destination(decoder, &written->parts[1], WIDTH_PREDICATE);
        second = emit_second_result(decoder, operation, operation.compute_second_predicate,
                                    WIDTH_PREDICATE, sources);
        written = &written->parts[0];
    } else if (operation.compute_carry) {
        second = emit_second_result(decoder, operation, operation.compute_carry, WIDTH_32, sources);
    }

    enum width width = width_of(operation.result.bits);
    struct operand home = destination(decoder, written, width);
    struct operand result = home.width == width ? home : new_register(decoder, width);
    emit(decoder, computation(&operation, result, sources))->pointer_sources =
        pointer_sources(statement->name);
    if (home.width != width)
        emit_copy(decoder, home, result, operation.result.is_signed);
    if (second.storage == STORAGE_VIRTUAL)
        emit_copy(decoder, second_home, second, false);
}

// mov.b64 d, {a, b}
static void decode_pack(struct decoder *decoder, struct ptx_type type,
                        const struct ptx_operand *vector)
{
    enum width width = width_of(type.bits);
    unsigned part_bits = type.bits / vector->part_count;
    struct operand packed = constant(decoder, 0, width);
    for (unsigned i = 0; i < vector->part_count; i++) {
        struct operand sources[] = {source(decoder, &vector->parts[i], type), packed,
                                    constant(decoder, i * part_bits, WIDTH_32),
                                    constant(decoder, part_bits, WIDTH_32)};
        packed = computed(decoder, width == WIDTH_64 ? "bfi.b64" : "bfi.b32", width, 4, sources);
    }
    emit_copy(decoder, destination(decoder, operand_at(decoder, 0), width), packed, false);
}

// mov.b64 {a, b}, s
static void decode_unpack(struct decoder *decoder, struct ptx_type type,
                          const struct ptx_operand *vector)
{
    enum width width = width_of(type.bits);
    unsigned part_bits = type.bits / vector->part_count;
    struct operand whole = source(decoder, operand_at(decoder, 1), type);
    for (unsigned i = 0; i < vector->part_count; i++) {
        struct operand sources[] = {whole, constant(decoder, i * part_bits, WIDTH_32)};
        struct operand part =
            computed(decoder, width == WIDTH_64 ? "shr.u64" : "shr.u32", width, 2, sources);
        char narrowing[24];
        snprintf(narrowing, sizeof narrowing, "cvt.u%u.u%u", part_bits,
                 width == WIDTH_64 ? 64 : 32);
        emit_computation(decoder, narrowing, destination(decoder, &vector->parts[i], WIDTH_32), 1,
                         &part);
    }
}

void decode_move(struct decoder *decoder)
{
    const struct ptx_operand *to = operand_at(decoder, 0), *from = operand_at(decoder, 1);
    const struct ptx_operand *vector = to->kind == OPERAND_VECTOR ? to : from;
    if (vector->kind == OPERAND_VECTOR) {
        struct ptx_type type = take_type(decoder);
        if (vector->part_count != 2 && vector->part_count != 4)
            decoder->failed = true;
        else if (vector == to)
            decode_unpack(decoder, type, vector);
        else
            decode_pack(decoder, type, vector);
        return;
    }
    uint32_t position;
    if (from->name && !find_symbol(decoder, from->name, &position)) {
        enum width width = width_of(take_type(decoder).bits);
        decoder->failed |= !emit_special(decoder, from->name, destination(decoder, to, width));
        return;
    }
    decode_computation(decoder);
}

static const char *const SPACES[] = {"shared", "local",       "global",          "const",
                                     "param",  "shared::cta", "shared::cluster", NULL};

// Where the addresses of a state space begin among the generic ones. 0: they are generic already.
static uint64_t take_space_base(struct decoder *decoder)
{
    static const uint64_t bases[] = {SHARED_BASE, LOCAL_BASE, 0, 0, 0, SHARED_BASE, SHARED_BASE};
    int space = take_one_of(decoder, SPACES);
    decoder->failed |= space < 0;
    return space < 0 ? 0 : bases[space];
}

void decode_address_conversion(struct decoder *decoder)
{
    bool from_generic = take_modifier(decoder, "to");
    uint64_t base = take_space_base(decoder);
    decoder->failed |= take_type(decoder).bits != 64;
    struct operand result = destination(decoder, operand_at(decoder, 0), WIDTH_64);
    struct operand sources[] = {source(decoder, operand_at(decoder, 1), TYPE_64),
                                constant(decoder, from_generic ? UINT32_MAX : base, WIDTH_64)};
    if (base)
        emit_computation(decoder, from_generic ? "and.b64" : "or.b64", result, 2, sources);
    else
        emit_copy(decoder, result, sources[0], false);
}

void decode_space_test(struct decoder *decoder)
{
    bool is_global = strstr(decoder->statement->name, ".global");
    uint64_t base = take_space_base(decoder);
    decoder->failed |= !base && !is_global;
    struct operand result = destination(decoder, operand_at(decoder, 0), WIDTH_PREDICATE);
    struct operand address[] = {source(decoder, operand_at(decoder, 1), TYPE_64),
                                constant(decoder, base ? base : SHARED_BASE, WIDTH_64)};
    struct operand range[] = {
        computed(decoder, "sub.u64", WIDTH_64, 2, address),
        constant(decoder, is_global ? DEVICE_BASE - SHARED_BASE : UINT64_C(1) << 32, WIDTH_64)};
    emit_computation(decoder, is_global ? "setp.ge.u64" : "setp.lt.u64", result, 2, range);
}
