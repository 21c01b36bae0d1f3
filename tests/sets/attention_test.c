#include "tests/sets/trial.h"

#include <math.h>

#include "grader/sets/elements.h"
#include "problem_sets/attention/reference_calc.h"

enum { Q, K, V, OUT, HEADS, LENGTH, WIDTH, CAUSAL };
enum way { IN_BFLOAT16, LAST_KEY_LOST, OTHER_MASK, NOT_SCALED };

static float rounded(double value)
{
    uint16_t bits;
    element_set(ELEMENT_BF16, &bits, 0, value);
    return (float)element_get(ELEMENT_BF16, &bits, 0);
}

// As loosely as the contract allows: the scaled query and the weights are rounded.
static void attend_in_bfloat16(const float *query, const float *keys, const float *values,
                               float *out, size_t count, size_t width)
{
    float scaled[128], sums[128] = {0}, largest = -INFINITY, total = 0;
    for (size_t i = 0; i < width; i++)
        scaled[i] = rounded(query[i] * M_LOG2E / sqrt((double)width));
    for (size_t key = 0; key < count; key++) {
        float score = 0;
        for (size_t i = 0; i < width; i++)
            score += scaled[i] * keys[key * width + i];
        float next = fmaxf(largest, score), shrink = exp2f(largest - next);
        float weight = rounded(exp2f(score - next));
        total = total * shrink + exp2f(score - next);
        for (size_t i = 0; i < width; i++)
            sums[i] = sums[i] * shrink + weight * values[key * width + i];
        largest = next;
    }
    for (size_t i = 0; i < width; i++)
        out[i] = sums[i] / total;
}

static struct trial run(const char *case_name, enum way way)
{
    struct trial trial = trial_start("attention", case_name, 1);
    const struct argument *arguments = trial.call.arguments;
    size_t length = arguments[LENGTH].scalar, width = arguments[WIDTH].scalar;
    bool causal = (arguments[CAUSAL].scalar != 0) != (way == OTHER_MASK);
    g_autofree float *q = reference_borrow(&arguments[Q]), *k = reference_borrow(&arguments[K]);
    g_autofree float *v = reference_borrow(&arguments[V]);
    for (size_t row = 0; row < arguments[HEADS].scalar * length; row++) {
        size_t head = row / length * length * width, count = causal ? row % length + 1 : length;
        float out[128];
        if (way == IN_BFLOAT16)
            attend_in_bfloat16(q + row * width, k + head, v + head, out, count, width);
        else
            attend(q + row * width, k + head, v + head, out, count - (way == LAST_KEY_LOST), width,
                   way == NOT_SCALED ? 1 : 1 / sqrt((double)width));
        for (size_t i = 0; i < width; i++)
            element_set(ELEMENT_BF16, trial.got[OUT], row * width + i, out[i]);
    }
    return trial;
}

static void test_every_case(void **state)
{
    (void)state;
    check_all_cases("attention");
}

static void test_bfloat16_in_the_middle_passes(void **state)
{
    (void)state;
    for (const struct test_case *one = set_find("attention", NULL)->cases; one->name; one++) {
        if (one->tier == TIER_SCALE)
            continue;
        struct trial trial = run(one->name, IN_BFLOAT16);
        trial_expect_pass(&trial);
    }
}

static void test_mistakes(void **state)
{
    (void)state;
    struct trial trial = run("course", LAST_KEY_LOST);
    trial_expect_pattern(&trial, NULL);
    trial = run("size_65x64x0", OTHER_MASK);
    trial_expect_pattern(&trial, "wrong_mask");
    trial = run("size_31x128x1", OTHER_MASK);
    trial_expect_pattern(&trial, "wrong_mask");
    trial = run("many_heads", NOT_SCALED);
    trial_expect_pattern(&trial, "scores_not_scaled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_case),
                                       cmocka_unit_test(test_bfloat16_in_the_middle_passes),
                                       cmocka_unit_test(test_mistakes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
