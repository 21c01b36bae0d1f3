// Canvas's headings are always English. Moodle's are in the site's language, and in another
// its columns are told by their place and by what they hold.
#include "grader/classroom/roster.h"

#include <string.h>

#include "grader/support/text.h"

enum { MAX_ROWS = 5000 };

#define PARTICIPANT "^\\D+(\\d+)$"

const char *platform_name(enum platform platform)
{
    return platform == PLATFORM_CANVAS ? "canvas" : "moodle";
}

static bool is_canvas_heading(const struct csv_row *row)
{
    return csv_column(row, "ID") >= 0 &&
           (csv_column(row, "Student") >= 0 || csv_column(row, "LastName") >= 0);
}

// Moodle's has "Last modified (grade)".
static bool is_heading(const struct csv_row *row, const struct csv_row *next)
{
    bool has_brackets = false;
    for (unsigned i = 0; i < row->count; i++)
        has_brackets |= text_matches("(\\)|\uFF09)$", row->cells[i]);
    return is_canvas_heading(row) ||
           (has_brackets && row->count > 3 &&
            (csv_column(row, "Identifier") >= 0 || (!text_matches(PARTICIPANT, *row->cells) &&
                                                    text_matches(PARTICIPANT, csv_cell(next, 0)))));
}

static void enrolment_clear(void *data)
{
    struct enrolment *enrolment = data;
    g_free(enrolment->name);
    g_free(enrolment->id);
    g_strfreev(enrolment->aliases);
}

static const char *cell(const struct roster *roster, const struct csv_row *row, const char *name)
{
    return csv_cell(row, csv_column(roster->heading, name));
}

static char **read_aliases(const struct roster *roster, const struct csv_row *row)
{
    g_autoptr(GStrvBuilder) aliases = g_strv_builder_new();
    for (unsigned i = 0; i < row->count; i++) {
        g_autofree char *alias = g_utf8_strdown(row->cells[i], -1);
        g_autofree char *login = text_capture("^([^@\\s]+)@\\S+\\.\\w+$", alias);
        if (login || (*alias && text_matches("(?i)^(SIS (User|Login) ID|ID number|Username)$",
                                             csv_cell(roster->heading, (int)i))))
            g_strv_builder_add_many(aliases, alias, login, NULL);
    }
    return g_strv_builder_end(aliases);
}

// "1 day 2 hours", from the first group of `where`.
static double read_hours(const char *status, const char *where)
{
    static const struct {
        const char *unit;
        double hours;
    } units[] = {{"year", 8760}, {"day", 24}, {"hour", 1}, {"min", 1.0 / 60}, {"sec", 1.0 / 3600}};
    g_autofree char *time = text_capture(where, status);
    double hours = 0;
    for (size_t i = 0; time && i < G_N_ELEMENTS(units); i++) {
        g_autofree char *pattern = g_strconcat("(\\d+) ", units[i].unit, NULL);
        g_autofree char *count = text_capture(pattern, time);
        hours += count ? g_ascii_strtod(count, NULL) * units[i].hours : 0;
    }
    return hours;
}

// Takes `name` and `id`, which may be NULL.
static bool enrol(struct roster *roster, const struct csv_row *row, char *name, char *id,
                  GError **error)
{
    const struct enrolment *twin = id ? roster_find(roster, id) : NULL;
    unsigned twin_line = twin ? twin->row->line : 0;
    const char *status = cell(roster, row, "Status"), *login = cell(roster, row, "SIS Login ID");
    struct enrolment enrolment = {
        name,
        id,
        read_aliases(roster, row),
        row,
        .hours_late = read_hours(status, "((?:\\d+ \\w+ )+)late\\b"),
        .hours_overdue = read_hours(status, "overdue by:((?: \\d+ \\w+)+)"),
        .has_submitted = g_str_has_prefix(status, "Submitted"),
        .has_not_submitted = g_str_has_prefix(status, "No submission"),
    };
    for (char **alias = enrolment.aliases; *alias && !*login; alias++)
        login = strchr(*alias, '@') ? *alias : login;
    enrolment.login = login;
    g_array_append_val(roster->enrolments, enrolment);
    if (!id)
        return fail(error, EXIT_USAGE, "line %u has no ID as %s writes one. Download it again.",
                    row->line, roster->platform == PLATFORM_CANVAS ? "Canvas" : "Moodle");
    return !twin_line || fail(error, EXIT_USAGE, "lines %u and %u have the same ID, %s.", twin_line,
                              row->line, id);
}

static bool has_cell(const struct csv_row *row, const char *pattern)
{
    for (unsigned i = 0; i < row->count; i++)
        if (text_matches(pattern, row->cells[i]))
            return true;
    return false;
}

static bool read_canvas_row(struct roster *roster, const struct csv_row *row, GError **error)
{
    g_autofree char *name =
        *cell(roster, row, "LastName")
            ? g_strconcat(cell(roster, row, "LastName"), ", ", cell(roster, row, "FirstName"), NULL)
            : g_strdup(cell(roster, row, "Student"));
    const char *id = cell(roster, row, "ID");
    if (!*id && has_cell(row, "(?i)^Points Possible$"))
        roster->points = row;
    // A row may say how grades are posted. The test student is the teacher's own view.
    if (row == roster->points || (!*id && !*name) || g_str_equal(name, "Student, Test"))
        return true;
    return enrol(roster, row, g_steal_pointer(&name), text_capture("^(\\d+)(\\.0+)?$", id), error);
}

// It is the last column with one number in every row, and the grade stands before it.
static int find_maximum_column(const struct roster *roster)
{
    for (int column = (int)roster->heading->count - 1; column > 2; column--) {
        bool is_same = true;
        double number;
        for (unsigned i = 1; i < roster->table->len; i++)
            is_same &= g_str_equal(csv_cell(roster->heading + i, column),
                                   csv_cell(roster->points, column));
        if (is_same && csv_number(csv_cell(roster->points, column), &number))
            return column;
    }
    return -1;
}

static int column_or(const struct roster *roster, const char *name, int place)
{
    int column = csv_column(roster->heading, name);
    return column >= 0 ? column : place;
}

static bool read_rows(struct roster *roster, GError **error)
{
    if (roster->table->len == 0)
        return fail(error, EXIT_USAGE,
                    "it is neither a gradebook from Canvas, with the columns Student and ID, nor a "
                    "grading worksheet from Moodle, which starts with Identifier.");
    if (roster->table->len > MAX_ROWS)
        return fail(error, EXIT_USAGE, "it has more than 5,000 rows. Export a section at a time.");
    roster->heading = (const struct csv_row *)roster->table->data;
    roster->platform = is_canvas_heading(roster->heading) ? PLATFORM_CANVAS : PLATFORM_MOODLE;
    roster->id_column = column_or(roster, "Identifier", 0);
    roster->name_column = column_or(roster, "Full name", 1);
    for (unsigned i = 1; i < roster->table->len; i++) {
        const struct csv_row *row = roster->heading + i;
        if (!(roster->platform == PLATFORM_CANVAS
                  ? read_canvas_row(roster, row, error)
                  : enrol(roster, row, g_strdup(csv_cell(row, roster->name_column)),
                          text_capture(PARTICIPANT, csv_cell(row, roster->id_column)), error)))
            return false;
    }
    if (roster->enrolments->len == 0)
        return fail(error, EXIT_USAGE, "it lists no students.");
    if (roster->platform == PLATFORM_CANVAS)
        return true;
    roster->points = roster->heading + 1;
    roster->tells_lateness = csv_column(roster->heading, "Identifier") >= 0 &&
                             csv_column(roster->heading, "Status") >= 0;
    roster->maximum_column = column_or(roster, "Maximum Grade", find_maximum_column(roster));
    roster->grade_column = column_or(roster, "Grade", roster->maximum_column - 1);
    const char *maximum = csv_cell(roster->points, roster->maximum_column);
    double number;
    return csv_number(maximum, &number) ||
           fail(error, EXIT_USAGE,
                "line %u has '%s' for the maximum grade. The assignment must be graded in points.",
                roster->points->line, maximum);
}

struct roster *roster_read(const char *path, GError **error)
{
    struct roster *roster = g_rc_box_new0(struct roster);
    roster->path = g_strdup(path);
    roster->enrolments = g_array_new(FALSE, FALSE, sizeof(struct enrolment));
    g_array_set_clear_func(roster->enrolments, enrolment_clear);
    g_autoptr(GError) problem = NULL;
    if ((roster->table = csv_read(path, is_heading, &problem)) && read_rows(roster, &problem))
        return roster;
    fail(error, EXIT_USAGE, "cannot use the roster %s: %s", path, problem->message);
    roster_unref(roster);
    return NULL;
}

static void roster_clear(void *data)
{
    struct roster *roster = data;
    g_array_unref(roster->enrolments);
    g_clear_pointer(&roster->table, g_array_unref);
    g_free(roster->path);
}

struct roster *roster_ref(struct roster *roster)
{
    return g_rc_box_acquire(roster);
}

void roster_unref(struct roster *roster)
{
    if (roster)
        g_rc_box_release_full(roster, roster_clear);
}

const struct enrolment *roster_find(const struct roster *roster, const char *id)
{
    for (unsigned i = 0; roster && i < roster->enrolments->len; i++) {
        const struct enrolment *one = &g_array_index(roster->enrolments, struct enrolment, i);
        if (g_strcmp0(one->id, id) == 0)
            return one;
    }
    return NULL;
}
