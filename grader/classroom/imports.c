// An empty cell would erase a grade, so only those who have one are listed. No other column of a
// roster is written back, since that would undo whatever has been entered since its download.
#include <math.h>
#include <string.h>

#include "grader/classroom/gradebook.h"
#include "grader/support/text.h"

struct import {
    struct gradebook *book;
    const struct roster *roster;
    const char *title;
    int column;     // the roster's for this assignment, or -1
    double maximum; // there
    unsigned replaced;
};

static void take_maximum(struct import *import, int column)
{
    double given;
    import->maximum = import->book->max_score;
    if (!csv_number(csv_cell(import->roster->points, column), &given) || given == 0 ||
        given == import->maximum)
        return;
    sentences_add(import->book->notices,
                  "In %s the assignment has %g points, so its grades are "
                  "scaled to that from %g.",
                  import->title, given, import->maximum);
    import->maximum = given;
}

// NaN to leave the student out.
static double grade_for(struct import *import, const struct row *row)
{
    const struct enrolment *enrolment = row->student->enrolled[import->roster->platform];
    GPtrArray *notices = import->book->notices;
    const char *present = enrolment ? csv_cell(enrolment->row, import->column) : "";
    double grade = round(100 * row->grade * import->maximum / import->book->max_score) / 100, old;
    if (!enrolment && !isnan(grade))
        sentences_add(notices, "%s is not on %s's roster, and is left out of its import.",
                      row->student->name, import->title);
    bool is_excused = g_ascii_strcasecmp(present, "EX") == 0;
    if (is_excused && !isnan(grade))
        sentences_add(notices, "%s is excused in %s, and is left out of its import.",
                      row->student->name, import->title);
    bool has_other = csv_number(present, &old) && fabs(old - grade) >= 0.005;
    if (has_other && !*row->student->filed_as && isnan(row->adjustment.score)) {
        sentences_add(
            notices,
            "%s is not in this download, but has a grade in %s, and is left out of its import.",
            row->student->name, import->title);
        return NAN;
    }
    import->replaced += has_other;
    return enrolment && !is_excused ? grade : NAN;
}

static char *finish(const struct import *import, GString *table)
{
    if (import->replaced > 0)
        sentences_add(import->book->notices,
                      "The import replaces %u other grade%s that %s has now.", import->replaced,
                      import->replaced == 1 ? "" : "s", import->title);
    return g_string_free(table, FALSE);
}

// Headings are "Name (id)". With no name given, one that names the set will do.
static int find_assignment(struct gradebook *book, const struct csv_row *heading)
{
    const char *given = book->options->assignment, *set = book->options->grading.set->name;
    g_autofree char *words = g_strdelimit(g_strdup(set), "_", '.');
    g_autofree char *pattern = g_strconcat("(?i)(^|[^a-z])", words, "([^a-z]|$)", NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    int found = -1, count = 0;
    for (unsigned i = 0; i < heading->count; i++) {
        char *name = text_capture("^(.*?)\\s*(\\(|\uFF08)\\d+(\\)|\uFF09)$", heading->cells[i]);
        if (!name)
            continue;
        g_ptr_array_add(names, name);
        if (given ? g_ascii_strcasecmp(given, name) == 0 || g_str_equal(given, heading->cells[i])
                  : text_matches(pattern, name)) {
            found = (int)i;
            count++;
        }
    }
    if (count == 1 && !given)
        sentences_add(book->notices,
                      "The grades go to '%s' in Canvas, since it names the set. "
                      "--assignment chooses another.",
                      heading->cells[found]);
    g_autofree char *advice = names->len ? text_suggest(given ? given : set, names) : g_strdup("");
    if (count != 1)
        sentences_add(book->notices,
                      "Canvas's roster has %s assignment '%s', so the import will ask "
                      "about it. --assignment names one. %s",
                      count ? "more than one" : "no", given ? given : set, advice);
    return count == 1 ? found : -1;
}

static void add_canvas_row(GString *table, const char *name, const char *id,
                           const struct roster *roster, const struct csv_row *source, double grade)
{
    static const char *const copied[] = {"SIS User ID", "SIS Login ID", "Section"};
    csv_add_text(table, name);
    csv_add_text(table, id);
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++)
        csv_add_text(table, roster ? csv_cell(source, csv_column(roster->heading, copied[i])) : "");
    csv_add_number(table, grade);
    csv_end_line(table);
}

char *table_for_canvas(struct gradebook *book)
{
    const struct roster *roster = book->rosters[PLATFORM_CANVAS];
    const struct class_options *options = book->options;
    struct import import = {book, roster, "Canvas",
                            .column = roster ? find_assignment(book, roster->heading) : -1};
    GString *table = g_string_new("Student,ID,SIS User ID,SIS Login ID,Section,");
    csv_add_text(table, import.column >= 0    ? roster->heading->cells[import.column]
                        : options->assignment ? options->assignment
                                              : options->grading.set->name);
    csv_end_line(table);
    if (roster)
        take_maximum(&import, import.column);
    // The row sets the points, so an assignment that exists goes without it.
    if (roster && import.column < 0)
        add_canvas_row(table, "Points Possible", "", roster, NULL, import.maximum);
    FOR_EACH_ROW (row, book) {
        const struct student *student = row->student;
        const struct enrolment *enrolment = student->enrolled[PLATFORM_CANVAS];
        double grade = roster ? grade_for(&import, row) : row->grade;
        if (!isnan(grade) && enrolment)
            add_canvas_row(table, enrolment->name, enrolment->id, roster, enrolment->row, grade);
        else if (!isnan(grade))
            // Another platform's number could be that of someone else in Canvas.
            add_canvas_row(table, student->name,
                           student->platform == PLATFORM_CANVAS ? student->id : "", NULL, NULL,
                           grade);
    }
    return finish(&import, table);
}

// Moodle wants the identifier, the grade and "Last modified (grade)". `grade` is NULL in the
// heading.
static void add_moodle_row(GString *table, const struct roster *roster,
                           const struct csv_row *source, const char *grade)
{
    for (int i = 0; i < (int)roster->heading->count; i++) {
        const char *text = i == roster->grade_column && grade ? grade : csv_cell(source, i);
        if (i == roster->id_column || i == roster->name_column || i == roster->grade_column ||
            i == roster->maximum_column ||
            text_matches("(\\)|\uFF09)$", roster->heading->cells[i])) {
            // It stands for no date, and no spreadsheet takes it for a formula.
            if (g_str_equal(text, "-"))
                g_string_append(table, "-,");
            else
                csv_add_text(table, text);
        }
    }
    csv_end_line(table);
}

char *table_for_moodle(struct gradebook *book)
{
    const struct roster *roster = book->rosters[PLATFORM_MOODLE];
    if (!roster)
        return NULL;
    struct import import = {book, roster, "Moodle", .column = roster->grade_column};
    take_maximum(&import, roster->maximum_column);
    bool has_commas = strchr(csv_cell(roster->points, roster->maximum_column), ',');
    GString *table = g_string_new(NULL);
    add_moodle_row(table, roster, roster->heading, NULL);
    FOR_EACH_ROW (row, book) {
        double grade = grade_for(&import, row);
        g_autofree char *text =
            g_strdelimit(g_strdup_printf("%.2f", grade), ".", has_commas ? ',' : '.');
        if (!isnan(grade))
            add_moodle_row(table, roster, row->student->enrolled[PLATFORM_MOODLE]->row, text);
    }
    return finish(&import, table);
}
