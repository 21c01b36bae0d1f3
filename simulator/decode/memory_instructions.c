// Decodes loads, stores, atomics and fences.
#include <stdio.h>
#include <string.h>

#include "simulator/decode/decoder.h"

enum space take_space(struct decoder *decoder)
{
    static const char *const names[] = {"global",       "const",       "shared",
                                        "local",        "param",       "shared::cta",
                                        "param::entry", "param::func", NULL};
    static const enum space spaces[] = {SPACE_GLOBAL,    SPACE_CONSTANT,  SPACE_SHARED,
                                        SPACE_LOCAL,     SPACE_PARAMETER, SPACE_SHARED,
                                        SPACE_PARAMETER, SPACE_PARAMETER};
    int found = take_one_of(decoder, names);
    return found < 0 ? SPACE_GENERIC : spaces[found];
}

static void take_scope(struct decoder *decoder, struct memory_operation *memory)
{
    static const char *const scopes[] = {"cta", "sys", "gpu", "gl", NULL};
    int found = take_one_of(decoder, scopes);
    memory->block_scope = found == 0;
    memory->system_scope = found == 1;
}

static enum access_order take_order(struct decoder *decoder, enum access_order otherwise)
{
    static const char *const names[] = {"weak",    "volatile", "relaxed", "acquire",
                                        "release", "acq_rel",  "sc",      NULL};
    static const enum access_order orders[] = {
        ORDER_PLAIN,   ORDER_VOLATILE,        ORDER_RELAXED,        ORDER_ACQUIRE,
        ORDER_RELEASE, ORDER_ACQUIRE_RELEASE, ORDER_ACQUIRE_RELEASE};
    int found = take_one_of(decoder, names);
    return found < 0 ? otherwise : orders[found];
}

void drop_cache_hints(struct decoder *decoder)
{
    static const char *const hints[] = {"nc",
                                        "ca",
                                        "cs",
                                        "lu",
                                        "wb",
                                        "wt",
                                        "L1::evict_normal",
                                        "L1::evict_unchanged",
                                        "L1::evict_first",
                                        "L1::evict_last",
                                        "L1::no_allocate",
                                        "L2::cache_hint",
                                        "L2::64B",
                                        "L2::128B",
                                        "L2::256B",
                                        NULL};
    while (take_one_of(decoder, hints) >= 0)
        continue;
}

// All the modifiers that loads, stores and atomics share.
static struct instruction begin_access(struct decoder *decoder, enum operation operation,
                                       struct ptx_type *type)
{
    static const char *const vectors[] = {"v2", "v4", NULL};
    struct instruction instruction = {.operation = (uint8_t)operation, .source_count = 1};
    struct memory_operation *memory = &instruction.memory;
    bool bypasses_l1 = take_modifier(decoder, "cg") || take_modifier(decoder, "cv");
    drop_cache_hints(decoder);
    *type = take_type(decoder);
    decoder->failed |= type->bits < 8;
    *memory = (struct memory_operation){
        .space = take_space(decoder),
        .order = take_order(decoder, operation == OP_ATOMIC ? ORDER_RELAXED : ORDER_PLAIN),
        .element_bytes = type->bits / 8,
        .element_count = (uint8_t)(1 << (take_one_of(decoder, vectors) + 1)),
        .is_signed = type->is_signed,
        .is_float = type->is_float,
        .bypasses_l1 = bypasses_l1,
        .used_bytes = decoder->statement->used_bytes,
    };
    take_scope(decoder, memory);
    return instruction;
}

static const struct ptx_operand *address_part(struct decoder *decoder, uint32_t index)
{
    const struct ptx_operand *address = operand_at(decoder, index);
    if (address->kind == OPERAND_ADDRESS && address->part_count == 1)
        return &address->parts[0];
    decoder->failed = true;
    return address;
}

static void set_address(struct decoder *decoder, struct instruction *instruction,
                        const struct ptx_operand *address)
{
    struct memory_operation *memory = &instruction->memory;
    const struct symbol *symbol = find_symbol(decoder, address->name, NULL);
    struct ptx_operand base = *address;
    if (address->name) {
        memory->offset = (int64_t)address->value;
        base.value = 0;
    }

    if (symbol && symbol->kind == SYMBOL_FRAME && memory->space == SPACE_PARAMETER) {
        uint64_t bytes = (uint64_t)memory->element_bytes * memory->element_count;
        decoder->failed |= address->value > symbol->slice.bytes ||
                           address->value + bytes > round_up(symbol->slice.bytes, 16);
        instruction->sources[0] = frame_address(decoder, symbol->slice.offset, WIDTH_32);
        memory->is_call_argument = true;
        memory->space = SPACE_LOCAL;
        return;
    }
    if (symbol && symbol->kind == SYMBOL_MODULE && symbol->module.shared_window)
        memory->space = SPACE_SHARED;
    if (memory->space == SPACE_PARAMETER) // the address of a parameter is a generic one
        memory->space = SPACE_GENERIC;
    bool is_short = memory->space == SPACE_SHARED || memory->space == SPACE_LOCAL;
    instruction->sources[0] = source(decoder, &base, is_short ? TYPE_32 : TYPE_64);
}

void take_address(struct decoder *decoder, struct instruction *access, uint32_t index)
{
    decoder->named_roots = 0;
    set_address(decoder, access, address_part(decoder, index));
}

const struct ptx_operand *vector_element(struct decoder *decoder, const struct ptx_operand *data,
                                         unsigned count, unsigned index)
{
    if (data->kind == OPERAND_VECTOR && data->part_count == count)
        return &data->parts[index];
    decoder->failed |= count != 1;
    return data;
}

// A kernel's parameters are the same for every thread, and need no checks.
static void emit_parameter_loads(struct decoder *decoder, struct instruction load, uint64_t offset)
{
    for (unsigned i = 0; i < load.result_count; i++) {
        struct instruction one = {OP_PARAMETER, .result_count = 1, .results = {load.results[i]},
                                  .memory = load.memory};
        uint64_t at = offset + (uint64_t)i * load.memory.element_bytes;
        decoder->failed |= at > MAX_PARAMETER_BYTES - sizeof(uint64_t);
        one.memory.offset = (int64_t)at;
        if (load.memory.element_bytes == sizeof(uint64_t))
            decoder->named_roots = root_bit(decoder, (struct pointer_root){true, at});
        emit(decoder, one);
    }
}

void decode_load(struct decoder *decoder)
{
    struct ptx_type type;
    struct instruction load = begin_access(decoder, OP_LOAD, &type);
    load.result_count = load.memory.element_count;
    for (unsigned i = 0; i < load.result_count; i++)
        load.results[i] = destination(
            decoder, vector_element(decoder, operand_at(decoder, 0), load.result_count, i),
            width_of(type.bits));

    const struct ptx_operand *address = address_part(decoder, 1);
    const struct symbol *symbol = find_symbol(decoder, address->name, NULL);
    if (symbol && symbol->kind == SYMBOL_KERNEL_PARAMETER) {
        emit_parameter_loads(decoder, load, symbol->slice.offset + address->value);
        return;
    }
    set_address(decoder, &load, address);
    emit(decoder, load);
}

void decode_store(struct decoder *decoder)
{
    struct ptx_type type;
    struct instruction store = begin_access(decoder, OP_STORE, &type);
    unsigned count = store.memory.element_count;
    for (unsigned i = 0; i < count; i++)
        store.sources[store.source_count++] =
            source(decoder, vector_element(decoder, operand_at(decoder, 1), count, i), type);
    take_address(decoder, &store, 0);
    emit(decoder, store);
}

// In global memory, an atomic addition of floats flushes subnormal numbers to zero.
static const struct alu_operation *find_float_add(struct decoder *decoder, struct ptx_type type)
{
    struct alu_operation *additions = allocate(2, sizeof *additions);
    for (int in_shared = 0; in_shared < 2; in_shared++) {
        char opcode[32];
        bool flushes = !in_shared && type.is_float && type.bits == 32;
        snprintf(opcode, sizeof opcode, "add.rn%s.%sf%u%s", flushes ? ".ftz" : "",
                 type.is_bfloat ? "b" : "", type.is_pair ? 16 : type.bits,
                 type.is_pair ? "x2" : "");
        decoder->failed |= !alu_find(opcode, 2, &additions[in_shared]);
    }
    return additions;
}

enum atomic_operation take_atomic_operation(struct decoder *decoder)
{
    static const char *const operations[] = {"add", "and", "or",  "xor", "exch", "cas",
                                             "inc", "dec", "min", "max", NULL};
    int operation = take_one_of(decoder, operations);
    decoder->failed |= operation < 0;
    return operation < 0 ? ATOMIC_ADD : (enum atomic_operation)operation;
}

// Of a vector, each element is an atomic of its own.
static void emit_atomic(struct decoder *decoder, struct instruction atomic, struct ptx_type type,
                        unsigned index)
{
    unsigned count = atomic.memory.element_count;
    uint32_t next = 0;
    if (strcmp(decoder->opcode.mnemonic, "atom") == 0)
        atomic.results[atomic.result_count++] =
            destination(decoder, vector_element(decoder, operand_at(decoder, next++), count, index),
                        width_of(type.bits));
    const struct ptx_operand *address = address_part(decoder, next++);
    for (int i = 0; i < (atomic.memory.atomic == ATOMIC_COMPARE_AND_SWAP ? 2 : 1); i++)
        atomic.sources[atomic.source_count++] = source(
            decoder, vector_element(decoder, operand_at(decoder, next++), count, index), type);
    atomic.memory.element_count = 1;
    set_address(decoder, &atomic, address);
    atomic.memory.offset += (int64_t)index * atomic.memory.element_bytes;
    emit(decoder, atomic);
}

void decode_atomic(struct decoder *decoder)
{
    struct ptx_type type;
    struct instruction atomic = begin_access(decoder, OP_ATOMIC, &type);
    atomic.memory.atomic = (uint8_t)take_atomic_operation(decoder);
    take_modifier(decoder, "noftz");
    if (type.is_float || type.is_pair) {
        decoder->failed |= atomic.memory.atomic != ATOMIC_ADD;
        atomic.memory.float_add = find_float_add(decoder, type);
    }
    for (unsigned i = 0; i < atomic.memory.element_count; i++)
        emit_atomic(decoder, atomic, type, i);
}

void decode_fence(struct decoder *decoder)
{
    // These only prepare for TMA, which is then unsupported by its own name.
    if (take_modifier(decoder, "mbarrier_init") ||
        (take_modifier(decoder, "proxy") && take_modifier(decoder, "async"))) {
        decoder->opcode.modifier_count = 0;
        emit(decoder, (struct instruction){.operation = OP_NOTHING});
        return;
    }
    struct instruction fence = {OP_FENCE,
                                .memory.order = take_order(decoder, ORDER_ACQUIRE_RELEASE)};
    take_scope(decoder, &fence.memory);
    emit(decoder, fence);
}
