// Runs nvcc in a folder of its own. Every path on its command line is a short relative one: links
// stand in for the course's folders, whose real names may hold anything.
#include "grader/compile/build.h"

#include <string.h>

#include "grader/compile/cache.h"
#include "grader/compile/cards.h"
#include "grader/compile/host_checks.h"
#include "grader/compile/lambdas.h"
#include "grader/compile/libraries.h"
#include "grader/compile/old_cuda.h"
#include "grader/compile/passes.h"
#include "grader/compile/processor.h"
#include "grader/compile/resources.h"
#include "grader/compile/stand_ins.h"
#include "grader/support/error.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

#define OBJECT "submission.o"
#define ADAPTER_SOURCE "adapter.cpp"

struct worker_builder {
    struct builder steps;
    const struct build_request *request;
    char *utils;
    char *settings[2];
};

static bool builder_start(struct worker_builder *builder, struct build *build,
                          const struct build_request *request,
                          const struct supervision *supervision, GError **error)
{
    *build = (struct build){.folder = workspace_make_folder(supervision->workspace, error)};
    *builder = (struct worker_builder){
        .steps = {build, request->toolkit, supervision,
                  .settings = (const char *const *)builder->settings,
                  .has_spare_core = request->has_spare_core, .side_job = request->side_job,
                  .card = {request->adapter.card, true, request->adapter.estimated_for}},
        .request = request,
        .utils = path_of_resource("utils"),
    };
    // Unlike a link, this gives the headers a path that is the same in every build.
    builder->settings[0] = g_strconcat("CPATH=", builder->utils, g_getenv("CPATH") ? ":" : NULL,
                                       g_getenv("CPATH"), NULL);
    return build->folder && (request->device || processor_check(error));
}

static void builder_finish(struct worker_builder *builder)
{
    g_free(builder->utils);
    g_free(builder->settings[0]);
}

static bool has_own_utils(const struct source *source)
{
    for (unsigned i = 0; i < source->files->len; i++) {
        const struct source_file *file = source->files->pdata[i];
        if (g_str_has_suffix(file->copy_path, "/utils.h"))
            return true;
    }
    return false;
}

static char *compile_flags(const struct build_request *request, const char *step,
                           const char *target)
{
    // A host variable that is never set would often happen to be 0, and pass.
    const char *fill =
        request->toolkit->host_can_fill_locals ? " -ftrivial-auto-var-init=pattern" : "";
    // A host line must be the line that the student wrote. On a GPU, host code is also timed.
    g_autofree char *host =
        request->device ? g_strdup("-O1,-fno-optimize-sibling-calls")
                        : g_strconcat("-O0", fill, host_checks_flags(request->toolkit, NULL), NULL);
    g_strdelimit(host, " ", ',');
    // These headers are what a file needs because of our toolkit or target, and cannot know of.
    return g_strdup_printf("%s -gencode %s %s -g -Xfatbin -compress=false -Xcompiler %s "
                           "--expt-relaxed-constexpr -Wno-deprecated-gpu-targets "
                           "-include warp_reduce.h%s",
                           step, target, optimisation_flags(request->optimisation), host,
                           has_own_utils(request->source) ? " -include course_includes.h" : "");
}

// Any Thrust header costs about 12 s, and the original course's skeletons include one that most
// solutions never use. Such a file is tried with the empty stand-ins of utils/lean/ first.
static bool has_unused_thrust(const struct source *source)
{
    return source_mentions(source, "#\\s*include\\s*<thrust/") &&
           !source_mentions(source, "\\bthrust\\s*[:;]");
}

// `first_options` are empty, or end with a space.
static bool run_nvcc(struct worker_builder *builder, const char *first_options, const char *flags,
                     GError **error)
{
    g_autofree char *arguments = g_strdup_printf("%s%s %s -o " OBJECT, first_options, flags,
                                                 source_main(builder->request->source)->copy_path);
    g_autoptr(GStrvBuilder) words = builder_nvcc_words(&builder->steps, arguments);
    return passes_run(&builder->steps, words, error);
}

static bool compile_without_thrust(struct worker_builder *builder, const char *flags,
                                   GError **error)
{
    g_autofree char *stand_ins = g_build_filename(builder->utils, "lean", NULL);
    return builder_link_into_folder(&builder->steps, "lean", stand_ins, error) &&
           run_nvcc(builder, "-Ilean ", flags, error);
}

static bool compile_as_written(struct worker_builder *builder, const char *flags, GError **error)
{
    if (builder->steps.toolkit->major > 12)
        return run_nvcc(builder, "", flags, error);
    // CUDA 12 keeps Thrust in a folder that comes before CPATH, which would hide utils/thrust/.
    g_autofree char *additions = g_build_filename(builder->utils, "thrust", NULL);
    return builder_link_into_folder(&builder->steps, "thrust", additions, error) &&
           run_nvcc(builder, "-I. ", flags, error);
}

static bool run_compiler(struct worker_builder *builder, const char *flags, GError **error)
{
    if (has_unused_thrust(builder->request->source)) {
        if (!compile_without_thrust(builder, flags, error))
            return false;
        if (builder->steps.has_succeeded)
            return true;
    }
    return compile_as_written(builder, flags, error);
}

// Adds LAMBDA_OPTION to the flags, unless the file compiles without it or fails for other reasons.
static bool compile_first(struct worker_builder *builder, GString *flags, GError **error)
{
    const struct source *source = builder->request->source;
    if (!source_mentions(source, WANTS_LAMBDA_OPTION)) {
        bool is_lean = has_unused_thrust(source);
        if (!(is_lean ? compile_without_thrust : compile_as_written)(builder, flags->str, error))
            return false;
        if (!lambda_option_may_help(&builder->steps, is_lean || source->includes_other ||
                                                         source_mentions(source, MENTIONS_STD)))
            return true;
    }
    return run_compiler(builder, g_string_append(flags, " " LAMBDA_OPTION)->str, error);
}

static bool copy_source(const struct worker_builder *builder, const char *ending, GError **error)
{
    const struct source *source = builder->request->source;
    const char *folder = builder->steps.build->folder;
    g_autofree char *path = g_build_filename(folder, source_main(source)->copy_path, NULL);
    g_autofree char *text = g_strconcat(source_main(source)->text, ending, NULL);
    return source_copy_to(source, folder, error) && file_write(path, text, strlen(text), error);
}

static bool add_old_headers(struct worker_builder *builder, GString *flags, GError **error)
{
    g_autoptr(GPtrArray) headers = g_ptr_array_new();
    for (unsigned known = 0; old_cuda_add_headers(headers, builder->steps.build->log);) {
        for (; known < headers->len; known++)
            g_string_append_printf(flags, " -include %s", (char *)headers->pdata[known]);
        if (!run_compiler(builder, flags->str, error))
            return false;
    }
    return true;
}

// Tries again where nvcc's messages say that other flags would do better. `ending` may be NULL.
static bool compile_afresh(struct worker_builder *builder, const char *flags, const char *ending,
                           GError **error)
{
    const struct builder *steps = &builder->steps;
    g_autoptr(GString) more = g_string_new(flags);
    if (!copy_source(builder, ending, error) || !compile_first(builder, more, error) ||
        (builder->request->adapter.takes_old_cuda && !add_old_headers(builder, more, error)))
        return false;
    if (!steps->has_succeeded && strstr(steps->build->log, "\"cudaThread") &&
        !run_compiler(builder, g_string_append(more, " -include removed_from_cuda.h")->str, error))
        return false;
    // With __ballot() and its like, nvcc only warns, and leaves the refusal to the assembler, which
    // the simulator's build skips.
    g_string_append(more, " -gencode arch=compute_75,code=sm_75");
    return !steps->has_succeeded || builder->request->device ||
           !strstr(steps->build->log, REMOVED_INSTRUCTION) ||
           run_compiler(builder, more->str, error);
}

static char *cache_key(const struct worker_builder *builder, const char *flags)
{
    const struct adapter *adapter = &builder->request->adapter;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (guchar *)(adapter->follows_source ? adapter->code : ""), -1);
    g_checksum_update(checksum, (guchar *)(adapter->takes_old_cuda ? "old" : ""), -1);
    g_checksum_update(checksum, (guchar *)builder->request->source->digest, -1);
    g_checksum_update(checksum, (guchar *)builder->steps.toolkit->identity, -1);
    g_checksum_update(checksum, (const guchar *)flags, -1);
    // Outside a sandbox, the same text may have pulled in files that a sandbox hides.
    g_checksum_update(checksum,
                      (const guchar *)(builder->steps.supervision->sandbox ? "sandbox" : ""), -1);
    cache_digest_folder(checksum, builder->utils);
    return g_strdup(g_checksum_get_string(checksum));
}

// A brace that is left open, say, shows only in what follows the file. Alone, it shows at its end.
static bool blame_file_or_adapter(struct worker_builder *builder, const char *flags, GError **error)
{
    struct build *build = builder->steps.build;
    g_autofree char *log = g_steal_pointer(&build->log);
    if (!compile_afresh(builder, flags, NULL, error))
        return false;
    if (builder->steps.has_succeeded) {
        build->state = BUILD_LINK_FAILED;
        g_free(build->log);
        build->log = g_steal_pointer(&log);
    }
    return true;
}

struct compilation {
    struct worker_builder *builder;
    const char *step;
};

static bool compile_for(void *context, const char *target, GError **error)
{
    const struct compilation *compilation = context;
    const struct build_request *request = compilation->builder->request;
    g_autofree char *flags = compile_flags(request, compilation->step, target);
    return compile_afresh(compilation->builder, flags,
                          request->adapter.follows_source ? request->adapter.code : NULL, error);
}

// `step` is -c or -ptx.
static bool compile(struct worker_builder *builder, const char *step, GError **error)
{
    struct build *build = builder->steps.build;
    const struct device *device = builder->request->device;
    const struct adapter *adapter = &builder->request->adapter;
    g_autofree char *target =
        device ? g_strdup(device->target) : card_target(card_for(adapter->card)->capability);
    g_autofree char *flags = compile_flags(builder->request, step, target);
    g_autofree char *variant = g_strdup_printf("%s %u", flags, adapter->estimated_for);
    g_autofree char *key = cache_key(builder, variant);
    g_autofree char *output = g_build_filename(build->folder, OBJECT, NULL);
    if ((build->log = cache_fetch(key, output)))
        return true;

    struct compilation compilation = {builder, step};
    if (!(device ? compile_for(&compilation, target, error)
                 : compile_for_card(&builder->steps, output, compile_for, &compilation, error)))
        return false;
    if (builder->steps.has_succeeded) {
        // A build that only reviews a finding is held to no figures of its own.
        if (!builder->request->device && builder->request->optimisation == OPTIMISED &&
            !resources_add(&builder->steps, output, NULL, NULL, error))
            return false;
        if (!builder->request->source->includes_other)
            cache_store(key, output, build->log);
        return true;
    }
    build->state = BUILD_COMPILE_FAILED;
    if (adapter->follows_source && strstr(build->log, ADAPTER_FILE))
        return blame_file_or_adapter(builder, flags, error);
    return g_regex_match_simple("cs344-source/\\S+ .*error", build->log, TEXT_BYTES, 0) ||
           builder_check_compiler(&builder->steps, error);
}

static bool check_library(const char *name, GError **error)
{
    g_autofree char *path = path_of_library(name);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           fail(error, EXIT_CANNOT_GRADE, "%s is missing. Build or install cs344 again.", path);
}

// The word for the linker's line, with a space before it.
static char *prepare_adapter(const struct build *build, const struct adapter *adapter,
                             GError **error)
{
    if (adapter->library)
        return g_strdup_printf(" lib/libadapter_%s.a", adapter->library);
    if (adapter->follows_source)
        return g_strdup("");
    g_autofree char *path = g_build_filename(build->folder, ADAPTER_SOURCE, NULL);
    return file_write(path, adapter->code, strlen(adapter->code), error)
               ? g_strdup(" " ADAPTER_SOURCE)
               : NULL;
}

static bool link_worker(struct builder *steps, const struct build_request *request, GError **error)
{
    struct build *build = steps->build;
    const char *back_end = request->device ? "libcs344_gpu.a" : "libcs344_simulator.a";
    g_autofree char *libraries = path_of_library("");
    g_autofree char *warnings = g_strdup(build->log);
    g_auto(GStrv) symbols = builder_undefined_symbols(steps, (const char *[]){OBJECT, NULL}, error);
    g_autofree char *adapter = symbols ? prepare_adapter(build, &request->adapter, error) : NULL;
    if (!adapter)
        return false;
    bool needs_stand_ins = !request->device && steps->card.capability > USUAL_CAPABILITY;
    for (char **symbol = symbols; *symbol && !request->device; symbol++)
        needs_stand_ins |= is_library_symbol(*symbol);
    g_autofree char *arguments = g_strdup_printf(
        "--no-device-link -cudadevrt none -cudart %s -Xcompiler @lib/worker.link,-pthread " OBJECT
        "%s lib/libcs344_worker.a%s lib/%s lib/libcs344_protocol.a "
        "lib/" ASAN_START_LIBRARY " -o worker",
        request->device ? "static -Xcompiler @lib/gpu.link" : "none",
        needs_stand_ins ? " " STAND_INS_OBJECT : "", adapter, back_end);
    if (!check_library(back_end, error) ||
        (needs_stand_ins && !stand_ins_compile(steps, symbols, false, error)) ||
        !builder_link_into_folder(steps, "lib", libraries, error) ||
        !builder_run_nvcc(steps, arguments, error))
        return false;
    if (request->device && !link_with_libraries(steps, arguments, error))
        return false;

    if (!steps->has_succeeded) {
        build->state = BUILD_LINK_FAILED;
        return true;
    }
    g_free(build->log);
    build->log = g_steal_pointer(&warnings);
    build->program = g_build_filename(build->folder, "worker", NULL);
    build->has_loose_streams = symbols_make_loose_streams(symbols);
    return true;
}

bool build_worker(struct build *build, const struct build_request *request,
                  const struct supervision *supervision, GError **error)
{
    struct worker_builder builder;
    bool is_done = builder_start(&builder, build, request, supervision, error) &&
                   compile(&builder, "-c", error) &&
                   (build->state != BUILD_READY || link_worker(&builder.steps, request, error));
    builder_finish(&builder);
    if (!is_done)
        build_clear(build);
    return is_done;
}

bool survey_submission(struct survey *survey, const struct build_request *request,
                       const struct supervision *supervision, GError **error)
{
    struct build_request debuggable = {request->toolkit, request->adapter, request->source,
                                       .optimisation = DEBUGGABLE};
    struct worker_builder builder;
    struct build build;
    bool is_done =
        builder_start(&builder, &build, &debuggable, supervision, error) &&
        compile(&builder, "-ptx", error) &&
        (build.state != BUILD_READY || builder_survey(&builder.steps, OBJECT, survey, error));
    builder_finish(&builder);
    build_clear(&build);
    return is_done;
}
