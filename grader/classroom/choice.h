// Which of a student's files is the one to grade.
#pragma once

#include "grader/classroom/students.h"
#include "grader/compile/source.h"
#include "grader/sets/set.h"

struct choice {
    char *folder;          // holds a copy of the student's source files, and nothing else
    char *file;            // from that folder; NULL if there is none to grade
    struct source *source; // that file and the headers that it includes, or NULL
    bool is_late;

    const char
        *problem_kind; // without a file: "no_submission", "no_file", "ambiguous" or "unreadable"
    char *problem;
    char *note;         // what was passed over; may be empty
    GPtrArray *guesses; // sentences, on why this file
};

// `folder` is empty. What is wrong with the student's files is no error, but a `problem`.
bool choice_make(struct choice *choice, const struct student *student,
                 const struct problem_set *set, const char *folder, GError **error);
void choice_clear(struct choice *choice);
