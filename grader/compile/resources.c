#include "grader/compile/resources.h"

#include <stdlib.h>
#include <string.h>

#include "grader/compile/cards.h"
#include "grader/protocol/resources.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

enum {
    // The largest block allows 64 registers. PTX has a new one for each value, and a kernel keeps
    // well under half of those at once.
    LIGHT_WORDS = 150,
    MAX_ENTRIES_BYTES = 100000, // Linux takes no word of more than 128 KiB
};

// Libraries give their kernels __launch_bounds__, and have hundreds of them.
#define LIBRARY_SYMBOL "^_ZN+K?(3cub|6thrust|4cuda)"
#define QUERY_SYMBOL "^cuda(FuncGetAttributes|Occupancy)"
#define TIMER_SYMBOL "^cudaEventElapsedTime"

struct census {
    GPtrArray *kernels; // the symbols of the user's own
    GArray *words;      // for each: its registers, and the bytes of its local arrays
    size_t helper_words;
    bool has_helper, has_library_kernel;
};

static void census_clear(struct census *census)
{
    g_ptr_array_unref(census->kernels);
    g_array_unref(census->words);
}

static struct census take_census(const char *ptx)
{
    struct census census = {g_ptr_array_new_with_free_func(g_free),
                            .words = g_array_new(FALSE, TRUE, sizeof(size_t))};
    g_autoptr(GRegex) library = g_regex_new(LIBRARY_SYMBOL, TEXT_BYTES, 0, NULL);
    g_autoptr(GRegex) declaration = g_regex_new(
        "^[ \t]*\\.(?:(?:visible \\.|weak \\.)?(entry|func)\\s+(?:\\([^)]*\\)\\s*)?([\\w$]+)|"
        "reg\\s+\\.[a-z](\\d+)\\s+%\\w+<(\\d+)>|local\\s[^[\n]*\\[(\\d+)\\])",
        TEXT_BYTES | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
    size_t ignored = 0, *words = &ignored;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(declaration, ptx, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        if (!*parts[1]) {
            *words += *parts[3] ? strtoul(parts[3], NULL, 10) * strtoul(parts[4], NULL, 10) / 32
                                : strtoul(parts[5], NULL, 10);
        } else if (g_regex_match(library, parts[2], 0, NULL)) {
            census.has_library_kernel |= g_str_equal(parts[1], "entry");
            words = &ignored;
        } else if (g_str_equal(parts[1], "func")) {
            census.has_helper = true;
            words = &census.helper_words;
        } else {
            g_ptr_array_add(census.kernels, g_strdup(parts[2]));
            g_array_set_size(census.words, census.kernels->len);
            words = &g_array_index(census.words, size_t, census.kernels->len - 1);
        }
    }
    return census;
}

static bool find_queries(const struct builder *builder, const char *object, const char *pattern,
                         bool *asks, GError **error)
{
    g_auto(GStrv) symbols =
        builder_undefined_symbols(builder, (const char *[]){object, NULL}, error);
    *asks = symbols && symbols_match(symbols, pattern);
    return symbols != NULL;
}

// With commas between them.
static char *list_kernels(const struct census *census, bool takes_all)
{
    GString *list = g_string_new(NULL);
    for (unsigned i = 0; i < census->kernels->len && list->len < MAX_ENTRIES_BYTES; i++)
        if (takes_all ||
            g_array_index(census->words, size_t, i) + census->helper_words > LIGHT_WORDS)
            g_string_append_printf(list, "%s%s", list->len ? "," : "",
                                   (char *)census->kernels->pdata[i]);
    return g_string_free(list, FALSE);
}

bool resources_may_matter(const struct builder *builder, const char *object, bool *may_matter,
                          GError **error)
{
    g_autofree char *ptx = read_ptx(object);
    struct census census = take_census(ptx);
    bool asks = false;
    bool has_run =
        !census.kernels->len || find_queries(builder, object, QUERY_SYMBOL, &asks, error);
    // Thrust and CUB ask about their own kernels, and would take seconds to compile again.
    g_autofree char *kernels = list_kernels(&census, asks && !census.has_library_kernel);
    *may_matter = *kernels;
    census_clear(&census);
    return has_run;
}

static void add_users_options(const struct nvcc_line *line, GStrvBuilder *words)
{
    const struct nvcc_argument *most = nvcc_line_find(line, "maxrregcount"),
                               *relocatable = nvcc_line_find(line, "rdc");
    if (most)
        g_strv_builder_add_many(words, "-maxrregcount", most->value, NULL);
    if (relocatable && g_str_equal(relocatable->value, "true"))
        g_strv_builder_add(words, "--compile-only");
    if (nvcc_line_find(line, "G"))
        g_strv_builder_add_many(words, "-g", "--dont-merge-basicblocks", "--return-at-end", NULL);
    for (unsigned i = 0; i < line->arguments->len; i++) {
        const struct nvcc_argument *option = line->arguments->pdata[i];
        g_auto(GStrv) passed =
            g_strsplit_set(g_strcmp0(option->name, "Xptxas") == 0 ? option->value : "", ", \"", -1);
        for (char **word = passed; *word; word++)
            if (**word)
                g_strv_builder_add(words, *word);
    }
}

// The PTX may be for an earlier card than the user's.
static bool assemble(struct builder *builder, const char *ptx, const char *kernels,
                     const struct nvcc_line *line, GError **error)
{
    g_autofree char *ptxas = toolkit_find_program(builder->toolkit, "ptxas");
    g_autofree char *path = g_build_filename(builder->build->folder, "resources.ptx", NULL);
    g_autofree char *card = g_strdup_printf(
        ".target sm_%u",
        MAX(MAX(builder->card.capability, builder->card.estimated_for), ptx_capability(ptx)));
    g_autofree char *own = g_strdup_printf(".target sm_%u", ptx_capability(ptx));
    g_autoptr(GString) text = g_string_new(ptx);
    g_string_replace(text, own, card, 1);
    g_autofree char *output = g_strconcat(path, ".cubin", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, ptxas ? ptxas : "ptxas", "-v", "-arch", strchr(card, ' ') + 1,
                            "--entry", kernels, "-o", output, path, NULL);
    if (line)
        add_users_options(line, words);
    return !ptxas || (file_write(path, text->str, text->len, error) &&
                      builder_run_list(builder, words, error));
}

// How deep a recursion goes depends on the optimiser, so frames hold for that very PTX only.
static char *table_of(const char *log, bool with_helpers)
{
    GString *table = g_string_new(NULL);
    g_autoptr(GRegex) properties =
        g_regex_new("Function properties for (\\S+)\n.*?(\\d+) bytes stack frame, "
                    "(\\d+) bytes spill stores, (\\d+) bytes spill loads.*\n"
                    "(?:.*: Used (\\d+) registers)?",
                    TEXT_BYTES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(properties, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        if (parts[5] || with_helpers)
            g_string_append_printf(table, "%s %s %s %s %s\n", parts[1], parts[5] ? parts[5] : "0",
                                   parts[2], parts[3], parts[4]);
    }
    return g_string_free(table, FALSE);
}

static bool add_section(struct builder *builder, const char *object, const char *table,
                        GError **error)
{
    g_autofree char *path = g_build_filename(builder->build->folder, "resources.txt", NULL);
    g_autofree char *contents = g_strconcat(RESOURCES_SECTION "=", path, NULL);
    const char *words[] = {"objcopy",
                           "--add-section",
                           contents,
                           "--set-section-flags",
                           (RESOURCES_SECTION "=alloc,load,readonly,data"),
                           "--",
                           object,
                           NULL};
    return file_write(path, table, strlen(table), error) && builder_run(builder, words, error);
}

bool resources_add(const struct builder *builder, const char *object, const char *other_ptx,
                   const struct nvcc_line *line, GError **error)
{
    g_autofree char *ptx = read_ptx(other_ptx ? other_ptx : object);
    struct census census = take_census(ptx);
    struct card_choice card = line ? line->card : builder->card;
    // A helper may call itself.
    bool takes_all = census.has_helper || other_ptx || card.estimated_for;
    bool has_run = takes_all || !census.kernels->len ||
                   find_queries(builder, object, QUERY_SYMBOL "|" TIMER_SYMBOL, &takes_all, error);
    g_autofree char *kernels = list_kernels(&census, takes_all);
    census_clear(&census);
    if (!has_run || !*kernels)
        return has_run;

    struct build own = {.folder = builder->build->folder};
    struct builder tools = {&own, builder->toolkit, builder->supervision,
                            .working_folder = builder->working_folder, .card = card};
    has_run = assemble(&tools, ptx, kernels, line, error);
    g_autofree char *table = table_of(tools.has_succeeded ? own.log : "", !other_ptx);
    has_run = has_run && (!*table || add_section(&tools, object, table, error));
    g_free(own.log);
    return has_run;
}
