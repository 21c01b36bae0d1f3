// Tables as spreadsheets, Canvas and Moodle save and read them.
#pragma once

#include "grader/support/error.h"

struct csv_row {
    unsigned line;
    char **cells; // printable, without the space around them
    unsigned count;
};

// `next` is NULL after the last row.
typedef bool csv_recogniser(const struct csv_row *row, const struct csv_row *next);

// A list of struct csv_row, from the one that is recognised as the heading, without empty ones. The
// separator is whichever of comma, semicolon and tab gives such a row. If none does, it is empty.
GArray *csv_read(const char *path, csv_recogniser *is_heading, GError **error);

// Empty if the row has no such column, as for -1.
const char *csv_cell(const struct csv_row *row, int column);
int csv_column(const struct csv_row *heading, const char *name); // in either case; or -1

// With a point or a comma before its decimals.
bool csv_number(const char *cell, double *number);

void csv_add_text(GString *table, const char *text);
void csv_add_number(GString *table, double number); // NaN leaves the cell empty
void csv_end_line(GString *table);
