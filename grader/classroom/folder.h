// The output folder of `cs344 class` as a whole: whose grades it holds, what it remembers of the
// command, and its tables. A term's folder holds one such folder for each set.
#pragma once

#include "grader/classroom/classroom.h"

#define STATE_FOLDER ".cs344"

// Where a set's grades go when the user names `output`. Sets `term` to the term's folder, or NULL.
// Neither is to be freed.
const char *folder_of_set(const char *output, const char *set, bool is_for_term, const char **term);

// Fills in what an earlier run was given, and this one was not. A set that is new to a term gets
// the key of the latest run that had one for all its sets.
bool folder_recall(struct class_options *options, GError **error);
char *folder_roster_path(const char *folder, const char *platform);

bool folder_is_claimed(const char *folder);
// Fails if it holds something else, which we would overwrite.
bool folder_check(const struct class_options *options, GError **error);
bool folder_remember(const struct class_options *options, GError **error);

// A table as it was last written, whatever has become of it since.
char *folder_pristine_path(const char *folder, const char *name);

// Replaces a table, or removes it if `text` is NULL. One that has been edited is kept, and a
// sentence in `notices` says where.
bool folder_write_table(const char *folder, const char *name, const char *text, GPtrArray *notices,
                        GError **error);
