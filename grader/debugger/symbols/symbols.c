#include "grader/debugger/symbols/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "grader/support/error.h"
#include "grader/support/text.h"

static void function_clear(void *function)
{
    g_array_unref(((struct device_function *)function)->lines);
}

static void module_free(void *data)
{
    struct debug_module *module = data;
    g_array_unref(module->functions);
    g_array_unref(module->marks);
    g_hash_table_unref(module->slots);
    debug_info_free(module->info);
    g_free(module->text);
    g_free(module);
}

static void add_module(struct symbols *symbols, const char *text)
{
    struct debug_module *module = g_new(struct debug_module, 1);
    *module = (struct debug_module){
        g_strdup(text),
        .address = (code_address)(symbols->modules->len + 1) << 32,
        .info = debug_info_read(text),
        .functions = g_array_new(FALSE, FALSE, sizeof(struct device_function)),
        .marks = g_array_new(FALSE, FALSE, sizeof(struct mark)),
        .slots = g_hash_table_new(NULL, NULL),
    };
    g_array_set_clear_func(module->functions, function_clear);
    g_ptr_array_add(symbols->modules, module);
    if (module->info)
        module_plan(symbols, module);
}

struct symbols *symbols_read(const char *program, const struct source *source, GError **error)
{
    g_autofree char *contents = NULL;
    size_t bytes;
    if (!g_file_get_contents(program, &contents, &bytes, error))
        return NULL;
    struct symbols *symbols = g_new(struct symbols, 1);
    *symbols = (struct symbols){source,
                                g_ptr_array_new_with_free_func(module_free),
                                g_array_new(FALSE, FALSE, sizeof(struct statement)),
                                g_ptr_array_new(),
                                .types = types_new(),
                                .expansions =
                                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (const char *at = contents;
         (at = memmem(at, bytes - (size_t)(at - contents), MODULE_START, strlen(MODULE_START)));
         at += strlen(at))
        if (!symbols_find_module(symbols, at))
            add_module(symbols, at);
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    types_clear(&symbols->types);
    g_free(symbols->directives);
    g_hash_table_unref(symbols->expansions);
    g_ptr_array_unref(symbols->files);
    g_array_unref(symbols->statements);
    g_ptr_array_unref(symbols->modules);
    g_free(symbols);
}

const struct debug_module *symbols_find_module(const struct symbols *symbols, const char *text)
{
    for (unsigned i = 0; i < symbols->modules->len; i++) {
        const struct debug_module *module = symbols->modules->pdata[i];
        if (g_str_equal(module->text, text))
            return module;
    }
    return NULL;
}

uint32_t symbols_line_key(struct symbols *symbols, const struct source_file *file, unsigned line)
{
    unsigned index = symbols->files->len;
    if (!g_ptr_array_find(symbols->files, file, &index))
        g_ptr_array_add(symbols->files, (void *)file);
    return index << BITS_OF_LINE | line;
}

const struct source_file *symbols_find_file(const struct symbols *symbols, const char *name,
                                            GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new(), fitting = g_ptr_array_new();
    g_autofree char *wanted = realpath(name, NULL), *ending = g_strconcat("/", name, NULL);
    for (unsigned i = 0; i < symbols->source->files->len; i++) {
        const struct source_file *file = symbols->source->files->pdata[i];
        g_autofree char *real = realpath(file->path, NULL);
        if (g_str_equal(file->path, name) || (real && g_strcmp0(real, wanted) == 0))
            return file;
        if (real && g_str_has_suffix(real, ending))
            g_ptr_array_add(fitting, (void *)file);
        g_ptr_array_add(paths, file->path);
    }
    if (fitting->len == 1)
        return fitting->pdata[0];
    if (fitting->len > 1) {
        const struct source_file *one = fitting->pdata[0], *other = fitting->pdata[1];
        fail(error, EXIT_USAGE, "%s could be %s or %s.", name, one->path, other->path);
        return NULL;
    }
    g_autofree char *advice = text_suggest(name, paths);
    fail(error, EXIT_USAGE, "%s is no file of this program's device code. %s", name, advice);
    return NULL;
}

// Keeps one statement for each copy of a function.
static void add_place(GArray *places, const struct statement *statement, bool prefers_loop)
{
    for (unsigned i = 0; i < places->len; i++) {
        struct statement *known = &g_array_index(places, struct statement, i);
        if (known->function.addr != statement->function.addr)
            continue;
        if (prefers_loop && statement->begins_loop && !known->begins_loop)
            *known = *statement;
        return;
    }
    g_array_append_val(places, *statement);
}

// The first line from `line` on that has code in a function which begins no later; or 0.
static unsigned line_with_code(const struct symbols *symbols, const struct source_file *file,
                               unsigned line)
{
    unsigned found = 0;
    for (unsigned i = 0; i < symbols->statements->len; i++) {
        struct statement *one = &g_array_index(symbols->statements, struct statement, i);
        if (one->file == file && one->line >= line && (!found || one->line < found) &&
            (one->line == line || die_number(&one->function, DW_AT_decl_line, UINT_MAX) <= line))
            found = one->line;
    }
    return found;
}

GArray *symbols_at_line(const struct symbols *symbols, const struct source_file *file,
                        unsigned line, GError **error)
{
    if (line < 1 || line > file->line_count) {
        fail(error, EXIT_USAGE, "%s has the lines 1 to %u.", file->path, file->line_count);
        return NULL;
    }
    unsigned chosen = line_with_code(symbols, file, line);
    if (!chosen) {
        fail(error, EXIT_USAGE,
             "line %u of %s is not in device code that a kernel uses. For host code, see 'help "
             "host'.",
             line, file->path);
        return NULL;
    }
    // As in gdb, a `for` stops once, before its first part. A `while` has only its condition.
    bool prefers_loop = !text_matches("\\bfor\\b", file->lines[chosen - 1]);
    GArray *places = g_array_new(FALSE, FALSE, sizeof(struct statement));
    for (unsigned i = 0; i < symbols->statements->len; i++) {
        const struct statement *one = &g_array_index(symbols->statements, struct statement, i);
        if (one->file == file && one->line == chosen)
            add_place(places, one, prefers_loop);
    }
    return places;
}

static char *without_spaces(const char *text)
{
    GString *tight = g_string_new(text);
    g_string_replace(tight, " ", "", 0);
    return g_string_free(tight, FALSE);
}

GArray *symbols_at_function(const struct symbols *symbols, const char *name, GError **error)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(struct statement));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *tight = without_spaces(name), *escaped = g_regex_escape_string(tight, -1);
    g_autofree char *pattern = g_strconcat("^([^<]*::)?", escaped, "(<.*>)?$", NULL);
    void *latest = NULL;
    for (unsigned i = 0; i < symbols->statements->len; i++) {
        struct statement *one = &g_array_index(symbols->statements, struct statement, i);
        if (one->function.addr == latest)
            continue;
        latest = one->function.addr;
        g_autofree char *known = function_name(&one->function);
        g_autofree char *candidate = without_spaces(known);
        if (text_matches(pattern, candidate))
            add_place(places, one, false);
        if (!g_ptr_array_find_with_equal_func(names, known, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&known));
    }
    if (places->len > 0)
        return g_steal_pointer(&places);
    g_autofree char *advice =
        g_str_equal(name, "main")
            ? g_strdup("'start' stops in the first kernel. For host code, see 'help host'.")
        : names->len ? text_suggest(name, names)
                     : g_strdup("");
    fail(error, EXIT_USAGE, "there is no kernel or device function '%s'. %s", name, advice);
    return NULL;
}
