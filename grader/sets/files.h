// The files of a set. The caller frees every result.
#pragma once

#include "grader/compile/source.h"
#include "grader/sets/set.h"

char *set_file(const struct problem_set *set, const char *name);          // "student_func.cu"
char *set_solution_file(const struct problem_set *set, const char *name); // "solution.cu"

// The lesson's path as the user would write it, or NULL if there is none.
char *set_lesson(const struct problem_set *set);

// The paths of the C files of a declared set, reference_calc.c first.
char **set_c_files(const struct problem_set *set);

// As source_read(), with the headers in the set's include/ for those that the file lacks.
struct source *set_read_source(const struct problem_set *set, const char *path,
                               const char *boundary, GError **error);

// The files of a declared set that students get, named from its folder: those that decide a grade,
// and with `has_lesson` the skeleton, the hints, the lesson and its pictures. Nothing else is
// looked for, so a solution and its headers stay behind, whatever they are called.
GPtrArray *set_public_files(const struct problem_set *set, bool has_lesson, GError **error);

// Adds all of a set that decides a grade.
void set_digest(const struct problem_set *set, GChecksum *checksum);
