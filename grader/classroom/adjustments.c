// A line that cannot be applied is refused, since the grades may be uploaded unread.
#include <math.h>

#include "grader/classroom/gradebook.h"
#include "grader/support/text.h"

enum column { STUDENT, SET, DAYS_LATE, EXTENSION_DAYS, SCORE, REASON, COLUMN_COUNT };
static const char *const HEADINGS[] = {"student", "set",    "days_late", "extension_days",
                                       "score",   "reason", NULL};

struct reader {
    struct gradebook *book;
    int columns[COLUMN_COUNT];
    const struct csv_row *line;
    GError **error;
};

static bool is_heading(const struct csv_row *row, const struct csv_row *next)
{
    (void)next;
    return csv_column(row, "student") >= 0;
}

static const char *cell(const struct reader *reader, enum column column)
{
    return csv_cell(reader->line, reader->columns[column]);
}

static bool read_heading(struct reader *reader, const struct csv_row *heading)
{
    for (int i = 0; i < COLUMN_COUNT; i++)
        reader->columns[i] = csv_column(heading, HEADINGS[i]);
    for (unsigned i = 0; i < heading->count; i++) {
        g_autofree char *name = g_ascii_strdown(heading->cells[i], -1);
        g_autofree char *advice = text_suggest_from(name, HEADINGS);
        if (*name && !g_strv_contains(HEADINGS, name))
            return fail(reader->error, EXIT_USAGE, "there is no column '%s'. %s", name, advice);
        if (*name && csv_column(heading, name) != (int)i)
            return fail(reader->error, EXIT_USAGE, "the column '%s' is there twice.", name);
    }
    return true;
}

static bool read_number(const struct reader *reader, enum column column, double most,
                        double *number)
{
    const char *text = cell(reader, column);
    if (*text && !isnan(*number))
        return fail(reader->error, EXIT_USAGE, "this student has %s in an earlier line too.",
                    HEADINGS[column]);
    return !*text || (csv_number(text, number) && *number <= most) ||
           fail(reader->error, EXIT_USAGE, "%s must be a number from 0 to %g, not '%s'.",
                HEADINGS[column], most, text);
}

static bool find_student(const struct reader *reader, struct row **found)
{
    g_autofree char *name = text_capture("^(.*?)(\\.0+)?$", cell(reader, STUDENT));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH_ROW (row, reader->book) {
        g_ptr_array_add(names, row->student->name);
        if (!*name || !student_answers_to(row->student, name))
            continue;
        if (*found)
            return fail(reader->error, EXIT_USAGE, "'%s' fits more than one student. Give the ID.",
                        name);
        *found = row;
    }
    // A line for all sets may be for someone who has left, or has not handed in this one.
    struct gradebook *book = reader->book;
    if (!*found && book->options->term && !*cell(reader, SET)) {
        sentences_add(book->notices, "adjustments.csv has '%s', who is not in this download.",
                      name);
        return true;
    }
    g_autofree char *advice = *found ? NULL : text_suggest(name, names);
    return *found ||
           fail(reader->error, EXIT_USAGE, "there is no student '%s'. %s", name,
                g_str_has_prefix(advice, "Did") ? advice : "Give a name, an ID or a login.");
}

static bool read_line(const struct reader *reader)
{
    const struct class_options *options = reader->book->options;
    const char *set = cell(reader, SET), *reason = cell(reader, REASON);
    if (*set && !options_know_set(options, set))
        return fail(reader->error, EXIT_USAGE, "the set '%s' is not graded here.", set);
    if (*set && !options_name_set(options, set))
        return true;
    if (!*set && options->term && (*cell(reader, SCORE) || *cell(reader, DAYS_LATE)))
        return fail(reader->error, EXIT_USAGE,
                    "only an extension can be for all sets. Name the set.");
    if (!*reason && (*cell(reader, SCORE) || *cell(reader, EXTENSION_DAYS)))
        return fail(reader->error, EXIT_USAGE, "give a reason. The student will read it.");
    if (!*cell(reader, SCORE) && !*cell(reader, EXTENSION_DAYS) && !*cell(reader, DAYS_LATE))
        return fail(reader->error, EXIT_USAGE, "it has no days_late, extension_days or score.");
    struct row *row = NULL;
    if (!find_student(reader, &row) || !row)
        return !*reader->error;
    struct adjustment *adjustment = &row->adjustment;
    double extension = NAN;
    if (!read_number(reader, EXTENSION_DAYS, 1000, &extension))
        return false;
    if (!isnan(extension) && !(adjustment->extension_days >= extension)) {
        adjustment->extension_days = extension;
        adjustment->extension_reason = g_intern_string(reason);
    }
    if (*cell(reader, SCORE))
        adjustment->score_reason = g_intern_string(reason);
    return read_number(reader, DAYS_LATE, 1000, &adjustment->days_late) &&
           read_number(reader, SCORE, reader->book->max_score, &adjustment->score);
}

bool adjustments_read(struct gradebook *book, GError **error)
{
    FOR_EACH_ROW (row, book)
        row->adjustment =
            (struct adjustment){.days_late = NAN, .extension_days = NAN, .score = NAN};
    g_autofree char *path = settings_path(book, "adjustments.csv");
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GError) problem = NULL;
    g_autoptr(GArray) lines = csv_read(path, is_heading, &problem);
    if (lines && lines->len == 0)
        fail(&problem, EXIT_USAGE, "it has no heading with the column 'student'.");
    struct reader reader = {book, .error = &problem};
    for (unsigned i = 0; lines && !problem && i < lines->len; i++) {
        reader.line = &g_array_index(lines, struct csv_row, i);
        if (!(i == 0 ? read_heading(&reader, reader.line) : read_line(&reader)))
            g_prefix_error(&problem, "line %u: ", reader.line->line);
    }
    return !problem || fail(error, EXIT_USAGE, "cannot use %s: %s", path, problem->message);
}

// NaN if the work is late, and nothing tells by how much.
static double hours_late(const struct row *row)
{
    const struct enrolment *moodle = row->student->enrolled[PLATFORM_MOODLE];
    if (!isnan(row->adjustment.days_late))
        return 24 * row->adjustment.days_late;
    if (moodle && moodle->hours_late > 0)
        return moodle->hours_late;
    if (moodle && moodle->hours_overdue > 0 && *row->student->filed_as)
        return moodle->hours_overdue;
    return row->choice.is_late ? NAN : 0;
}

static void charge_lateness(const struct gradebook *book, struct row *row)
{
    const struct policy *policy = &book->policy;
    const struct adjustment *adjustment = &row->adjustment;
    double hours = hours_late(row);
    double extension = isnan(adjustment->extension_days) ? 0 : adjustment->extension_days;
    const struct enrolment *moodle = row->student->enrolled[PLATFORM_MOODLE];
    if (moodle && moodle->has_not_submitted && !isnan(row->grade) && isnan(adjustment->days_late) &&
        policy->percent + policy->percent_per_day > 0)
        sentences_add(row->choice.guesses, "Moodle's worksheet is older than this work, which may "
                                           "be later than it tells. A fresh one settles that.");
    row->is_late = hours != 0;
    if (!row->is_late || isnan(row->grade))
        return;
    double days = ceil((isnan(hours) ? 1 : (hours - policy->grace_hours) / 24) - extension);
    double percent = MIN(policy->percent + days * policy->percent_per_day, policy->most_percent);
    if (extension > 0)
        sentences_add(row->reasons, "An extension of %g day%s: %s", extension,
                      extension == 1 ? "" : "s", adjustment->extension_reason);
    if (isnan(hours) && (policy->percent_per_day > 0 ||
                         (policy->percent > 0 && extension + policy->grace_hours > 0)))
        sentences_add(row->choice.guesses,
                      "The work is late, and nothing tells by how much. It counts as one day.");
    if (days <= 0 || percent == 0)
        return;
    double cost = MIN(row->grade, round(book->max_score * percent) / 100);
    row->grade -= cost;
    sentences_add(row->reasons, "%g day%s late: %g%% of %g points, which takes off %g.", days,
                  days == 1 ? "" : "s", percent, book->max_score, cost);
}

void adjustments_apply(struct gradebook *book)
{
    bool has_group = false, has_stranger = false, has_moodle = false;
    FOR_EACH_ROW (row, book) {
        const struct student *student = row->student;
        has_group |= student->may_be_group;
        has_stranger |= !student->enrolled[PLATFORM_CANVAS] &&
                        !student->enrolled[PLATFORM_MOODLE] && student->platform == PLATFORM_NONE;
        has_moodle |= student->platform == PLATFORM_MOODLE && *student->filed_as;
    }
    // Someone who seems to be missing may have handed in under another name.
    bool is_sure = !has_group && !has_stranger, has_withheld = false;
    FOR_EACH_ROW (row, book) {
        row->grade = row_has_score(row) ? row_number(row, "score") : NAN;
        bool is_missing = !*row->student->filed_as && !isnan(book->policy.missing_score) &&
                          isnan(row->adjustment.extension_days);
        const struct enrolment *moodle = row->student->enrolled[PLATFORM_MOODLE];
        if (!*row->student->filed_as && moodle && moodle->has_submitted) {
            sentences_add(book->notices, "Moodle has work by %s, which is not in this download.",
                          row->student->name);
            is_missing = false;
        }
        if (!isnan(row->adjustment.score)) {
            row->is_late = hours_late(row) != 0;
            row->grade = row->adjustment.score;
            sentences_add(row->reasons, "Set to %g by the instructor: %s", row->grade,
                          row->adjustment.score_reason);
        } else if (is_missing && is_sure) {
            row->grade = book->policy.missing_score;
            sentences_add(row->reasons, "Nothing was handed in.");
        } else {
            has_withheld |= is_missing;
            charge_lateness(book, row);
        }
    }
    if (has_withheld)
        sentences_add(book->notices,
                      "The score for missing work is not given, since some work is "
                      "filed under a group, or under a name that is not on the roster.");
    const struct roster *moodle = book->rosters[PLATFORM_MOODLE];
    if (has_moodle && book->policy.percent + book->policy.percent_per_day > 0 &&
        !(moodle && moodle->tells_lateness))
        sentences_add(book->notices,
                      "Only a worksheet in English tells who was late in Moodle. Give "
                      "one as --roster, or put days_late in adjustments.csv.");
}
