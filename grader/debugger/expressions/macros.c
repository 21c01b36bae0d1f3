// DWARF has no macros. So the C preprocessor is given the directives of the user's files, with the
// expression in the place where the thread stands.
#include <gio/gio.h>
#include <string.h>

#include "grader/debugger/expressions/expression.h"
#include "grader/support/text.h"

#define MARKER "__cs344_expression "

struct outline {
    const struct context *context;
    const char *expression;
    GString *text;
    GHashTable *entered; // files
    bool has_place;
};

static const struct source_file *find_in(const struct source *source, const char *folder,
                                         const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, folder);
    return source_find(source, path);
}

static const struct source_file *find_header(const struct context *context,
                                             const struct source_file *includer, const char *name)
{
    const struct source *source = context->symbols->source;
    g_autofree char *whole = g_canonicalize_filename(includer->copy_path, "/");
    g_autofree char *beside = g_path_get_dirname(whole);
    const struct source_file *found = find_in(source, beside, name);
    for (unsigned i = 0; !found && context->line && i < context->line->arguments->len; i++) {
        const struct nvcc_argument *argument = context->line->arguments->pdata[i];
        if (g_strcmp0(argument->name, "I") != 0)
            continue;
        g_autofree char *folder = g_canonicalize_filename(argument->value, NULL);
        found = find_in(source, folder, name);
    }
    return found;
}

static void add_directives(struct outline *outline, const struct source_file *file)
{
    if (!file || !g_hash_table_add(outline->entered, (void *)file))
        return;
    const struct call_frame *frame = outline->context->frame;
    g_auto(GStrv) code = g_strsplit(file->code, "\n", 0);
    bool is_continued = false;
    for (unsigned i = 0; code[i] && i < file->line_count; i++) {
        if (frame && frame->file == file && frame->line == i + 1) {
            g_string_append_printf(outline->text, MARKER "%s\n", outline->expression);
            outline->has_place = true;
        }
        const char *line = g_strstrip(code[i]);
        if (*line != '#' && !is_continued)
            continue;
        is_continued = g_str_has_suffix(line, "\\");
        g_autofree char *header =
            text_capture("^\\s*#\\s*include\\s*[\"<]([^\">]+)", file->lines[i]);
        if (header)
            add_directives(outline, find_header(outline->context, file, header));
        else if (!text_matches("^#\\s*(include|pragma|error)", line))
            // A character constant has been blanked out of the code.
            g_string_append_printf(outline->text, "%s\n",
                                   strchr(line, '\'') ? file->lines[i] : line);
    }
}

// Of the first source file that leads to the frame.
static GString *outline_of(const struct context *context, const char *expression)
{
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    struct outline outline = {context, expression, g_string_new(NULL), entered, false};
    const GPtrArray *files = context->symbols->source->files;
    for (unsigned i = 0; i < files->len && !outline.has_place; i++) {
        if (context->frame) {
            g_string_truncate(outline.text, 0);
            g_hash_table_remove_all(entered);
        }
        add_directives(&outline, files->pdata[i]);
    }
    g_string_append_printf(outline.text, MARKER "%s\n", expression);
    return outline.text;
}

static char *preprocess(const struct context *context, const char *expression)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "cpp", "-xc++", "-P", "-undef", "-nostdinc", "-D__CUDACC__",
                            NULL);
    const GPtrArray *modules = context->symbols->modules;
    const struct debug_module *module = modules->len ? modules->pdata[0] : NULL;
    g_autofree char *card = module ? text_capture("\\.target sm_(\\d+)", module->text) : NULL;
    g_autofree char *architecture = g_strconcat("-D__CUDA_ARCH__=", card ? card : "", "0", NULL);
    g_strv_builder_add(command, architecture);
    for (unsigned i = 0; context->line && i < context->line->arguments->len; i++) {
        const struct nvcc_argument *argument = context->line->arguments->pdata[i];
        g_auto(GStrv) given =
            g_strsplit(g_strcmp0(argument->name, "D") ? "" : argument->value, ",", 0);
        for (char **one = given; *one; one++)
            g_strv_builder_add_many(command, "-D", *one, NULL);
    }
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_autoptr(GSubprocess) cpp =
        g_subprocess_newv((const char *const *)words,
                          G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                              G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                          NULL);
    g_autoptr(GBytes) input = g_string_free_to_bytes(outline_of(context, expression)),
                      output = NULL;
    if (!cpp || !g_subprocess_communicate(cpp, input, NULL, &output, NULL, NULL))
        return NULL;
    g_autofree char *text = g_strndup(g_bytes_get_data(output, NULL), g_bytes_get_size(output));
    return text ? text_capture(MARKER "(.*)", text) : NULL;
}

// Most expressions have none, and need not wait for the preprocessor.
static bool may_have_macro(const struct context *context, const char *text)
{
    struct symbols *symbols = context->symbols;
    if (!symbols->directives) {
        GString *all = outline_of(&(struct context){symbols, .line = context->line}, "");
        for (unsigned i = 0; context->line && i < context->line->arguments->len; i++) {
            const struct nvcc_argument *argument = context->line->arguments->pdata[i];
            if (g_strcmp0(argument->name, "D") == 0)
                g_string_append_printf(all, "#define %s\n", argument->value);
        }
        symbols->directives = g_string_free(all, FALSE);
    }
    g_auto(GStrv) words = g_regex_split_simple("\\W+", text, TEXT_BYTES, 0);
    for (char **word = words; *word; word++) {
        g_autofree char *pattern = g_strconcat("define\\s+(.*,)?", *word, "\\b", NULL);
        if (**word && text_matches(pattern, symbols->directives))
            return true;
    }
    return false;
}

const char *macros_expand(const struct context *context, const char *text)
{
    if (!may_have_macro(context, text))
        return text;
    const struct call_frame *frame = context->frame;
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');
    g_autofree char *key =
        g_strdup_printf("%s:%u %s", frame ? frame->file->path : "", frame ? frame->line : 0, line);
    if (!g_hash_table_contains(context->symbols->expansions, key))
        g_hash_table_insert(context->symbols->expansions, g_strdup(key), preprocess(context, line));
    const char *expanded = g_hash_table_lookup(context->symbols->expansions, key);
    return expanded ? expanded : text;
}
