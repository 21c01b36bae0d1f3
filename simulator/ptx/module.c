// The grammar of a module.
//
//   module   = {header | file | section | alias | [linkage] (variable | function)}
//   function = (".entry" | ".func" [parameters]) name [parameters] {tuning} (";" | "{" ... "}")
#include <stdlib.h>
#include <string.h>

#include "simulator/ptx/parser.h"

static struct ptx_variable *parse_parameters(struct parser *parser, uint32_t *count)
{
    ARRAY(struct ptx_variable) parameters = {0};
    if (take_if(parser, "(") && !take_if(parser, ")")) {
        do
            ARRAY_PUSH(parameters, parse_declarator(parser, parse_variable_type(parser)));
        while (take_if(parser, ","));
        take(parser, ")");
    }
    *count = parameters.count;
    struct ptx_variable *kept =
        arena_copy(parser->arena, parameters.items, parameters.count * sizeof *parameters.items);
    free(parameters.items);
    return kept;
}

static void parse_tuning(struct parser *parser, struct ptx_function *function)
{
    if (take_if(parser, ".pragma")) {
        skip_statement(parser);
        return;
    }
    bool limits_threads = is_at(parser, ".maxntid") || is_at(parser, ".reqntid");
    uint32_t product = 1;
    next_token(parser);
    while (parser->token.kind == TOKEN_NUMBER) {
        product *= take_count(parser);
        take_if(parser, ",");
    }
    if (limits_threads)
        function->max_threads = product;
}

static void parse_function(struct parser *parser, struct ptx_module *module, enum linkage linkage)
{
    struct ptx_function function = {.linkage = linkage, .is_kernel = is_at(parser, ".entry")};
    next_token(parser);
    function.results = parse_parameters(parser, &function.result_count);
    function.name = take_name(parser);
    function.parameters = parse_parameters(parser, &function.parameter_count);
    while (parser->token.kind == TOKEN_DIRECTIVE)
        parse_tuning(parser, &function);
    if (!take_if(parser, ";")) {
        function.body = parser->rest;
        function.body_end = skip_braces(parser);
    }
    ARRAY_PUSH(module->functions, function);
}

static void parse_variables(struct parser *parser, struct ptx_module *module, enum linkage linkage)
{
    struct ptx_variable shared_part = parse_variable_type(parser);
    shared_part.linkage = linkage;
    do
        ARRAY_PUSH(module->variables, parse_declarator(parser, shared_part));
    while (take_if(parser, ","));
    take(parser, ";");
}

static void parse_target(struct parser *parser, struct ptx_module *module)
{
    do {
        const char *name = take_name(parser);
        if (strncmp(name, "sm_", 3) == 0)
            module->architecture = (uint32_t)strtoul(name + 3, NULL, 10);
    } while (take_if(parser, ","));
}

// From compute_80 on, the driver keeps some shared memory for cooperative groups, and a special
// register gives its address, just as a variable's name does.
static void declare_reserved_memory(struct ptx_module *module)
{
    if (module->architecture >= 80)
        ARRAY_PUSH(module->variables, (struct ptx_variable){"%reserved_smem_offset_1",
                                                            SPACE_SHARED,
                                                            {.bits = 8},
                                                            .alignment = 8,
                                                            .bytes = 288,
                                                            .linkage = LINKAGE_WEAK});
}

static void parse_file(struct parser *parser, struct ptx_module *module)
{
    struct ptx_file file = {.number = take_count(parser)};
    file.path = take_string(parser);
    while (take_if(parser, ",")) // a time stamp and a size
        take_number(parser);
    ARRAY_PUSH(module->files, file);
}

static void parse_alias(struct parser *parser, struct ptx_module *module)
{
    struct ptx_alias alias = {.name = take_name(parser)};
    take(parser, ",");
    alias.target = take_name(parser);
    take(parser, ";");
    ARRAY_PUSH(module->aliases, alias);
}

static void parse_section(struct parser *parser, struct ptx_module *module)
{
    struct ptx_text *kept = is_at(parser, ".debug_abbrev") ? &module->debug_abbreviations
                            : is_at(parser, ".debug_info") ? &module->debug_information
                                                           : NULL;
    next_token(parser);
    const char *start = parser->rest, *end = skip_braces(parser);
    if (kept)
        *kept = (struct ptx_text){start, end};
}

static enum linkage parse_linkage(struct parser *parser)
{
    if (take_if(parser, ".extern"))
        return LINKAGE_EXTERN;
    if (take_if(parser, ".weak") || take_if(parser, ".common"))
        return LINKAGE_WEAK;
    return take_if(parser, ".visible") ? LINKAGE_VISIBLE : LINKAGE_INTERNAL;
}

static void parse_definition(struct parser *parser, struct ptx_module *module)
{
    enum linkage linkage = parse_linkage(parser);
    if (is_at(parser, ".entry") || is_at(parser, ".func"))
        parse_function(parser, module, linkage);
    else
        parse_variables(parser, module, linkage);
}

bool ptx_parse_module(struct ptx_module *module, const char *text, size_t length)
{
    struct parser parser;
    parser_start(&parser, text, text + length, &module->arena);
    while (parser.token.kind != TOKEN_END) {
        if (take_if(&parser, ".version") || take_if(&parser, ".address_size")) {
            take_number(&parser);
        } else if (take_if(&parser, ".target")) {
            parse_target(&parser, module);
        } else if (take_if(&parser, ".file")) {
            parse_file(&parser, module);
        } else if (take_if(&parser, ".alias")) {
            parse_alias(&parser, module);
        } else if (take_if(&parser, ".section")) {
            parse_section(&parser, module);
        } else if (take_if(&parser, ".pragma")) {
            skip_statement(&parser);
        } else {
            parse_definition(&parser, module);
        }
    }
    declare_reserved_memory(module);
    memcpy(module->error, parser.error, sizeof module->error);
    return !module->error[0];
}

void ptx_release_module(struct ptx_module *module)
{
    free(module->functions.items);
    free(module->variables.items);
    free(module->aliases.items);
    free(module->files.items);
    arena_release(&module->arena);
}
