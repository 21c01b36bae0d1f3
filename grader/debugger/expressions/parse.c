//   expression = choice ["@" choice]
//   choice     = binary ["?" choice ":" choice]
//   binary     = unary {operator unary}, by C's precedence
//   unary      = ("-" | "+" | "!" | "~" | "*" | "&" | "(" type ")" | "sizeof") unary | postfix
//   postfix    = primary {"[" choice "]" | ("." | "->") name}
//   primary    = number | character | name | "(" expression ")"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "grader/debugger/expressions/expression.h"
#include "grader/support/text.h"

enum { MAX_NESTING = 40 };

struct parser {
    struct context *context;
    char **next; // token; the list ends with ""
};

static char **split_into_tokens(const char *text)
{
    static GRegex *token;
    if (!token)
        token = g_regex_new("(?:::)?[A-Za-z_$]\\w*(?:::\\w+)*|0[xX]\\w+|\\.?\\d(?:[eE][-+]|[\\w.])*"
                            "|'\\\\?.'|->|\\+\\+|--|"
                            "<<|>>|&&|\\|\\||[-+*/%&|^<>=!]=|[\\x80-\\xff]+|\\S",
                            TEXT_BYTES, 0, NULL);
    g_autoptr(GStrvBuilder) tokens = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(token, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *one = g_match_info_fetch(match, 0);
        g_strv_builder_add(tokens, one);
    }
    g_strv_builder_add(tokens, "");
    return g_strv_builder_end(tokens);
}

static bool take_if(struct parser *parser, const char *token)
{
    bool is_next = g_str_equal(*parser->next, token);
    parser->next += is_next;
    return is_next;
}

static bool refuse_token(const struct parser *parser, const char *wanted)
{
    const char *token = *parser->next;
    if (text_matches("^([-+*/%&|^]?=|\\+\\+|--)$", token))
        return context_fail(parser->context,
                            "a run must repeat exactly, so nothing can be assigned. "
                            "To compare, write ==.");
    return *token ? context_fail(parser->context, "%s should stand where '%s' does.", wanted, token)
                  : context_fail(parser->context, "%s is missing at the end.", wanted);
}

static bool take(struct parser *parser, const char *token)
{
    g_autofree char *quoted = g_strconcat("'", token, "'", NULL);
    return take_if(parser, token) || refuse_token(parser, quoted);
}

static bool is_name(const char *token)
{
    return g_ascii_isalpha(*token) || *token == '_' || *token == '$' ||
           g_str_has_prefix(token, "::");
}

static const struct type *named(const struct parser *parser, const char *name)
{
    return type_named(&parser->context->symbols->types, name);
}

static bool parse_number(struct parser *parser, struct term *term)
{
    const char *token = *parser->next++;
    char *suffix;
    if (strchr(token, '.') || text_matches("^\\d+[eE]", token)) {
        union {
            double real;
            uint64_t bits;
        } number = {g_ascii_strtod(token, &suffix)};
        *term = term_of_constant(named(parser, "double"), number.bits);
        if (g_ascii_strcasecmp(suffix, "f") == 0)
            return term_cast(parser->context, term, named(parser, "float"));
        return !*suffix || context_fail(parser->context, "%s is no number.", token);
    }
    bool is_binary = g_ascii_strncasecmp(token, "0b", 2) == 0;
    errno = 0;
    uint64_t number = strtoull(token + (is_binary ? 2 : 0), &suffix, is_binary ? 2 : 0);
    if (errno || strspn(suffix, "uUlL") != strlen(suffix))
        return context_fail(parser->context, "%s is no number of 64 bits.", token);
    bool is_unsigned = strpbrk(suffix, "uU") || number > INT64_MAX ||
                       (*token == '0' && number > INT32_MAX && number <= UINT32_MAX && !*suffix);
    bool is_long = strpbrk(suffix, "lL") || number > (is_unsigned ? UINT32_MAX : INT32_MAX);
    static const char *const types[2][2] = {{"int", "long"}, {"unsigned int", "unsigned long"}};
    *term = term_of_constant(named(parser, types[is_unsigned][is_long]), number);
    return true;
}

static bool parse_expression(struct parser *parser, struct term *term);
static bool parse_choice(struct parser *parser, struct term *term);

static bool parse_primary(struct parser *parser, struct term *term)
{
    const char *token = *parser->next;
    if (take_if(parser, "("))
        return parse_expression(parser, term) && take(parser, ")");
    if (g_ascii_isdigit(token[*token == '.']))
        return parse_number(parser, term);
    if (*token == '\'' && token[1]) {
        g_autofree char *plain = g_strcompress(*parser->next++ + 1);
        *term = term_of_constant(named(parser, "char"), (uint64_t)(signed char)*plain);
        return true;
    }
    if (!is_name(token))
        return refuse_token(parser, "a value");
    parser->next++;
    if (g_str_equal(*parser->next, "("))
        return context_fail(parser->context, "the debugger cannot call %s, or any function.",
                            token);
    return term_of_name(parser->context, token, term);
}

static bool parse_postfix(struct parser *parser, struct term *term)
{
    bool is_read = parse_primary(parser, term);
    while (is_read) {
        struct term index;
        if (take_if(parser, "["))
            is_read = parse_choice(parser, &index) && take(parser, "]") &&
                      term_binary(parser->context, "+", term, &index) &&
                      term_unary(parser->context, '*', term);
        else if (take_if(parser, ".") || take_if(parser, "->"))
            is_read = is_name(*parser->next) ? term_member(parser->context, term, *parser->next++)
                                             : refuse_token(parser, "a member");
        else
            return true;
    }
    return false;
}

// Takes "(" type ")" if that comes next.
static const struct type *parse_type(struct parser *parser)
{
    if (!g_str_equal(*parser->next, "("))
        return NULL;
    struct parser ahead = {parser->context, parser->next + 1};
    g_autoptr(GString) words = g_string_new(NULL);
    for (; is_name(*ahead.next); ahead.next++)
        if (!text_matches("^(const|volatile|struct|union|enum)$", *ahead.next))
            g_string_append_printf(words, "%s%s", words->len ? " " : "", *ahead.next);
    if (!words->len || (!g_str_equal(*ahead.next, "*") && !g_str_equal(*ahead.next, ")")))
        return NULL;
    const struct type *type = type_of_name(parser->context, words->str);
    while (type && take_if(&ahead, "*"))
        type = type_pointer_to(&parser->context->symbols->types, type);
    if (!type || !take_if(&ahead, ")"))
        return NULL;
    *parser = ahead;
    return type;
}

static bool parse_unary(struct parser *parser, struct term *term);

static bool parse_prefixed(struct parser *parser, struct term *term)
{
    const char *token = *parser->next;
    if (*token && !token[1] && strchr("-+!~*&", *token)) {
        parser->next++;
        return parse_unary(parser, term) && term_unary(parser->context, *token, term);
    }
    bool wants_size = take_if(parser, "sizeof");
    const struct type *type = parse_type(parser);
    if (!wants_size)
        return type ? parse_unary(parser, term) && term_cast(parser->context, term, type)
                    : parse_postfix(parser, term);
    if (!type && !parse_unary(parser, term))
        return false;
    *term = term_of_constant(named(parser, "unsigned long"), (type ? type : term->type)->bytes);
    return true;
}

static bool nested(struct parser *parser, bool (*parse)(struct parser *, struct term *),
                   struct term *term)
{
    struct context *context = parser->context;
    bool is_read = ++context->depth > MAX_NESTING
                       ? context_fail(context, "the expression is nested too deeply.")
                       : parse(parser, term);
    context->depth--;
    return is_read;
}

static bool parse_unary(struct parser *parser, struct term *term)
{
    return nested(parser, parse_prefixed, term);
}

// 0 for what is no binary operator.
static unsigned precedence_of(const char *token)
{
    static const char *const levels[][5] = {{"||"},
                                            {"&&"},
                                            {"|"},
                                            {"^"},
                                            {"&"},
                                            {"==", "!="},
                                            {"<", "<=", ">", ">="},
                                            {"<<", ">>"},
                                            {"+", "-"},
                                            {"*", "/", "%"}};
    for (unsigned i = 0; i < G_N_ELEMENTS(levels); i++)
        if (g_strv_contains(levels[i], token))
            return i + 1;
    return 0;
}

static bool parse_binary(struct parser *parser, unsigned least, struct term *term)
{
    if (!parse_unary(parser, term))
        return false;
    for (unsigned level; (level = precedence_of(*parser->next)) >= least;) {
        const char *sign = *parser->next++;
        struct term right;
        if (!parse_binary(parser, level + 1, &right) ||
            !term_binary(parser->context, sign, term, &right))
            return false;
    }
    return true;
}

static bool parse_choice(struct parser *parser, struct term *term)
{
    struct term yes, no;
    if (!parse_binary(parser, 1, term))
        return false;
    return !take_if(parser, "?") ||
           (nested(parser, parse_choice, &yes) && take(parser, ":") &&
            nested(parser, parse_choice, &no) && term_choose(parser->context, term, &yes, &no));
}

static bool parse_expression(struct parser *parser, struct term *term)
{
    struct context *context = parser->context;
    if (!parse_choice(parser, term))
        return false;
    if (!take_if(parser, "@"))
        return true;
    if (!term->is_in_memory || !context->evaluate)
        return context_fail(context, "@ goes after the first element, as in array[0]@8.");
    struct term count;
    struct evaluation value;
    if (!parse_choice(parser, &count) || !term_cast(context, &count, named(parser, "long")) ||
        !context->evaluate(context->evaluator, &count.code, &value, context->error))
        return false;
    if (value.state != VALUE_KNOWN || value.bits < 1 || value.bits > UINT32_MAX)
        return context_fail(context, "the count after @ must be a known number from 1 to %u.",
                            UINT32_MAX);
    term->type = type_array_of(&context->symbols->types, term->type, value.bits);
    return true;
}

bool expression_compile(struct context *context, const char *text, struct term *term)
{
    g_auto(GStrv) tokens = split_into_tokens(macros_expand(context, text));
    struct parser parser = {context, tokens};
    return parse_expression(&parser, term) &&
           (!**parser.next || refuse_token(&parser, "an operator"));
}

bool condition_compile(struct context *context, const char *text, struct code *code)
{
    struct term term;
    if (!expression_compile(context, text, &term) ||
        !term_cast(context, &term, type_named(&context->symbols->types, "bool")))
        return false;
    *code = term.code;
    return true;
}
