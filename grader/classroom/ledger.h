// Each student's reports in the output folder, and what is remembered of them between runs.
#pragma once

#include <jansson.h>

#include "grader/classroom/choice.h"
#include "grader/classroom/classroom.h"

// What adjustments.csv says of a student. A number that it does not give is NaN.
struct adjustment {
    double days_late, extension_days, score;
    const char *extension_reason, *score_reason;
};

// One student's line in the tables.
struct row {
    const struct student *student;
    struct choice choice;
    char *fingerprint;  // of all that decides the result
    json_t *result;     // as in the student's JSON report; NULL until it is known
    bool is_unfinished; // it says only why the machine could not grade the file

    struct adjustment adjustment;
    bool is_late;
    double grade;       // the result's score after any adjustment; NaN for none
    GPtrArray *reasons; // sentences, on how the two differ
};

char *row_report(const struct row *row); // the page's path in the output folder

// The text of a field of the result, or of its first error; empty if there is none.
const char *row_text(const struct row *row, const char *field);
const char *row_first_finding(const struct row *row, const char *field);
bool row_has_score(const struct row *row);

struct ledger {
    const struct class_options *options;
    char *rules; // a digest of the grader and its options
    int lock;
};

// Fails if the folder is in use.
bool ledger_open(struct ledger *ledger, const struct class_options *options, const struct lab *lab,
                 GError **error);
void ledger_close(struct ledger *ledger);

// Sets the row's fingerprint, and its result if an earlier run has recorded it.
void ledger_recall(const struct ledger *ledger, struct row *row);

// Writes the student's reports and sets the row's result. One that is not `is_final` is
// recalled as unfinished.
bool ledger_record(const struct ledger *ledger, struct row *row, const struct result *result,
                   bool is_final, GError **error);

// Puts a piece of HTML at the top of the student's page, in place of the last one. Returns the
// page.
GBytes *ledger_complete_page(const struct ledger *ledger, const struct row *row, const char *banner,
                             GError **error);

// Removes the reports of those who have no row any more.
void ledger_remove_others(const struct ledger *ledger, const GArray *rows);
