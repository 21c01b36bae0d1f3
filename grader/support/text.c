// Cleaning, quoting and suggesting text.
#include "grader/support/text.h"

#include <inttypes.h>
#include <string.h>

char *text_printable(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    GString *clean = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\t' || character == '\n' || !g_unichar_iscntrl(character))
            g_string_append_unichar(clean, character);
        else if (character != '\r')
            g_string_append(clean, "\uFFFD");
    }
    return g_string_free(clean, FALSE);
}

// How many letters must be added, dropped or changed to turn one word into the other.
static size_t edit_distance(const char *from, const char *to)
{
    size_t length = strlen(to);
    size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t changed = diagonal + (g_ascii_tolower(*from) != g_ascii_tolower(to[j - 1]));
            size_t added_or_dropped = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(changed, added_or_dropped);
        }
    }
    size_t distance = row[length];
    g_free(row);
    return distance;
}

char *text_suggest(const char *typed, const GPtrArray *choices)
{
    const char *best = NULL;
    size_t best_distance = 3;
    for (unsigned i = 0; i < choices->len; i++) {
        const char *choice = choices->pdata[i];
        size_t distance = edit_distance(typed, choice);
        if (strlen(typed) >= 3 && strstr(choice, typed))
            distance = MIN(distance, 2);
        if (distance < best_distance && distance < strlen(typed)) {
            best = choice;
            best_distance = distance;
        }
    }
    if (best)
        return g_strdup_printf("Did you mean '%s'?", best);

    GString *list = g_string_new("Choose from");
    for (unsigned i = 0; i < choices->len; i++)
        g_string_append_printf(list, "%s %s", i ? "," : "", (const char *)choices->pdata[i]);
    return g_string_free(g_string_append_c(list, '.'), FALSE);
}

char *text_suggest_from(const char *typed, const char *const *choices)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (; *choices; choices++)
        g_ptr_array_add(list, (char *)*choices);
    return text_suggest(typed, list);
}

char *text_shell_word(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./:=@";
    return *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}

char *text_count(uint64_t count)
{
    GString *digits = g_string_new(NULL);
    g_string_printf(digits, "%" PRIu64, count);
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    return g_string_free(digits, FALSE);
}

char *text_capture(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

bool text_matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, TEXT_BYTES, 0);
}

int text_compare(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}
