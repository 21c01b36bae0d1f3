// A student's files that might be the one to grade, and what each is like.
#pragma once

#include "grader/classroom/choice.h"
#include "grader/compile/source.h"

enum { MAX_CANDIDATES = 1000 };

struct candidate {
    const struct student_file *file;
    struct source *source; // NULL if it cannot be read
    char *problem;         // and why
    bool defines_entry_point, is_included, is_skeleton, is_set_aside;
};

struct chooser {
    struct choice *choice;
    const struct problem_set *set;
    struct source *skeleton; // or NULL
    GPtrArray *notes;
};

// An answer_test, whose context is the chooser.
bool candidate_is_answer(const struct student_file *file, const void *context);

// Into the choice's folder. `files` are those of the student's that still count.
bool candidates_copy(const struct chooser *chooser, const struct student *student,
                     const GPtrArray *files, GError **error);

// A list of struct candidate. Folders that the course has too are looked into only if
// `takes_any_folder`, or if there is nothing elsewhere.
GArray *candidates_examine(const struct chooser *chooser, const GPtrArray *files,
                           bool takes_any_folder);
