// Keeps every problem set complete. tests/selfcheck grades its solution and its skeleton.
#include "tests/grader/testing.h"

#include "grader/report/hints.h"
#include "grader/sets/registry.h"
#include "grader/sets/steps.h"
#include "grader/support/paths.h"

static void require(bool holds, const struct problem_set *set, const char *what, const char *detail)
{
    if (!holds)
        print_error("%s lacks %s %s\n", set->name, what, detail);
    assert_true(holds);
}

static char *read_part(const struct problem_set *set, const char *folder, const char *name)
{
    g_autofree char *path = path_of_resource("%s/%s/%s", folder, set->name, name);
    char *text = NULL;
    require(g_file_get_contents(path, &text, NULL, NULL), set, "the file", path);
    return text;
}

TEST(every_folder_is_listed)
{
    g_autofree char *path = path_of_resource("problem_sets");
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    assert_non_null(folder);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *skeleton = g_build_filename(path, name, "student_func.cu", NULL);
        if (!g_file_test(skeleton, G_FILE_TEST_EXISTS))
            continue;
        const struct problem_set *set = set_find(name, NULL);
        assert_string_equal(set ? set->name : "(not in order.txt)", name);
    }
}

TEST(every_lesson_has_its_parts)
{
    static const char *const parts[] = {"\n## The problem", "\n## The idea", "\n## The contract",
                                        "\n## From correct to fast", "\n## The usual traps"};
    for (const struct problem_set *const *set = course_sets(NULL); *set; set++) {
        g_autofree char *lesson = read_part(*set, "problem_sets", "README.md");
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            require(strstr(lesson, parts[i]), *set, "in its lesson", parts[i] + 1);
    }
}

TEST(lesson_skeleton_and_solution_have_the_entry_points)
{
    for (const struct problem_set *const *set = course_sets(NULL); *set; set++) {
        g_autofree char *lesson = read_part(*set, "problem_sets", "README.md");
        g_autofree char *skeleton = read_part(*set, "problem_sets", "student_func.cu");
        g_autofree char *solution = read_part(*set, "reference", "solution.cu");
        g_free(read_part(*set, "problem_sets", "reference_calc.c"));
        require(strstr(skeleton, "TODO"), *set, "in its skeleton", "a TODO");
        for (const struct entry_point *entry = (*set)->entry_points; entry->name; entry++) {
            require(strstr(lesson, entry->name), *set, "in its lesson", entry->name);
            require(entry->optional || strstr(skeleton, entry->name), *set, "in its skeleton",
                    entry->name);
            require(entry->optional || strstr(solution, entry->name), *set, "in its solution",
                    entry->name);
        }
    }
}

TEST(every_set_has_three_hints)
{
    for (const struct problem_set *const *set = course_sets(NULL); *set; set++) {
        g_autofree char *text = read_part(*set, "problem_sets", "hints.md");
        g_autoptr(GPtrArray) hints = hints_read(*set, NULL);
        unsigned count = hints ? hints->len : 0;
        require(count >= 3, *set, "three", "hints");
        for (unsigned i = 0; i < count; i++) {
            g_autofree char *heading = g_strdup_printf("## Hint %u", i + 1);
            require(strstr(text, heading) && *(char *)hints->pdata[i], *set, "text under", heading);
        }
    }
}

TEST(every_set_has_its_cases)
{
    for (const struct problem_set *const *set = course_sets(NULL); *set; set++) {
        unsigned judges = 0;
        for (const struct test_case *one = (*set)->cases; one->name; one++) {
            require(case_find(*set, one->name, NULL) == one, *set, "a name of its own for",
                    one->name);
            require(one->description && set_work(*set, one) > 0, *set,
                    "a description or a budget for", one->name);
            judges += one->judges_gpu_work && one->tier == TIER_COURSE &&
                      one->entry_point == (*set)->cases->entry_point;
        }
        require(judges == 1, *set, "exactly one course case with", "judges_gpu_work");
        require(case_find(*set, "tiny", NULL), *set, "the case", "tiny");
        require(case_find(*set, "scale", NULL), *set, "the case", "scale");
    }
}

TEST(a_hint_is_wrapped_between_words_and_outside_code)
{
    g_autoptr(GPtrArray) hints = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *filler = g_strnfill(88, 'x');
    g_ptr_array_add(
        hints,
        g_strdup_printf("One\ntwo.\n\n1. %s `a + b + c`\n   end\n2. Next\n\n```c\nkept  as is\n```",
                        filler));
    g_autofree char *shown = NULL;
    size_t length;
    FILE *stream = open_memstream(&shown, &length);
    hint_print(stream, hints, 1);
    fclose(stream);
    g_autofree char *expected = g_strdup_printf(
        "Hint 1 of 1\nOne two.\n\n1. %s\n   `a + b + c` end\n2. Next\n\n    kept  as is\n", filler);
    assert_string_equal(shown, expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_folder_is_listed),
        cmocka_unit_test(every_lesson_has_its_parts),
        cmocka_unit_test(lesson_skeleton_and_solution_have_the_entry_points),
        cmocka_unit_test(every_set_has_three_hints),
        cmocka_unit_test(every_set_has_its_cases),
        cmocka_unit_test(a_hint_is_wrapped_between_words_and_outside_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
