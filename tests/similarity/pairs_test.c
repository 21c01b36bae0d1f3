// What makes a pair, and what does not.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "grader/sets/registry.h"
#include "grader/support/paths.h"
#include "tests/similarity/corpus.h"

static void assert_counts(const char *set, const GPtrArray *class, unsigned pairs, unsigned publics)
{
    struct similarity_report report = answers_compare(set, class);
    if (report.pair_count != pairs || report.public_count != publics)
        fail_msg("%s: %u pairs, and %u like a public file", set, report.pair_count,
                 report.public_count);
    assert_int_equal(g_hash_table_size(report.pages), 1 + pairs + publics);
    similarity_report_clear(&report);
}

static const struct answer *at(const GPtrArray *answers, unsigned index)
{
    return answers->pdata[index];
}

static void add_text(GPtrArray *class, const char *first, const char *second)
{
    g_autofree char *name = g_strdup_printf("student%u", class->len);
    g_ptr_array_add(class, answer_new(name, NULL, g_strconcat(first, second, NULL)));
}

static void a_class_of_none_or_one_has_no_pair(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) class = answers_new();
    assert_counts("scan", class, 0, 0);
    g_ptr_array_add(class, answer_of_file("ada", "tests/plain/scan.cu"));
    assert_counts("scan", class, 0, 0);
}

static void in_every_set_the_skeleton_is_like_nothing(G_GNUC_UNUSED void **state)
{
    for (const struct problem_set *const *set = course_sets(NULL); *set; set++) {
        g_autofree char *path = g_strdup_printf("problem_sets/%s/student_func.cu", (*set)->name);
        g_autoptr(GPtrArray) class = answers_new();
        g_ptr_array_add(class, answer_of_file("ada", path));
        g_ptr_array_add(class, answer_of_file("bo", path));
        assert_counts((*set)->name, class, 0, 0);
    }
}

// Even a short one, since it has our comments. That of warp_reduce has only eight words.
static void in_every_set_the_solution_as_it_stands_is_found(G_GNUC_UNUSED void **state)
{
    for (const struct problem_set *const *set = course_sets(NULL); *set; set++) {
        g_autofree char *path = g_strdup_printf("reference/%s/solution.cu", (*set)->name);
        g_autoptr(GPtrArray) class = answers_new();
        g_ptr_array_add(class, answer_of_file("ada", path));
        g_ptr_array_add(class, answer_of_file("bo", path));
        if (!g_str_equal((*set)->name, "warp_reduce"))
            assert_counts((*set)->name, class, 1, 2);
    }
}

static void a_disguised_file_from_the_gallery_is_found(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) gallery = answers_new();
    g_ptr_array_add(gallery, answer_of_file("ada", "student/mistakes/tonemap/three_steps.cu"));
    g_autoptr(GPtrArray) class = answers_new();
    g_ptr_array_add(class, answer_disguise(at(gallery, 0), 1));
    struct similarity_report report = answers_compare("tonemap", class);
    g_autoptr(GPtrArray) rows = report_rows(&report);
    assert_int_equal(rows->len, 1);
    assert_string_equal(*(char **)rows->pdata[0], "student/mistakes/tonemap/three_steps.cu");
    similarity_report_clear(&report);
}

static void an_instructors_solution_is_not_public(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = path_of_resource("problem_sets/scan/");
    struct problem_set set = *set_find("scan", NULL);
    set.solutions = set.folder = folder;
    g_autoptr(GPtrArray) class = answers_new();
    g_ptr_array_add(class, answer_of_file("ada", "reference/scan/solution.cu"));
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct similarity_entry));
    const struct similarity_entry both[] = {{"Ada", "ada", .source = at(class, 0)->source},
                                            {"Bo", "bo", .source = NULL}};
    g_array_append_vals(entries, both, 2);
    struct similarity_report report = similarity_compare(&set, entries);
    assert_int_equal(report.public_count, 0);
    assert_non_null(strstr(g_hash_table_lookup(report.pages, "index.html"), "no public files"));
    similarity_report_clear(&report);
}

static void a_file_does_not_become_usual_by_being_passed_around(G_GNUC_UNUSED void **state)
{
    GPtrArray *class = answers_read("held_out", "blur");
    g_ptr_array_set_size(class, 10);
    for (unsigned i = 0; i < 30; i++)
        g_ptr_array_add(class, answer_disguise(at(class, 1), i));
    assert_counts("blur", class, 30, 0);
    g_ptr_array_unref(class);
}

static void code_from_a_lecture_counts_only_where_few_have_it(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) answers = answers_read("held_out", "blur");
    g_autoptr(GPtrArray) others = answers_read("tuning", "scan");
    const char *lecture = at(others, 11)->text;
    g_autoptr(GPtrArray) class = answers_new();
    for (unsigned i = 0; i < 18; i++)
        add_text(class, i == 3 || i == 5 ? lecture : "", at(answers, i)->text);
    assert_counts("blur", class, 1, 0);
    g_ptr_array_set_size(class, 0);
    for (unsigned i = 0; i < 18; i++)
        add_text(class, lecture, at(answers, i)->text);
    assert_counts("blur", class, 0, 0);
}

static void comments_from_another_skeleton_make_no_pair(G_GNUC_UNUSED void **state)
{
    const char *comment =
        "// Fill in the kernel below so that it turns a picture in colour into one "
        "in shades of grey, and then choose the sizes of its launch yourself.\n";
    g_autoptr(GPtrArray) answers = answers_read("tuning", "greyscale");
    g_autoptr(GPtrArray) class = answers_new();
    add_text(class, comment, at(answers, 0)->text);
    add_text(class, comment, at(answers, 0)->text);
    assert_counts("greyscale", class, 1, 0);
    add_text(class, comment, at(answers, 6)->text);
    assert_counts("greyscale", class, 0, 0);
}

static void two_tables_of_numbers_are_not_alike(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) class = answers_new();
    for (unsigned i = 0; i < 2; i++) {
        g_autoptr(GString) table = g_string_new("__constant__ float table[] = {");
        for (unsigned j = 0; j < 768; j++)
            g_string_append_printf(table, "%u.%uf, ", j, i);
        add_text(class, table->str, "};\n");
    }
    assert_counts("greyscale", class, 0, 0);
}

static void line_ends_braces_and_a_namespace_hide_nothing(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) answers = answers_read("tuning", "scan");
    g_autoptr(GPtrArray) class = answers_new();
    add_text(class, "", at(answers, 0)->text);
    g_autoptr(GString) text = g_string_new(at(answers, 0)->text);
    g_string_replace(text, "__global__", "namespace { static __global__", 1);
    g_string_replace(text, "void your_", "} void your_", 1);
    g_string_replace(text, "left = s[tid - width];", "{ left=s[tid-width]; }", 1);
    g_string_replace(text, "size_t i", "const size_t \xC3\xAD", 0);
    g_string_replace(text, "(i <", "(\xC3\xAD <", 0);
    g_string_replace(text, "= i <", "= \xC3\xAD <", 0);
    g_string_replace(text, "[i]", "[\xC3\xAD]", 0);
    g_string_replace(text, "<<<", "<< <", 0);
    g_string_replace(text, "\n", " // caf\xE9\r\n", 0);
    add_text(class, "\xEF\xBB\xBF", text->str);
    struct similarity_report report = answers_compare("scan", class);
    assert_int_equal(report.pair_count, 1);
    assert_non_null(strstr(g_hash_table_lookup(report.pages, "index.html"),
                           "100%</td><td>student1</td><td class=\"number\">100%"));
    similarity_report_clear(&report);
}

static void a_variable_named_x_is_not_a_member(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) answers = answers_read("held_out", "blur");
    g_autoptr(GPtrArray) class = answers_new();
    add_text(class, "", at(answers, 8)->text);
    g_ptr_array_add(class, answer_disguise(at(answers, 8), 0));
    struct similarity_report report = answers_compare("blur", class);
    assert_non_null(strstr(g_hash_table_lookup(report.pages, "index.html"), ">100%<"));
    similarity_report_clear(&report);
}

static void code_in_a_header_is_compared(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) class = answers_new();
    g_ptr_array_add(class, answer_of_file("ada", "reference/scan/solution.cu"));
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *file = g_build_filename(folder, "scan.cu", NULL);
    g_autofree char *header = g_build_filename(folder, "utils.h", NULL);
    assert_true(g_file_set_contents(file, "#include \"utils.h\"\n", -1, NULL));
    assert_true(g_file_set_contents(header, at(class, 0)->text, -1, NULL));
    struct answer *answer = class->pdata[0];
    source_unref(answer->source);
    answer->source = source_read(file, folder, NULL);
    folder_remove(folder);
    assert_counts("scan", class, 0, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_class_of_none_or_one_has_no_pair),
        cmocka_unit_test(in_every_set_the_skeleton_is_like_nothing),
        cmocka_unit_test(in_every_set_the_solution_as_it_stands_is_found),
        cmocka_unit_test(a_disguised_file_from_the_gallery_is_found),
        cmocka_unit_test(an_instructors_solution_is_not_public),
        cmocka_unit_test(a_file_does_not_become_usual_by_being_passed_around),
        cmocka_unit_test(code_from_a_lecture_counts_only_where_few_have_it),
        cmocka_unit_test(comments_from_another_skeleton_make_no_pair),
        cmocka_unit_test(two_tables_of_numbers_are_not_alike),
        cmocka_unit_test(line_ends_braces_and_a_namespace_hide_nothing),
        cmocka_unit_test(a_variable_named_x_is_not_a_member),
        cmocka_unit_test(code_in_a_header_is_compared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
