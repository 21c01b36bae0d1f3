#include "grader/classroom/handout_page.h"

#include <string.h>

#include "grader/support/text.h"

// Left in the place of a dead link whose words mean nothing without it, until its sentence goes.
#define GAP "\x01"

// Code, which stays as it is; or a link, with the words that lead up to it.
static const char link_pattern[] =
    "^ *```(?s:.*?)^ *```|`[^`\\n]*`|"
    "(?<lead>[:;,]\\s+see\\s+|Next:\\s+)?(?<picture>!)?\\[(?<words>[^][]*)\\]"
    "\\((?<target>[^)\\s]+)(?:\\s+\"[^\"]*\")?\\)";

// A block of code, a table's row, or a paragraph or list item.
static const char block_pattern[] =
    "(?<code>^ *```(?s:.*?)^ *```.*\\n*)|(?<row>^\\|.*\\n?)|"
    "^(?<marker> *(?:(?:\\d+\\.|[-*]) +)?)(?<prose>[^#\\s].*(?:\\n(?! *(?:\\d+\\. |[-*] "
    "|```|\\||#|$)).*)*)"
    "(?<end>\\n*)";

static const char sentence_pattern[] = "(?s)((?:`[^`]*`|.)+?(?:\\.\\**(?=\\s)|\\z))(\\s*)";

static const char absent_parts[] =
    "(?<![\\w/.-])(\\.\\./)*(reference|student/mistakes|tests|benchmarks|\\.ci)/|cs344 test\\b";

static char *replace_each(const char *pattern, const char *text, GRegexEvalCallback replace,
                          const struct handout_page *page)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    char *result = g_regex_replace_eval(regex, text, -1, 0, 0, replace, (void *)page, NULL);
    return result ? result : g_strdup(text);
}

// "" if the group took no part in the match.
static char *group(const GMatchInfo *match, const char *name)
{
    char *text = g_match_info_fetch_named(match, name);
    return text ? text : g_strdup("");
}

static bool is_dead(const struct handout_page *page, const char *target)
{
    if (!*target || *target == '#' || strchr(target, ':'))
        return false;
    g_autofree char *escaped = g_strndup(target, strcspn(target, "#?"));
    g_autofree char *file = g_uri_unescape_string(escaped, NULL);
    g_autofree char *own = g_build_filename("/", page->path, "..", NULL);
    g_autofree char *path = g_canonicalize_filename(file ? file : escaped, own);
    return !g_hash_table_contains(page->paths, path);
}

static bool cites_absent_part(const struct handout_page *page, const char *text)
{
    return page->is_ours && text_matches(absent_parts, text);
}

static gboolean fit_link(const GMatchInfo *match, GString *result, void *page)
{
    g_autofree char *whole = g_match_info_fetch(match, 0), *lead = group(match, "lead"),
                    *picture = group(match, "picture"), *words = group(match, "words"),
                    *target = group(match, "target");
    bool has_words = !*lead && !*picture;
    bool is_the_point =
        text_matches("^\\S*(/\\S*|\\.md`?)$", words) || cites_absent_part(page, target);
    if (!is_dead(page, target))
        g_string_append(result, whole);
    else if (g_str_has_prefix(lead, "Next") || (has_words && is_the_point))
        g_string_append(result, GAP);
    else if (has_words)
        g_string_append(result, words);
    return FALSE;
}

static bool must_go(const struct handout_page *page, const char *text)
{
    return strstr(text, GAP) || cites_absent_part(page, text) ||
           (page->lacks_hints && strstr(text, "cs344 hint"));
}

static gboolean fit_sentence(const GMatchInfo *match, GString *result, void *page)
{
    g_autofree char *sentence = g_match_info_fetch(match, 0), *space = g_match_info_fetch(match, 2);
    if (!must_go(page, sentence)) {
        g_string_append(result, sentence);
    } else if (result->len > 0 && result->str[result->len - 1] == ' ' && strchr(space, '\n') &&
               !text_matches("\\n +\\z", result->str)) {
        // What follows keeps its own line.
        g_string_truncate(result, result->len - 1);
        g_string_append(result, space);
    }
    return FALSE;
}

// The sentence that ends with a colon goes with the code that it announces.
static void drop_announcement(GString *result)
{
    g_autofree char *kept =
        text_capture("(?s)\\A(.*(?:\\.(?=\\s)|\\n(?=\\n)))(?:(?!\\n\\n).)*:\\s*\\z", result->str);
    if (!kept)
        return;
    g_string_assign(result, g_strchomp(kept));
    g_string_append(result, "\n\n");
}

static gboolean fit_block(const GMatchInfo *match, GString *result, void *page)
{
    g_autofree char *whole = g_match_info_fetch(match, 0), *code = group(match, "code"),
                    *marker = group(match, "marker"), *prose = group(match, "prose"),
                    *end = group(match, "end");
    if (!must_go(page, whole)) {
        g_string_append(result, whole);
    } else if (*code) {
        drop_announcement(result);
    } else if (*prose) {
        g_autofree char *rest = replace_each(sentence_pattern, prose, fit_sentence, page);
        if (*g_strchomp(rest))
            g_string_append_printf(result, "%s%s%s", marker, rest, end);
        else if (strlen(end) > 1 && !g_str_has_suffix(result->str, "\n\n"))
            g_string_append_c(result, '\n');
    }
    return FALSE;
}

char *handout_page_fit(const struct handout_page *page, const char *text)
{
    g_autofree char *unlinked = replace_each(link_pattern, text, fit_link, page);
    g_autofree char *fitted = replace_each(block_pattern, unlinked, fit_block, page);
    GString *result = g_string_new(fitted);
    g_string_replace(result, GAP, "", 0);
    return g_string_free(result, FALSE);
}
