// nvcc's front end writes "file(12): error: ...", the host compiler "file:12:3: error: ...", and
// ptxas and the linker name no line.
#include "grader/diagnosis/build_errors.h"

#include <stdlib.h>
#include <string.h>

#include "grader/compile/build.h"
#include "grader/compile/stand_ins.h"
#include "grader/diagnosis/characters.h"
#include "grader/support/error.h"
#include "grader/support/text.h"

enum { MAX_COMPILE_ERRORS = 5 };

void build_errors_add(struct executable *executable, struct finding *finding)
{
    finding->backend = executable->backend;
    g_ptr_array_add(executable->build_findings, finding);
}

// The first line of the student's that `text` mentions. An error inside a template is followed by
// the lines that led to it.
static void locate_first_mention(struct finding *finding, const struct source *source,
                                 const char *text)
{
    g_autoptr(GRegex) mention = g_regex_new("(?|^()(?:\\S*ld: |In file included from | +from "
                                            ")?(\\S.*?)[(:](\\d+)\\b|\\bline (\\d+) of (.+))",
                                            TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(mention, text, 0, &match);
         g_match_info_matches(match) && finding->locations->len == 0;
         g_match_info_next(match, NULL)) {
        g_autofree char *line_before = g_match_info_fetch(match, 1);
        g_autofree char *path = g_match_info_fetch(match, 2);
        g_autofree char *line_after = g_match_info_fetch(match, 3);
        unsigned line = (unsigned)strtoul(*line_before ? line_before : line_after, NULL, 10);
        finding_locate(finding, source_find(source, path), line, NULL);
    }
}

static unsigned last_line(const struct source *source)
{
    const struct source_file *file = source_main(source);
    unsigned line = file->line_count;
    while (line > 1 && !*file->lines[line - 1])
        line--;
    return line;
}

static bool repeats_last_line(const GPtrArray *findings, const struct finding *finding)
{
    const struct finding *last = findings->len ? findings->pdata[findings->len - 1] : NULL;
    if (!last || last->locations->len == 0 || finding->locations->len == 0)
        return last && g_str_equal(last->message, finding->message);
    const struct location *here = (struct location *)(void *)finding->locations->data;
    const struct location *there = (struct location *)(void *)last->locations->data;
    return here->file == there->file && here->line == there->line;
}

// Returns whether one is behind the error. A single character can bring about many.
static bool blame_character(struct executable *executable, const struct finding *error)
{
    struct finding *finding = characters_explain(error, executable->source);
    bool is_new = finding;
    for (unsigned i = 0; is_new && i < executable->build_findings->len; i++)
        is_new = !finding_has_same_cause(executable->build_findings->pdata[i], finding);
    if (is_new)
        build_errors_add(executable, finding);
    else if (finding)
        finding_unref(finding);
    return finding != NULL;
}

// The compiler has lost its way there, so its later errors are seldom more than echoes.
static bool follows_character(const GPtrArray *findings)
{
    const struct finding *last = findings->len ? findings->pdata[findings->len - 1] : NULL;
    return last && last->locations->len > 0 && finding_location(last, 0)->column;
}

// `context` is the log from the start of the message's line.
static void add_compile_error(struct executable *executable, const char *said, const char *context)
{
    g_autofree char *message = source_restore_names(executable->source, said);
    struct finding *finding = finding_new(FINDING_COMPILE_ERROR, "%.500s", message);
    if (g_str_has_prefix(context, "At end of source"))
        finding_locate(finding, source_main(executable->source), last_line(executable->source),
                       NULL);
    else
        locate_first_mention(finding, executable->source, context);
    if (repeats_last_line(executable->build_findings, finding) ||
        blame_character(executable, finding) || follows_character(executable->build_findings)) {
        finding_unref(finding);
        return;
    }
    const char *code = "";
    if (finding->locations->len > 0) {
        const struct location *location = &g_array_index(finding->locations, struct location, 0);
        code = location->file->lines[location->line - 1];
    }
    g_autofree char *header = text_capture("^(\\S+): No such file", message);
    if (header && is_library_header(header)) {
        finding->kind = FINDING_UNSUPPORTED;
        finding->hint =
            g_strdup("this is no mistake of yours: the header belongs to one of NVIDIA's "
                     "libraries, which is not installed with this nvcc.");
    } else {
        finding->hint =
            g_strdup(compiler_message_hint(message, code, source_is_program(executable->source)));
    }
    g_free(finding->cause);
    finding->cause = g_strdup_printf("%u", executable->build_findings->len);
    build_errors_add(executable, finding);
}

static void read_compile_errors(struct executable *executable)
{
    const char *log = executable->build.log;
    g_autoptr(GRegex) error_line =
        g_regex_new("^(?:\\S.*?[ :;])?(?:[Ee]rror|fatal)(?: #[\\w-]+)? *: *(?!Ptx assembly)(.+)$",
                    TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(error_line, log, 0, &match);
         g_match_info_matches(match) && executable->build_findings->len < MAX_COMPILE_ERRORS;
         g_match_info_next(match, NULL)) {
        int start;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        g_autofree char *message = g_match_info_fetch(match, 1);
        // The assembler names no line, but the warning that came before it does.
        const char *warning =
            strstr(message, "without '.sync'") ? strstr(log, REMOVED_INSTRUCTION) : NULL;
        while (warning && warning > log && warning[-1] != '\n')
            warning--;
        add_compile_error(executable, message, warning ? warning : log + start);
    }
    if (executable->build_findings->len == 0)
        add_compile_error(executable, *log ? log : "nvcc failed without saying why", "");
}

static void add_undefined_symbol(struct executable *executable, const char *symbol,
                                 const char *context)
{
    struct finding *finding;
    bool is_program = source_is_program(executable->source);
    if (is_library_symbol(symbol) && !is_program) {
        finding = finding_new(FINDING_UNSUPPORTED,
                              "a submission has the CUDA runtime, but not %s()", symbol);
        finding->hint =
            g_strdup("this is no mistake of yours, but you will have to do without it.");
    } else {
        finding = finding_new(FINDING_COMPILE_ERROR, "`%s` is used but never defined", symbol);
        finding->hint = g_strdup(undefined_symbol_hint(symbol, is_program));
    }
    locate_first_mention(finding, executable->source, context);
    build_errors_add(executable, finding);
}

static bool read_link_errors(struct executable *executable, GError **error)
{
    g_autoptr(GRegex) undefined =
        g_regex_new("^.*undefined reference to `(.+)'$", TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(undefined, executable->build.log, 0, &match);
         g_match_info_matches(match) && executable->build_findings->len < MAX_COMPILE_ERRORS;
         g_match_info_next(match, NULL)) {
        g_autofree char *line = g_match_info_fetch(match, 0);
        g_autofree char *symbol = g_match_info_fetch(match, 1);
        add_undefined_symbol(executable, symbol, line);
    }
    g_autofree char *clash = text_capture("multiple definition of `(.+?)'", executable->build.log);
    bool is_program = source_is_program(executable->source);
    if (clash && is_program) {
        struct finding *finding =
            finding_new(FINDING_COMPILE_ERROR, "`%s` is defined twice", clash);
        finding->hint = g_strdup("define it in one file, or make it inline or static. A file that "
                                 "another one includes must not be named on the command line too.");
        locate_first_mention(finding, executable->source, executable->build.log);
        build_errors_add(executable, finding);
    } else if (clash) {
        build_errors_add(
            executable, finding_new(FINDING_COMPILE_ERROR,
                                    "the name `%s` is taken by the grader: choose another, or make "
                                    "yours static",
                                    clash));
    }
    if (is_program && executable->build_findings->len == 0)
        read_compile_errors(executable);
    return executable->build_findings->len > 0 ||
           fail(error, EXIT_CANNOT_GRADE, "cannot link the worker. The linker said:\n%.800s",
                executable->build.log);
}

bool build_errors_explain(struct executable *executable, GError **error)
{
    if (executable->build.state == BUILD_COMPILE_FAILED)
        read_compile_errors(executable);
    else if (executable->build.state == BUILD_LINK_FAILED && executable->build_findings->len == 0 &&
             !read_link_errors(executable, error))
        return false;
    executable->can_run = executable->build.state == BUILD_READY &&
                          !finding_list_error(executable->build_findings, FINDING_COMPILE_ERROR);
    return true;
}
