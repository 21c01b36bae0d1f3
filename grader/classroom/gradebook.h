// A class's grades for one set, and all that `cs344 class` writes from them.
//
//   rosters.c       which rosters it has
//   policy.c        policy.ini: what lateness and absence cost
//   adjustments.c   adjustments.csv, and from a result to a grade
//   changes.c       how the grades differ from the last run's
//   grades.c        grades.csv
//   imports.c       the tables that Canvas and Moodle import
//   feedback.c      the top of each student's page, and the zips of those pages
//   index.c         the instructor's page
//   publish.c       writes them all
//   term.c          the table and the page over several sets
#pragma once

#include "grader/classroom/ledger.h"

struct policy {
    double percent, percent_per_day, most_percent, grace_hours;
    double missing_score; // or NaN for no grade
};

struct gradebook {
    const struct class_options *options;
    GArray *rows;                           // struct row
    struct roster *rosters[PLATFORM_COUNT]; // either may be NULL
    double max_score;
    struct policy policy;

    GPtrArray *notices; // sentences on what the instructor should know before uploading
    GArray *changes;    // struct change
    GPtrArray *files;   // the names of those to download or upload that have been written
    unsigned similar_pairs, similar_to_public;
};

// NOLINTBEGIN(bugprone-macro-parentheses): `one` is declared here
#define FOR_EACH_ROW(one, book)                              \
    for (struct row *one = (struct row *)(book)->rows->data; \
         one < (struct row *)(book)->rows->data + (book)->rows->len; one++)
// NOLINTEND(bugprone-macro-parentheses)

G_GNUC_PRINTF(2, 3) void sentences_add(GPtrArray *sentences, const char *format, ...);

bool rosters_read(const struct class_options *options, struct roster **rosters, GError **error);
bool rosters_keep(const struct class_options *options, struct roster *const *rosters,
                  GError **error);

// Both files lie in the term's folder, if there is one. Where one is absent, nothing is adjusted.
bool policy_read(struct gradebook *book, GError **error);
bool adjustments_read(struct gradebook *book, GError **error);
char *settings_path(const struct gradebook *book, const char *name);
// Whether a name in them means this set; and whether it means this or another of the term.
bool options_name_set(const struct class_options *options, const char *name);
bool options_know_set(const struct class_options *options, const char *name);
bool settings_offer_templates(const struct gradebook *book, GError **error);

// Sets each row's `grade` and `reasons`, once it has its result.
void adjustments_apply(struct gradebook *book);

struct change {
    char *name, *id;
    double before, after; // NaN for no grade
    bool is_gone;
};

// Adds them to changes.csv too.
bool changes_find(struct gradebook *book, GError **error);
char *change_text(const struct change *change);
// A grades.csv as it was last written: its heading, and then its rows. May be NULL or empty.
GArray *grades_last_written(const char *folder);

// The caller frees each text.
char *table_of_grades(const struct gradebook *book);
char *table_for_canvas(struct gradebook *book);
char *table_for_moodle(struct gradebook *book); // NULL without Moodle's roster
char *index_page(const struct gradebook *book);

// Completes the students' pages, and packs them.
bool feedback_write(struct gradebook *book, const struct ledger *ledger, GError **error);

bool gradebook_publish(struct gradebook *book, const struct ledger *ledger, GError **error);
bool term_publish(const char *folder, GError **error);

double row_number(const struct row *row, const char *field);
double row_speedup_over_solution(const struct row *row); // timed or estimated; or NaN

// The kind of the first error, or of what kept the student from being graded; and the same in
// words.
const char *row_cause(const struct row *row);
const char *row_message(const struct row *row);
// Whatever was a guess, on the student, the file or the lateness. The sentences are not copied.
GPtrArray *row_guesses(const struct row *row);
