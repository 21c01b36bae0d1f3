#include "grader/compile/stand_ins.h"

#include "grader/asan/start.h"
#include "grader/support/error.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

#define LIBRARIES "cublas|cufft|curand|cusparse|cusolver|cudnn|cutensor|cupti|nccl|npp|nvrtc|nvjpeg"

// Too many functions of users' own begin with "cu" and a capital.
#define DRIVER                                                                                   \
    "cu(Init$|Driver|Device|Ctx|Module|Library|Link|Kernel[GS]et|Func[GS]et|Launch(Kernel|Coop|" \
    "Host)|Mem|Array|Stream|Event|Graph|Tex|Surf|Pointer|Occupancy|Ipc|TensorMap|Profiler|"      \
    "Get(Error|Proc))"

bool is_library_symbol(const char *symbol)
{
    return g_regex_match_simple("^((" LIBRARIES "|npp[is]|nvml|nvJitLink)[A-Z]|" DRIVER ")\\w*$",
                                symbol, TEXT_BYTES, 0);
}

bool is_library_name(const char *name)
{
    return g_regex_match_simple("^((" LIBRARIES
                                "|cudart|nvJitLink)\\w*|cuda|cudadevrt|culibos|nvidia-ml|"
                                "nvToolsExt)$",
                                name, TEXT_BYTES, 0);
}

bool is_library_header(const char *name)
{
    return g_regex_match_simple("^(" LIBRARIES "|nvml)\\w*\\.h$", name, TEXT_BYTES, 0);
}

static void append_path(GString *code, const char *path)
{
    g_autofree char *escaped = g_strescape(path, NULL);
    g_string_append_printf(code, "\"%s\", ", escaped);
}

// The paths are in the order of worker/program.h.
static void append_loader(GString *code, const struct toolkit *toolkit, char **symbols)
{
    g_autofree char *runtime = path_of_library(RUNTIME_LIBRARY);
    g_autofree char *explainer = path_of_library("../../bin/cs344-nvcc");
    g_auto(GStrv) roots = foreign_roots_new(toolkit->folder);
    g_string_append(code, "void cs344_load_runtime(const char *const *paths);\n"
                          "void cudaSimulatorExpectStreams(void);\n"
                          "static const char *const paths[] = {");
    append_path(code, runtime);
    append_path(code, explainer);
    for (char **root = roots; *root; root++)
        append_path(code, *root);
    g_string_append_printf(code,
                           "0};\n__attribute__((constructor(101))) static void load(void) "
                           "{ cs344_load_runtime(paths); %s }\n",
                           symbols_make_loose_streams(symbols) ? "cudaSimulatorExpectStreams();"
                                                               : "");
}

// See asan/start.h.
static void append_asan_start(GString *code)
{
    g_autofree char *library = path_of_library(ASAN_LIBRARY);
    g_string_append(code, "void cs344_start_program_asan(const char *library, char **arguments);\n"
                          "static void start(int count, char **arguments) "
                          "{ cs344_start_program_asan(");
    append_path(code, library);
    g_string_append(code, "arguments); }\n__attribute__((used, section(\"" ASAN_START_SECTION
                          "\"))) static void (*const first)(int, char **) = start;\n");
}

// After the loader, and before any constructor of the user's.
static void append_card(GString *code, struct card_choice card)
{
    g_string_append_printf(code,
                           "void cudaSimulatorChooseCard(unsigned capability, int is_certain);\n"
                           "__attribute__((constructor(102))) static void choose(void) "
                           "{ cudaSimulatorChooseCard(%u, %d); }\n",
                           card.capability, card.is_certain);
}

bool stand_ins_compile(struct builder *builder, char **symbols, bool is_program, GError **error)
{
    g_autoptr(GString) code = g_string_new("int cudaSimulatorUnsupported(const char *name);\n");
    if (is_program)
        append_loader(code, builder->toolkit, symbols);
    if (is_program && g_strv_contains((const char *const *)symbols, "__asan_init"))
        append_asan_start(code);
    if (builder->card.capability > USUAL_CAPABILITY)
        append_card(code, builder->card);
    for (; *symbols; symbols++) {
        // The headers add a version to some names.
        g_autofree char *written = text_capture("^(.+?)(?:_v\\d|_pt[ds][sz])*$", *symbols);
        if (is_library_symbol(*symbols))
            g_string_append_printf(
                code,
                "__attribute__((weak)) int %s(void) { return cudaSimulatorUnsupported(\"%s\"); }\n",
                *symbols, written);
    }
    struct build own = {.folder = builder->build->folder};
    struct builder compiler = {&own, builder->toolkit, .supervision = builder->supervision};
    g_autofree char *path = g_build_filename(own.folder, "stand_ins.c", NULL);
    bool has_run = file_write(path, code->str, code->len, error) &&
                   builder_run_nvcc(&compiler, "-Xcompiler -fPIC -c stand_ins.c", error);
    g_autofree char *log = own.log;
    return has_run &&
           (compiler.has_succeeded ||
            fail(error, EXIT_CANNOT_GRADE, "nvcc cannot compile C. It said:\n%.800s", log));
}
