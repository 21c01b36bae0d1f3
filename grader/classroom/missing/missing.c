// Takes the place of the instructor's commands in a build that lacks their libraries.
#include "grader/classroom/classroom.h"

static bool refuse(GError **error)
{
    return fail(error, EXIT_CANNOT_GRADE,
                "this command needs libarchive, and cs344 was built without it. "
                "Install libarchive-dev and bubblewrap, then run './cs344 setup'.");
}

bool class_grade(const struct class_options *options, GError **error)
{
    (void)options;
    return refuse(error);
}

bool class_submit(const struct class_options *options, const struct slurm_request *request,
                  GError **error)
{
    (void)options, (void)request;
    return refuse(error);
}

bool gradescope_export(const struct grade_options *options, const char *key_file,
                       const char *output, GError **error)
{
    (void)options, (void)key_file, (void)output;
    return refuse(error);
}

bool gradescope_grade(const struct grade_options *options, const char *key_file, const char *folder,
                      const char *output, GError **error)
{
    (void)options, (void)key_file, (void)folder, (void)output;
    return refuse(error);
}
