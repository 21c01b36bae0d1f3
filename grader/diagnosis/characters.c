#include "grader/diagnosis/characters.h"

#include <string.h>

#include "grader/diagnosis/statements.h"
#include "grader/support/text.h"

enum { MAX_OTHER_LINES = 8 };

struct character {
    const char *name;
    const char *plain; // what was meant; empty for what cannot be seen
};

// Letters that are the same in print, each above its Latin twin.
static const char FOREIGN_LETTERS[] = "аеорсухіјѕАВЕКМНОРСТХοΑΒΕΖΗΙΚΜΝΟΡΤΧ";
static const char LATIN_LETTERS[] = "aeopcyxijsABEKMHOPCTXoABEZHIKMNOPTX";

// Its `name` is NULL for a character that is no trap, such as the π that a name may hold.
static struct character describe(gunichar code)
{
    static const struct {
        gunichar first, last;
        struct character character;
    } known[] = {
        {0x00A0, 0x00A0, {"a no-break space", " "}},
        {0x202F, 0x202F, {"a narrow no-break space", " "}},
        {0x3000, 0x3000, {"an ideographic space", " "}},
        {0x00AD, 0x00AD, {"a soft hyphen", ""}},
        {0x200B, 0x200B, {"a zero-width space", ""}},
        {0x200C, 0x200C, {"a zero-width non-joiner", ""}},
        {0x200D, 0x200D, {"a zero-width joiner", ""}},
        {0xFEFF, 0xFEFF, {"a byte order mark, or zero-width no-break space", ""}},
        {0x2028, 0x2029, {"a line separator", " "}},
        {0x2018, 0x201B, {"a curly quote", "'"}},
        {0x201C, 0x201F, {"a curly quote", "\""}},
        {0x00B4, 0x00B4, {"an acute accent", "'"}},
        {0x2032, 0x2032, {"a prime", "'"}},
        {0x2033, 0x2033, {"a double prime", "\""}},
        {0x2010, 0x2012, {"a typographic hyphen", "-"}},
        {0x2013, 0x2013, {"an en dash", "-"}},
        {0x2014, 0x2015, {"an em dash", "--"}},
        {0x2212, 0x2212, {"a typographic minus sign", "-"}},
        {0x00D7, 0x00D7, {"a multiplication sign", "*"}},
        {0x2217, 0x2217, {"a typographic asterisk", "*"}},
        {0x2215, 0x2215, {"a division slash", "/"}},
        {0x2223, 0x2223, {"a typographic bar", "|"}},
        {0x02C6, 0x02C6, {"a circumflex accent", "^"}},
        {0x02DC, 0x02DC, {"a small tilde", "~"}},
        {0x223C, 0x223C, {"a typographic tilde", "~"}},
        {0x2260, 0x2260, {"a not-equal sign", "!="}},
        {0x2264, 0x2264, {"a less-or-equal sign", "<="}},
        {0x2265, 0x2265, {"a greater-or-equal sign", ">="}},
        {0x2192, 0x2192, {"an arrow", "->"}},
        {0x00AB, 0x00AB, {"an angle quote", "<<"}},
        {0x00BB, 0x00BB, {"an angle quote", ">>"}},
        {0x2026, 0x2026, {"an ellipsis", "..."}},
        {0x037E, 0x037E, {"a Greek question mark", ";"}},
        {0xFB00, 0xFB04, {"a ligature", NULL}},
        {0xFF01, 0xFF5E, {"a full-width character", NULL}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (code >= known[i].first && code <= known[i].last)
            return known[i].character;
    if (g_unichar_type(code) == G_UNICODE_SPACE_SEPARATOR && code != ' ')
        return (struct character){"a typographic space", " "};
    if (g_unichar_type(code) == G_UNICODE_FORMAT ||
        (g_unichar_iscntrl(code) && !g_unichar_isspace(code) && code != '\v'))
        return (struct character){"an invisible character", ""};
    if (g_utf8_strchr(FOREIGN_LETTERS, -1, code))
        return (struct character){code < 0x400 ? "a Greek letter" : "a Cyrillic letter", NULL};
    return (struct character){0};
}

// A byte that is no UTF-8 is taken as Windows would have saved it.
static gunichar read_character(const char **at)
{
    gunichar code = g_utf8_get_char_validated(*at, -1);
    if (code <= 0x10FFFF) {
        *at = g_utf8_next_char(*at);
        return code;
    }
    g_autofree char *converted = g_convert((*at)++, 1, "UTF-8", "WINDOWS-1252", NULL, NULL, NULL);
    return converted ? g_utf8_get_char(converted) : 0xFFFD;
}

static void append_plain(GString *text, gunichar code)
{
    char bytes[8] = "";
    g_unichar_to_utf8(code, bytes);
    const char *twin = g_utf8_strchr(FOREIGN_LETTERS, -1, code);
    g_autofree char *normal = g_utf8_normalize(bytes, -1, G_NORMALIZE_NFKC);
    if (twin)
        g_string_append_c(text, LATIN_LETTERS[g_utf8_pointer_to_offset(FOREIGN_LETTERS, twin)]);
    else
        g_string_append(text, describe(code).plain ? describe(code).plain : normal);
}

// A name may rightly be Greek or Russian, so letters count only if `with_letters` says so.
static const char *find_trap(const char *start, const char *end, bool with_letters)
{
    for (const char *at = start; at < end && *at;) {
        const char *here = at;
        gunichar code = read_character(&at);
        if (describe(code).name && (with_letters || !g_utf8_strchr(FOREIGN_LETTERS, -1, code)))
            return here;
    }
    return NULL;
}

static char *plain_text(const char *text)
{
    GString *plain = g_string_new(NULL);
    while (*text)
        append_plain(plain, read_character(&text));
    return g_string_free(plain, FALSE);
}

static gboolean append_unescaped(const GMatchInfo *match, GString *result, void *unused)
{
    (void)unused;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    g_string_append_unichar(result, (gunichar)g_ascii_strtoull(digits, NULL, 16));
    return FALSE;
}

// What an unknown name looks like. The compiler writes \u0441ount for one with a Cyrillic c.
static char *unknown_name(const char *message)
{
    g_autofree char *name = text_capture("(?|identifier \"(.+?)\" is undefined|no member \"(.+?)\"|"
                                         "(?:'|‘)(.+?)(?:'|’) was not declared)",
                                         message);
    g_autoptr(GRegex) escape = g_regex_new("\\\\(?:u|U0000)([[:xdigit:]]{4})", TEXT_BYTES, 0, NULL);
    g_autofree char *unescaped =
        name ? g_regex_replace_eval(escape, name, -1, 0, 0, append_unescaped, NULL, NULL) : NULL;
    return unescaped ? plain_text(unescaped) : NULL;
}

// In a name that looks like `name`. A name that is all Greek or Russian is meant to be so, unless
// the file also spells it in Latin letters.
static const char *find_twin(const struct source_file *file, const char *name)
{
    g_autoptr(GRegex) word =
        g_regex_new("\\w*+[\\x80-\\xff][\\w\\x80-\\xff]*+", TEXT_BYTES, 0, NULL);
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *latin =
        g_strdup_printf("(?<![\\w\\x80-\\xff])%s(?![\\w\\x80-\\xff])", escaped);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(word, file->code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_autofree char *found = g_match_info_fetch(match, 0), *plain = plain_text(found);
        if (g_str_equal(plain, name))
            return find_trap(file->code + start, file->code + end,
                             strpbrk(found, G_CSET_a_2_z G_CSET_A_2_Z) ||
                                 g_regex_match_simple(latin, file->code, TEXT_BYTES, 0));
    }
    return NULL;
}

static const char *find_in_line(const struct source_file *file, unsigned line)
{
    const char *start = statements_of_line(file, line).start, *end = strchrnul(start, '\n');
    if (!g_str_has_prefix(start, "#include"))
        return find_trap(start, end, false);
    // The code has a header's name blanked out, like any string.
    const char *text = file->text + (start - file->code);
    const char *trap = find_trap(text, text + strcspn(text, "/\r\n"), false);
    return trap ? file->code + (trap - file->text) : NULL;
}

// In the definition of a macro that the line uses.
static const char *find_in_macro(const struct source_file *file, const char *line)
{
    for (const char *at = file->code; (at = strstr(at, "#define")); at++) {
        g_autofree char *definition = g_strndup(at, strcspn(at, "\n"));
        const char *trap = find_trap(at, at + strlen(definition), false);
        g_autofree char *name = trap ? text_capture("define\\s+(\\w+)", definition) : NULL;
        g_autofree char *use = g_strconcat("\\b", name, "\\b", NULL);
        if (name && g_regex_match_simple(use, line, TEXT_BYTES, 0))
            return trap;
    }
    return NULL;
}

static void append_other_lines(GString *hint, const struct source_file *file, const char *trap)
{
    const char *start = trap, *end = strchr(trap, '\0');
    read_character(&start);
    if (find_trap(start, strchrnul(trap, '\n'), false))
        g_string_append(hint, " This line has more such characters.");
    unsigned count = 0;
    while ((trap = find_trap(strchrnul(trap, '\n'), end, false)) && count++ < MAX_OTHER_LINES)
        g_string_append_printf(hint, "%s%u", count == 1 ? " There are others in line " : ", ",
                               line_of_code(file, trap));
    if (count)
        g_string_append(hint, trap ? " and further on." : ".");
}

static struct finding *word_finding(const struct source_file *file, const char *trap)
{
    const char *at = file->text + (trap - file->code), *start = trap;
    gunichar code = read_character(&at);
    unsigned line = line_of_code(file, trap), column = 1;
    while (start > file->code && start[-1] != '\n')
        start--;
    for (at = file->text + (start - file->code); at < file->text + (trap - file->code); column++)
        read_character(&at);

    g_autoptr(GString) plain = g_string_new(NULL);
    append_plain(plain, code);
    g_autofree char *meant = g_str_equal(plain->str, " ") ? g_strdup("an ordinary space")
                                                          : g_strconcat("`", plain->str, "`", NULL);
    struct finding *finding = finding_new(
        FINDING_COMPILE_ERROR, "line %u has %s (U+%04X) at column %u, which %s%s", line,
        describe(code).name, code, column,
        plain->len ? "the compiler does not take for " : "cannot be seen", plain->len ? meant : "");
    g_autofree char *note = g_strdup_printf("it is character %u of this line", column);
    finding_locate(finding, file, line, note);
    g_array_index(finding->locations, struct location, 0).column = column;
    GString *hint = g_string_new("such a character comes with text that is pasted from a slide, a "
                                 "PDF or a web page. ");
    if (plain->len)
        g_string_append_printf(hint, "Delete it, and type %s.", meant);
    else
        g_string_append(hint, "Delete the word that it is in, and type that afresh.");
    append_other_lines(hint, file, trap);
    finding->hint = g_string_free(hint, FALSE);
    return finding;
}

struct finding *characters_explain(const struct finding *error, const struct source *source)
{
    if (error->locations->len == 0)
        return NULL;
    const struct location *location = finding_location(error, 0);
    const struct source_file *file = location->file;
    const char *in_macro = find_in_macro(file, file->lines[location->line - 1]);
    const char *in_line = find_in_line(file, location->line), *trap = in_line ? in_line : in_macro;
    g_autofree char *name = unknown_name(error->message);
    if (!trap && name)
        trap = find_twin(file, name);
    for (unsigned i = 0; !trap && name && i < source->files->len; i++)
        trap = find_twin(file = source->files->pdata[i], name);
    if (!trap)
        return NULL;
    struct finding *finding = word_finding(file, trap);
    g_autofree char *note = g_strconcat("the compiler says: ", error->message, NULL);
    finding_locate(finding, location->file, location->line, note);
    return finding;
}
