// Properties of the instructions on seeded random operands: what the interpreter relies on, and
// what arithmetic itself demands. The conformance suite compares their values with a GPU's.
#include "datasets/random.h"
#include "simulator/alu/alu.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

enum { ROUNDS = 2000, ROUNDS_PER_OPCODE = 8 };

union lanes {
    _Alignas(32) uint64_t wide[WARP_SIZE];
    uint32_t narrow[WARP_SIZE];
    float single[WARP_SIZE];
    double twice[WARP_SIZE];
    uint32_t predicate;
};

static struct alu_operation find(const char *opcode, unsigned source_count)
{
    struct alu_operation operation = {0};
    if (!alu_find(opcode, source_count, &operation))
        fail_msg("%s is not implemented", opcode);
    return operation;
}

static union lanes apply(alu_function *function, uint32_t mode, const union lanes *sources)
{
    union lanes result = {0};
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): fail_msg() does not return
    function(&result, &sources[0], &sources[1], &sources[2], &sources[3], mode);
    return result;
}

static union lanes compute(const char *opcode, unsigned source_count, const union lanes *sources)
{
    struct alu_operation operation = find(opcode, source_count);
    return apply(operation.compute, operation.mode, sources);
}

// Numbers of every length, since uniform bits would never make a small divisor or shift.
static void randomise(struct random *random, union lanes sources[MAX_ALU_SOURCES])
{
    for (unsigned i = 0; i < MAX_ALU_SOURCES; i++) {
        uint32_t words[2 * WARP_SIZE];
        for (unsigned k = 0; k < 2 * WARP_SIZE; k++)
            words[k] = (int32_t)random_u32(random) >> (k % 3 ? random_below(random, 32) : 0);
        memcpy(&sources[i], words, sizeof words);
    }
}

static uint64_t lane_of(const union lanes *lanes, struct ptx_type type, unsigned lane)
{
    return type.bits == 1    ? lanes->predicate >> lane & 1
           : type.bits == 64 ? lanes->wide[lane]
                             : lanes->narrow[lane];
}

static void flip_bits(union lanes *lanes, struct ptx_type type, unsigned lane, uint64_t bits)
{
    if (type.bits == 1)
        lanes->predicate ^= (uint32_t)(bits & 1) << lane;
    else if (type.bits == 64)
        lanes->wide[lane] ^= bits;
    else
        lanes->narrow[lane] ^= (uint32_t)bits;
}

typedef void property(const char *opcode, const struct alu_operation *operation,
                      union lanes *sources, struct random *random);

// Tries every opcode that the conformance suite names.
static void for_every_opcode(property *check)
{
    FILE *recording = fopen(RECORDING, "r");
    assert_non_null(recording);
    struct random random = random_start(1, "opcodes");
    unsigned found = 0;
    char opcode[100];
    while (fscanf(recording, "%99s%*[^\n]", opcode) == 1) {
        struct alu_operation operation;
        unsigned count = 1;
        while (count <= MAX_ALU_SOURCES && !alu_find(opcode, count, &operation))
            count++;
        found += count <= MAX_ALU_SOURCES;
        for (unsigned round = 0; count <= MAX_ALU_SOURCES && round < ROUNDS_PER_OPCODE; round++) {
            union lanes sources[MAX_ALU_SOURCES];
            randomise(&random, sources);
            check(opcode, &operation, sources, &random);
        }
    }
    fclose(recording);
    assert_true(found > 1000);
}

// Garbage in other lanes, or above a narrow value, must not show.
static void ignores_the_rest(const char *opcode, const struct alu_operation *operation,
                             union lanes *sources, struct random *random)
{
    unsigned kept = random_below(random, WARP_SIZE);
    union lanes before = apply(operation->compute, operation->mode, sources);
    for (unsigned i = 0; i < operation->source_count; i++) {
        struct ptx_type type = operation->sources[i];
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            if (lane != kept || type.bits < 32)
                flip_bits(&sources[i], type, lane,
                          random_u64(random) << (lane == kept ? type.bits : 0));
    }
    union lanes after = apply(operation->compute, operation->mode, sources);
    if (lane_of(&before, operation->result, kept) != lane_of(&after, operation->result, kept))
        fail_msg("%s depends on more than its own lane's operands", opcode);
}

static void extends_its_result(const char *opcode, const struct alu_operation *operation,
                               union lanes *sources, struct random *random)
{
    (void)random;
    struct ptx_type type = operation->result;
    union lanes result = apply(operation->compute, operation->mode, sources);
    for (unsigned lane = 0; lane < WARP_SIZE && (type.bits == 8 || type.bits == 16); lane++) {
        uint32_t raised = result.narrow[lane] << (32 - type.bits);
        uint32_t extended = type.is_signed ? (uint32_t)((int32_t)raised >> (32 - type.bits))
                                           : raised >> (32 - type.bits);
        if (result.narrow[lane] != extended)
            fail_msg("%s leaves %x in its register", opcode, result.narrow[lane]);
    }
}

// The interpreter follows undefined bits through such an instruction by running it on their mask.
static void moves_bits_as_declared(const char *opcode, const struct alu_operation *operation,
                                   union lanes *sources, struct random *random)
{
    if (operation->undefined_rule != UNDEFINED_MOVED)
        return;
    union lanes masks[MAX_ALU_SOURCES];
    union lanes changed[MAX_ALU_SOURCES];
    randomise(random, masks);
    for (unsigned i = 0; i < MAX_ALU_SOURCES; i++) {
        changed[i] = sources[i];
        if (!(operation->data_sources >> i & 1))
            masks[i] = sources[i];
        for (unsigned lane = 0; lane < WARP_SIZE && (operation->data_sources >> i & 1); lane++)
            changed[i].wide[lane] ^= masks[i].wide[lane];
    }
    union lanes before = apply(operation->compute, operation->mode, sources);
    union lanes after = apply(operation->compute, operation->mode, changed);
    union lanes mask = apply(operation->compute, operation->mode, masks);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        if ((before.wide[lane] ^ after.wide[lane]) != mask.wide[lane])
            fail_msg("%s does more than move bits", opcode);
}

static void refuses_another_modifier(const char *opcode, const struct alu_operation *operation,
                                     union lanes *sources, struct random *random)
{
    (void)sources;
    static const char *const UNKNOWN[] = {"xorsign", "oob", "tf32", "rs", "", "u32.u32.u32"};
    char longer[160];
    snprintf(longer, sizeof longer, "%s.%s", opcode, UNKNOWN[random_below(random, 6)]);
    struct alu_operation other;
    if (alu_find(longer, operation->source_count, &other))
        fail_msg("%s is accepted", longer);
}

static void test_every_opcode(void **state)
{
    (void)state;
    for_every_opcode(ignores_the_rest);
    for_every_opcode(extends_its_result);
    for_every_opcode(moves_bits_as_declared);
    for_every_opcode(refuses_another_modifier);
}

static void test_modifiers_come_in_any_order(void **state)
{
    (void)state;
    struct alu_operation usual = find("fma.rz.ftz.sat.f32", 3);
    struct alu_operation shuffled = find("fma.sat.f32.ftz.rz", 3);
    assert_ptr_equal(usual.compute, shuffled.compute);
    assert_int_equal(usual.mode, shuffled.mode);
    assert_false(alu_find("add.s32", 3, &usual));
    assert_false(alu_find("add.rn.rz.f32", 2, &usual));
    assert_false(alu_find("", 1, &usual));
}

static void test_division_agrees_with_c(void **state)
{
    (void)state;
    struct random random = random_start(1, "division");
    for (unsigned round = 0; round < ROUNDS; round++) {
        union lanes in[MAX_ALU_SOURCES];
        randomise(&random, in);
        union lanes quotient = compute("div.u32", 2, in);
        union lanes rest = compute("rem.s32", 2, in);
        union lanes long_quotient = compute("div.s64", 2, in);
        for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
            uint32_t a = in[0].narrow[lane];
            uint32_t b = in[1].narrow[lane];
            assert_int_equal(quotient.narrow[lane], b ? a / b : UINT32_MAX);
            assert_int_equal((int32_t)rest.narrow[lane], b ? (int64_t)(int32_t)a % (int32_t)b : -1);
            __int128_t divisor = (int64_t)in[1].wide[lane];
            assert_int_equal(long_quotient.wide[lane],
                             divisor ? (int64_t)in[0].wide[lane] / divisor : -1);
        }
    }
}

static void test_carries_make_a_wider_sum(void **state)
{
    (void)state;
    struct random random = random_start(1, "carries");
    struct alu_operation first = find("sub.cc.u64", 2);
    for (unsigned round = 0; round < ROUNDS; round++) {
        union lanes low[MAX_ALU_SOURCES];
        union lanes high[MAX_ALU_SOURCES];
        randomise(&random, low);
        randomise(&random, high);
        high[2] = apply(first.compute_carry, first.mode, low);
        union lanes upper = compute("subc.u64", 2, high);
        for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
            __uint128_t a = (__uint128_t)high[0].wide[lane] << 64 | low[0].wide[lane];
            __uint128_t b = (__uint128_t)high[1].wide[lane] << 64 | low[1].wide[lane];
            assert_int_equal(upper.wide[lane], (a - b) >> 64);
        }
    }
}

// A product of two floats is exact in a double, so it can be rounded by two independent routes:
// the host's arithmetic behind mul, and the integer arithmetic behind cvt.
static void test_both_ways_of_rounding_agree(void **state)
{
    (void)state;
    static const char *const PAIRS[][2] = {{"mul.rz.f32", "cvt.rz.f32.f64"},
                                           {"mul.rm.f32", "cvt.rm.f32.f64"},
                                           {"mul.rp.f32", "cvt.rp.f32.f64"},
                                           {"mul.rn.sat.f32", "cvt.rn.sat.f32.f64"}};
    struct random random = random_start(1, "rounding");
    for (unsigned round = 0; round < 4 * ROUNDS; round++) {
        union lanes factors[MAX_ALU_SOURCES] = {0};
        union lanes exact[MAX_ALU_SOURCES] = {0};
        for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
            factors[0].narrow[lane] = random_u32(&random);
            factors[1].narrow[lane] = random_u32(&random) & UINT32_MAX << lane;
            exact[0].twice[lane] = (double)factors[0].single[lane] * factors[1].single[lane];
        }
        union lanes multiplied = compute(PAIRS[round % 4][0], 2, factors);
        union lanes converted = compute(PAIRS[round % 4][1], 1, exact);
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            if (!isnan(exact[0].twice[lane]))
                assert_int_equal(multiplied.narrow[lane], converted.narrow[lane]);
    }
}

static void test_every_half_survives_single_precision(void **state)
{
    (void)state;
    for (uint32_t first = 0; first < 1 << 16; first += WARP_SIZE) {
        union lanes values[MAX_ALU_SOURCES] = {0};
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            values[0].narrow[lane] = first + lane;
        values[0] = compute("cvt.f32.f16", 1, values);
        union lanes back = compute("cvt.rn.f16.f32", 1, values);
        for (uint32_t half = first; half < first + WARP_SIZE; half++)
            assert_int_equal(back.narrow[half - first], (half & 0x7fff) > 0x7c00 ? 0x7fff : half);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_opcode),
        cmocka_unit_test(test_modifiers_come_in_any_order),
        cmocka_unit_test(test_division_agrees_with_c),
        cmocka_unit_test(test_carries_make_a_wider_sum),
        cmocka_unit_test(test_both_ways_of_rounding_agree),
        cmocka_unit_test(test_every_half_survives_single_precision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
