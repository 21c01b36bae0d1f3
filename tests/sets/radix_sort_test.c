// What the comparison of radix_sort makes of right answers and of known mistakes.
#include <glib.h>
#include <string.h>

#include "datasets/eye_scores.h"
#include "datasets/samples.h"
#include "grader/sets/call.h"
#include "grader/sets/pipeline.h"
#include "tests/sets/trial.h"

enum { KEYS, POSITIONS, OUT_KEYS, OUT_POSITIONS };

// A sort by single bits, as a submission might get it wrong.
struct mistake {
    unsigned skipped_bits;
    unsigned ones_first; // in these bits
    size_t block;        // keys never leave their block of this size
    bool reverses_ones;  // so a pass is not stable
    bool positions_from_input;
};

static void split(const struct trial *trial, struct mistake mistake, unsigned bit, size_t start,
                  size_t count)
{
    unsigned *keys = (unsigned *)trial->got[OUT_KEYS] + start,
             *positions = (unsigned *)trial->got[OUT_POSITIONS] + start;
    const unsigned *source =
        mistake.positions_from_input ? trial->call.arguments[POSITIONS].contents : positions;
    g_autofree unsigned *old_keys = g_memdup2(keys, count * sizeof *keys);
    g_autofree unsigned *old_positions = g_memdup2(source, count * sizeof *keys);
    size_t place = 0;
    for (int group = 0; group < 2; group++) {
        for (size_t k = 0; k < count; k++) {
            size_t i = group == 1 && mistake.reverses_ones ? count - 1 - k : k;
            if ((((old_keys[i] ^ mistake.ones_first) & bit) != 0) != group)
                continue;
            keys[place] = old_keys[i];
            positions[place++] = old_positions[i];
        }
    }
}

static struct trial sort(const char *case_name, struct mistake mistake)
{
    struct trial trial = trial_start("radix_sort", case_name, 1);
    size_t count = trial.call.arguments[KEYS].count, block = mistake.block ? mistake.block : count;
    memcpy(trial.got[OUT_KEYS], trial.call.arguments[KEYS].contents, count * sizeof(unsigned));
    memcpy(trial.got[OUT_POSITIONS], trial.call.arguments[POSITIONS].contents,
           count * sizeof(unsigned));
    for (unsigned bit = 1; bit; bit <<= 1) {
        for (size_t start = 0; start < count && !(bit & mistake.skipped_bits); start += block)
            split(&trial, mistake, bit, start, MIN(block, count - start));
    }
    return trial;
}

static void expect(const char *case_name, struct mistake mistake, const char *pattern)
{
    struct trial trial = sort(case_name, mistake);
    trial_expect_pattern(&trial, pattern);
}

static void expect_words(const char *case_name, struct mistake mistake, const char *words)
{
    struct trial trial = sort(case_name, mistake);
    struct mismatch mismatch = trial_mismatch(&trial);
    if (!strstr(mismatch.explanation, words))
        fail_msg("'%s' lacks '%s'", mismatch.explanation, words);
    trial_expect_pattern(&trial, "bit_skipped");
}

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("radix_sort");
}

static void test_another_stable_sort_passes(void **state)
{
    (void)state;
    for (const struct test_case *known = set_find("radix_sort", NULL)->cases; known->name;
         known++) {
        if (known->size[0] > 10000)
            continue;
        struct trial trial = sort(known->name, (struct mistake){0});
        trial_expect_pass(&trial);
    }
}

static void test_any_skipped_bit_is_named(void **state)
{
    (void)state;
    for (unsigned bit = 0; bit < 32; bit++) {
        g_autofree char *words = g_strdup_printf("bit %u did not", bit);
        expect_words("every_bit", (struct mistake){.skipped_bits = 1U << bit}, words);
    }
    expect("prime", (struct mistake){.skipped_bits = 0xFFFF0000}, "bits_skipped");
}

static void test_a_skipped_bit_does_not_hide_lost_positions(void **state)
{
    (void)state;
    struct mistake both = {.skipped_bits = 1, .positions_from_input = true};
    expect_words("tiny", both, "positions did not travel");
    expect("size_33", both, "positions_left_behind");
}

static void test_wrong_orders(void **state)
{
    (void)state;
    expect("size_33", (struct mistake){.ones_first = ~0U}, "descending");
    expect("top_bit", (struct mistake){.ones_first = 1U << 31}, "sorted_as_signed");
    expect("prime", (struct mistake){.block = 512}, "first_block_only");
    expect("prime", (struct mistake){.reverses_ones = true}, "earlier_passes_undone");
    expect("size_257", (struct mistake){.skipped_bits = ~0U}, "input_copied");
}

static void test_what_fits_two_mistakes_has_no_name(void **state)
{
    (void)state;
    expect("reversed", (struct mistake){.ones_first = ~0U}, NULL);
    expect("lowest_bit", (struct mistake){.skipped_bits = ~0U}, NULL);
    expect("two", (struct mistake){.skipped_bits = ~0U}, NULL);
}

static void test_lost_keys(void **state)
{
    (void)state;
    struct trial trial = trial_start("radix_sort", "size_257", 1);
    unsigned *keys = trial.got[OUT_KEYS];
    keys[100] = keys[99];
    trial_expect_pattern(&trial, "keys_lost");
}

static void test_positions(void **state)
{
    (void)state;
    struct trial trial = trial_start("radix_sort", "tiny", 1);
    memcpy(trial.got[OUT_POSITIONS], (unsigned[]){5, 3, 1, 7, 4, 0, 6, 2}, 8 * sizeof(unsigned));
    trial_expect_pattern(&trial, "not_stable");

    trial = trial_start("radix_sort", "own_positions", 1);
    unsigned *positions = trial.got[OUT_POSITIONS];
    for (size_t i = 0; i < 700; i++)
        positions[i] = 1000000 - positions[i]; // the index that it came from
    trial_expect_pattern(&trial, "positions_left_behind");
}

static size_t count_bright_red(const struct picture *picture)
{
    size_t count = 0;
    for (size_t i = 0; i < picture->rows * picture->columns; i++)
        count += picture->pixels[i].red > 180 && picture->pixels[i].green < 50;
    return count;
}

static void test_both_eyes_lose_their_red(void **state)
{
    (void)state;
    const struct pipeline *pipeline = pipeline_of("radix_sort");
    struct random random = call_random(set_find("radix_sort", NULL), "course", 0, 7);
    struct pipeline_request request = {.inputs[0] = draw_portrait(&random)};
    struct trial trial = trial_start("radix_sort", "course", 7);
    struct picture result = pipeline->finish(&trial.call, &request);
    assert_in_range(count_bright_red(&request.inputs[0]), 400, 600);
    assert_int_equal(count_bright_red(&result), 0);
    picture_free(&result);
    picture_free(&request.inputs[0]);
    trial_expect_pass(&trial);
}

// A template of even size has no middle pixel: its centre is the one below and right of the middle.
static void test_a_cut_out_scores_best_where_it_was_cut(void **state)
{
    (void)state;
    enum { ROWS = 20, COLUMNS = 30, TOP = 9, LEFT = 17 };
    struct random random = random_start(1, "cut");
    struct picture photo = picture_new(ROWS, COLUMNS), eye = picture_new(4, 7);
    draw_noise(photo.pixels, (size_t)ROWS * COLUMNS, &random);
    for (size_t i = 0; i < eye.rows * eye.columns; i++)
        eye.pixels[i] = photo.pixels[(TOP + i / eye.columns) * COLUMNS + LEFT + i % eye.columns];

    unsigned scores[ROWS * COLUMNS];
    eye_scores(&photo, &eye, scores);
    size_t best = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(scores); i++)
        best = scores[i] > scores[best] ? i : best;
    assert_int_equal(best, (TOP + 2) * COLUMNS + LEFT + 3);
    picture_free(&photo);
    picture_free(&eye);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases),
        cmocka_unit_test(test_another_stable_sort_passes),
        cmocka_unit_test(test_any_skipped_bit_is_named),
        cmocka_unit_test(test_a_skipped_bit_does_not_hide_lost_positions),
        cmocka_unit_test(test_wrong_orders),
        cmocka_unit_test(test_what_fits_two_mistakes_has_no_name),
        cmocka_unit_test(test_lost_keys),
        cmocka_unit_test(test_positions),
        cmocka_unit_test(test_both_eyes_lose_their_red),
        cmocka_unit_test(test_a_cut_out_scores_best_where_it_was_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
