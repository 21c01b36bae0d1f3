// An option is -name, --long-name, either of them with =value or with the value as the next word,
// or one letter with the value joined on.
#include "grader/compile/nvcc_line.h"

#include <stdlib.h>
#include <string.h>

#include "grader/support/error.h"
#include "grader/support/text.h"

enum { MAX_FILE_DEPTH = 8, NATIVE_ARCHITECTURE = 90 };

// Each is " short:long", or " name" if it has only one.
static const char with_value[] =
    " o:output-file odir:output-directory include:pre-include l:library D:define-macro"
    " U:undefine-macro I:include-path isystem:system-include L:library-path ccbin:compiler-bindir"
    " arbin:archiver-binary cudart cudadevrt ldir:libdevice-directory target-dir:target-directory"
    " opt-info:optimization-info O:optimize Ofc:Ofast-compile dopt ftemplate-backtrace-limit"
    " ftemplate-depth x std m:machine Xcompiler:compiler-options Xlinker:linker-options"
    " Xarchive:archive-options Xptxas:ptxas-options Xnvlink:nvlink-options Xfatbin:fatbin-options"
    " Xcicc Xcudafe static-global-template-stub device-entity-has-hidden-visibility t:threads"
    " split-compile split-compile-extended fdevice-time-trace keep-dir time run-args"
    " idp:input-drive-prefix ddp:dependency-drive-prefix dp:drive-prefix MF:dependency-output"
    " MT:dependency-target-name arch:gpu-architecture code:gpu-code gencode:generate-code"
    " rdc:relocatable-device-code e:entries maxrregcount ftz prec-div prec-sqrt fmad default-stream"
    " Werror qpp-config diag-error diag-suppress diag-warn hls:host-linker-script"
    " jtd:jump-table-density reloc-ptx:relocatable-ptx device-stack-protector compress-mode"
    " frandom-seed sanitize optf:options-file ";

// Those that matter here, and those that could be taken for one letter and a value.
static const char without_value[] =
    " cuda cubin fatbin ptx optix-ir ltoir E:preprocess M:generate-dependencies"
    " MM:generate-nonsystem-dependencies MD:generate-dependencies-with-compile"
    " MMD:generate-nonsystem-dependencies-with-compile MP:generate-dependency-targets c:compile"
    " dc:device-c dw:device-w dlink:device-link link lib run shared G:device-debug"
    " lineinfo:generate-line-info dlto:dlink-time-opt lto gen-opt-lto dryrun v:verbose"
    " clean:clean-targets objtemp:objdir-as-tempdir h:help V:version code-ls:list-gpu-code"
    " arch-ls:list-gpu-arch ";

// The short name of what was typed, or NULL if the table lacks it.
static char *look_up(const char *table, const char *typed)
{
    g_autofree char *name = g_regex_escape_string(typed + strspn(typed, "-"), -1);
    g_autofree char *pattern = g_str_has_prefix(typed, "--")
                                   ? g_strdup_printf(" (?|([^ :]+):%s|(%s)) ", name, name)
                                   : g_strdup_printf(" (%s)[: ]", name);
    return g_utf8_validate(typed, -1, NULL) ? text_capture(pattern, table) : NULL;
}

static void argument_free(void *data)
{
    struct nvcc_argument *argument = data;
    g_free(argument->name);
    g_free(argument->value);
    g_strfreev(argument->words);
    g_free(argument);
}

enum nvcc_role nvcc_role_of(const char *path)
{
    if (g_regex_match_simple("\\.cu$", path, TEXT_BYTES | G_REGEX_CASELESS, 0))
        return NVCC_CUDA_SOURCE;
    return g_regex_match_simple("\\.(c|cc|cxx|cpp)$", path, TEXT_BYTES, 0) ? NVCC_HOST_SOURCE
                                                                           : NVCC_BINARY;
}

// Reads the argument that begins at words[0].
static struct nvcc_argument *read_argument(const char *const *words)
{
    struct nvcc_argument *argument = g_new0(struct nvcc_argument, 1);
    const char *word = words[0], *equals = strchr(word, '='), *next = NULL;
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    if (*word != '-') {
        argument->role = nvcc_role_of(word);
        argument->value = g_strdup(word);
    } else if ((argument->name = look_up(with_value, typed))) {
        next = equals ? NULL : words[1];
        argument->value = g_strdup(equals ? equals + 1 : next);
    } else if (!(argument->name = look_up(without_value, word)) && word[1] &&
               strchr("olDUILO", word[1])) {
        argument->name = g_strndup(word + 1, 1);
        argument->value = g_strdup(word + 2);
    }
    argument->words = g_strdupv((char *[]){(char *)word, (char *)next, NULL});
    return argument;
}

static bool is_named(const struct nvcc_argument *argument, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    return argument->name && g_strv_contains((const char *const *)list, argument->name);
}

// Any that there has been will do, and so will those that the toolkit has dropped.
static bool take_architecture(struct nvcc_line *line, const struct nvcc_argument *argument)
{
    if (!is_named(argument, "arch code gencode"))
        return false;
    g_autofree char *digits =
        text_capture("(?:^|[=,\\[\"])(?:sm|compute|lto)_(1?\\d\\d)[af]?\\b", argument->value);
    if (!digits &&
        !g_strv_contains((const char *[]){"native", "all", "all-major", NULL}, argument->value))
        return false;
    unsigned asked = digits ? (unsigned)strtoul(digits, NULL, 10) : NATIVE_ARCHITECTURE;
    struct card_choice *card = &line->card;
    g_autofree char *other = g_strdup_printf("(?:sm|compute|lto)_(?!%u[af]?\\b)", asked);
    card->is_certain = digits && !g_regex_match_simple(other, argument->value, TEXT_BYTES, 0) &&
                       (!card->capability || (card->is_certain && card->capability == asked));
    card->capability = card->capability ? MIN(card->capability, asked) : asked;
    return true;
}

static bool add_words(struct nvcc_line *line, const char *const *words, unsigned depth,
                      GError **error);

static bool add_files_of_options(struct nvcc_line *line, const char *paths, unsigned depth,
                                 GError **error)
{
    g_auto(GStrv) list = g_strsplit(paths, ",", -1);
    for (char **path = list; *path; path++) {
        g_autofree char *text = NULL;
        g_auto(GStrv) words = NULL;
        g_autoptr(GError) problem = NULL;
        if (depth == MAX_FILE_DEPTH)
            return fail(error, EXIT_USAGE, "the options in %s name their own file.", *path);
        if (!g_file_get_contents(*path, &text, NULL, &problem) ||
            (*g_strstrip(g_strdelimit(text, "\r", ' ')) &&
             !g_shell_parse_argv(text, NULL, &words, &problem)))
            return fail(error, EXIT_USAGE, "cannot read the options in %s: %s", *path,
                        problem->message);
        if (words && !add_words(line, (const char *const *)words, depth + 1, error))
            return false;
    }
    return true;
}

static bool add_words(struct nvcc_line *line, const char *const *words, unsigned depth,
                      GError **error)
{
    bool is_read = true;
    while (*words && is_read) {
        struct nvcc_argument *argument = read_argument(words);
        words += g_strv_length(argument->words);
        g_autofree char *lacking = argument->value ? NULL : look_up(with_value, argument->words[0]);
        if (lacking) {
            is_read = fail(error, EXIT_USAGE, "%s needs a value after it.", argument->words[0]);
        } else if (is_named(argument, "optf")) {
            is_read = add_files_of_options(line, argument->value, depth, error);
        } else if (is_named(argument, "dc")) {
            add_words(line, (const char *[]){"-rdc=true", "-c", NULL}, depth, NULL);
        } else if (is_named(argument, "dw")) {
            add_words(line, (const char *[]){"-rdc=false", "-c", NULL}, depth, NULL);
        } else if (!take_architecture(line, argument)) {
            g_ptr_array_add(line->arguments, argument);
            continue;
        }
        argument_free(argument);
    }
    return is_read;
}

static bool add_variable(struct nvcc_line *line, const char *name, GError **error)
{
    g_auto(GStrv) words = NULL;
    return !g_getenv(name) || !g_shell_parse_argv(g_getenv(name), NULL, &words, NULL) ||
           add_words(line, (const char *const *)words, 0, error);
}

bool nvcc_is_linkable(const char *path)
{
    return g_regex_match_simple("\\.(o|obj|a|so)$", path, TEXT_BYTES, 0);
}

// -x overrides what the names of the sources say.
static void apply_language(struct nvcc_line *line)
{
    const struct nvcc_argument *language = nvcc_line_find(line, "x");
    for (unsigned i = 0; language && i < line->arguments->len; i++) {
        struct nvcc_argument *file = line->arguments->pdata[i];
        if (file->role != NVCC_OPTION && !nvcc_is_linkable(file->value))
            file->role = g_str_equal(language->value, "cu") ? NVCC_CUDA_SOURCE : NVCC_HOST_SOURCE;
    }
}

struct nvcc_line *nvcc_line_parse(const char *const *words, GError **error)
{
    struct nvcc_line *line = g_new0(struct nvcc_line, 1);
    line->arguments = g_ptr_array_new_with_free_func(argument_free);
    if (!add_variable(line, "NVCC_PREPEND_FLAGS", error) || !add_words(line, words, 0, error) ||
        !add_variable(line, "NVCC_APPEND_FLAGS", error)) {
        nvcc_line_free(line);
        return NULL;
    }
    apply_language(line);
    return line;
}

void nvcc_line_free(struct nvcc_line *line)
{
    if (line)
        g_ptr_array_unref(line->arguments);
    g_free(line);
}

const struct nvcc_argument *nvcc_line_find(const struct nvcc_line *line, const char *names)
{
    for (unsigned i = line->arguments->len; i-- > 0;)
        if (is_named(line->arguments->pdata[i], names))
            return line->arguments->pdata[i];
    return NULL;
}

void nvcc_line_add_options(const struct nvcc_line *line, const char *except, GStrvBuilder *words)
{
    for (unsigned i = 0; i < line->arguments->len; i++) {
        const struct nvcc_argument *argument = line->arguments->pdata[i];
        if (argument->role == NVCC_OPTION && !is_named(argument, except))
            g_strv_builder_addv(words, (const char **)argument->words);
    }
}

char **nvcc_line_files(const struct nvcc_line *line, bool only_sources)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (unsigned i = 0; i < line->arguments->len; i++) {
        const struct nvcc_argument *file = line->arguments->pdata[i];
        if (nvcc_is_source(file->role) || (file->role == NVCC_BINARY && !only_sources))
            g_strv_builder_add(paths, file->value);
    }
    return g_strv_builder_end(paths);
}
