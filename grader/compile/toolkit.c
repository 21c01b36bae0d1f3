// Asks nvcc for the steps that it would take. They show its version, its real folder when it is
// reached through a script, and the version of the host compiler.
#include "grader/compile/toolkit.h"

#include <stdlib.h>
#include <string.h>

#include "grader/support/error.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

static char **list_candidates(void)
{
    const char *chosen = g_getenv("CS344_NVCC"), *path = g_getenv("PATH");
    if (chosen && *chosen)
        return g_strdupv((char *[]){(char *)chosen, NULL});
    g_autoptr(GStrvBuilder) candidates = g_strv_builder_new();
    g_auto(GStrv) folders = g_strsplit(path ? path : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *candidate = g_build_filename(**folder ? *folder : ".", "nvcc", NULL);
        g_strv_builder_add(candidates, candidate);
    }
    g_strv_builder_add(candidates, CS344_BUILT_WITH_NVCC);
    return g_strv_builder_end(candidates);
}

// The first step is the host compiler's, whether a variable, a script or nvcc.profile chose it.
static char *read_host_compiler(const char *steps)
{
    g_autofree char *quoted = text_capture("^#\\$ ((?:\"[^\"]*\"|[^\\s\"=])+) .* -E ", steps);
    char *compiler = quoted ? g_shell_unquote(quoted, NULL) : NULL;
    return compiler ? compiler : g_strdup("gcc");
}

static bool read_steps(struct toolkit *toolkit, const char *steps)
{
    g_autofree char *programs = text_capture("^#\\$ _HERE_=(.*)$", steps);
    g_autofree char *major = text_capture("__CUDACC_VER_MAJOR__=(\\d+)", steps);
    g_autofree char *minor = text_capture("__CUDACC_VER_MINOR__=(\\d+)", steps);
    g_autofree char *build = text_capture("__CUDACC_VER_BUILD__=(\\d+)", steps);
    g_autofree char *host = text_capture("--((?:gnu|clang)_version=\\d+)", steps);
    if (!programs || !major)
        return false;
    toolkit->folder = g_path_get_dirname(programs);
    toolkit->version = g_strjoin(".", major, minor, build, NULL);
    toolkit->major = (unsigned)strtoul(major, NULL, 10);
    toolkit->host_compiler = read_host_compiler(steps);
    toolkit->host_is_gcc = host && g_str_has_prefix(host, "gnu");
    toolkit->host_can_fill_locals =
        toolkit->host_is_gcc && strtoul(strchr(host, '=') + 1, NULL, 10) >= 120000;

    g_autoptr(GString) identity = g_string_new(NULL);
    g_string_printf(identity, "%s\n%s\n%s", programs, toolkit->version, host ? host : "");
    static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
                                            "CPATH", "CPLUS_INCLUDE_PATH"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = g_getenv(variables[i]);
        g_string_append_printf(identity, "\n%s", value ? value : "");
    }
    toolkit->identity = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity->str, -1);
    return true;
}

// Sets `nvcc` to the first that is NVIDIA's own, and returns its steps.
static char *ask_for_steps(struct toolkit *toolkit, const struct supervision *supervision,
                           GError **error)
{
    g_auto(GStrv) candidates = list_candidates();
    for (char **candidate = candidates; *candidate; candidate++) {
        g_autofree char *found = g_find_program_in_path(*candidate);
        if (!found)
            continue;
        g_free(toolkit->nvcc);
        toolkit->nvcc = g_canonicalize_filename(found, NULL);
        const char *words[] = {toolkit->nvcc, "--dryrun", "-c", PROBE_FILE, NULL};
        char *steps = process_capture(supervision, supervision->workspace->folder, words, error);
        if (!steps || !g_str_has_prefix(steps, DROP_IN_ANSWER))
            return steps;
        g_free(steps);
    }
    fail(error, EXIT_CANNOT_GRADE,
         "cannot find nvcc, the CUDA compiler. '%s doctor' says how to get it.", program_name());
    return NULL;
}

bool toolkit_find(struct toolkit *toolkit, const struct supervision *supervision, GError **error)
{
    *toolkit = (struct toolkit){0};
    g_autofree char *steps = ask_for_steps(toolkit, supervision, error);
    if (steps && read_steps(toolkit, steps))
        return true;
    if (steps)
        fail(error, EXIT_CANNOT_GRADE, "%s does not work; '%s doctor' may know why. It said: %s",
             toolkit->nvcc, program_name(), g_strstrip(steps));
    toolkit_clear(toolkit);
    return false;
}

void toolkit_clear(struct toolkit *toolkit)
{
    g_free(toolkit->nvcc);
    g_free(toolkit->folder);
    g_free(toolkit->version);
    g_free(toolkit->host_compiler);
    g_free(toolkit->identity);
    *toolkit = (struct toolkit){0};
}

unsigned toolkit_expected_major(void)
{
    return (unsigned)strtoul(CS344_CUDA_VERSION, NULL, 10);
}

char *toolkit_find_program(const struct toolkit *toolkit, const char *name)
{
    g_autofree char *own = g_build_filename(toolkit->folder, "bin", name, NULL);
    char *found = g_find_program_in_path(own);
    return found ? found : g_find_program_in_path(name);
}

char **foreign_roots_new(const char *toolkit_folder)
{
    g_autofree char *utils = path_of_resource("utils");
    g_autofree char *toolkit = realpath(toolkit_folder, NULL);
    const char *roots[MAX_FOREIGN_ROOTS + 1] = {toolkit_folder, toolkit ? toolkit : utils,
                                                utils,          "/usr/include",
                                                "/usr/lib",     "/usr/local/include"};
    return g_strdupv((char **)roots);
}

void job_set_foreign_roots(struct job *job, const char *toolkit_folder)
{
    g_auto(GStrv) roots = foreign_roots_new(toolkit_folder);
    for (size_t i = 0; roots[i]; i++)
        g_strlcpy(job->foreign_roots[i], roots[i], sizeof job->foreign_roots[i]);
}
