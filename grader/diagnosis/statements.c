#include "grader/diagnosis/statements.h"

#include <string.h>

#include "grader/support/text.h"

#define WORD_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

enum { MAX_NESTING = 200, MAX_STATEMENT_LINES = 12 };

struct walk {
    const char *place;
    GArray *controls;
    unsigned depth;
    struct control latest_if; // that has ended
};

// Directives of the preprocessor count as space.
static const char *skip_space(const char *at)
{
    for (;; at++) {
        at += strspn(at, " \t\n\f\v");
        if (*at != '#')
            return at;
        while (at[1] && (at[1] != '\n' || *at == '\\' || (*at == ' ' && at[-1] == '\\')))
            at++;
    }
}

const char *skip_brackets(const char *open)
{
    int depth = 0;
    do
        depth += (strchr("([{", *open) != NULL) - (strchr(")]}", *open) != NULL);
    while (*open && *++open && depth > 0);
    return open;
}

static bool is_word(const char *at, const char *word)
{
    return g_str_has_prefix(at, word) && strspn(at, WORD_LETTERS) == strlen(word);
}

static bool begins_control(const char *at)
{
    return is_word(at, "if") || is_word(at, "for") || is_word(at, "while") || is_word(at, "do");
}

static bool is_exit(const struct control *control)
{
    g_autofree char *body = span_text(control->body);
    return g_regex_match_simple("\\b(return|break|continue)\\b[^;]*;\\s*}?$", body, TEXT_BYTES, 0);
}

static const char *walk_statement(struct walk *walk, const char *at);

static const char *walk_block(struct walk *walk, const char *open)
{
    g_autoptr(GArray) exits = g_array_new(FALSE, FALSE, sizeof(struct control));
    const char *at = open + 1;
    while (*(at = skip_space(at)) && *at != '}') {
        bool is_if = is_word(at, "if");
        at = walk_statement(walk, at);
        if (is_if && at <= walk->place && walk->latest_if.body.start && is_exit(&walk->latest_if))
            g_array_prepend_val(exits, walk->latest_if);
    }
    for (unsigned i = 0; i < exits->len && open < walk->place && walk->place < at; i++) {
        g_array_index(exits, struct control, i).kind = CONTROL_EXIT;
        g_array_append_val(walk->controls, g_array_index(exits, struct control, i));
    }
    return *at ? at + 1 : at;
}

static const char *read_header(const char *keyword, struct span *header)
{
    const char *open = keyword + strcspn(keyword, "(;"), *end = skip_brackets(open);
    *header = (struct span){*open ? open + 1 : open, MAX(end - 1, *open ? open + 1 : open)};
    return end;
}

static const char *walk_control(struct walk *walk, const char *start)
{
    struct control control = {.kind = *start == 'i'   ? CONTROL_IF
                                      : *start == 'f' ? CONTROL_FOR
                                      : *start == 'w' ? CONTROL_WHILE
                                                      : CONTROL_DO};
    control.body.start =
        control.kind == CONTROL_DO ? start + strlen("do") : read_header(start, &control.header);
    const char *end = control.body.end = walk_statement(walk, control.body.start);
    if (control.kind == CONTROL_DO)
        end = read_header(end, &control.header);
    else if (control.kind == CONTROL_IF && is_word(skip_space(end), "else"))
        end = walk_statement(walk, skip_space(end) + strlen("else"));
    if (start <= walk->place && walk->place < end)
        g_array_append_val(walk->controls, control);
    walk->latest_if = control;
    return end;
}

// A declaration, an expression or a label. It may have blocks in it: a function's, or a lambda's.
static const char *walk_other(struct walk *walk, const char *at)
{
    for (int depth = 0; *(at = skip_space(at)) && *at != '}';) {
        if (depth <= 0 && begins_control(at))
            return walk_control(walk, at);
        if (depth <= 0 && *at == ';')
            return at + 1;
        if (depth <= 0 && *at == '{')
            return walk_block(walk, at);
        depth += (*at == '(') - (*at == ')');
        at = *at == '{' ? walk_block(walk, at) : at + MAX(strspn(at, WORD_LETTERS), 1);
    }
    return at;
}

static const char *walk_statement(struct walk *walk, const char *at)
{
    if (walk->depth == MAX_NESTING)
        return at + strlen(at);
    walk->depth++;
    at = walk_other(walk, at);
    walk->depth--;
    return at;
}

GArray *controls_around(const struct source_file *file, const char *place)
{
    struct walk walk = {place, .controls = g_array_new(FALSE, FALSE, sizeof(struct control))};
    for (const char *at = file->code; *at && at <= place;)
        at = *at == '}' ? at + 1 : walk_statement(&walk, at);
    return walk.controls;
}

struct span statements_of_line(const struct source_file *file, unsigned line)
{
    const char *start = file->code;
    for (const char *next; line > 1 && (next = strchr(start, '\n')); line--)
        start = next + 1;
    start += strspn(start, " \t");
    const char *end = start;
    int depth = 0;
    char last = ';';
    for (unsigned lines = 0; *end && lines < MAX_STATEMENT_LINES; end++) {
        bool is_header = last == ')' && begins_control(start + strspn(start, "} \tels"));
        if (*end == '\n' && depth <= 0 && (strchr(";{}", last) || is_header))
            break;
        lines += *end == '\n';
        depth += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
        last = g_ascii_isspace(*end) ? last : *end;
    }
    return (struct span){start, end};
}

unsigned line_of_code(const struct source_file *file, const char *place)
{
    unsigned line = 1;
    for (const char *at = file->code; at < place; at++)
        line += *at == '\n';
    return line;
}
