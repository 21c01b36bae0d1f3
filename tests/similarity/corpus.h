// Labelled answers, disguises for them, and classes made of both.
#pragma once

#include "grader/similarity/similarity.h"

struct answer {
    char *name;
    char *origin; // the name of the answer or public file that it was made from, or else its own
    char *text;
    struct source *source;
};

// `origin` may be NULL. It takes over the text.
struct answer *answer_new(const char *name, const char *origin, char *text);
struct answer *answer_of_file(const char *name, const char *path_in_course);
GPtrArray *answers_new(void);

// tests/similarity/PART/SET.txt, in which "//// NAME" or "//// NAME from ORIGIN" starts an answer.
GPtrArray *answers_read(const char *part, const char *set);

// With other names, sizes of indent, line breaks and comments, and its functions in reverse order.
struct answer *answer_disguise(const struct answer *answer, unsigned seed);

struct similarity_report answers_compare(const char *set, const GPtrArray *answers);

// The two names in each row of the report's index, as arrays of strings.
GPtrArray *report_rows(const struct similarity_report *report);
