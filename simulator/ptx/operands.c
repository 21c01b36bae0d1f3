// The grammar of operands.
//
//   operand  = term ["|" term]
//   term     = "[" operands "]" | "{" operands "}" | "(" operands ")" | ["!"] name [offset] |
//   constant constant = unary {operator unary}, with C's precedence
#include <stdlib.h>
#include <string.h>

#include "simulator/ptx/parser.h"

static struct ptx_operand parse_binary(struct parser *parser, int lowest_precedence);

static bool descend(struct parser *parser)
{
    if (++parser->depth > MAX_NESTING)
        parser_fail(parser, "less nesting");
    return !parser->error[0];
}

static struct ptx_operand parse_unary(struct parser *parser)
{
    struct ptx_operand operand = {.kind = OPERAND_INTEGER};
    if (!descend(parser))
        return operand;
    if (take_if(parser, "-")) {
        operand = parse_unary(parser);
        if (operand.kind == OPERAND_INTEGER)
            operand.value = 0 - operand.value;
        else
            operand.value ^= UINT64_C(1) << (operand.kind == OPERAND_SINGLE ? 31 : 63);
    } else if (take_if(parser, "+")) {
        operand = parse_unary(parser);
    } else if (take_if(parser, "~")) {
        operand.value = ~parse_unary(parser).value;
    } else if (take_if(parser, "(")) {
        operand = parse_binary(parser, 1);
        take(parser, ")");
    } else if (take_if(parser, "WARP_SZ")) {
        operand.value = 32;
    } else {
        operand = take_number(parser);
    }
    parser->depth--;
    return operand;
}

static int precedence(const struct parser *parser)
{
    static const struct {
        const char *text;
        int precedence;
    } operators[] = {{"|", 1},  {"^", 2}, {"&", 3}, {"<<", 4},
                     {">>", 4}, {"+", 5}, {"-", 5}, {"*", 6}};
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (is_at(parser, operators[i].text))
            return operators[i].precedence;
    return 0;
}

static uint64_t apply(char symbol, uint64_t left, uint64_t right)
{
    switch (symbol) {
    case '|':
        return left | right;
    case '^':
        return left ^ right;
    case '&':
        return left & right;
    case '<':
        return left << (right & 63);
    case '>':
        return (uint64_t)((int64_t)left >> (right & 63));
    case '+':
        return left + right;
    case '-':
        return left - right;
    default:
        return left * right;
    }
}

static struct ptx_operand parse_binary(struct parser *parser, int lowest_precedence)
{
    struct ptx_operand left = parse_unary(parser);
    for (int level; (level = precedence(parser)) >= lowest_precedence;) {
        char symbol = parser->token.start[0];
        next_token(parser);
        struct ptx_operand right = parse_binary(parser, level + 1);
        if (left.kind != OPERAND_INTEGER || right.kind != OPERAND_INTEGER)
            parser_fail(parser, "an integer expression");
        left.value = apply(symbol, left.value, right.value);
    }
    return left;
}

struct ptx_operand parse_constant(struct parser *parser)
{
    return parse_binary(parser, 1);
}

static struct ptx_operand parse_group(struct parser *parser, enum ptx_operand_kind kind,
                                      const char *close)
{
    struct ptx_operand group = {.kind = kind};
    if (!descend(parser))
        return group;
    ARRAY(struct ptx_operand) parts = {0};
    if (!is_at(parser, close)) {
        do
            ARRAY_PUSH(parts, parse_operand(parser, false));
        while (take_if(parser, ","));
    }
    take(parser, close);
    group.part_count = parts.count;
    group.parts = arena_copy(parser->arena, parts.items, parts.count * sizeof *parts.items);
    free(parts.items);
    parser->depth--;
    return group;
}

static struct ptx_operand parse_term(struct parser *parser, bool in_call)
{
    if (take_if(parser, "["))
        return parse_group(parser, OPERAND_ADDRESS, "]");
    if (take_if(parser, "{"))
        return parse_group(parser, OPERAND_VECTOR, "}");
    if (in_call && take_if(parser, "("))
        return parse_group(parser, OPERAND_LIST, ")");

    bool negated = take_if(parser, "!");
    if (!negated && (parser->token.kind != TOKEN_WORD || is_at(parser, "WARP_SZ")))
        return parse_constant(parser);
    struct ptx_operand name = {.kind = OPERAND_NAME, .negated = negated, .name = take_name(parser)};
    if (is_at(parser, "+") || is_at(parser, "-"))
        name.value = parse_constant(parser).value;
    return name;
}

struct ptx_operand parse_operand(struct parser *parser, bool in_call)
{
    struct ptx_operand parts[2] = {parse_term(parser, in_call)};
    if (!take_if(parser, "|"))
        return parts[0];
    parts[1] = parse_term(parser, false);
    return (struct ptx_operand){.kind = OPERAND_PAIR,
                                .part_count = 2,
                                .parts = arena_copy(parser->arena, parts, sizeof parts)};
}

uint64_t ptx_literal_bits(const struct ptx_operand *literal, struct ptx_type type)
{
    enum ptx_operand_kind natural = type.bits == 32 ? OPERAND_SINGLE : OPERAND_DOUBLE;
    if (!type.is_float || type.bits < 32 || literal->kind == natural)
        return literal->value;

    float as_single;
    double as_double = (double)(int64_t)literal->value;
    uint64_t bits = 0;
    if (literal->kind == OPERAND_SINGLE) {
        memcpy(&as_single, &literal->value, sizeof as_single);
        as_double = as_single;
    } else if (literal->kind == OPERAND_DOUBLE) {
        memcpy(&as_double, &literal->value, sizeof as_double);
    }
    as_single = (float)as_double;
    if (type.bits == 32)
        memcpy(&bits, &as_single, sizeof as_single);
    else
        memcpy(&bits, &as_double, sizeof as_double);
    return bits;
}
