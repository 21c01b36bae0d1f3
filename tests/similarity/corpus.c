#include "tests/similarity/corpus.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "grader/compile/tokens.h"
#include "grader/sets/registry.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

struct answer *answer_new(const char *name, const char *origin, char *text)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    close(g_file_open_tmp("answer-XXXXXX.cu", &path, &error));
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error);
    struct source *source = source_read(path, NULL, &error);
    g_unlink(path);
    g_assert_no_error(error);
    struct source_file *file = source->files->pdata[0];
    g_free(file->path);
    file->path = g_strdup("student_func.cu");

    struct answer *answer = g_new(struct answer, 1);
    *answer = (struct answer){g_strdup(name), g_strdup(origin ? origin : name), text, source};
    return answer;
}

static void answer_free(void *data)
{
    struct answer *answer = data;
    g_free(answer->name);
    g_free(answer->origin);
    g_free(answer->text);
    source_unref(answer->source);
    g_free(answer);
}

GPtrArray *answers_new(void)
{
    return g_ptr_array_new_with_free_func(answer_free);
}

static char *read_in_course(const char *name)
{
    g_autofree char *course = path_of_course();
    g_autofree char *path = g_build_filename(course, name, NULL);
    g_autoptr(GError) error = NULL;
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, &error);
    g_assert_no_error(error);
    return text;
}

struct answer *answer_of_file(const char *name, const char *path_in_course)
{
    return answer_new(name, path_in_course, read_in_course(path_in_course));
}

GPtrArray *answers_read(const char *part, const char *set)
{
    g_autofree char *name = g_strdup_printf("tests/similarity/%s/%s.txt", part, set);
    g_autofree char *text = read_in_course(name);
    g_auto(GStrv) pieces =
        g_regex_split_simple("^//// (\\S+)(?: from )?(\\S*)\n", text, G_REGEX_MULTILINE, 0);
    GPtrArray *answers = answers_new();
    for (char **piece = pieces + 1; *piece; piece += 3)
        g_ptr_array_add(answers, answer_new(piece[0], *piece[1] ? piece[1] : NULL,
                                            g_strconcat("#include \"cs344.h\"\n", piece[2], NULL)));
    return answers;
}

static bool is_renamed(const struct tokens *tokens, const struct token *token)
{
    if (token_is(token - 1, ".") && token_is(token, "x y z w"))
        return false;
    for (unsigned i = 0; i < tokens->variables->len; i++)
        if (tokens_are_alike(g_array_index(tokens->variables, struct variable, i).name, token))
            return true;
    return g_hash_table_contains(tokens->functions, token->text);
}

// The declaration that a function needs once it comes after its callers.
static void add_declaration(GString *text, const char *function)
{
    const char *body = strchr(function, '{');
    if (body)
        g_string_append_printf(text, "%.*s;\n", (int)(body - function), function);
}

struct answer *answer_disguise(const struct answer *answer, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *text = g_string_new("// All my own work.\n");
    g_auto(GStrv) lines = g_strsplit(answer->text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, "#include") || g_str_has_prefix(*line, "#define"))
            g_string_append_printf(text, "%s\n", *line);

    struct tokens tokens = tokens_read(source_main(answer->source));
    g_autoptr(GString) functions = g_string_new(NULL);
    g_autoptr(GString) item = g_string_new(NULL);
    for (unsigned i = 1, depth = 0; i + 1 < tokens.count; i++) {
        const struct token *token = &tokens.at[i];
        if (is_renamed(&tokens, token))
            g_string_append_printf(item, "n%x", g_str_hash(token->text) + seed);
        else
            g_string_append(item, token->text);
        g_string_append(item, g_rand_int_range(random, 0, 12) ? " " : "\n\t");
        if (token_is(token, ";") && g_rand_boolean(random))
            g_string_append_printf(item, "// step %u\n", g_rand_int(random));
        depth += token_is(token, "{") - token_is(token, "}");
        if (depth > 0 || !token_is(token, "; }"))
            continue;
        if (token_is(token, "}") && !token_is(token + 1, ";")) {
            add_declaration(text, item->str);
            g_string_prepend(functions, item->str);
        } else {
            g_string_append(text, item->str);
        }
        g_string_truncate(item, 0);
    }
    tokens_clear(&tokens);
    g_string_append(text, functions->str);
    g_autofree char *name = g_strdup_printf("%s-renamed%u", answer->name, seed);
    return answer_new(name, answer->origin, g_string_free(text, FALSE));
}

struct similarity_report answers_compare(const char *set, const GPtrArray *answers)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct similarity_entry));
    for (unsigned i = 0; i < answers->len; i++) {
        const struct answer *answer = answers->pdata[i];
        struct similarity_entry entry = {answer->name, answer->name, .source = answer->source};
        g_array_append_val(entries, entry);
    }
    return similarity_compare(set_find(set, NULL), entries);
}

GPtrArray *report_rows(const struct similarity_report *report)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GRegex) row =
        g_regex_new("<tr><td>([^<]*)</td><td [^<]*</td><td>([^<]*)</td>", TEXT_BYTES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(row, g_hash_table_lookup(report->pages, "index.html"), 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        char **names = g_new0(char *, 3);
        names[0] = g_match_info_fetch(match, 1);
        names[1] = g_match_info_fetch(match, 2);
        g_ptr_array_add(rows, names);
    }
    return rows;
}
