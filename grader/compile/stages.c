#include "grader/compile/stages.h"

#include <glib/gstdio.h>
#include <string.h>

#include "grader/compile/cards.h"
#include "grader/compile/host_checks.h"
#include "grader/compile/lambdas.h"
#include "grader/compile/old_cuda.h"
#include "grader/compile/passes.h"
#include "grader/compile/resources.h"
#include "grader/compile/stand_ins.h"
#include "grader/support/error.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

// How device code is made and stored is ours to choose.
#define REPLACED_OPTIONS \
    "G lineinfo dopt Ofc dlto lto gen-opt-lto Xfatbin compress-mode cudart cudadevrt l"

// Every call keeps its frame, and every object its machine code. With DWARF 5, addr2line 2.40
// misses a #line that renames the file.
#define HOST_FLAGS "-fno-optimize-sibling-calls -fno-lto -gdwarf-4"

// The first that has __reduce_add_sync() and its like.
enum { WARP_REDUCE_ARCHITECTURE = 80 };

static void add_split(GStrvBuilder *words, const char *text)
{
    g_auto(GStrv) list = g_strsplit(text, " ", -1);
    g_strv_builder_addv(words, (const char **)list);
}

static GStrvBuilder *start_command(const struct builder *builder,
                                   const struct stage_request *request, const char *left_out,
                                   const char *target)
{
    GStrvBuilder *words = g_strv_builder_new();
    g_autofree char *except =
        g_strjoin(" ", STAGE_OPTIONS, REPLACED_OPTIONS, left_out, request->own_options, NULL);
    g_strv_builder_add(words, builder->toolkit->nvcc);
    nvcc_line_add_options(request->line, except, words);
    g_strv_builder_add_many(words, "-gencode", target, "-Xfatbin", "-compress=false",
                            "-Wno-deprecated-gpu-targets", NULL);
    return words;
}

static bool run_nvcc(struct builder *builder, GStrvBuilder *words, GError **error)
{
    // These are in the line already.
    static const char *const settings[] = {"NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS=", NULL};
    builder->settings = settings;
    return passes_run(builder, words, error);
}

static bool has_lambdas(const struct nvcc_line *line)
{
    const struct nvcc_argument *standard = nvcc_line_find(line, "std");
    return !standard || !g_str_equal(standard->value, "c++03");
}

static const char *target_of(const struct stage_request *request)
{
    return request->device ? request->device->target : SIMULATOR_TARGET;
}

// NVIDIA's driver maps memory where AddressSanitizer keeps its own.
const char *stage_host_checks(const struct toolkit *toolkit, const struct stage_request *request)
{
    return request->device || request->skips_host_checks
               ? ""
               : host_checks_flags(toolkit, request->line);
}

// nvcc hands these to a shell as they are, so the paths go round it in a file.
static bool write_host_flags(const struct builder *builder, const struct stage_request *request,
                             const char *quote_folder, GError **error)
{
    g_autofree char *utils = path_of_resource("utils");
    g_autofree char *last = g_shell_quote(utils);
    g_autofree char *first = quote_folder ? g_shell_quote(quote_folder) : NULL;
    g_autofree char *flags =
        g_strconcat(HOST_FLAGS, stage_host_checks(builder->toolkit, request), " -idirafter ", last,
                    first ? " -iquote " : NULL, first, NULL);
    g_autofree char *path = g_build_filename(builder->build->folder, "flags", NULL);
    return file_write(path, flags, strlen(flags), error);
}

static bool run_compiler(struct builder *builder, const struct stage_request *request,
                         const char *target, const GPtrArray *headers, const char *const *given,
                         GError **error)
{
    g_autoptr(GStrvBuilder) words = start_command(builder, request, "Xlinker", target);
    add_split(words, optimisation_flags(request->optimisation));
    add_split(words, "-g -Xcompiler @\"$TMPDIR\"/flags");
    if (has_lambdas(request->line))
        g_strv_builder_add_many(words, "--expt-relaxed-constexpr",
                                request->omits_lambda_option ? NULL : LAMBDA_OPTION, NULL);
    for (unsigned i = 0; i < headers->len; i++) {
        g_autofree char *path = path_of_resource("utils/%s", (char *)headers->pdata[i]);
        // Without the quotes, a comma would separate two.
        g_autofree char *header = g_strconcat("\"", path, "\"", NULL);
        g_strv_builder_add_many(words, "-include", header, NULL);
    }
    g_strv_builder_addv(words, (const char **)given);
    return run_nvcc(builder, words, error);
}

static bool add_lambda_option(const struct builder *builder, struct stage_request *request)
{
    if (!request->omits_lambda_option || !lambda_option_may_help(builder, request->may_use_std))
        return false;
    request->omits_lambda_option = false;
    return true;
}

struct compilation {
    struct builder *builder;
    struct stage_request request;
    GPtrArray *headers;
    const char *const *words;
};

static bool compile_for(void *context, const char *target, GError **error)
{
    struct compilation *compilation = context;
    struct builder *builder = compilation->builder;
    do {
        if (!run_compiler(builder, &compilation->request, target, compilation->headers,
                          compilation->words, error))
            return false;
    } while (add_lambda_option(builder, &compilation->request) ||
             old_cuda_add_headers(compilation->headers, builder->build->log));
    return true;
}

static const char *output_among(const char *const *words)
{
    while (!g_str_equal(*words, "-o"))
        words++;
    return words[1];
}

bool stage_compile(struct builder *builder, const struct stage_request *request,
                   const char *const *words, const char *quote_folder, GError **error)
{
    g_autoptr(GPtrArray) headers = g_ptr_array_new();
    struct compilation compilation = {builder, *request, headers, words};
    builder->card = request->line->card;
    if (builder->card.capability >= WARP_REDUCE_ARCHITECTURE && has_lambdas(request->line))
        g_ptr_array_add(headers, "warp_reduce.h");
    if (!write_host_flags(builder, request, quote_folder, error))
        return false;
    return request->device
               ? compile_for(&compilation, request->device->target, error)
               : compile_for_card(builder, output_among(words), compile_for, &compilation, error);
}

bool stage_add_resources(const struct builder *builder, const struct stage_request *request,
                         const char *source, const char *quote_folder, const char *object,
                         GError **error)
{
    struct stage_request as_asked = *request;
    as_asked.optimisation = nvcc_line_find(request->line, "G") ? DEBUGGABLE : OPTIMISED;
    as_asked.own_options = DEPENDENCY_OPTIONS;
    if (as_asked.optimisation == request->optimisation)
        return resources_add(builder, object, NULL, request->line, error);
    bool may_matter = false;
    if (!resources_may_matter(builder, object, &may_matter, error))
        return false;
    if (!may_matter)
        return true;

    struct build own = {.folder = builder->build->folder};
    struct builder compiler = {&own, builder->toolkit, builder->supervision,
                               .working_folder = builder->working_folder};
    g_autofree char *ptx = g_build_filename(own.folder, "as_asked.ptx", NULL);
    bool has_run =
        stage_compile(&compiler, &as_asked, (const char *[]){"-ptx", source, "-o", ptx, NULL},
                      quote_folder, error);
    g_free(own.log);
    return has_run &&
           (!compiler.has_succeeded || resources_add(builder, object, ptx, request->line, error));
}

static void add_library(GStrvBuilder *words, const char *name)
{
    g_autofree char *path = path_of_library(name);
    g_strv_builder_add(words, path);
}

static bool add_simulator(struct builder *builder, char **symbols, GStrvBuilder *words,
                          GError **error)
{
    if (!stand_ins_compile(builder, symbols, true, error))
        return false;
    g_autofree char *stand_ins = g_build_filename(builder->build->folder, STAND_INS_OBJECT, NULL);
    g_strv_builder_add(words, stand_ins);
    add_library(words, "libcs344_forwarders.a");
    add_library(words, ASAN_START_LIBRARY);
    return true;
}

// Nothing refers to what stands around main(), so the linker is told to take it.
static bool add_gpu_back_end(const struct builder *builder, GStrvBuilder *words, GError **error)
{
    g_autofree char *libraries = path_of_library("");
    add_split(words, "-Xlinker -u,cs344_attach -Xcompiler @\"$TMPDIR\"/lib/gpu.link,-pthread");
    add_library(words, "libcs344_program.a");
    add_library(words, "libcs344_gpu.a");
    add_library(words, "libcs344_protocol.a");
    return builder_link_into_folder(builder, "lib", libraries, error);
}

static void add_users_libraries(const struct stage_request *request, GStrvBuilder *words)
{
    for (unsigned i = 0; i < request->line->arguments->len; i++) {
        const struct nvcc_argument *option = request->line->arguments->pdata[i];
        if (g_strcmp0(option->name, "l") != 0)
            continue;
        g_auto(GStrv) names = g_strsplit(option->value, ",", -1);
        for (char **name = names; *name; name++)
            if (!is_library_name(*name) || (request->device && !strstr(*name, "cudart")))
                g_strv_builder_add_many(words, "-l", *name, NULL);
    }
}

static bool check_not_static(const struct nvcc_line *line, GError **error)
{
    for (unsigned i = 0; i < line->arguments->len; i++) {
        const struct nvcc_argument *option = line->arguments->pdata[i];
        const char *text = option->value ? option->value : *option->words;
        if (option->role == NVCC_OPTION &&
            g_regex_match_simple("(^|[, ])--?static(-pie)?($|[, ])", text, TEXT_BYTES, 0))
            return fail(error, EXIT_USAGE,
                        "the simulator is a shared library, so leave out -static.");
    }
    return true;
}

bool stage_link(struct builder *builder, const struct stage_request *request, char **objects,
                const char *const *given, GError **error)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (unsigned i = 0; i < request->line->arguments->len; i++) {
        const struct nvcc_argument *file = request->line->arguments->pdata[i];
        if (file->role != NVCC_OPTION)
            g_strv_builder_add(list, nvcc_is_source(file->role) ? *objects++ : file->value);
    }
    g_auto(GStrv) files = g_strv_builder_end(list);

    g_autoptr(GStrvBuilder) words =
        start_command(builder, request, "x include " DEPENDENCY_OPTIONS, target_of(request));
    g_strv_builder_addv(words, (const char **)files);
    g_strv_builder_addv(words, (const char **)given);
    add_users_libraries(request, words);
    // The simulator has a device runtime of its own.
    if (!request->device)
        add_split(words, "-cudadevrt none");
    if (g_strv_contains(given, "-dlink") || g_strv_contains(given, "-lib"))
        return run_nvcc(builder, words, error);

    g_auto(GStrv) symbols = builder_undefined_symbols(builder, (const char *const *)files, error);
    if (!symbols || !check_not_static(request->line, error))
        return false;
    builder->card = request->line->card;
    builder->build->reads_input = symbols_read_input(symbols);
    builder->build->leaves_traces = symbols_leave_traces(symbols);
    return (request->device ? add_gpu_back_end(builder, words, error)
                            : add_simulator(builder, symbols, words, error)) &&
           run_nvcc(builder, words, error);
}

bool stage_make_self_contained(struct builder *builder, const char *object, GError **error)
{
    g_autofree char *merged = g_strconcat(object, ".cs344", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "ld", "--relocatable", "-o", merged, object, NULL);
    g_auto(GStrv) symbols =
        builder_undefined_symbols(builder, (const char *[]){object, NULL}, error);
    if (!symbols || !add_simulator(builder, symbols, words, error) ||
        !builder_run_list(builder, words, error))
        return false;
    if (builder->has_succeeded && g_rename(merged, object) == 0)
        return true;
    g_unlink(object);
    return fail(error, EXIT_CANNOT_GRADE, "cannot add the simulator to %s: %.800s", object,
                builder->build->log);
}
