// What the files that print a profile share.
#pragma once

#include "grader/render/style.h"
#include "grader/report/profile.h"

struct profile_page {
    FILE *stream;
    struct style style;
    const struct profile_report *report;
    enum profile_detail detail;
    const struct source_file *file; // that of the latest line
    bool has_left_out;
};

// profile_text_lines.c: the costly lines of a kernel, or with NULL those of the host.
void profile_print_lines(struct profile_page *page, const struct kernel_profile *kernel);

// profile_text_times.c: the run beside its yardsticks.
void profile_print_times(const struct profile_page *page);

// The caller frees these.
char *profile_change_words(double now, double other); // "12% faster", "3.1x slower", "the same"
char *profile_counted(uint64_t count, const char *one, const char *many); // "1,024 threads"

// Broken between words at the edge of a terminal.
void profile_print_wrapped(const struct profile_page *page, const char *indent, const char *words);
