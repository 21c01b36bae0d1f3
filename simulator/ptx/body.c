// The grammar of a function's body.
//
//   body        = {"{" body "}" | location | pragma | variable | label | instruction}
//   location    = ".loc" position ["," "function_name" name "," "inlined_at" position]
//   label       = name ":" [".callprototype" ... ";" | ".branchtargets" operands ";"]
//   instruction = ["@" operand] opcode [operands] ";"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "simulator/ptx/parser.h"

struct body_parser {
    struct parser parser;
    struct ptx_body *body;
    uint32_t scope;
    const char *start; // of the statement at hand
    const struct ptx_location *location;
    struct table locations; // the latest at each position, which is what inlined_at refers to
    bool stays_rolled;
    uint32_t used_bytes;
};

struct position {
    uint32_t file, line, column;
};

static struct position parse_position(struct parser *parser)
{
    struct position position;
    position.file = take_count(parser);
    position.line = take_count(parser);
    position.column = take_count(parser);
    return position;
}

static struct ptx_location *new_location(struct parser *parser, struct position position)
{
    struct ptx_location location = {position.file, position.line, position.column, NULL};
    return arena_copy(parser->arena, &location, sizeof location);
}

static void parse_location(struct body_parser *state)
{
    struct parser *parser = &state->parser;
    struct position position = parse_position(parser);
    struct ptx_location *location = new_location(parser, position);
    if (take_if(parser, ",")) {
        take(parser, "function_name");
        parse_operand(parser, false);
        take(parser, ",");
        take(parser, "inlined_at");
        struct position caller = parse_position(parser);
        location->inlined_at = table_get(&state->locations, 0, &caller, sizeof caller);
        if (!location->inlined_at)
            location->inlined_at = new_location(parser, caller);
    }
    table_set(&state->locations, 0, &position, sizeof position, location);
    state->location = location;
}

static void parse_pragma(struct body_parser *state)
{
    static const char prefix[] = "used_bytes_mask ";
    const char *text = take_string(&state->parser);
    if (strncmp(text, prefix, strlen(prefix)) == 0)
        state->used_bytes = (uint32_t)strtoul(text + strlen(prefix), NULL, 0);
    state->stays_rolled |= strcmp(text, "nounroll") == 0;
    skip_statement(&state->parser);
}

static void add_statement(struct body_parser *state, struct ptx_statement statement)
{
    statement.scope = state->scope;
    statement.start = state->start;
    statement.location = state->location;
    ARRAY_PUSH(state->body->statements, statement);
}

static void parse_variables(struct body_parser *state)
{
    struct parser *parser = &state->parser;
    struct ptx_variable shared_part = parse_variable_type(parser);
    do {
        struct ptx_variable variable = parse_declarator(parser, shared_part);
        add_statement(state, (struct ptx_statement){
                                 .kind = STATEMENT_VARIABLE,
                                 .name = variable.name,
                                 .variable = arena_copy(parser->arena, &variable, sizeof variable),
                             });
    } while (take_if(parser, ","));
    take(parser, ";");
}

static void parse_operands(struct parser *parser, struct ptx_statement *statement, bool in_call)
{
    ARRAY(struct ptx_operand) operands = {0};
    if (!is_at(parser, ";")) {
        do
            ARRAY_PUSH(operands, parse_operand(parser, in_call));
        while (take_if(parser, ","));
    }
    take(parser, ";");
    statement->operand_count = operands.count;
    statement->operands =
        arena_copy(parser->arena, operands.items, operands.count * sizeof *operands.items);
    free(operands.items);
}

static void parse_label(struct body_parser *state, const char *name)
{
    struct parser *parser = &state->parser;
    struct ptx_statement label = {.kind = STATEMENT_LABEL, .name = name};
    if (take_if(parser, ".callprototype") || take_if(parser, ".calltargets")) {
        skip_statement(parser);
        return;
    }
    if (take_if(parser, ".branchtargets")) {
        label.kind = STATEMENT_BRANCH_TARGETS;
        parse_operands(parser, &label, false);
    }
    add_statement(state, label);
}

// Inline assembly may put spaces between an opcode and its modifiers.
static const char *join_modifiers(struct parser *parser, const char *opcode)
{
    while (parser->token.kind == TOKEN_DIRECTIVE) {
        char joined[128];
        int length =
            snprintf(joined, sizeof joined, "%s%.*s", opcode,
                     (int)smaller(parser->token.length, sizeof joined), parser->token.start);
        if (length >= (int)sizeof joined) {
            parser_fail(parser, "a shorter opcode");
            break;
        }
        opcode = arena_copy(parser->arena, joined, length);
        next_token(parser);
    }
    return opcode;
}

static void parse_instruction_or_label(struct body_parser *state)
{
    struct parser *parser = &state->parser;
    struct ptx_statement statement = {.kind = STATEMENT_INSTRUCTION};
    if (take_if(parser, "@")) {
        struct ptx_operand guard = parse_operand(parser, false);
        statement.guard = arena_copy(parser->arena, &guard, sizeof guard);
    }
    const char *name = take_name(parser);
    if (!statement.guard && take_if(parser, ":")) {
        parse_label(state, name);
        return;
    }
    statement.name = join_modifiers(parser, name);
    statement.used_bytes = state->used_bytes;
    statement.stays_rolled = state->stays_rolled;
    state->used_bytes = 0;
    state->stays_rolled = false;
    parse_operands(parser, &statement, strncmp(name, "call", 4) == 0);
    add_statement(state, statement);
}

bool ptx_parse_body(struct ptx_body *body, const struct ptx_function *function)
{
    struct body_parser state = {.body = body};
    struct parser *parser = &state.parser;
    parser_start(parser, function->body, function->body_end, &body->arena);
    ARRAY_PUSH(body->outer_scopes, 0);

    while (parser->token.kind != TOKEN_END) {
        state.start = parser->token.start;
        if (take_if(parser, "{")) {
            ARRAY_PUSH(body->outer_scopes, state.scope);
            state.scope = body->outer_scopes.count - 1;
        } else if (take_if(parser, "}")) {
            state.scope = body->outer_scopes.items[state.scope];
        } else if (take_if(parser, ".loc")) {
            parse_location(&state);
        } else if (take_if(parser, ".pragma")) {
            parse_pragma(&state);
        } else if (at_state_space(parser)) {
            parse_variables(&state);
        } else if (!take_if(parser, ";")) {
            parse_instruction_or_label(&state);
        }
    }
    table_release(&state.locations);
    memcpy(body->error, parser->error, sizeof body->error);
    return !body->error[0];
}

void ptx_release_body(struct ptx_body *body)
{
    free(body->statements.items);
    free(body->outer_scopes.items);
    arena_release(&body->arena);
}
