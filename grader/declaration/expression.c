// Recursive descent, which works out the value as it goes:
//
//   sum     = product (("+" | "-") product)*
//   product = unary (("*" | "/" | "%") unary)*
//   unary   = ("-" | "+") unary | primary ("^" unary)?
//   primary = number | name | name "(" sum ("," sum)? ")" | "(" sum ")"
#include "grader/declaration/expression.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grader/support/text.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

enum { MAX_DEPTH = 50 };

struct parser {
    const char *text, *at;
    const struct variables *variables;
    unsigned depth;
    GError *error;
};

static long double sum(struct parser *parser);

static bool take(struct parser *parser, char sign)
{
    parser->at += strspn(parser->at, " \t");
    bool is_next = !parser->error && *parser->at == sign;
    parser->at += is_next;
    return is_next;
}

static long double expect(struct parser *parser, const char *what)
{
    if (!parser->error)
        fail(&parser->error, EXIT_USAGE, "'%.80s' needs %s %s%.20s%s.", parser->text, what,
             *parser->at ? "before '" : "at its end", parser->at, *parser->at ? "'" : "");
    return 0;
}

static long double call(struct parser *parser, const char *name)
{
    static const struct {
        const char *name;
        long double (*of_one)(long double), (*of_two)(long double, long double);
    } functions[] = {
        {"ceil", .of_one = ceill}, {"floor", .of_one = floorl}, {"sqrt", .of_one = sqrtl},
        {"log2", .of_one = log2l}, {"min", .of_two = fminl},    {"max", .of_two = fmaxl},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (!g_str_equal(name, functions[i].name))
            continue;
        long double value = sum(parser);
        if (functions[i].of_one)
            value = functions[i].of_one(value);
        else
            value = take(parser, ',') ? functions[i].of_two(value, sum(parser))
                                      : expect(parser, "a comma");
        return take(parser, ')') ? value : expect(parser, "a ')'");
    }
    return fail(&parser->error, EXIT_USAGE,
                "there is no function '%s'. Choose from ceil, floor, sqrt, log2, min, max.", name);
}

static long double look_up(struct parser *parser, const char *name)
{
    static const struct variables constants = {
        4, {"inf", "nan", "true", "false"}, .values = {INFINITY, NAN, 1, 0}};
    const struct variables *variables = parser->variables;
    int index = variable_find(variables, name);
    if (index >= 0 && variables->is_set[index])
        return variables->values[index];
    if (index >= 0)
        return fail(&parser->error, EXIT_USAGE, "%s has no value.", name);
    if ((index = variable_find(&constants, name)) >= 0)
        return constants.values[index];

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned i = 0; i < variables->count; i++)
        g_ptr_array_add(names, (char *)variables->names[i]);
    g_autofree char *advice = names->len ? text_suggest(name, names) : g_strdup("Write a number.");
    return fail(&parser->error, EXIT_USAGE, "there is no number called '%.40s'. %s", name, advice);
}

static long double primary(struct parser *parser)
{
    if (take(parser, '(')) {
        long double value = sum(parser);
        return take(parser, ')') ? value : expect(parser, "a ')'");
    }
    if (g_ascii_isdigit(*parser->at) || *parser->at == '.') {
        // cs344 leaves the locale of numbers as it is in C.
        return strtold(parser->at, (char **)&parser->at);
    }
    g_autofree char *name = g_strndup(parser->at, strspn(parser->at, NAME_CHARACTERS));
    if (!*name || parser->error)
        return expect(parser, "a number or a name");
    parser->at += strlen(name);
    return take(parser, '(') ? call(parser, name) : look_up(parser, name);
}

static long double unary(struct parser *parser)
{
    if (++parser->depth > MAX_DEPTH)
        return expect(parser, "fewer brackets and signs");
    long double value;
    if (take(parser, '-')) {
        value = -unary(parser);
    } else if (take(parser, '+')) {
        value = unary(parser);
    } else {
        value = primary(parser);
        if (take(parser, '^'))
            value = powl(value, unary(parser));
    }
    parser->depth--;
    return value;
}

static long double product(struct parser *parser)
{
    for (long double value = unary(parser);;) {
        if (take(parser, '*'))
            value *= unary(parser);
        else if (take(parser, '/'))
            value /= unary(parser);
        else if (take(parser, '%'))
            value = fmodl(value, unary(parser));
        else
            return value;
    }
}

static long double sum(struct parser *parser)
{
    for (long double value = product(parser);;) {
        if (take(parser, '+'))
            value += product(parser);
        else if (take(parser, '-'))
            value -= product(parser);
        else
            return value;
    }
}

int variable_find(const struct variables *variables, const char *name)
{
    for (unsigned i = 0; i < variables->count; i++)
        if (g_str_equal(name, variables->names[i]))
            return (int)i;
    return -1;
}

bool expression_evaluate(const char *text, const struct variables *variables, long double *value,
                         GError **error)
{
    struct parser parser = {text, text, .variables = variables};
    *value = sum(&parser);
    if (*parser.at)
        expect(&parser, "one of + - * / % ^");
    if (parser.error)
        g_propagate_error(error, parser.error);
    return !parser.error;
}

bool expression_whole(const char *text, const struct variables *variables, uint64_t low,
                      uint64_t high, uint64_t *value, GError **error)
{
    long double real;
    if (!expression_evaluate(text, variables, &real, error))
        return false;
    if (!(real >= low && real <= high && real == floorl(real)))
        return fail(error, EXIT_USAGE,
                    "'%s' is %.12Lg, and must be a whole number from %" G_GUINT64_FORMAT
                    " to %" G_GUINT64_FORMAT ".",
                    text, real, low, high);
    *value = (uint64_t)real;
    return true;
}

bool expression_uses(const char *text, const char *name)
{
    size_t length = strlen(name);
    for (; *text; text += MAX(strspn(text, NAME_CHARACTERS), 1))
        if (strspn(text, NAME_CHARACTERS) == length && g_str_has_prefix(text, name))
            return true;
    return false;
}

char **expression_split_shape(const char *text)
{
    return g_regex_split_simple("(?<=[\\w)])\\s+x\\s+(?=[\\w(])|\\s*×\\s*", text, 0, 0);
}
