// grades.csv, which holds nothing but timed speed that differs from one machine or run to the next.
#include <math.h>

#include "grader/classroom/gradebook.h"
#include "grader/classroom/speed.h"

double row_number(const struct row *row, const char *field)
{
    return json_number_value(json_object_get(row->result, field));
}

double row_speedup_over_solution(const struct row *row)
{
    const json_t *speed = json_object_get(row->result, "speed");
    double speedup = json_number_value(json_object_get(speed, "speedup"));
    return speedup > 0 ? speedup_rounded(speedup) : NAN;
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

GPtrArray *row_guesses(const struct row *row)
{
    GPtrArray *guesses = g_ptr_array_new();
    g_ptr_array_extend(guesses, row->student->guesses, NULL, NULL);
    g_ptr_array_extend(guesses, row->choice.guesses, NULL, NULL);
    return guesses;
}

// An empty cell, rather than a 0 that the student has not earned.
static void add_points(GString *table, const struct row *row, const json_t *points)
{
    csv_add_number(table,
                   row_has_score(row) && json_is_number(points) ? json_number_value(points) : NAN);
}

static void add_sentences(GString *table, const GPtrArray *sentences)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < sentences->len; i++)
        g_string_append_printf(text, "%s%s", i ? " " : "", (char *)sentences->pdata[i]);
    csv_add_text(table, text->str);
}

// The sum of a field over one of the result's lists.
static double total_of(const struct row *row, const char *name, const char *field)
{
    const json_t *list = json_object_get(row->result, name);
    double total = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        total += json_number_value(json_object_get(json_array_get(list, i), field));
    return total;
}

static void add_grades(GString *table, const struct gradebook *book, const struct row *row,
                       bool has_method)
{
    csv_add_text(table, row->student->name);
    csv_add_text(table, student_id(row->student));
    csv_add_number(table, row->grade);
    csv_add_number(table, isnan(row->grade) ? NAN : book->max_score);
    csv_add_text(table, row_text(row, "verdict"));
    csv_add_text(table, row_cause(row));
    csv_add_text(table, row_message(row));
    csv_add_text(table, row->is_late ? "yes" : "no");

    static const enum part order[] = {PART_COURSE, PART_EDGE, PART_SAFETY, PART_SCALE};
    const json_t *tiers = json_object_get(row->result, "tiers");
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        add_points(table, row,
                   json_object_get(json_object_get(tiers, part_name(order[i])), "points"));
    add_points(table, row, json_object_get(json_object_get(row->result, "speed"), "points"));

    g_autofree char *report = row_report(row);
    csv_add_text(table, row->choice.file ? row->choice.file : "");
    csv_add_text(table, row->choice.note);
    csv_add_text(table, report);
    json_auto_t *method = json_real(total_of(row, "requirements", "points"));
    if (has_method)
        add_points(table, row, method);
    g_autoptr(GPtrArray) guesses = row_guesses(row);
    json_auto_t *deducted = json_real(total_of(row, "deductions", "points"));
    add_points(table, row, deducted);
    add_points(table, row, json_object_get(row->result, "score"));
    add_sentences(table, row->reasons);
    add_sentences(table, guesses);
    enum platform platform = student_platform(row->student);
    csv_add_text(table, platform == PLATFORM_NONE ? "" : platform_name(platform));
    csv_add_text(table, student_login(row->student));
    csv_add_number(table, row_speedup_over_solution(row));
    csv_end_line(table);
}

char *table_of_grades(const struct gradebook *book)
{
    GString *table = g_string_new("student,id,score,max_score,verdict,first_finding,message,late,"
                                  "course,edge,safety,scale,speed,file,note,report");
    bool has_method = false;
    FOR_EACH_ROW (row, book)
        has_method |= total_of(row, "requirements", "max_points") > 0;
    g_string_append_printf(table, "%s,deducted,earned,adjustment,guess,platform,login,speedup\n",
                           has_method ? ",method" : "");
    FOR_EACH_ROW (row, book)
        add_grades(table, book, row, has_method);
    return g_string_free(table, FALSE);
}
