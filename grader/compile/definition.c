// A definition is a name, a bracketed list and an opening brace, in code without comments.
#include "grader/compile/definition.h"

#include <string.h>

#include "grader/support/text.h"

enum { NAME = 1, PARAMETERS };
enum { MAX_NAMESAKES = 20 };

static GRegex *definition_regex(const char *name_pattern)
{
    g_autofree char *pattern =
        g_strdup_printf("\\b(%s)\\s*\\(([^(){};]*+)\\)\\s*(?:noexcept\\s*)?\\{", name_pattern);
    return g_regex_new(pattern, TEXT_BYTES, 0, NULL);
}

static char *on_one_line(const char *start, const char *end)
{
    g_autofree char *text = g_strstrip(g_strndup(start, (size_t)(end - start)));
    g_auto(GStrv) words = g_regex_split_simple("\\s+", text, TEXT_BYTES, 0);
    g_autofree char *joined = g_strjoinv(" ", words);
    return text_printable(joined);
}

// Just after the declaration, block or preprocessor line that comes before `name`.
static const char *declaration_start(const char *code, const char *name)
{
    const char *start = name;
    while (start > code && !strchr(";{}#", start[-1]))
        start--;
    if (start > code && start[-1] == '#')
        start = MIN(start + strcspn(start, "\n"), name);
    return start;
}

static char **parameter_names(const char *list)
{
    char **names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *declaration = g_strdelimit(*name, "\n", ' ');
        *name =
            text_capture("[\\w*&>][\\s*&]+(?!(?:int|char|const|float|long|size_t|__restrict_*)\\b)"
                         "(\\w+)\\s*(?:\\[\\w*\\]\\s*)?(?:=.*)?$",
                         declaration);
        if (!*name)
            *name = g_strdup("");
    }
    return names;
}

static struct definition describe(const struct source_file *file, const GMatchInfo *match)
{
    int name_offset, list_end;
    g_match_info_fetch_pos(match, NAME, &name_offset, NULL);
    g_match_info_fetch_pos(match, PARAMETERS, NULL, &list_end);
    const char *name = file->code + name_offset, *start = declaration_start(file->code, name);
    g_autofree char *list = g_match_info_fetch(match, PARAMETERS);

    struct definition definition = {
        .file = file,
        .line = 1,
        .signature = on_one_line(start, file->code + list_end + 1),
        .before_name = on_one_line(start, name),
        .parameters = parameter_names(list),
    };
    for (const char *at = file->code; at < name; at++)
        definition.line += *at == '\n';
    return definition;
}

struct definition definition_find(const struct source *source, const char *function)
{
    g_autoptr(GRegex) regex = definition_regex(function);
    struct definition found = {0};
    unsigned count = 0;
    // Backwards, because the last one wins: a helper comes before the function that calls it.
    for (unsigned i = source->files->len; i-- > 0;) {
        const struct source_file *file = source->files->pdata[i];
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(regex, file->code, 0, &match);
             g_match_info_matches(match) && count < MAX_NAMESAKES; g_match_info_next(match, NULL)) {
            definition_clear(&found);
            found = describe(file, match);
            found.has_namesakes = count++ > 0;
        }
    }
    return found;
}

void definition_clear(struct definition *definition)
{
    g_free(definition->signature);
    g_free(definition->before_name);
    g_strfreev(definition->parameters);
    *definition = (struct definition){0};
}

GPtrArray *definition_list(const struct source *source)
{
    g_autoptr(GRegex) regex = definition_regex("(?!(?:if|while|switch|catch)\\b)[A-Za-z_]\\w*+");
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < source->files->len; i++) {
        const struct source_file *file = source->files->pdata[i];
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(regex, file->code, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL))
            g_ptr_array_add(names, g_match_info_fetch(match, NAME));
    }
    return names;
}
