// Both sets that multiply matrices, since they are judged alike.
#include "tests/sets/trial.h"

#include <string.h>

#include "grader/sets/elements.h"

enum { A, B, C };

// How a product is worked out in floats.
struct way {
    size_t first, missing; // terms that are left out at the start and at the end
    size_t lanes;          // partial sums that take the terms in turn
    bool is_by_sign;       // all positive terms come first, so that the sum grows as far as it can
    bool is_tf32, has_bf16_sums;
};

static float keep_bits(float value, int dropped)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits + (1U << (dropped - 1))) >> dropped << dropped;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

static float work_out(const struct call *call, size_t index, struct way way)
{
    const struct argument *a = &call->arguments[A], *b = &call->arguments[B];
    size_t n = call->arguments[C].columns, k = a->columns, row = index / n, column = index % n;
    float sums[32] = {0}, total = 0;
    for (int pass = 0; pass <= way.is_by_sign; pass++) {
        for (size_t i = way.first; i < k - way.missing; i++) {
            float x = (float)element_get(a->type, a->contents, row * k + i);
            float y = (float)element_get(b->type, b->contents,
                                         b->type == ELEMENT_BF16 ? column * k + i : i * n + column);
            float *sum = &sums[way.lanes ? i % way.lanes : 0];
            if (!way.is_by_sign || (x * y < 0) == pass)
                *sum += way.is_tf32 ? keep_bits(x, 13) * keep_bits(y, 13) : x * y;
            if (way.has_bf16_sums && i % 16 == 15)
                *sum = keep_bits(*sum, 16);
        }
    }
    for (int lane = 0; lane < 32; lane++)
        total += sums[lane];
    return total;
}

static struct trial multiply(const char *set, const char *case_name, struct way way)
{
    struct trial trial = trial_start(set, case_name, 1);
    const struct argument *c = &trial.call.arguments[C];
    for (size_t i = 0; i < c->count; i++)
        element_set(c->type, trial.got[C], i, work_out(&trial.call, i, way));
    return trial;
}

static void test_every_case(void **state)
{
    (void)state;
    check_all_cases("matmul");
    check_all_cases("tensor_matmul");
}

static void test_any_order_passes_and_a_lost_term_does_not(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"matmul", "long_sum"},
                                           {"matmul", "whole_numbers"},
                                           {"matmul", "twice"},
                                           {"tensor_matmul", "long_sum"},
                                           {"tensor_matmul", "whole_numbers"},
                                           {"tensor_matmul", "beyond_half"}};
    static const struct way sound[] = {{.lanes = 1}, {.lanes = 32}, {.is_by_sign = true}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        struct trial trial;
        for (size_t i = 0; i < G_N_ELEMENTS(sound); i++) {
            trial = multiply(cases[c][0], cases[c][1], sound[i]);
            trial_expect_pass(&trial);
        }
        trial = multiply(cases[c][0], cases[c][1], (struct way){.missing = 1});
        trial_expect_pattern(&trial, "sum_ends_early");
        trial = multiply(cases[c][0], cases[c][1], (struct way){.first = 16});
        trial_expect_pattern(&trial, "sum_starts_late");
    }
}

static void test_less_precision_fails(void **state)
{
    (void)state;
    struct trial trial = multiply("matmul", "twice", (struct way){.is_tf32 = true});
    trial_expect_pattern(&trial, NULL);
    trial = multiply("tensor_matmul", "long_sum", (struct way){.has_bf16_sums = true});
    trial_expect_pattern(&trial, NULL);
}

static void test_a_row_step_skips_values_but_not_stores(void **state)
{
    (void)state;
    enum { COLUMNS = 4112 };
    struct trial trial = trial_start("tensor_matmul", "uneven", 1);
    uint16_t *got = trial.got[C];
    got[7 * COLUMNS + 5] ^= 0x4000;
    got[6 * COLUMNS] = POISON_BYTE * 0x101;
    got[5 * COLUMNS] ^= 0x4000;
    struct mismatch mismatch = trial_mismatch(&trial);
    assert_int_equal(mismatch.wrong_count, 2);
    assert_int_equal(mismatch.first_wrong, 6 * COLUMNS);
    trial_expect_pattern(&trial, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_case),
        cmocka_unit_test(test_any_order_passes_and_a_lost_term_does_not),
        cmocka_unit_test(test_less_precision_fails),
        cmocka_unit_test(test_a_row_step_skips_values_but_not_stores)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
