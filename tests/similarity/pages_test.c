// The pages, for ordinary classes and for very large ones.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "grader/similarity/overview.h"
#include "grader/support/text.h"
#include "tests/similarity/corpus.h"

static const char *page(const struct similarity_report *report, const char *name)
{
    const char *text = g_hash_table_lookup(report->pages, name);
    assert_non_null(text);
    assert_true(g_utf8_validate(text, -1, NULL));
    return text;
}

static unsigned count(const char *text, const char *part)
{
    unsigned found = 0;
    for (; (text = strstr(text, part)); text++)
        found++;
    return found;
}

static void both_sides_are_marked_but_not_the_skeleton(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) class = answers_new();
    g_ptr_array_add(class, answer_of_file("ada", "reference/scan/solution.cu"));
    struct similarity_report report = answers_compare("scan", class);
    const char *text = page(&report, "pair-1.html");
    assert_int_equal(count(text, "\">sum += sums[t - width];</mark>"), 2);
    assert_int_equal(count(text, "<code>__global__ void addOffsets(unsigned *out, const"), 2);
    assert_int_equal(count(text, "<span>54</span>"), 2);
    assert_int_equal(count(text, "id=\"p0-1\" href=\"#p1-1\""), 1);
    assert_int_equal(count(text, "id=\"p1-1\" href=\"#p0-1\""), 1);
    assert_int_equal(count(text, "<mark class=\"words\">Threads past the end add zeros"), 2);
    assert_false(text_matches("(?i)plagiar|cheat|copied|suspic|guilt", text));
    assert_false(
        text_matches("(?i)plagiar|cheat|copied|suspic|guilt", page(&report, "index.html")));
    similarity_report_clear(&report);
}

static void names_and_code_stay_text(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) answers = answers_read("held_out", "blur");
    const char *code = ((struct answer *)answers->pdata[3])->text;
    g_autoptr(GPtrArray) class = answers_new();
    for (const char *const *name = (const char *[]){"<script>", "M\xFCller\x1B", NULL}; *name;
         name++)
        g_ptr_array_add(
            class, answer_new(*name, NULL, g_strconcat("// </code><script>\xFF\n", code, NULL)));
    struct similarity_report report = answers_compare("blur", class);
    for (const char *const *name = (const char *[]){"index.html", "pair-1.html", NULL}; *name;
         name++) {
        assert_null(strstr(page(&report, *name), "<script"));
        assert_non_null(strstr(page(&report, *name), "&lt;script&gt;"));
    }
    similarity_report_clear(&report);
}

static void the_order_of_the_class_changes_nothing(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) class = answers_read("held_out", "blur");
    g_autoptr(GPtrArray) reversed = g_ptr_array_new();
    for (unsigned i = class->len; i-- > 0;)
        g_ptr_array_add(reversed, class->pdata[i]);
    struct similarity_report first = answers_compare("blur", class);
    struct similarity_report second = answers_compare("blur", reversed);
    assert_int_equal(g_hash_table_size(first.pages), 6);
    assert_int_equal(g_hash_table_size(second.pages), 6);
    g_autofree char **names = (char **)g_hash_table_get_keys_as_array(first.pages, NULL);
    for (char **name = names; *name; name++)
        assert_string_equal(page(&first, *name), page(&second, *name));
    similarity_report_clear(&first);
    similarity_report_clear(&second);
}

static void a_class_of_1000_in_three_rings_has_three_groups(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) answers = answers_read("tuning", "tonemap");
    g_autoptr(GPtrArray) class = answers_new();
    for (unsigned i = 0; i < 1000; i++)
        g_ptr_array_add(class, answer_disguise(answers->pdata[i < 700 ? 2 : i < 997 ? 3 : 0], i));
    int64_t start = g_get_monotonic_time();
    struct similarity_report report = answers_compare("tonemap", class);
    print_message("%.1f s\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    assert_int_equal(report.pair_count, 997);
    assert_int_equal(g_hash_table_size(report.pages), 1 + MAX_PAIR_PAGES);
    const char *index = page(&report, "index.html");
    assert_int_equal(count(index, "A group of"), 3);
    assert_non_null(strstr(index, "A group of 700."));
    assert_non_null(strstr(index, "A group of 297."));
    // The large rings leave pages for the small one.
    assert_int_equal(count(strstr(index, "A group of 3."), "side by side"), 2);
    similarity_report_clear(&report);
}

static void files_of_4_mib_give_small_pages(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *filling;
        bool is_cut;
    } kinds[] = {
        {"a=a+a;", true},
        {"{", true},
        {"#define A A A A A A A A A A A A A A A A A A A A A A A A A A A A A A A A\nA\n", true},
        {"x", false},
        {"/* one & two */ ", false},
    };
    g_autoptr(GPtrArray) answers = answers_read("held_out", "blur");
    for (unsigned i = 0; i < G_N_ELEMENTS(kinds); i++) {
        GString *text = g_string_new(((struct answer *)answers->pdata[5])->text);
        while (text->len + strlen(kinds[i].filling) <= MAX_SOURCE_BYTES)
            g_string_append(text, kinds[i].filling);
        g_autoptr(GPtrArray) owner = answers_new();
        g_ptr_array_add(owner, answer_new("ada", NULL, g_string_free(text, FALSE)));
        struct answer second = {"bo", .source = ((struct answer *)owner->pdata[0])->source};
        g_autoptr(GPtrArray) class = g_ptr_array_new();
        g_ptr_array_add(class, owner->pdata[0]);
        g_ptr_array_add(class, &second);

        int64_t start = g_get_monotonic_time();
        struct similarity_report report = answers_compare("blur", class);
        print_message("%.2f s\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
        assert_int_equal(report.pair_count, 1);
        assert_in_range(strlen(page(&report, "pair-1.html")), 1, 1 << 20);
        assert_int_equal(count(page(&report, "index.html"), "only its start"), 2 * kinds[i].is_cut);
        similarity_report_clear(&report);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_sides_are_marked_but_not_the_skeleton),
        cmocka_unit_test(names_and_code_stay_text),
        cmocka_unit_test(the_order_of_the_class_changes_nothing),
        cmocka_unit_test(a_class_of_1000_in_three_rings_has_three_groups),
        cmocka_unit_test(files_of_4_mib_give_small_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
