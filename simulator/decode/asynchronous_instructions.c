// Decodes cp.async and mbarrier.
//
// A copy is a load and a store, made at once. The race checker then holds its destination to be in
// flight until a wait covers it.
#include <string.h>

#include "simulator/decode/decoder.h"

// The operand after the size, if there is one, says how much to read, or whether to read nothing.
static void limit_source(struct decoder *decoder, struct instruction *load, unsigned bytes)
{
    const struct ptx_operand *limit = operand_at(decoder, 3);
    if (limit->kind == OPERAND_INTEGER && limit->value == bytes)
        return;
    uint32_t position;
    const struct symbol *symbol = find_symbol(decoder, limit->name, &position);
    bool is_predicate = symbol && symbol->kind == SYMBOL_REGISTER &&
                        decoder->register_widths.items[symbol->number] == WIDTH_PREDICATE;
    struct operand given = source(decoder, limit, is_predicate ? TYPE_PREDICATE : TYPE_32);
    struct operand choice[] = {constant(decoder, 0, WIDTH_32), constant(decoder, bytes, WIDTH_32),
                               given};
    load->sources[load->source_count++] =
        is_predicate ? computed(decoder, "selp.b32", WIDTH_32, 3, choice) : given;
}

static void decode_copy(struct decoder *decoder)
{
    bool has_policy = take_modifier(decoder, "L2::cache_hint");
    take_modifier(decoder, "cg");
    drop_cache_hints(decoder);
    uint64_t bytes = operand_at(decoder, 2)->value;
    if (!take_modifier(decoder, "global") || take_space(decoder) != SPACE_SHARED ||
        (bytes != 4 && bytes != 8 && bytes != 16)) {
        decoder->failed = true;
        return;
    }
    uint8_t words = (uint8_t)(bytes / sizeof(uint32_t));
    struct instruction load = {OP_LOAD, .result_count = words, .source_count = 1,
                               .memory = {.space = SPACE_GLOBAL,
                                          .element_bytes = sizeof(uint32_t),
                                          .element_count = words,
                                          .call = CALL_ASYNC_COPY}};
    struct instruction store = {OP_STORE, .source_count = 1 + words, .memory = load.memory};
    store.memory.space = SPACE_SHARED;
    for (unsigned i = 0; i < words; i++)
        store.sources[1 + i] = load.results[i] = new_register(decoder, WIDTH_32);
    if (decoder->statement->operand_count > 3U + has_policy)
        limit_source(decoder, &load, (unsigned)bytes);
    take_address(decoder, &load, 1);
    emit(decoder, load);
    take_address(decoder, &store, 0);
    emit(decoder, store);
}

// An atomic on the barrier that operand `index` points to.
static struct instruction begin_mbarrier(struct decoder *decoder, uint32_t index)
{
    struct instruction atomic = {OP_ATOMIC, .source_count = 2,
                                 .memory = {.space = take_space(decoder),
                                            .order = ORDER_RELAXED,
                                            .atomic = ATOMIC_MBARRIER,
                                            .element_bytes = sizeof(uint64_t),
                                            .element_count = 1,
                                            .call = CALL_MBARRIER}};
    decoder->failed |= take_type(decoder).bits != 64;
    take_address(decoder, &atomic, index);
    return atomic;
}

static void emit_mbarrier(struct decoder *decoder, struct instruction atomic,
                          enum mbarrier_action action, struct operand operand)
{
    atomic.memory.mbarrier = (uint8_t)action;
    atomic.sources[1] = operand;
    emit(decoder, atomic);
}

void decode_asynchronous_copy(struct decoder *decoder)
{
    if (!take_modifier(decoder, "async"))
        return;
    if (take_modifier(decoder, "commit_group")) {
        emit(decoder, (struct instruction){.operation = OP_COMMIT_COPIES});
    } else if (take_modifier(decoder, "wait_all")) {
        emit(decoder, (struct instruction){.operation = OP_COMMIT_COPIES});
        emit(decoder, (struct instruction){OP_AWAIT_COPIES, .groups_left = 0});
    } else if (take_modifier(decoder, "wait_group")) {
        emit(decoder,
             (struct instruction){OP_AWAIT_COPIES, .groups_left = operand_at(decoder, 0)->value});
    } else if (take_modifier(decoder, "mbarrier") && take_modifier(decoder, "arrive")) {
        struct instruction atomic = begin_mbarrier(decoder, 0);
        struct operand one = constant(decoder, 1, WIDTH_64);
        emit_mbarrier(decoder, atomic, MBARRIER_ATTACH_COPIES, one);
        // Otherwise the arrival only takes back what the instruction has added to the count.
        if (take_modifier(decoder, "noinc"))
            emit_mbarrier(decoder, atomic, MBARRIER_ARRIVE, one);
    } else {
        decode_copy(decoder);
    }
}

static void decode_initialisation(struct decoder *decoder)
{
    struct operand factors[] = {
        source(decoder, operand_at(decoder, 1), TYPE_32),
        constant(decoder, 1U << MBARRIER_PENDING | 1U << MBARRIER_EXPECTED, WIDTH_32)};
    struct operand state = computed(decoder, "mul.wide.u32", WIDTH_64, 2, factors);
    struct instruction store = begin_mbarrier(decoder, 0);
    store.operation = OP_STORE;
    store.memory.order = ORDER_PLAIN;
    store.memory.atomic = 0;
    store.sources[1] = state;
    emit(decoder, store);
}

// The state that it returns is the barrier's from before.
static void decode_arrival(struct decoder *decoder, enum mbarrier_action action)
{
    take_modifier(decoder, "noComplete");
    struct operand one = constant(decoder, 1, WIDTH_64);
    struct operand count = decoder->statement->operand_count > 2
                               ? source(decoder, operand_at(decoder, 2), TYPE_64)
                               : one;
    struct instruction atomic = begin_mbarrier(decoder, 1);
    if (take_modifier(decoder, "expect_tx")) {
        emit_mbarrier(decoder, atomic, MBARRIER_EXPECT_BYTES, count);
        count = one;
    }
    atomic.results[atomic.result_count++] = destination(decoder, operand_at(decoder, 0), WIDTH_64);
    emit_mbarrier(decoder, atomic, action, count);
}

// Both kinds only test, since try_wait may always give up.
static void decode_wait(struct decoder *decoder)
{
    struct operand parity = source(decoder, operand_at(decoder, 2), TYPE_64);
    struct operand state[] = {parity, constant(decoder, MBARRIER_PHASE, WIDTH_32)};
    if (!take_modifier(decoder, "parity"))
        parity = computed(decoder, "shr.u64", WIDTH_64, 2, state);
    struct instruction atomic = begin_mbarrier(decoder, 1);
    atomic.results[atomic.result_count++] =
        destination(decoder, operand_at(decoder, 0), WIDTH_PREDICATE);
    emit_mbarrier(decoder, atomic, MBARRIER_TEST, parity);
}

static void decode_pending_count(struct decoder *decoder)
{
    struct operand field[] = {source(decoder, operand_at(decoder, 1), take_type(decoder)),
                              constant(decoder, MBARRIER_PENDING, WIDTH_32),
                              constant(decoder, MBARRIER_COUNT_BITS, WIDTH_32)};
    struct operand count = computed(decoder, "bfe.u64", WIDTH_64, 3, field);
    emit_computation(decoder, "cvt.u32.u64", destination(decoder, operand_at(decoder, 0), WIDTH_32),
                     1, &count);
}

static void decode_transaction(struct decoder *decoder, enum mbarrier_action action)
{
    struct operand bytes = source(decoder, operand_at(decoder, 1), TYPE_64);
    emit_mbarrier(decoder, begin_mbarrier(decoder, 0), action, bytes);
}

void decode_mbarrier(struct decoder *decoder)
{
    take_one_of(decoder, (const char *const[]){"release", "acquire", "relaxed", NULL});
    take_modifier(decoder, "cta");
    if (take_modifier(decoder, "init")) {
        decode_initialisation(decoder);
    } else if (take_modifier(decoder, "inval")) {
        begin_mbarrier(decoder, 0);
        emit(decoder, (struct instruction){.operation = OP_NOTHING});
    } else if (take_modifier(decoder, "arrive")) {
        decode_arrival(decoder, MBARRIER_ARRIVE);
    } else if (take_modifier(decoder, "arrive_drop")) {
        decode_arrival(decoder, MBARRIER_DROP);
    } else if (take_modifier(decoder, "test_wait") || take_modifier(decoder, "try_wait")) {
        decode_wait(decoder);
    } else if (take_modifier(decoder, "pending_count")) {
        decode_pending_count(decoder);
    } else if (take_modifier(decoder, "expect_tx")) {
        decode_transaction(decoder, MBARRIER_EXPECT_BYTES);
    } else if (take_modifier(decoder, "complete_tx")) {
        decode_transaction(decoder, MBARRIER_COMPLETE_BYTES);
    }
}
