// A seed keeps its inputs and answers from one release to the next.
#include "tests/sets/trial.h"

#include <string.h>

#include "grader/sets/call.h"

enum { SEED = 7 };

static uint64_t hash(const unsigned char *bytes, size_t count)
{
    const uint64_t prime = 1099511628211U;
    uint64_t sum = 0, word;
    size_t i = 0;
    for (; bytes && i + sizeof word <= count; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        sum = (sum ^ word) * prime + (sum >> 29);
    }
    for (; bytes && i < count; i++)
        sum = (sum ^ bytes[i]) * prime;
    return sum;
}

static uint64_t sum_of_case(const struct problem_set *set, const struct test_case *test_case)
{
    uint64_t sum = 0;
    for (unsigned index = 0; index <= test_case->extra_calls; index++) {
        struct call call = {test_case, .index = index};
        assert_true(set_make_call(set, NULL, &call, SEED, NULL));
        assert_true(set_run_reference(set, NULL, &call, NULL, NULL));
        for (const struct argument *one = call.arguments;
             one < call.arguments + call.argument_count; one++)
            sum += one->scalar + hash(one->contents, argument_bytes(one)) +
                   hash(one->expected, argument_bytes(one));
        call_clear(&call);
    }
    return sum;
}

static void test_every_recorded_case(void **state)
{
    (void)state;
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(RECORDED, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    assert_true(g_strv_length(lines) > 250);
    for (char **line = lines; *line; line++) {
        if (**line == '#')
            continue;
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        const struct problem_set *set = set_find(words[0], NULL);
        const struct test_case *test_case = case_find(set, words[1], NULL);
        if (!test_case || sum_of_case(set, test_case) != g_ascii_strtoull(words[2], NULL, 16))
            fail_msg("the case %s of %s has changed", words[1], words[0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_recorded_case)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
