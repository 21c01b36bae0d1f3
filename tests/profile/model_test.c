// The formula of docs/profile.md, on numbers that can be worked out by hand, and the cards'
// files.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "grader/diagnosis/card_file.h"
#include "grader/model/model.h"

// After ours, because it defines fail() as a macro.
#include <cmocka.h>

static const struct card_model CARD = {
    .multiprocessors = 10, .gigahertz = 1, .block_cycles = 1000, .block_nanoseconds = 1};

static struct division blocks_of(double count)
{
    return (struct division){count, 4, 2, .slowest_warp = 1, .uneven_work = 1, .uneven_latency = 1};
}

static void assert_time(struct demand demand, struct division division, double expected)
{
    assert_float_equal(model_estimate(&CARD, &demand, &division).microseconds, expected, 1e-3);
}

static void test_units_of_one_kind_hide_each_other_and_others_do_in_part(void **state)
{
    (void)state;
    assert_time((struct demand){.busy = {[RESOURCE_ISSUE] = 3, [RESOURCE_FP64] = 4}}, blocks_of(20),
                4);
    assert_time((struct demand){.busy = {[RESOURCE_L2] = 3, [RESOURCE_DRAM] = 4}}, blocks_of(20),
                4);
    assert_time((struct demand){.busy = {[RESOURCE_FP32] = 3, [RESOURCE_DRAM] = 4}}, blocks_of(20),
                5);
    assert_time((struct demand){.busy = {[RESOURCE_SHARED] = 3, [RESOURCE_L1] = 4}}, blocks_of(20),
                7);
}

static void test_the_busiest_multiprocessor_sets_the_pace(void **state)
{
    (void)state;
    struct demand arithmetic = {.busy[RESOURCE_FP32] = 11};
    assert_time(arithmetic, blocks_of(1), 110);
    assert_time(arithmetic, blocks_of(11), 20);
    assert_time((struct demand){.busy[RESOURCE_L2] = 11}, blocks_of(1), 55);
    assert_time((struct demand){.busy[RESOURCE_DRAM] = 11}, blocks_of(1), 11);
    struct division one = blocks_of(1);
    assert_float_equal(
        model_on_full_card(&CARD, &(struct demand){.busy[RESOURCE_FP32] = 1100}, &one), 1100, 1);
}

static void test_latency_counts_once_for_each_wave(void **state)
{
    (void)state;
    assert_time((struct demand){.latency = 20 * 4 * 7}, blocks_of(20), 7);
    assert_time((struct demand){.latency = 21 * 4 * 7}, blocks_of(21), 7 + 1 + 7);
}

static void test_a_cards_file_reads_as_it_was_built_in(void **state)
{
    (void)state;
    unsigned count = 0;
    for (const struct card_model *known = CARD_MODELS; *known->name; known++, count++) {
        g_autofree char *path = g_strconcat(CARDS, known->name, ".ini", NULL);
        struct card_model card;
        assert_true(card_model_find(path, &card, NULL));
        assert_string_equal(card.title, known->title);
        assert_int_equal(card.validated, known->validated);
#define COMPARE(constant) assert_true(card.constant == known->constant);
        CARD_CONSTANTS(COMPARE)
    }
    assert_int_equal(count, 4);
    assert_false(card_model_named("t4")->validated ||
                 card_model_named("rtx4060-laptop")->validated);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_units_of_one_kind_hide_each_other_and_others_do_in_part),
        cmocka_unit_test(test_the_busiest_multiprocessor_sets_the_pace),
        cmocka_unit_test(test_latency_counts_once_for_each_wave),
        cmocka_unit_test(test_a_cards_file_reads_as_it_was_built_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
