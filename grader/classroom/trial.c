#include "grader/classroom/trial.h"

#include <stdlib.h>
#include <string.h>

#include "grader/compile/builder.h"
#include "grader/support/error.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

#define PROFILE_FILE "/etc/apparmor.d/cs344-bwrap"

static const char program[] = "#include <stdio.h>\n"
                              "__global__ void mark(int *flag) { *flag = 1; }\n"
                              "int main() { puts(\"ready\"); }\n";

// AppArmor lets the namespaces be made, and takes away every right in them. So what fails is
// bubblewrap's next step.
static bool is_refused_by_apparmor(const char *complaint)
{
    return strstr(complaint, "loopback: Failed RTM_NEWADDR: Operation not permitted") ||
           strstr(complaint, "setting up uid map: Permission denied");
}

static void add_apparmor_profile(GError **error, const char *bwrap)
{
    g_autoptr(GError) refusal = g_steal_pointer(error);
    g_autofree char *real = realpath(bwrap, NULL);
    fail(error, EXIT_CANNOT_GRADE,
         "%s\n"
         "AppArmor does this from Ubuntu 24.04 on. Have an administrator save\n"
         "  abi <abi/4.0>,\n"
         "  include <tunables/global>\n"
         "  profile cs344-bwrap \"%s\" flags=(unconfined) {\n"
         "    userns,\n"
         "  }\n"
         "as " PROFILE_FILE ", and run 'sudo apparmor_parser -r " PROFILE_FILE "'",
         refusal->message, real ? real : bwrap);
}

static bool fail_with(GError **error, const char *step, const char *output)
{
    g_autofree char *line =
        text_capture("^(.*(?:error|fatal|not found|No such file|cannot|denied).*)$", output);
    g_autofree char *gist = g_strstrip(g_strdelimit(g_strdup(line ? line : output), "\n", ' '));
    return fail(error, EXIT_CANNOT_GRADE, "%s: %.300s", step, *gist ? gist : "it gave no reason");
}

static bool says_ready(const struct supervision *supervision, const char *folder,
                       const char *const *words, const char *otherwise, GError **error)
{
    g_autofree char *output = process_capture(supervision, folder, words, error);
    return output && (g_str_has_suffix(output, "ready\n") || fail_with(error, otherwise, output));
}

bool trial_start(const struct lab *lab, char **sandbox, GError **error)
{
    g_autofree char *folder = workspace_make_folder(lab->workspace, error);
    g_autofree char *header = path_of_resource("utils/cs344.h");
    g_autofree char *library = path_of_library("libcs344_worker.a");
    const char *words[] = {"sh",
                           "-c",
                           "\"$0\" --version >/dev/null && cat \"$@\" >/dev/null && echo ready",
                           lab->toolkit.nvcc,
                           header,
                           library,
                           NULL};
    struct supervision supervision = {lab->workspace, .sandbox = (const char *const *)sandbox};
    if (folder && says_ready(&supervision, folder, words, "the tools are out of its reach", error))
        return true;
    if (error && is_refused_by_apparmor((*error)->message))
        add_apparmor_profile(error, sandbox[0]);
    return false;
}

static bool build_and_run(struct builder *builder, GError **error)
{
    const struct build *build = builder->build;
    g_autofree char *source = g_build_filename(build->folder, "trial.cu", NULL);
    g_autofree char *built = g_build_filename(build->folder, "trial", NULL);
    if (!file_write(source, program, sizeof program - 1, error) ||
        !builder_run_nvcc(builder,
                          "-gencode " SIMULATOR_TARGET
                          " --no-device-link -cudadevrt none trial.cu -o trial",
                          error))
        return false;
    if (!builder->has_succeeded)
        return fail_with(error, "nvcc cannot build a test program in it", build->log);
    return says_ready(builder->supervision, build->folder, (const char *[]){built, NULL},
                      "a test program does not run in it", error);
}

bool trial_compile(const struct lab *lab, char **sandbox, GError **error)
{
    struct supervision supervision = {lab->workspace, .sandbox = (const char *const *)sandbox};
    struct build build = {.folder = workspace_make_folder(lab->workspace, error)};
    struct builder builder = {&build, &lab->toolkit, .supervision = &supervision};
    bool works = build.folder && build_and_run(&builder, error);
    build_clear(&build);
    return works;
}
