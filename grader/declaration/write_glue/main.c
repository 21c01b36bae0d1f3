// write_glue SET.ini NAME OUT.c: for the build of the sets that come with the course.
#include <stdio.h>
#include <string.h>

#include "grader/declaration/generate.h"
#include "grader/support/paths.h"

int main(int argc, char **argv)
{
    static struct problem_set set;
    g_autoptr(GError) error = NULL;
    g_autofree char *code = argc == 4 && declaration_read(&set, argv[1], argv[2], &error)
                                ? generate_glue(set.declaration)
                                : NULL;
    if (code && file_write(argv[3], code, strlen(code), &error))
        return 0;
    fprintf(stderr, "%s\n", error ? error->message : "usage: write_glue SET.ini NAME OUT.c");
    return 1;
}
