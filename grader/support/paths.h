// Where things are. The caller frees every result.
//
// The build folder and an installation have one shape: bin/cs344, lib/cs344/ and share/cs344/.
#pragma once

#include <glib.h>
#include <stdbool.h>

// A file that comes with the course: path_of_resource("reference/%s/solution.cu", set->name).
G_GNUC_PRINTF(1, 2) char *path_of_resource(const char *format, ...);

// The folder that holds problem_sets/ and the sources: the checkout, or share/cs344/.
char *path_of_course(void);

// A file in lib/cs344/, or with "" that folder.
char *path_of_library(const char *name);

// A file in the learner's student/ folder, which is in $CS344_HOME or else the current folder.
// The path is relative if the file lies under the current folder.
G_GNUC_PRINTF(1, 2) char *path_of_student(const char *format, ...);

// The shortest plain way to write `path`: relative if it lies under the current folder.
char *path_for_display(const char *path);

// How the user starts this program, for commands that we tell them to type. Not to be freed.
const char *program_name(void);

// Replaces a file in one step, so that it is never seen half written, and makes its folder.
bool file_write(const char *path, const void *contents, size_t bytes, GError **error);

// Adds its contents, if it can be read.
void file_digest(const char *path, GChecksum *checksum);

// Removes a folder with all that it holds, without following links.
void folder_remove(const char *path);
