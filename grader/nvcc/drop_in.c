// Takes nvcc's stages one at a time, to add the simulator between them. Device code is not
// optimised, since there will be no second run to clear a finding that the optimiser brought about.
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "grader/compile/cards.h"
#include "grader/compile/lab.h"
#include "grader/compile/stages.h"
#include "grader/nvcc/nvcc.h"
#include "grader/protocol/job.h"
#include "grader/support/paths.h"

struct drop_in {
    struct stage_request request;
    struct builder builder;
    bool has_failed;
};

// Returns only if it cannot be started.
static int become(char **words, GError **error)
{
    execvp(*words, words);
    fail(error, EXIT_CANNOT_GRADE, "cannot start %s: %s", *words, g_strerror(errno));
    return EXIT_CANNOT_GRADE;
}

// What makes no object is left to nvcc. Only the preprocessor has to see the simulator's target.
static char **command_for_nvcc(const struct nvcc_line *line, const char *nvcc,
                               const char *const *typed)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, nvcc);
    if (nvcc_line_find(line, "E M MM")) {
        g_auto(GStrv) files = nvcc_line_files(line, false);
        g_autofree char *utils = path_of_resource("utils");
        g_autofree char *last = g_strdup_printf("-idirafter \"%s\"", utils);
        g_autofree char *target = card_target(card_for(line->card.capability)->capability);
        nvcc_line_add_options(line, "", words);
        g_strv_builder_add_many(words, "-gencode", target, "-Xcompiler", last, NULL);
        g_strv_builder_addv(words, (const char **)files);
    } else {
        g_strv_builder_addv(words, (const char **)typed);
    }
    return g_strv_builder_end(words);
}

static void pass_on_log(struct drop_in *drop_in)
{
    fputs(drop_in->builder.build->log, stderr);
    drop_in->has_failed |= !drop_in->builder.has_succeeded;
}

static char *with_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    size_t length = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    return g_strdup_printf("%.*s%s", (int)length, path, suffix);
}

// `target` is what a rule of dependencies is for, if that is not the object.
static bool compile(struct drop_in *drop_in, const char *source, const char *object,
                    const char *target, GError **error)
{
    const struct nvcc_line *line = drop_in->request.line;
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    g_strv_builder_add_many(list, "-c", source, "-o", object, NULL);
    g_autofree char *rule =
        target && nvcc_line_find(line, "MD MMD") ? with_suffix(target, ".d") : NULL;
    if (rule && !nvcc_line_find(line, "MF"))
        g_strv_builder_add_many(list, "-MF", rule, NULL);
    if (rule && !nvcc_line_find(line, "MT"))
        g_strv_builder_add_many(list, "-MT", target, NULL);
    g_auto(GStrv) words = g_strv_builder_end(list);
    if (!stage_compile(&drop_in->builder, &drop_in->request, (const char *const *)words, NULL,
                       error))
        return false;
    pass_on_log(drop_in);
    return drop_in->has_failed || !g_file_test(object, G_FILE_TEST_IS_REGULAR) ||
           stage_add_resources(&drop_in->builder, &drop_in->request, source, NULL, object, error);
}

// As nvcc names it.
static char *output_path(const struct nvcc_line *line, const char *usual)
{
    const struct nvcc_argument *output = nvcc_line_find(line, "o"),
                               *folder = nvcc_line_find(line, "odir");
    const char *name = output ? output->value : usual;
    return folder && !g_path_is_absolute(name) ? g_build_filename(folder->value, name, NULL)
                                               : g_strdup(name);
}

static bool compile_each(struct drop_in *drop_in, char **sources, GError **error)
{
    for (; *sources && !drop_in->has_failed; sources++) {
        g_autofree char *base = g_path_get_basename(*sources);
        g_autofree char *name = with_suffix(base, ".o");
        g_autofree char *object = output_path(drop_in->request.line, name);
        if (!compile(drop_in, *sources, object, NULL, error) ||
            (!drop_in->has_failed && g_file_test(object, G_FILE_TEST_IS_REGULAR) &&
             !stage_make_self_contained(&drop_in->builder, object, error)))
            return false;
    }
    return true;
}

static const char *usual_output(const struct nvcc_line *line)
{
    return nvcc_line_find(line, "dlink") ? "a_dlink.o"
           : nvcc_line_find(line, "lib") ? "a.a"
                                         : "a.out";
}

static bool compile_and_link(struct drop_in *drop_in, char **sources, GError **error)
{
    const struct nvcc_line *line = drop_in->request.line;
    struct builder *builder = &drop_in->builder;
    const struct nvcc_argument *stage = nvcc_line_find(line, "dlink lib");
    g_autofree char *output = output_path(line, usual_output(line));
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (unsigned i = 0; sources[i]; i++) {
        g_autofree char *object = g_strdup_printf("%s/unit%u.o", builder->build->folder, i);
        if (!compile(drop_in, sources[i], object, output, error) ||
            (stage && !drop_in->has_failed && !stage_make_self_contained(builder, object, error)))
            return false;
        if (drop_in->has_failed)
            return true;
        g_strv_builder_add(list, object);
    }
    g_auto(GStrv) objects = g_strv_builder_end(list);
    g_autofree char *stage_word = stage ? g_strconcat("-", stage->name, NULL) : NULL;
    if (!stage_link(builder, &drop_in->request, objects,
                    (const char *[]){"-o", output, stage_word, NULL}, error))
        return false;
    pass_on_log(drop_in);
    return true;
}

static char **command_to_run(const struct nvcc_line *line)
{
    const struct nvcc_argument *arguments = nvcc_line_find(line, "run-args");
    g_autofree char *output = output_path(line, usual_output(line));
    g_autofree char *program = g_canonicalize_filename(output, NULL);
    g_auto(GStrv) list = g_strsplit(arguments ? arguments->value : "", ",", -1);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, program);
    g_strv_builder_addv(words, (const char **)list);
    return g_strv_builder_end(words);
}

// Sets `next` to a command that takes over, if there is one.
static bool build(const struct lab *lab, const struct nvcc_line *line, const char *const *typed,
                  char ***next, GError **error)
{
    g_auto(GStrv) files = nvcc_line_files(line, false), sources = nvcc_line_files(line, true);
    bool only_compiles = nvcc_line_find(line, "c") != NULL;
    // nvcc has its own words for these mistakes.
    bool is_wrong =
        !*files || (only_compiles && (!*sources || (sources[1] && nvcc_line_find(line, "o"))));
    if (is_wrong || nvcc_line_find(line, EARLY_STAGE_OPTIONS)) {
        *next = command_for_nvcc(line, lab->toolkit.nvcc, typed);
        return true;
    }
    struct supervision supervision = {.workspace = lab->workspace};
    struct build work = {.folder = workspace_make_folder(lab->workspace, error)};
    struct drop_in drop_in = {
        .request = {line, .optimisation = g_getenv(CARD_VARIABLE) ? OPTIMISED : UNOPTIMISED},
        .builder = {&work, &lab->toolkit, &supervision, .working_folder = "."},
    };
    bool is_built = work.folder &&
                    (only_compiles ? compile_each : compile_and_link)(&drop_in, sources, error) &&
                    !drop_in.has_failed;
    build_clear(&work);
    if (is_built && nvcc_line_find(line, "run"))
        *next = command_to_run(line);
    return is_built;
}

int drop_in_build(const char *const *words, GError **error)
{
    struct nvcc_line *line = nvcc_line_parse(words, error);
    struct lab *lab = line ? lab_open(error) : NULL;
    g_auto(GStrv) next = NULL;
    bool is_built = lab && build(lab, line, words, &next, error);
    lab_close(lab);
    nvcc_line_free(line);
    return next ? become(next, error) : is_built ? EXIT_PASSED : EXIT_FAILED;
}
