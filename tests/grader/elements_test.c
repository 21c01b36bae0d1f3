// Elements of every type, the shared comparison, the arithmetic of declarations and their
// distributions.
#include "tests/grader/testing.h"

#include <math.h>

#include "grader/declaration/distribution.h"
#include "grader/sets/compare.h"

static uint16_t bits_of(enum element_type type, double value)
{
    uint16_t bits;
    element_set(type, &bits, 0, value);
    return bits;
}

TEST(every_16_bit_value_survives_and_ties_go_to_even)
{
    for (enum element_type type = ELEMENT_F16; type <= ELEMENT_BF16; type++) {
        for (unsigned i = 0; i <= UINT16_MAX; i++) {
            uint16_t pair[] = {(uint16_t)i, (uint16_t)(i + 1)};
            double value = (double)element_get(type, pair, 0),
                   next = (double)element_get(type, pair, 1);
            if (!isnan(value))
                assert_int_equal(bits_of(type, value), i);
            if (isfinite(value) && isfinite(next))
                assert_int_equal(bits_of(type, (value + next) / 2), i + i % 2);
        }
    }
    assert_int_equal(bits_of(ELEMENT_F16, 1), 0x3C00);
    assert_int_equal(bits_of(ELEMENT_F16, 0x1p-24), 1);
    assert_int_equal(bits_of(ELEMENT_F16, 65519), 0x7BFF);
    assert_int_equal(bits_of(ELEMENT_F16, -65520), 0xFC00);
    assert_int_equal(bits_of(ELEMENT_BF16, -2.5), 0xC020);
    assert_int_equal(bits_of(ELEMENT_BF16, 1e300), 0x7F80);
}

static bool is_within(enum element_type type, long double expected, long double got,
                      struct tolerance tolerance)
{
    g_autofree void *wanted = g_malloc(8), *given = g_malloc(8);
    element_set(type, wanted, 0, expected);
    element_set(type, given, 0, got);
    struct argument output = {"out",        ROLE_OUTPUT,           type, 1, .expected = wanted,
                              .got = given, .tolerance = tolerance};
    return compare_within(&output, &(struct mismatch){0});
}

TEST(the_shared_comparison)
{
    const struct tolerance loose = {0.5, 0.25}, exact = {0, 0};
    const enum element_type reals[] = {ELEMENT_F16, ELEMENT_BF16, ELEMENT_F32, ELEMENT_F64};
    for (size_t i = 0; i < G_N_ELEMENTS(reals); i++) {
        assert_true(is_within(reals[i], -8, -10.5, loose));
        assert_false(is_within(reals[i], -8, -10.75, loose));
        assert_false(is_within(reals[i], 1, NAN, (struct tolerance){1e9, 1e9}));
        assert_false(is_within(reals[i], NAN, NAN, loose));
        assert_true(is_within(reals[i], -INFINITY, -INFINITY, exact));
        assert_false(is_within(reals[i], INFINITY, 1, loose));
        assert_true(is_within(reals[i], 0, -0.0, exact));
    }
    assert_false(is_within(ELEMENT_F64, 1, 1 + 0x1p-52, exact));
    assert_false(is_within(ELEMENT_U64, UINT64_MAX, UINT64_MAX - 1, exact));
    assert_false(is_within(ELEMENT_I64, INT64_MAX, INT64_MAX - 2, (struct tolerance){1, 0}));
    assert_true(is_within(ELEMENT_I8, -128, -127, (struct tolerance){1, 0}));
    // Poison happens to be a tiny float.
    assert_false(is_within(ELEMENT_F32, 0, -0x1.4B4B4Ap-52, loose));
}

static const struct variables sizes = {2, {"rows", "x"}, {6, 4}, {true, true}};

static void comes_to(const char *text, long double wanted)
{
    long double value;
    assert_true(expression_evaluate(text, &sizes, &value, NULL));
    assert_true(value == wanted);
}

TEST(arithmetic)
{
    comes_to("1 + 2 * 3 - 4 / 8", 6.5);
    comes_to("-2^2 + 2^3^2", 508);
    comes_to("ceil(rows / x) + floor(1.5) + rows % x", 5);
    comes_to("max(sqrt(x), min(log2(8), 1e1))", 3);
    comes_to("2^64 - 1", UINT64_MAX);
    g_autofree char *deep = g_strnfill(10000, '(');
    const char *const wrong[] = {"",       "1 +",    "(1",    "1 2", "row",
                                 "cos(1)", "min(1)", "1,000", ".",   deep};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(expression_evaluate(wrong[i], &sizes, &(long double){0}, NULL));
    g_auto(GStrv) shape = expression_split_shape("x x 3 * x x (rows + 1)");
    assert_true(g_strv_equal((const char *const *)shape,
                             (const char *[]){"x", "3 * x", "(rows + 1)", NULL}));
}

TEST(distributions_keep_to_their_ends_in_every_type)
{
    enum { COUNT = 500 };
    g_autofree void *values = g_new(uint64_t, COUNT);
    struct random random = random_start(1, "");
    for (enum element_type type = ELEMENT_U8; type < ELEMENT_TYPE_COUNT; type++) {
        assert_true(
            distribution_draw("descending(x, rows)", &sizes, type, values, COUNT, &random, NULL));
        assert_true(element_get(type, values, 0) > 5.9 && element_get(type, values, 0) <= 6);
        assert_true(element_get(type, values, COUNT - 1) < 4.1 &&
                    element_get(type, values, COUNT - 1) >= 4);
        for (size_t i = 1; i < COUNT; i++)
            assert_true(element_get(type, values, i - 1) >= element_get(type, values, i));
    }
    assert_true(distribution_draw("ascending(-2^63, 2^63 - 1)", &sizes, ELEMENT_I64, values, COUNT,
                                  &random, NULL));
    assert_true(((int64_t *)values)[0] < INT64_MIN / 2 &&
                ((int64_t *)values)[COUNT - 1] > INT64_MAX / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_16_bit_value_survives_and_ties_go_to_even),
        cmocka_unit_test(the_shared_comparison),
        cmocka_unit_test(arithmetic),
        cmocka_unit_test(distributions_keep_to_their_ends_in_every_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
