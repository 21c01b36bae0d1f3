// grades.csv and canvas.csv. They hold nothing that differs from one machine or run to the next.
#include "grader/classroom/tables.h"

#include <csv.h>
#include <string.h>

double row_number(const struct row *row, const char *field)
{
    return json_number_value(json_object_get(row->result, field));
}

const char *row_cause(const struct row *row)
{
    const char *kind =
        row->choice.problem_kind ? row->choice.problem_kind : row_first_finding(row, "kind");
    return *kind || row_has_score(row) ? kind : "not_graded";
}

const char *row_message(const struct row *row)
{
    const char *message = row_first_finding(row, "message");
    return *message ? message : row_text(row, "error");
}

static void add_text(GString *table, const char *text)
{
    // A spreadsheet would take it for a formula. Some split at semicolons, whatever the file says.
    g_autoptr(GRegex) formula = g_regex_new("(^|;)(?=\\s*[=+@-])", 0, 0, NULL);
    g_autofree char *cell = g_regex_replace(formula, text, -1, 0, "\\1'", 0, NULL);
    size_t length = strlen(g_strdelimit(cell, "\t\r\n", ' '));
    if (strpbrk(cell, ",;\"") || *cell == ' ') {
        size_t start = table->len, room = csv_write(NULL, 0, cell, length);
        csv_write(g_string_set_size(table, start + room)->str + start, room, cell, length);
    } else {
        g_string_append(table, cell);
    }
    g_string_append_c(table, ',');
}

// An empty cell, rather than a 0 that the student has not earned.
static void add_points(GString *table, const struct row *row, const json_t *points)
{
    if (row_has_score(row) && json_is_number(points))
        g_string_append_printf(table, "%.10g", json_number_value(points));
    g_string_append_c(table, ',');
}

static void end_line(GString *table)
{
    table->str[table->len - 1] = '\n';
}

// The sum of a field over the requirements.
static double method_total(const struct row *row, const char *field)
{
    const json_t *requirements = json_object_get(row->result, "requirements");
    double total = 0;
    for (size_t i = 0; i < json_array_size(requirements); i++)
        total += json_number_value(json_object_get(json_array_get(requirements, i), field));
    return total;
}

static void add_grades(GString *table, const struct row *row, bool has_method)
{
    add_text(table, row->student->name);
    add_text(table, row->student->id);
    add_points(table, row, json_object_get(row->result, "score"));
    add_points(table, row, json_object_get(row->result, "max_score"));
    add_text(table, row_text(row, "verdict"));
    add_text(table, row_cause(row));
    add_text(table, row_message(row));
    add_text(table, row->choice.is_late ? "yes" : "no");

    static const enum part order[] = {PART_COURSE, PART_EDGE, PART_SAFETY, PART_SCALE};
    const json_t *tiers = json_object_get(row->result, "tiers");
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        add_points(table, row,
                   json_object_get(json_object_get(tiers, part_name(order[i])), "points"));
    add_points(table, row, json_object_get(json_object_get(row->result, "speed"), "points"));

    g_autofree char *report = g_strconcat("reports/", row->student->slug, ".html", NULL);
    add_text(table, row->choice.file ? row->choice.file : "");
    add_text(table, row->choice.note);
    add_text(table, report);
    json_auto_t *method = json_real(method_total(row, "points"));
    if (has_method)
        add_points(table, row, method);
    end_line(table);
}

char *table_of_grades(const GArray *rows)
{
    GString *table = g_string_new("student,id,score,max_score,verdict,first_finding,message,late,"
                                  "course,edge,safety,scale,speed,file,note,report");
    bool has_method = false;
    for (unsigned i = 0; i < rows->len; i++)
        has_method |= method_total(&g_array_index(rows, struct row, i), "max_points") > 0;
    g_string_append(table, has_method ? ",method\n" : "\n");
    for (unsigned i = 0; i < rows->len; i++)
        add_grades(table, &g_array_index(rows, struct row, i), has_method);
    return g_string_free(table, FALSE);
}

char *table_for_canvas(const GArray *rows, const char *assignment)
{
    GString *table = g_string_new("Student,ID,SIS User ID,SIS Login ID,Section,");
    add_text(table, assignment);
    end_line(table);
    for (unsigned i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        add_text(table, row->student->name);
        // Another platform's number could be that of someone else in Canvas.
        add_text(table, row->student->is_from_canvas ? row->student->id : "");
        g_string_append(table, ",,,");
        add_points(table, row, json_object_get(row->result, "score"));
        end_line(table);
    }
    return g_string_free(table, FALSE);
}
