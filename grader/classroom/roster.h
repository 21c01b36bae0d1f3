// Who is in the class: Canvas's gradebook export, or Moodle's grading worksheet.
#pragma once

#include "grader/classroom/csv.h"

enum platform { PLATFORM_CANVAS, PLATFORM_MOODLE, PLATFORM_COUNT, PLATFORM_NONE = PLATFORM_COUNT };

const char *platform_name(enum platform platform); // "canvas"

struct enrolment {
    char *name, *id;
    char **aliases; // in lower case: logins, addresses and the institution's numbers
    const struct csv_row *row;
    const char *login; // or an address, or empty
    // As far as the roster tells. Work that is overdue has not been handed in.
    double hours_late, hours_overdue;
    bool has_submitted, has_not_submitted;
};

struct roster {
    enum platform platform;
    char *path;
    GArray *table; // struct csv_row
    const struct csv_row *heading;
    const struct csv_row *points; // the row that has each column's maximum, or NULL
    int id_column, name_column, grade_column, maximum_column; // Moodle's
    bool tells_lateness;
    GArray *enrolments; // struct enrolment
};

struct roster *roster_read(const char *path, GError **error);
struct roster *roster_ref(struct roster *roster);
void roster_unref(struct roster *roster);

// `roster` may be NULL.
const struct enrolment *roster_find(const struct roster *roster, const char *id);
