// The instructor's page: what to check, what has changed, how the scores fall, the commonest
// mistakes, everyone.
#include <math.h>
#include <string.h>

#include "grader/classroom/gradebook.h"
#include "grader/render/page.h"

enum { BANDS = 10, MAX_MISTAKES = 10, MAX_EXAMPLES = 3 };

struct mistake {
    char *name;
    GPtrArray *rows;
};

static int compare_numbers(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static void add_link(GString *page, const struct row *row)
{
    g_autofree char *address = g_uri_escape_string(row->student->slug, NULL, FALSE);
    page_add(page, "<a href=\"reports/%s.html\">%s</a>", address, row->student->name);
}

static void add_bar(GString *page, unsigned count, unsigned most)
{
    page_add(page, "<td class=\"number\">%u</td><td style=\"width:45%%\">", count);
    if (count > 0)
        page_add(page, "<div class=\"bar\" style=\"width:%u%%\"></div>",
                 100 * count / MAX(most, count));
    g_string_append(page, "</td>");
}

static void add_figure(GString *page, const char *tone, const char *name, double value)
{
    page_add(page,
             "<div class=\"card %s\"><p><b>%s</b> <span class=\"points\">%.4g</span></p></div>\n",
             tone, name, value);
}

// `scores` is sorted.
static void add_summary(GString *page, const GArray *rows, const GArray *scores)
{
    unsigned passed = 0;
    for (unsigned i = 0; i < rows->len; i++)
        passed += g_str_equal(row_text(&g_array_index(rows, struct row, i), "verdict"), "pass");
    g_string_append(page, "<div class=\"parts\">\n");
    add_figure(page, "pass", "passed", passed);
    add_figure(page, "fail", "failed", scores->len - passed);
    add_figure(page, "error", "not graded", rows->len - scores->len);
    if (scores->len > 0)
        add_figure(page, "", "median",
                   (g_array_index(scores, double, (scores->len - 1) / 2) +
                    g_array_index(scores, double, scores->len / 2)) /
                       2);
    g_string_append(page, "</div>\n");
}

static void add_checks(GString *page, const struct gradebook *book)
{
    g_autoptr(GString) list = g_string_new(NULL);
    FOR_EACH_ROW (row, book) {
        g_autoptr(GPtrArray) guesses = row_guesses(row);
        for (unsigned i = 0; i < guesses->len; i++) {
            g_string_append(list, "<p><span class=\"chip\">a guess</span> ");
            add_link(list, row);
            page_add(list, ": %s</p>\n", (char *)guesses->pdata[i]);
        }
    }
    for (unsigned i = 0; i < book->notices->len; i++)
        page_add(list, "<p>%s</p>\n", (char *)book->notices->pdata[i]);
    if (list->len > 0)
        g_string_append_printf(page,
                               "<h2 id=\"checks\">Before you upload</h2>\n<div class=\"card "
                               "finding warning\">\n%s</div>\n",
                               list->str);
}

static void add_changes(GString *page, const GArray *changes)
{
    g_string_append(page, "<h2 id=\"changes\">Changed by this run <span class=\"faint\"><a "
                          "href=\"changes.csv\">changes.csv</a> has those of every "
                          "run</span></h2>\n<div class=\"card finding\">\n");
    for (unsigned i = 0; i < changes->len; i++) {
        g_autofree char *text = change_text(&g_array_index(changes, struct change, i));
        page_add(page, "<p>%s</p>\n", text);
    }
    g_string_append(page, "</div>\n");
}

static void add_ungraded(GString *page, const GArray *rows)
{
    g_string_append(page, "<h2 id=\"ungraded\">Not graded <span class=\"faint\">left out of the "
                          "imports</span></h2>\n<div class=\"card finding error\">\n");
    for (unsigned i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        if (!isnan(row->grade))
            continue;
        g_string_append(page, "<p>");
        add_link(page, row);
        page_add(page, ": %s</p>\n", row_message(row));
    }
    g_string_append(page, "</div>\n");
}

static void add_distribution(GString *page, const GArray *scores, double max_score)
{
    unsigned counts[BANDS + 1] = {0}, most = 0;
    for (unsigned i = 0; i < scores->len; i++) {
        unsigned band = (unsigned)(BANDS * g_array_index(scores, double, i) / max_score + 1e-9);
        counts[MIN(band, BANDS)]++;
        most = MAX(most, counts[MIN(band, BANDS)]);
    }
    g_string_append(page,
                    "<h2 id=\"distribution\">Score distribution</h2>\n<div class=\"card\"><table>\n"
                    "<tr><th>Points</th><th class=\"number\">Students</th><th></th></tr>\n");
    for (int band = BANDS; band >= 0; band--) {
        page_add(page, "<tr><td>%g", max_score * band / BANDS);
        if (band < BANDS)
            page_add(page, " to under %g", max_score * (band + 1) / BANDS);
        g_string_append(page, "</td>");
        add_bar(page, counts[band], most);
        g_string_append(page, "</tr>\n");
    }
    g_string_append(page, "</table></div>\n");
}

static void mistake_clear(void *data)
{
    struct mistake *mistake = data;
    g_free(mistake->name);
    g_ptr_array_unref(mistake->rows);
}

static void count_mistake(GArray *mistakes, const struct row *row)
{
    const char *pattern = row_first_finding(row, "pattern");
    g_autofree char *name = g_strjoin(": ", row_cause(row), *pattern ? pattern : NULL, NULL);
    unsigned i = 0;
    while (i < mistakes->len && !g_str_equal(g_array_index(mistakes, struct mistake, i).name, name))
        i++;
    if (i == mistakes->len)
        g_array_append_val(mistakes, ((struct mistake){g_strdup(name), g_ptr_array_new()}));
    g_ptr_array_add(g_array_index(mistakes, struct mistake, i).rows, (void *)row);
}

static int compare_mistakes(const void *first, const void *second)
{
    const struct mistake *a = first, *b = second;
    return a->rows->len != b->rows->len ? (int)b->rows->len - (int)a->rows->len
                                        : strcmp(a->name, b->name);
}

static void add_mistakes(GString *page, const GArray *rows)
{
    g_autoptr(GArray) mistakes = g_array_new(FALSE, FALSE, sizeof(struct mistake));
    g_array_set_clear_func(mistakes, mistake_clear);
    for (unsigned i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        if (row_has_score(row) && *row_cause(row))
            count_mistake(mistakes, row);
    }
    if (mistakes->len == 0)
        return;
    g_array_sort(mistakes, compare_mistakes);
    g_string_append(
        page, "<h2 id=\"mistakes\">Commonest mistakes <span class=\"faint\">by each student's "
              "first finding</span></h2>\n<div class=\"card scrolls\"><table>\n<tr><th>Mistake</th>"
              "<th class=\"number\">Students</th><th></th><th>For example</th></tr>\n");
    for (unsigned i = 0; i < MIN(mistakes->len, MAX_MISTAKES); i++) {
        const struct mistake *mistake = &g_array_index(mistakes, struct mistake, i);
        page_add(page, "<tr><td><code>%s</code></td>", mistake->name);
        add_bar(page, mistake->rows->len, g_array_index(mistakes, struct mistake, 0).rows->len);
        for (unsigned r = 0; r < MIN(mistake->rows->len, MAX_EXAMPLES); r++) {
            g_string_append(page, r ? ", " : "<td>");
            add_link(page, mistake->rows->pdata[r]);
        }
        g_string_append(page, "</td></tr>\n");
    }
    g_string_append(page, "</table></div>\n");
}

static void add_student(GString *page, const struct row *row)
{
    const char *verdict = row_text(row, "verdict");
    page_add(page, "<tr class=\"%s\"><td>", verdict);
    add_link(page, row);
    page_add(page, " <span class=\"faint\">%s%s</span></td><td class=\"number\">",
             student_id(row->student), row->is_late ? " late" : "");
    if (!isnan(row->grade))
        page_add(page, "%g", row->grade);
    page_add(page,
             "</td><td><span class=\"chip\">%s</span></td><td><code class=\"faint\">%s</code> %s",
             verdict, row_cause(row), row_message(row));
    if (*row->choice.note)
        page_add(page, "<div class=\"faint\">%s</div>", row->choice.note);
    for (unsigned i = 0; i < row->reasons->len; i++)
        page_add(page, "<div class=\"faint\">%s</div>", (char *)row->reasons->pdata[i]);
    g_string_append(page, "</td></tr>\n");
}

char *index_page(const struct gradebook *book)
{
    const GArray *rows = book->rows;
    const struct problem_set *set = book->options->grading.set;
    g_autoptr(GArray) scores = g_array_new(FALSE, FALSE, sizeof(double));
    FOR_EACH_ROW (row, book)
        g_array_append_vals(scores, &row->grade, !isnan(row->grade));
    g_array_sort(scores, compare_numbers);

    g_autofree char *title = g_strdup_printf("%s: grades", set->name);
    GString *page = page_start(title);
    page_add(page, "<header><div><h1>%s: %s</h1>\n<p class=\"faint\">%u student%s", set->name,
             set->title, rows->len, rows->len == 1 ? "" : "s");
    for (unsigned i = 0; i < book->files->len; i++)
        page_add(page, " &middot; <a href=\"%s\">%s</a>", (char *)book->files->pdata[i],
                 (char *)book->files->pdata[i]);
    g_string_append(page, "</p></div></header>\n");
    add_checks(page, book);
    if (book->changes->len > 0)
        add_changes(page, book->changes);
    add_summary(page, rows, scores);
    if (scores->len < rows->len)
        add_ungraded(page, rows);
    if (scores->len > 0)
        add_distribution(page, scores, book->max_score);
    page_add(page,
             "<h2 id=\"similarity\">Files that are alike</h2>\n<div class=\"card\"><p>Pairs of "
             "submissions: %u. Submissions like a public file: %u. <a "
             "href=\"similarity/index.html\">See them side by side</a>, and judge for "
             "yourself.</p></div>\n",
             book->similar_pairs, book->similar_to_public);
    add_mistakes(page, rows);
    g_string_append(
        page,
        "<h2 id=\"students\">Students</h2>\n<div class=\"card scrolls\"><table>\n<tr><th>Student"
        "</th><th class=\"number\">Score</th><th>Verdict</th><th>First finding</th></tr>\n");
    for (unsigned i = 0; i < rows->len; i++)
        add_student(page, &g_array_index(rows, struct row, i));
    g_string_append(page, "</table></div>\n");
    return page_finish(page);
}
