// The grammar of declarations.
//
//   variable    = space {attribute} type declarator {"," declarator}
//   declarator  = name ["<" count ">"] {"[" [count] "]"} ["=" initialiser]
//   initialiser = "{" initialiser {"," initialiser} "}" | constant | address | mask "(" address ")"
#include <stdlib.h>
#include <string.h>

#include "simulator/ptx/parser.h"

static const uint64_t MAX_VARIABLE_BYTES = UINT64_C(1) << 31;

static enum space state_space(const struct parser *parser)
{
    static const char *const names[] = {
        [SPACE_GLOBAL] = ".global", [SPACE_CONSTANT] = ".const",  [SPACE_SHARED] = ".shared",
        [SPACE_LOCAL] = ".local",   [SPACE_PARAMETER] = ".param", [SPACE_REGISTER] = ".reg",
    };
    for (enum space space = SPACE_GLOBAL; space <= SPACE_REGISTER; space++)
        if (is_at(parser, names[space]))
            return space;
    return SPACE_GENERIC;
}

bool at_state_space(const struct parser *parser)
{
    return state_space(parser) != SPACE_GENERIC;
}

struct ptx_variable parse_variable_type(struct parser *parser)
{
    struct ptx_variable variable = {.space = state_space(parser)};
    if (variable.space == SPACE_GENERIC)
        parser_fail(parser, "a state space");
    next_token(parser);

    bool describes_pointee = false;
    while (parser->token.kind == TOKEN_DIRECTIVE) {
        if (take_if(parser, ".align")) {
            uint32_t alignment = take_count(parser);
            variable.alignment = describes_pointee ? variable.alignment : alignment;
        } else if (take_if(parser, ".attribute")) {
            take(parser, "(");
            take(parser, ".managed");
            take(parser, ")");
            variable.is_managed = true;
        } else if (take_if(parser, ".ptr")) {
            describes_pointee = true;
        } else if ((describes_pointee && at_state_space(parser)) ||
                   ptx_find_type(parser->token.start + 1, parser->token.length - 1,
                                 &variable.type)) {
            next_token(parser);
        } else {
            parser_fail(parser, "a type");
        }
    }
    variable.bytes = (variable.type.bits + 7) / 8;
    if (!variable.bytes || variable.alignment > 1 << 16)
        parser_fail(parser, "a type");
    variable.alignment = (uint32_t)larger(variable.alignment, variable.bytes);
    return variable;
}

struct initialiser {
    struct ptx_variable *variable;
    ARRAY(uint8_t) bytes;
};

static void parse_address(struct parser *parser, struct initialiser *initialiser, uint32_t shift)
{
    struct ptx_relocation *relocation = arena_allocate(parser->arena, sizeof *relocation);
    bool is_generic = take_if(parser, "generic");
    if (is_generic)
        take(parser, "(");
    relocation->symbol = take_name(parser);
    if (is_generic)
        take(parser, ")");
    if (is_at(parser, "+") || is_at(parser, "-"))
        relocation->addend = parse_constant(parser).value;
    relocation->offset = initialiser->bytes.count;
    relocation->bytes = initialiser->variable->type.bits / 8;
    relocation->shift = shift;
    relocation->next = initialiser->variable->relocations;
    initialiser->variable->relocations = relocation;
}

static uint64_t parse_initial_value(struct parser *parser, struct initialiser *initialiser)
{
    if (parser->token.kind == TOKEN_WORD) {
        parse_address(parser, initialiser, 0);
        return 0;
    }
    struct ptx_operand constant = parse_constant(parser);
    if (constant.value && take_if(parser, "(")) {
        parse_address(parser, initialiser, (uint32_t)__builtin_ctzll(constant.value));
        take(parser, ")");
        return 0;
    }
    return ptx_literal_bits(&constant, initialiser->variable->type);
}

static void parse_initialiser(struct parser *parser, struct initialiser *initialiser, int depth)
{
    if (depth < MAX_NESTING && take_if(parser, "{")) {
        do
            parse_initialiser(parser, initialiser, depth + 1);
        while (take_if(parser, ","));
        take(parser, "}");
        return;
    }
    uint64_t value = parse_initial_value(parser, initialiser);
    for (unsigned shift = 0; shift < initialiser->variable->type.bits; shift += 8)
        ARRAY_PUSH(initialiser->bytes, (uint8_t)(shift < 64 ? value >> shift : 0));
}

struct ptx_variable parse_declarator(struct parser *parser, struct ptx_variable variable)
{
    variable.name = take_name(parser);
    if (take_if(parser, "<")) {
        variable.register_count = take_count(parser);
        take(parser, ">");
    }
    while (take_if(parser, "[")) {
        uint64_t length = is_at(parser, "]") ? 0 : take_number(parser).value;
        variable.bytes *= length > MAX_VARIABLE_BYTES ? MAX_VARIABLE_BYTES + 1 : length;
        // That is the program's mistake and not our lack, and its launch is refused.
        if (variable.space == SPACE_SHARED && variable.bytes > MAX_VARIABLE_BYTES)
            variable.bytes = MAX_VARIABLE_BYTES;
        if (variable.bytes > MAX_VARIABLE_BYTES)
            parser_fail(parser, "a variable of at most 2 GiB");
        take(parser, "]");
    }
    if (take_if(parser, "=")) {
        struct initialiser initialiser = {.variable = &variable};
        parse_initialiser(parser, &initialiser, 0);
        variable.initial_bytes = initialiser.bytes.count;
        variable.initial =
            arena_copy(parser->arena, initialiser.bytes.items, variable.initial_bytes);
        variable.bytes = larger(variable.bytes, variable.initial_bytes);
        free(initialiser.bytes.items);
    }
    return variable;
}
