#include <math.h>
#include <string.h>
#include <unistd.h>

#include "grader/classroom/folder.h"
#include "grader/classroom/gradebook.h"
#include "grader/classroom/key.h"
#include "grader/similarity/similarity.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

void sentences_add(GPtrArray *sentences, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *sentence = g_strdup_vprintf(format, values);
    va_end(values);
    g_ptr_array_add(sentences, text_printable(g_strchomp(sentence)));
}

// Takes `text`, which may be NULL.
static bool write_table(struct gradebook *book, const char *name, char *text, GError **error)
{
    if (text)
        g_ptr_array_add(book->files, g_strdup(name));
    bool is_written = folder_write_table(book->options->output, name, text, book->notices, error);
    g_free(text);
    return is_written;
}

static void mention_doubtful_credit(struct gradebook *book)
{
    FOR_EACH_ROW (row, book) {
        const json_t *deductions = json_object_get(row->result, "deductions");
        const json_t *course = json_object_get(json_object_get(row->result, "tiers"), "course");
        bool is_unproven = false;
        for (size_t i = 0; i < json_array_size(deductions); i++)
            is_unproven |=
                g_strcmp0(json_string_value(json_object_get(json_array_get(deductions, i), "name")),
                          UNPROVEN) == 0;
        bool is_partly_explained = json_array_size(deductions) > 0 &&
                                   json_number_value(json_object_get(course, "points")) == 0;
        if ((is_unproven || is_partly_explained) && isnan(row->adjustment.score))
            sentences_add(book->notices, "%s has %g. It may be one slip, but %s.",
                          row->student->name, row->grade,
                          is_unproven ? "too few cases are right to show that"
                                      : "a known mistake explains only some cases");
    }
}

// The reason may be a rule that is too strict for this file, which is for a person to judge.
static void mention_missing_estimates(struct gradebook *book)
{
    FOR_EACH_ROW (row, book) {
        const json_t *speed = json_object_get(row->result, "speed");
        if (json_object_get(speed, "estimate") && isnan(row_speedup_over_solution(row)) &&
            g_str_equal(row_text(row, "verdict"), "pass") && isnan(row->adjustment.score))
            sentences_add(book->notices, "%s passes, but has no points for speed: %s.",
                          row->student->name, json_string_value(json_object_get(speed, "summary")));
    }
}

static struct similarity_report compare_files(const struct gradebook *book)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct similarity_entry));
    FOR_EACH_ROW (row, book) {
        struct similarity_entry entry = {row->student->name, row->student->slug,
                                         row->choice.source};
        g_array_append_vals(entries, &entry, entry.source != NULL);
    }
    return similarity_compare(book->options->grading.set, entries);
}

static bool write_similarity(struct gradebook *book, GError **error)
{
    struct similarity_report report = compare_files(book);
    book->similar_pairs = report.pair_count;
    book->similar_to_public = report.public_count;
    g_autofree char *folder = g_build_filename(book->options->output, "similarity", NULL);
    g_autoptr(GDir) old = g_dir_open(folder, 0, NULL);
    for (const char *name; old && (name = g_dir_read_name(old));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (text_matches("^pair-\\d+\\.html$", name))
            unlink(path);
    }
    GHashTableIter pages;
    g_hash_table_iter_init(&pages, report.pages);
    bool is_written = true;
    for (void *name, *page; is_written && g_hash_table_iter_next(&pages, &name, &page);) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        is_written = file_write(path, page, strlen(page), error);
    }
    similarity_report_clear(&report);
    return is_written;
}

static bool write_index(const struct gradebook *book, GError **error)
{
    g_autofree char *path = g_build_filename(book->options->output, "index.html", NULL);
    g_autofree char *page = index_page(book);
    return file_write(path, page, strlen(page), error);
}

static void print_summary(const struct gradebook *book)
{
    unsigned passed = 0, ungraded = 0;
    for (unsigned i = 0; i < book->notices->len; i++)
        printf("Note: %s\n", (char *)book->notices->pdata[i]);
    FOR_EACH_ROW (row, book) {
        g_autoptr(GPtrArray) guesses = row_guesses(row);
        for (unsigned i = 0; i < guesses->len; i++)
            printf("Guess: %s: %s\n", row->student->name, (char *)guesses->pdata[i]);
    }
    FOR_EACH_ROW (row, book) {
        passed += g_str_equal(row_text(row, "verdict"), "pass");
        ungraded += isnan(row->grade) != 0;
        if (isnan(row->grade))
            printf("Not graded: %s: %s\n", row->student->name, row_message(row));
    }
    for (unsigned i = 0; i < book->changes->len; i++) {
        g_autofree char *text = change_text(&g_array_index(book->changes, struct change, i));
        printf("Changed: %s\n", text);
    }
    if (book->similar_pairs + book->similar_to_public > 0)
        puts("Some files are alike, or like a public one: see similarity/index.html.");
    g_autofree char *output = text_printable(book->options->output);
    printf("%u student%s: %u passed, %u failed, %u not graded.\nThe grades are in %s: ",
           book->rows->len, book->rows->len == 1 ? "" : "s", passed,
           book->rows->len - passed - ungraded, ungraded, output);
    for (unsigned i = 0; i < book->files->len; i++)
        printf("%s, ", (char *)book->files->pdata[i]);
    puts("index.html and reports/.");
}

bool gradebook_publish(struct gradebook *book, const struct ledger *ledger, GError **error)
{
    const struct class_options *options = book->options;
    const char *warning = options_seed_warning(&options->grading);
    if (warning)
        sentences_add(book->notices, "%s", warning);
    if (options->has_key_of_term)
        sentences_add(book->notices,
                      "The key is the one that the term was last given. --key chooses another.");
    adjustments_apply(book);
    mention_doubtful_credit(book);
    mention_missing_estimates(book);
    ledger_remove_others(ledger, book->rows);
    if (!changes_find(book, error) ||
        !write_table(book, "grades.csv", table_of_grades(book), error) ||
        !write_table(book, "canvas.csv", table_for_canvas(book), error) ||
        !write_table(book, "moodle.csv", table_for_moodle(book), error) ||
        !feedback_write(book, ledger, error) || !write_similarity(book, error) ||
        !write_index(book, error) || !settings_offer_templates(book, error))
        return false;
    print_summary(book);
    return !options->term || term_publish(options->term, error);
}
