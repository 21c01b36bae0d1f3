// A submission as it was at one moment: its file, and the headers near it that it includes.
//
// The compiler works on a copy. So saving during a compile cannot confuse the cache or the line
// numbers, and nvcc, which hands its arguments to a shell, never sees a name that a user chose.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { MAX_SOURCE_BYTES = 4 << 20, MAX_SOURCE_FILES = 200 };

struct source_file {
    char *path;      // as the user knows it
    char *copy_path; // from the build's folder; in a whole program, the real path
    char *text;
    char *code;   // the text with its comments and the insides of its strings blanked out
    char **lines; // printable
    unsigned line_count;
    bool is_helper; // the student's copy of one of the course's headers, such as utils.h
};

struct source {
    GPtrArray *files;    // struct source_file; the submission itself is first
    char *digest;        // of all of them
    bool includes_other; // it includes a file by its absolute path, which `digest` does not cover
    // For a whole program, whose headers are compiled where they lie; otherwise NULL.
    char **foreign_roots;
};

// Headers outside `boundary`, if that is not NULL, are treated as missing, and the files
// are named from there.
struct source *source_read(const char *path, const char *boundary, GError **error);

// Takes the headers that it includes, and that were not beside it, from a folder.
bool source_add_missing_headers(struct source *source, const char *folder, GError **error);

// The sources of a whole program, in order. Any other file that is not under the roots, which it
// takes over, joins them when source_find() first hears of it: so only one thread may use it.
struct source *source_read_program(const char *const *paths, char **foreign_roots, GError **error);

struct source *source_ref(struct source *source);
void source_unref(struct source *source);

static inline bool source_is_program(const struct source *source)
{
    return source->foreign_roots != NULL;
}

static inline const struct source_file *source_main(const struct source *source)
{
    return source->files->pdata[0];
}

bool source_copy_to(const struct source *source, const char *folder, GError **error);

// The file that a tool means by `path`, or NULL if it is not one of the student's.
const struct source_file *source_find(const struct source *source, const char *path);

// A printable copy of a tool's output, with the user's names for the files.
char *source_restore_names(const struct source *source, const char *text);

// Whether a regular expression matches in the code of any file.
bool source_mentions(const struct source *source, const char *pattern);
