#include "grader/compile/tokens.h"

#include <string.h>

#include "grader/support/text.h"

#define QUALIFIERS "const static extern volatile constexpr __shared__ __constant__ __restrict__"
#define STATEMENT_WORDS "return else do goto case new delete throw using namespace struct"

bool token_is(const struct token *token, const char *words)
{
    size_t length = strlen(token->text);
    for (const char *at = words; length > 0 && (at = strstr(at, token->text)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

bool token_is_name(const struct token *token)
{
    return (g_ascii_isalpha(*token->text) || *token->text == '_') &&
           !token_is(token, STATEMENT_WORDS);
}

bool tokens_are_alike(const struct token *first, const struct token *second)
{
    return g_str_equal(first->text, second->text);
}

static GArray *split(const char *code)
{
    g_autoptr(GRegex) regex = g_regex_new(
        "^[ \\t]*#(?:\\\\\\n|.)*|\\.?\\d(?:[eE][-+]|[\\w.])*|\\w+(?:::\\w+)*|<<<|>>>|->|"
        "(?:<<|>>|[-+*/%&|^<>=!])=|([-+&|<>])\\1|\\S",
        TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct token));
    struct token token = {g_strdup(""), .line = 1};
    g_array_append_val(list, token);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        if (code[start + (int)strspn(code + start, " \t")] == '#')
            continue;
        for (; token.offset < (size_t)start; token.offset++)
            token.line += code[token.offset] == '\n';
        token.text = g_match_info_fetch(match, 0);
        g_array_append_val(list, token);
    }
    token.text = g_strdup("");
    return g_array_append_val(list, token);
}

// A bracket that is never closed ends with the file.
static void pair_brackets(const struct tokens *tokens)
{
    unsigned *open = g_new(unsigned, tokens->count);
    for (unsigned i = 0, depth = 0; i < tokens->count; i++) {
        if (token_is(&tokens->at[i], "( [ {")) {
            tokens->at[i].partner = tokens->count - 2;
            open[depth++] = i;
        } else if (depth > 0 && token_is(&tokens->at[i], ") ] }")) {
            tokens->at[open[--depth]].partner = i;
        }
    }
    g_free(open);
}

// The first of `words` from `index` on that is not in brackets, or the bracket that closes its own.
static unsigned find_outside_brackets(const struct tokens *tokens, unsigned index,
                                      const char *words)
{
    while (index < tokens->count - 1 && !token_is(&tokens->at[index], words) &&
           !token_is(&tokens->at[index], ") ] }"))
        index = MAX(index, tokens->at[index].partner) + 1;
    return index;
}

// Reads the name at or after `index`, and returns the comma or semicolon that ends its initialiser.
static unsigned read_declarator(const struct tokens *tokens, unsigned index, const char *base_type,
                                unsigned scope_end)
{
    GString *type = g_string_new(base_type);
    for (; token_is(&tokens->at[index], "* & " QUALIFIERS); index++) {
        tokens->at[index].is_declarator = true;
        g_string_append(type, token_is(&tokens->at[index], "*") ? "*" : "");
    }
    struct token *name = &tokens->at[index];
    unsigned end = find_outside_brackets(tokens, index, ", ; {");
    if (!token_is_name(name)) {
        g_string_free(type, TRUE);
        return end;
    }
    name->is_declarator = true;
    g_string_append(type, token_is(name + 1, "[") ? "*" : "");
    struct variable variable = {name, g_string_free(type, FALSE), end, scope_end};
    g_array_append_val(tokens->variables, variable);
    return end;
}

// Does nothing if no declaration starts at `first`.
static void read_declaration(const struct tokens *tokens, unsigned first, unsigned scope_end,
                             bool is_parameter)
{
    unsigned index = first;
    while (token_is_name(&tokens->at[index]))
        index++;
    bool is_pointer = token_is(&tokens->at[index], "* &");
    if (index < first + (is_pointer ? 1 : 2))
        return;
    index -= !is_pointer;
    g_autoptr(GString) type = g_string_new(NULL);
    for (unsigned i = first; i < index; i++) {
        tokens->at[i].is_declarator = true;
        g_string_append(type, token_is(&tokens->at[i], QUALIFIERS) ? "" : tokens->at[i].text);
    }
    do
        index = read_declarator(tokens, index, type->str, scope_end);
    while (!is_parameter && token_is(&tokens->at[index++], ","));
}

static void read_function(const struct tokens *tokens, unsigned name)
{
    unsigned body = tokens->at[name + 1].partner + 1, end = tokens->at[body].partner;
    for (unsigned i = name + 2; i < body; i = find_outside_brackets(tokens, i, ",") + 1)
        read_declaration(tokens, i, end, true);
    for (unsigned i = body; i < end; i++)
        tokens->at[i].function = &tokens->at[name];
    g_hash_table_insert(tokens->functions, tokens->at[name].text, &tokens->at[name]);
}

static void read_loop(const struct tokens *tokens, unsigned bracket)
{
    unsigned end = find_outside_brackets(tokens, tokens->at[bracket].partner + 1, "; {");
    read_declaration(tokens, bracket + 1, MAX(end, tokens->at[end].partner), false);
}

static void read_declarations(const struct tokens *tokens)
{
    for (unsigned i = 1; i < tokens->count - 1; i++) {
        const struct token *token = &tokens->at[i];
        if (token_is(token, "for") && token_is(token + 1, "(")) {
            read_loop(tokens, i + 1);
            i = token[1].partner;
        } else if (!token->function && token_is_name(token) && token_is(token + 1, "(") &&
                   token_is(&tokens->at[token[1].partner + 1], "{")) {
            read_function(tokens, i);
        } else if (i == 1 || token_is(token - 1, "; { }")) {
            unsigned end = find_outside_brackets(tokens, i, "; = {");
            if (token->function || !token_is(&tokens->at[end], "{"))
                read_declaration(tokens, i, find_outside_brackets(tokens, i, "}"), false);
        }
    }
}

static void variable_clear(void *variable)
{
    g_free(((struct variable *)variable)->type);
}

struct tokens tokens_read(const struct source_file *file)
{
    GArray *list = split(file->code);
    struct tokens tokens = {.count = list->len};
    tokens.at = (struct token *)g_array_free(list, FALSE);
    tokens.variables = g_array_new(FALSE, FALSE, sizeof(struct variable));
    g_array_set_clear_func(tokens.variables, variable_clear);
    tokens.functions = g_hash_table_new(g_str_hash, g_str_equal);
    pair_brackets(&tokens);
    read_declarations(&tokens);
    return tokens;
}

void tokens_clear(struct tokens *tokens)
{
    for (unsigned i = 0; i < tokens->count; i++)
        g_free(tokens->at[i].text);
    g_free(tokens->at);
    g_array_unref(tokens->variables);
    g_hash_table_unref(tokens->functions);
}

struct span tokens_inside(const struct tokens *tokens, const struct token *bracket)
{
    return (struct span){bracket + 1, &tokens->at[bracket->partner]};
}

struct span tokens_body(const struct tokens *tokens, const struct token *function)
{
    return tokens_inside(tokens, tokens_inside(tokens, function + 1).end + 1);
}

struct span tokens_expression(const struct tokens *tokens, const struct token *first)
{
    unsigned end = find_outside_brackets(tokens, (unsigned)(first - tokens->at), ", ;");
    return (struct span){first, &tokens->at[end]};
}

const struct token *span_find(struct span span, const char *words)
{
    for (const struct token *token = span.first; token < span.end; token++)
        if (token_is(token, words))
            return token;
    return NULL;
}

const struct variable *tokens_variable(const struct tokens *tokens, const struct token *name)
{
    if (!token_is_name(name) || token_is(name - 1, ". ->"))
        return NULL;
    unsigned index = (unsigned)(name - tokens->at);
    for (unsigned i = tokens->variables->len; i-- > 0;) {
        const struct variable *one = &g_array_index(tokens->variables, struct variable, i);
        if (one->name == name ||
            (one->begin <= index && index < one->end && tokens_are_alike(one->name, name)))
            return one;
    }
    return NULL;
}

struct span tokens_initialiser(const struct tokens *tokens, const struct token *name)
{
    const struct variable *variable = tokens_variable(tokens, name);
    return variable && token_is(variable->name + 1, "=")
               ? tokens_expression(tokens, variable->name + 2)
               : (struct span){name, name};
}

const struct token *tokens_callee(const struct tokens *tokens, const struct token *name)
{
    return token_is(name + 1, "( < <<<") ? g_hash_table_lookup(tokens->functions, name->text)
                                         : NULL;
}
