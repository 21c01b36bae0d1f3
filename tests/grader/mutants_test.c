// Planting mistakes: which are planted, where, and under what keys.
#include "tests/grader/testing.h"

#include <unistd.h>

#include "grader/mutation/mutants.h"

static const char program[] =
    "#define TILE 16 // a < b\n"
    "const int LIMIT = 4;\n"
    "__global__ void copy(const float *in, float *out, int rows, int cols)\n"
    "{\n"
    "    __shared__ float tile[TILE];\n"
    "    for (size_t i = 0; i < rows; i++) {\n"
    "        __syncthreads();\n"
    "        __syncthreads();\n"
    "    }\n"
    "    size_t j = threadIdx.x, k = sizeof(float);\n"
    "    out[j * cols] = in[k]; /* j + 1 */\n"
    "}\n";

static struct source *source_of(const char *text)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp("mutants-XXXXXX.cu", &path, NULL));
    assert_true(g_file_set_contents(path, text, -1, NULL));
    struct source *source = source_read(path, NULL, NULL);
    unlink(path);
    return source;
}

// A line for each mutant, in their order: its operator and its key.
static char *list_mutants(const char *text)
{
    struct source *source = source_of(text);
    g_autoptr(GPtrArray) mutants = mutants_of(source_main(source));
    GString *list = g_string_new(NULL);
    for (unsigned i = 0; i < mutants->len; i++) {
        const struct mutant *mutant = mutants->pdata[i];
        g_string_append_printf(list, "%s %s\n", mutant->operator_name, mutant->key);
    }
    source_unref(source);
    return g_string_free(list, FALSE);
}

TEST(plants_the_slips_of_learners)
{
    g_autofree char *list = list_mutants(program);
    static const char *const wanted[] = {
        "omission copy: {__shared__ => } float tile[TILE];\n",
        "relational copy: for (size_t i = 0; i {< => <=} rows; i++) {\n",
        "off_by_one copy: for (size_t i = {0 => 1}; i < rows; i++) {\n",
        "initialiser copy: for (size_t i {= 0 => }; i < rows; i++) {\n",
        "barrier copy: {__syncthreads() => };\n",
        "barrier copy: {__syncthreads() => }; #2\n",
        "built_in copy: size_t j = {threadIdx => blockIdx}.x,",
        "axis copy: size_t j = threadIdx.{x => y},",
        "k = {sizeof(float) => 1};\n",
        "twin_variable copy: out[j * {cols => rows}] = in[k];\n",
        "other_variable copy: out[j * {cols => LIMIT}] = in[k];\n",
        "other_variable copy: {out => tile}[j * cols]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        assert_non_null(strstr(list, wanted[i]));
}

TEST(keeps_to_code_scopes_and_types)
{
    g_autofree char *list = list_mutants(program);
    static const char *const unwanted[] = {
        "{16 ",     "{4 ",         "{1 ",       "float {*",
        "{j => i}", "{j => rows}", "size_t {j", "{threadIdx => j}"};
    for (size_t i = 0; i < G_N_ELEMENTS(unwanted); i++)
        assert_null(strstr(list, unwanted[i]));
}

TEST(keys_and_order_outlive_a_shift_of_lines)
{
    g_autofree char *shifted = g_strconcat("// A comment.\n\n", program, NULL);
    g_autofree char *before = list_mutants(program), *after = list_mutants(shifted);
    assert_string_equal(before, after);
}

TEST(changes_one_line_and_says_which)
{
    struct source *source = source_of(program);
    const struct source_file *file = source_main(source);
    g_autoptr(GPtrArray) mutants = mutants_of(file);
    for (unsigned i = 0; i < mutants->len; i++) {
        const struct mutant *mutant = mutants->pdata[i];
        g_autofree char *text = mutant_text(mutant, file);
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        assert_int_equal(g_strv_length(lines), file->line_count);
        for (unsigned l = 0; l < file->line_count; l++)
            assert_int_equal(!g_str_equal(lines[l], file->lines[l]), l + 1 == mutant->line);
    }
    source_unref(source);
}

TEST(bears_a_file_that_is_cut_short)
{
    for (size_t length = 1; length < sizeof program; length++) {
        g_autofree char *start = g_strndup(program, length);
        struct source *source = source_of(start);
        g_autoptr(GPtrArray) mutants = mutants_of(source_main(source));
        for (unsigned i = 0; i < mutants->len; i++) {
            const struct mutant *mutant = mutants->pdata[i];
            assert_true(mutant->offset + mutant->length <= length);
        }
        source_unref(source);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plants_the_slips_of_learners),
        cmocka_unit_test(keeps_to_code_scopes_and_types),
        cmocka_unit_test(keys_and_order_outlive_a_shift_of_lines),
        cmocka_unit_test(changes_one_line_and_says_which),
        cmocka_unit_test(bears_a_file_that_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
