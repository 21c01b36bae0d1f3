// Settings in sections, as GLib reads them, with errors that name their line.
#pragma once

#include <stdint.h>

#include "grader/support/error.h"

// After the first error, the functions that take one do nothing.
struct key_file {
    GKeyFile *settings;
    char **lines;
    const char *section, *name; // of the setting that was last asked for; `name` may be NULL
    GError *error;              // starts with "line N: " where there is one
};

// An indented line goes on from one that ends with a comma.
bool key_file_open(struct key_file *file, const char *path);
void key_file_clear(struct key_file *file);

// Blames the setting that was last asked for, or its section if it is absent. Returns false.
G_GNUC_PRINTF(2, 3) bool key_file_fail(struct key_file *file, const char *format, ...);
unsigned key_file_line(const struct key_file *file); // of that setting, or 0

// Refuses a section whose name, or the first word of it if `known` has that with a space after it,
// is not in the list.
void key_file_check_sections(struct key_file *file, const char *const *known);

// Turns to a section, which need not exist, and returns the names in it. Refuses one that is set
// twice or, unless `known` is NULL, one that is not in that list.
char **key_file_enter(struct key_file *file, const char *section, const char *const *known);

// Refuses a file whose `format` in this section is later than ours.
void key_file_check_format(struct key_file *file, const char *section, unsigned format);

// Each of these leaves its result as it is, or returns NULL or false, if the setting is absent.

char *key_file_value(struct key_file *file, const char *name); // without its comment
char *key_file_text(struct key_file *file, const char *name);  // nor quotes around it
void key_file_number(struct key_file *file, const char *name, double low, double high,
                     double *number);
bool key_file_whole(struct key_file *file, const char *name, uint64_t low, uint64_t high,
                    uint64_t *number);
void key_file_flag(struct key_file *file, const char *name, bool *flag);

// The parts of a value between its commas, other than those in brackets or quotes.
char **key_file_split(const char *value);

// The text inside the quotes of such a part, or NULL if it has none.
char *key_file_quoted(const char *part);
