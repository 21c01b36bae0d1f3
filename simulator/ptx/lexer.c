// Cuts PTX into tokens.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "simulator/ptx/parser.h"

void parser_start(struct parser *parser, const char *text, const char *end, struct arena *arena)
{
    *parser = (struct parser){.rest = text, .end = end, .arena = arena};
    next_token(parser);
}

void parser_fail(struct parser *parser, const char *expected)
{
    if (!parser->error[0])
        snprintf(parser->error, sizeof parser->error, "expected %s at `%.*s`", expected,
                 (int)smaller(parser->token.length, 60), parser->token.start);
    parser->rest = parser->end;
    parser->token = (struct token){TOKEN_END, parser->end, 0};
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_character(char c)
{
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$';
}

static bool starts_with(const char *at, const char *end, const char pair[2])
{
    return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

static const char *skip_space(const char *at, const char *end)
{
    while (at < end) {
        if ((unsigned char)*at <= ' ') {
            at++;
        } else if (starts_with(at, end, "//")) {
            const char *line_end = memchr(at, '\n', end - at);
            at = line_end ? line_end : end;
        } else if (starts_with(at, end, "/*")) {
            const char *close = memmem(at + 2, end - at - 2, "*/", 2);
            at = close ? close + 2 : end;
        } else {
            break;
        }
    }
    return at;
}

static const char *skip_name(const char *at, const char *end, bool with_dots)
{
    while (at < end) {
        if (is_name_character(*at) || (with_dots && *at == '.'))
            at++;
        else if (starts_with(at, end, "::"))
            at += 2;
        else
            break;
    }
    return at;
}

static const char *skip_number(const char *start, const char *end)
{
    const char *at = skip_name(start, end, true);
    bool is_hexadecimal = at - start > 1 && strchr("xXfFdD", start[1]);
    if (!is_hexadecimal && (at[-1] | 0x20) == 'e' && at < end && (*at == '-' || *at == '+'))
        at = skip_name(at + 1, end, false);
    return at;
}

static const char *skip_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at < end ? at + 1 : end;
}

void next_token(struct parser *parser)
{
    const char *end = parser->end, *start = skip_space(parser->rest, end), *at = start;
    enum token_kind kind = TOKEN_PUNCTUATION;
    if (at == end) {
        kind = TOKEN_END;
    } else if (is_digit(*at)) {
        kind = TOKEN_NUMBER;
        at = skip_number(at, end);
    } else if (is_name_character(*at) || *at == '%') {
        kind = TOKEN_WORD;
        at = skip_name(at + 1, end, true);
    } else if (*at == '.') {
        kind = TOKEN_DIRECTIVE;
        at = skip_name(at + 1, end, false);
    } else if (*at == '"') {
        kind = TOKEN_STRING;
        at = skip_string(at, end);
    } else {
        at += starts_with(at, end, "<<") || starts_with(at, end, ">>") ? 2 : 1;
    }
    parser->token = (struct token){kind, start, at - start};
    parser->rest = at;
}

bool is_at(const struct parser *parser, const char *text)
{
    const struct token *token = &parser->token;
    return token->length && token->start[0] == text[0] && token->length == strlen(text) &&
           memcmp(token->start, text, token->length) == 0;
}

bool take_if(struct parser *parser, const char *text)
{
    if (!is_at(parser, text))
        return false;
    next_token(parser);
    return true;
}

void take(struct parser *parser, const char *text)
{
    if (!take_if(parser, text))
        parser_fail(parser, text);
}

static char *take_text(struct parser *parser, enum token_kind kind, const char *what)
{
    if (parser->token.kind != kind)
        parser_fail(parser, what);
    char *text = arena_copy(parser->arena, parser->token.start, parser->token.length);
    next_token(parser);
    return text;
}

const char *take_name(struct parser *parser)
{
    return take_text(parser, TOKEN_WORD, "a name");
}

// Paths come with the bytes outside ASCII as octal escapes.
const char *take_string(struct parser *parser)
{
    char *text = take_text(parser, TOKEN_STRING, "a string"), *out = text;
    for (const char *in = text + (*text != '\0'); *in && *in != '"'; out++) {
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 4;
        } else {
            in += *in == '\\' && in[1];
            *out = *in++;
        }
    }
    *out = '\0';
    return text;
}

struct ptx_operand take_number(struct parser *parser)
{
    struct ptx_operand number = {.kind = OPERAND_INTEGER};
    char text[80] = "", *rest = text;
    if (parser->token.kind != TOKEN_NUMBER || parser->token.length >= sizeof text) {
        parser_fail(parser, "a number");
        return number;
    }
    memcpy(text, parser->token.start, parser->token.length);

    int prefix = text[0] == '0' ? text[1] | 0x20 : 0;
    if (prefix == 'f' || prefix == 'd') {
        number.kind = prefix == 'f' ? OPERAND_SINGLE : OPERAND_DOUBLE;
        number.value = strtoull(text + 2, &rest, 16);
    } else if (prefix == 'b') {
        number.value = strtoull(text + 2, &rest, 2);
    } else if (prefix != 'x' && strpbrk(text, ".eE")) {
        double value = strtod(text, &rest);
        number.kind = OPERAND_DOUBLE;
        memcpy(&number.value, &value, sizeof value);
    } else {
        number.value = strtoull(text, &rest, 0);
        rest += *rest == 'U';
    }
    if (*rest)
        parser_fail(parser, "a number");
    next_token(parser);
    return number;
}

uint32_t take_count(struct parser *parser)
{
    struct ptx_operand number = take_number(parser);
    if (number.kind == OPERAND_INTEGER && number.value <= UINT32_MAX)
        return (uint32_t)number.value;
    parser_fail(parser, "a whole number");
    return 0;
}

void skip_statement(struct parser *parser)
{
    while (parser->token.kind != TOKEN_END && !is_at(parser, ";"))
        next_token(parser);
    take(parser, ";");
}

const char *skip_braces(struct parser *parser)
{
    if (!is_at(parser, "{"))
        parser_fail(parser, "{");
    // Tokens would do as well, but most of a module is skipped, and this is several times quicker.
    const char *at = parser->rest, *end = parser->end;
    for (size_t depth = 1; at < end; at++) {
        if (*at == '"')
            at = skip_string(at, end) - 1;
        else if (*at == '/')
            at += larger(skip_space(at, end) - at, 1) - 1;
        else if (*at == '{')
            depth++;
        else if (*at == '}' && --depth == 0)
            break;
    }
    parser->rest = at;
    next_token(parser);
    take(parser, "}");
    return at;
}
