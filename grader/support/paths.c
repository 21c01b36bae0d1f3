// Finds the course's files from the place of the running program.
#include "grader/support/paths.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "grader/support/error.h"

static char *path_in_prefix(const char *folder, const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(program ? program : ".", "../..", folder, name, NULL);
    return g_canonicalize_filename(path, NULL);
}

char *path_of_resource(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *name = g_strdup_vprintf(format, values);
    va_end(values);
    // The build folder has links into the checkout, and users know the files by those names.
    char *path = path_in_prefix("share/cs344", name);
    char *resolved = realpath(path, NULL);
    if (!resolved)
        return path;
    g_free(path);
    return resolved;
}

char *path_of_course(void)
{
    g_autofree char *sets = path_of_resource("problem_sets");
    return g_path_get_dirname(sets);
}

char *path_of_library(const char *name)
{
    return path_in_prefix("lib/cs344", name);
}

char *path_of_student(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *name = g_strdup_vprintf(format, values);
    va_end(values);
    const char *home = g_getenv("CS344_HOME");
    g_autofree char *path = g_build_filename(home && *home ? home : ".", "student", name, NULL);
    return path_for_display(path);
}

char *path_for_display(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *current = g_get_current_dir();
    size_t length = strlen(current);
    bool is_below = g_str_has_prefix(absolute, current) && absolute[length] == '/';
    return g_strdup(is_below ? absolute + length + 1 : absolute);
}

const char *program_name(void)
{
    const char *launcher = g_getenv("CS344_PROGRAM");
    return launcher && *launcher ? launcher : program_invocation_name;
}

bool file_write(const char *path, const void *contents, size_t bytes, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, EXIT_CANNOT_GRADE, "cannot make the folder %s: %s", folder,
                    g_strerror(errno));
    return g_file_set_contents(path, contents, (gssize)bytes, error);
}

void file_digest(const char *path, GChecksum *checksum)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (file && g_mapped_file_get_length(file) > 0)
        g_checksum_update(checksum, (guchar *)g_mapped_file_get_contents(file),
                          (gssize)g_mapped_file_get_length(file));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
