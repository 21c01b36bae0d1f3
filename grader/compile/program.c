// nvcc compiles a copy of each source, whose first line gives it the user's name again. So a save
// cannot confuse the cache, and no name of the user's reaches the shell that nvcc starts.
//
// A unit has two entries in the cache: the headers that it used last time, and the object that
// those headers gave as they are now.
#include "grader/compile/program.h"

#include <string.h>
#include <sys/stat.h>

#include "grader/compile/cache.h"
#include "grader/compile/lambdas.h"
#include "grader/compile/processor.h"
#include "grader/support/error.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

// So that #include "../../common.h" finds nothing beside the copy.
#define NESTED_FOLDERS "/_/_/_/_/_/_/_/_"

struct unit {
    const struct program_request *request;
    const struct supervision *supervision;
    const struct source_file *file;
    const char *stage; // -c or -ptx
    bool has_spare_core;
    struct build build;
    char *output;
    char *headers; // a path on each line
    GError *error;
};

static void unit_free(void *data)
{
    struct unit *unit = data;
    build_clear(&unit->build);
    g_free(unit->output);
    g_free(unit->headers);
    g_clear_error(&unit->error);
    g_free(unit);
}

static struct stage_request stage_request_of(const struct program_request *request)
{
    return (struct stage_request){request->line, request->device, request->optimisation,
                                  .own_options = DEPENDENCY_OPTIONS,
                                  .skips_host_checks = request->skips_host_checks};
}

static char *key_of_unit(const struct unit *unit)
{
    const struct program_request *request = unit->request;
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *target =
        g_strdup_printf("%s %u %d %u", request->device ? request->device->target : "",
                        request->line->card.capability, request->line->card.is_certain,
                        request->line->card.estimated_for);
    struct stage_request stage = stage_request_of(request);
    g_strv_builder_add_many(list, request->toolkit->identity, folder, target, unit->stage,
                            stage_host_checks(request->toolkit, &stage),
                            optimisation_flags(request->optimisation), unit->file->path,
                            unit->file->text, NULL);
    nvcc_line_add_options(request->line, STAGE_OPTIONS " l L", list);
    g_auto(GStrv) parts = g_strv_builder_end(list);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (char **part = parts; *part; part++)
        cache_digest_text(checksum, *part);
    return g_strdup(g_checksum_get_string(checksum));
}

// The user's own: beside the source, beside each header, and those of -I and -isystem.
static GPtrArray *folders_searched(const struct unit *unit, char **headers)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_path_get_dirname(unit->file->path));
    for (; *headers && **headers; headers++) {
        g_autofree char *folder = g_path_get_dirname(*headers);
        if (!g_str_has_prefix(folder, "/usr/") &&
            !g_ptr_array_find_with_equal_func(folders, folder, g_str_equal, NULL))
            g_ptr_array_add(folders, g_steal_pointer(&folder));
    }
    const GPtrArray *arguments = unit->request->line->arguments;
    for (unsigned i = 0; i < arguments->len; i++) {
        const struct nvcc_argument *option = arguments->pdata[i];
        bool names_folders =
            g_strcmp0(option->name, "I") == 0 || g_strcmp0(option->name, "isystem") == 0;
        g_auto(GStrv) list = g_strsplit(names_folders ? option->value : "", ",", -1);
        for (char **folder = list; *folder; folder++)
            g_ptr_array_add(folders, g_strdup(*folder));
    }
    return folders;
}

// A new header may be found before the one that was used, under any tail of its path.
static void digest_namesakes(GChecksum *checksum, const char *header, const GPtrArray *folders)
{
    for (const char *tail = header; tail; tail = strchr(tail + 1, '/')) {
        for (unsigned i = 0; i < folders->len; i++) {
            g_autofree char *namesake = g_build_filename(folders->pdata[i], tail, NULL);
            cache_digest_text(checksum, g_file_test(namesake, G_FILE_TEST_EXISTS) ? namesake : "");
        }
    }
}

// NULL if a header cannot be read, or has been saved since `moment`, in microseconds.
static char *key_of_object(const struct unit *unit, const char *unit_key, int64_t moment)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_auto(GStrv) paths = g_strsplit(unit->headers, "\n", -1);
    g_autoptr(GPtrArray) folders = folders_searched(unit, paths);
    cache_digest_text(checksum, unit_key);
    for (char **path = paths; *path && **path; path++) {
        g_autofree char *text = NULL;
        struct stat status;
        if (!g_file_get_contents(*path, &text, NULL, NULL) || stat(*path, &status) != 0 ||
            status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 >= moment)
            return NULL;
        cache_digest_text(checksum, *path);
        digest_namesakes(checksum, *path, folders);
        cache_digest_text(checksum, text);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

// The rule for make has one on each line. The toolkit's are covered by its identity.
static char *read_headers(const struct unit *unit, const char *rule_path)
{
    g_autofree char *rule = NULL;
    if (!g_file_get_contents(rule_path, &rule, NULL, NULL))
        return NULL;
    g_autofree char *toolkit = g_strconcat(unit->request->toolkit->folder, "/", NULL);
    g_auto(GStrv) lines = g_strsplit(rule, " \\\n", -1);
    GString *headers = g_string_new(NULL);
    for (char **line = lines + 1; *lines && *line; line++) {
        g_autoptr(GString) path = g_string_new(g_strstrip(*line));
        g_string_replace(path, "\\ ", " ", 0);
        if (!g_str_has_prefix(path->str, toolkit) && !g_str_equal(path->str, unit->file->path))
            g_string_append_printf(headers, "%s\n", path->str);
    }
    return g_string_free(headers, FALSE);
}

static bool compile_afresh(struct unit *unit, struct builder *builder)
{
    const struct source_file *file = unit->file;
    const char *suffix =
        nvcc_role_of(file->path) == NVCC_HOST_SOURCE ? strrchr(file->path, '.') : ".cu";
    g_autofree char *copy = g_strconcat(unit->build.folder, NESTED_FOLDERS "/unit", suffix, NULL);
    g_autofree char *rule = g_strconcat(unit->build.folder, "/unit.d", NULL);
    g_autofree char *name = g_strescape(file->path, NULL);
    g_autofree char *text = g_strdup_printf("#line 1 \"%s\"\n%s", name, file->text);
    g_autofree char *folder = g_path_get_dirname(file->path);
    const char *words[] = {unit->stage, copy, "-o", unit->output, "-MD", "-MF", rule, NULL};
    struct stage_request request = stage_request_of(unit->request);
    request.omits_lambda_option =
        g_str_equal(suffix, ".cu") &&
        !g_regex_match_simple(WANTS_LAMBDA_OPTION, file->code, TEXT_BYTES, 0);
    // What its own headers hold is not known yet.
    request.may_use_std =
        g_regex_match_simple(MENTIONS_STD "|#\\s*include\\s*\"", file->code, TEXT_BYTES, 0);
    if (!file_write(copy, text, strlen(text), &unit->error) ||
        !stage_compile(builder, &request, words, folder, &unit->error))
        return false;
    // A build that only reviews a finding is held to no figures of its own.
    if (builder->has_succeeded && !request.device && request.optimisation == OPTIMISED &&
        !stage_add_resources(builder, &request, copy, folder, unit->output, &unit->error))
        return false;
    g_free(unit->headers);
    unit->headers = read_headers(unit, rule);
    return true;
}

static void compile_unit(void *data, void *unused)
{
    (void)unused;
    struct unit *unit = data;
    struct build *build = &unit->build;
    if (!(build->folder = workspace_make_folder(unit->supervision->workspace, &unit->error)))
        return;
    unit->output = g_build_filename(build->folder, "unit.o", NULL);
    g_autofree char *unit_key = key_of_unit(unit);
    unit->headers = cache_fetch(unit_key, NULL);
    g_autofree char *old_key = unit->headers ? key_of_object(unit, unit_key, INT64_MAX) : NULL;
    if (old_key && (build->log = cache_fetch(old_key, unit->output)))
        return;

    int64_t start = g_get_real_time();
    struct builder builder = {build,
                              unit->request->toolkit,
                              unit->supervision,
                              .working_folder = ".",
                              .has_spare_core = unit->has_spare_core,
                              .side_job = unit->request->side_job};
    if (!compile_afresh(unit, &builder))
        return;
    build->state = builder.has_succeeded ? BUILD_READY : BUILD_COMPILE_FAILED;
    g_autofree char *key =
        builder.has_succeeded && unit->headers ? key_of_object(unit, unit_key, start) : NULL;
    if (key) {
        cache_store(key, unit->output, build->log);
        cache_store(unit_key, NULL, unit->headers);
    }
}

// The units of all the sources for -c, and of those with device code for -ptx.
static GPtrArray *compile_units(const struct program_request *request,
                                const struct supervision *supervision, const char *stage,
                                GError **error)
{
    if (!request->device && !processor_check(error))
        return NULL;
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func(unit_free);
    g_auto(GStrv) sources = nvcc_line_files(request->line, true);
    bool has_spare_core = g_str_equal(stage, "-c") && request->jobs >= 2 * g_strv_length(sources);
    GThreadPool *pool = g_thread_pool_new(compile_unit, NULL, (int)request->jobs, FALSE, NULL);
    for (unsigned i = 0, next_file = 0; i < request->line->arguments->len; i++) {
        const struct nvcc_argument *argument = request->line->arguments->pdata[i];
        if (!nvcc_is_source(argument->role))
            continue;
        const struct source_file *file = request->source->files->pdata[next_file++];
        if (argument->role != NVCC_CUDA_SOURCE && g_str_equal(stage, "-ptx"))
            continue;
        struct unit *unit = g_new(struct unit, 1);
        *unit = (struct unit){request, supervision, file, stage, .has_spare_core = has_spare_core};
        g_ptr_array_add(units, unit);
        g_thread_pool_push(pool, unit, NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);

    for (unsigned i = 0; i < units->len; i++) {
        struct unit *unit = units->pdata[i];
        if (unit->error) {
            g_propagate_error(error, g_steal_pointer(&unit->error));
            return NULL;
        }
        g_auto(GStrv) headers = g_strsplit(unit->headers ? unit->headers : "", "\n", -1);
        for (char **header = headers; *header; header++)
            source_find(request->source, *header);
    }
    return g_steal_pointer(&units);
}

// Says what is wrong if that is not the program's code.
static bool blame_code(struct builder *builder, GError **error)
{
    const char *log = builder->build->log;
    g_autofree char *refusal =
        text_capture("^(?:nvcc fatal +|ptxas fatal +(?=: (?:Unknown option|Value))|"
                     "\\S*(?:cc|\\+\\+|cc1\\w*): (?:fatal )?error(?=: (?:unrecognized|invalid|bad|"
                     "argument))): (.*?)\\.?$",
                     log);
    g_autofree char *library = text_capture("\\bld: cannot find (.*?)(?:: No such file.*)?$", log);
    if (refusal)
        return builder_check_compiler(builder, error) &&
               fail(error, EXIT_USAGE, "nvcc refuses the options: %s. See '%s check --help'.",
                    refusal, program_name());
    if (library)
        return fail(error, EXIT_USAGE, "the linker cannot find %s. Is it installed?", library);
    if (strstr(log, "undefined reference to `main'"))
        return fail(error, EXIT_USAGE,
                    "there is no main(). Name all the files of the program; a problem set's file "
                    "is for '%s grade'.",
                    program_name());
    return g_regex_match_simple("(\\d\\): (catastrophic )?|\\d: (fatal )?)error|undefined ref", log,
                                TEXT_BYTES, 0) ||
           builder_check_compiler(builder, error);
}

static bool link_program(struct builder *builder, const struct program_request *request,
                         char **objects, GError **error)
{
    struct build *build = builder->build;
    g_autofree char *first = g_path_get_basename(source_main(request->source)->path);
    g_autofree char *stem = text_capture("^(\\w[\\w-]{0,99})\\.\\w+$", first);
    g_autofree char *folder = g_build_filename(build->folder, "bin", NULL);
    g_autofree char *overlay = path_of_library("libcs344_overlay.a");
    build->program = g_build_filename(folder, stem ? stem : "a.out", NULL);
    g_mkdir_with_parents(folder, 0777);

    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    g_strv_builder_add_many(list, "-o", build->program, NULL);
    if (request->is_for_second_run)
        g_strv_builder_add_many(list, "-Xlinker", "-u,fopen", overlay, NULL);
    g_auto(GStrv) files = nvcc_line_files(request->line, false);
    if (!nvcc_line_find(request->line, "rdc") && g_strv_length(files) == g_strv_length(objects))
        g_strv_builder_add(list, "--no-device-link");
    g_auto(GStrv) words = g_strv_builder_end(list);

    g_autofree char *warnings = g_steal_pointer(&build->log);
    struct stage_request stage = stage_request_of(request);
    if (!stage_link(builder, &stage, objects, (const char *const *)words, error))
        return false;
    if (!builder->has_succeeded) {
        build->state = BUILD_LINK_FAILED;
        return true;
    }
    g_free(build->log);
    build->log = g_steal_pointer(&warnings);
    return true;
}

bool build_program(struct build *build, const struct program_request *request,
                   const struct supervision *supervision, GError **error)
{
    *build = (struct build){.folder = workspace_make_folder(supervision->workspace, error)};
    g_autoptr(GPtrArray) units =
        build->folder ? compile_units(request, supervision, "-c", error) : NULL;
    if (!units)
        return false;
    GString *log = g_string_new(NULL);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (unsigned i = 0; i < units->len; i++) {
        const struct unit *unit = units->pdata[i];
        g_string_append(log, unit->build.log);
        build->state = MAX(build->state, unit->build.state);
        g_strv_builder_add(list, unit->output);
    }
    build->log = g_string_free(log, FALSE);
    if (build->state == BUILD_READY)
        side_job_start(request->side_job);
    g_auto(GStrv) objects = g_strv_builder_end(list);
    struct builder builder = {build, request->toolkit, supervision, .working_folder = "."};
    return (build->state != BUILD_READY || link_program(&builder, request, objects, error)) &&
           (build->state == BUILD_READY || blame_code(&builder, error));
}

bool survey_program(struct survey *survey, const struct program_request *request,
                    const struct supervision *supervision, GError **error)
{
    struct program_request debuggable = *request;
    debuggable.device = NULL;
    debuggable.optimisation = DEBUGGABLE;
    g_autoptr(GPtrArray) units = compile_units(&debuggable, supervision, "-ptx", error);
    for (unsigned i = 0; units && i < units->len; i++) {
        struct unit *unit = units->pdata[i];
        struct builder builder = {&unit->build, request->toolkit, .supervision = supervision};
        if (unit->build.state == BUILD_READY &&
            !builder_survey(&builder, unit->output, survey, error))
            return false;
    }
    return units != NULL;
}
