// The variables and functions of a program, and what a kernel needs of them.
#include "simulator/decode/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "grader/protocol/channel.h"
#include "simulator/decode/decoder.h"

enum { FUNCTION_SPACING = 16 };

void program_start(struct program *program, struct address_space *memory)
{
    static struct shared_variable dynamic; // its size and its name depend on the launch
    program->memory = memory;
    program->card = card_for(USUAL_CAPABILITY);
    program->multiprocessors = MULTIPROCESSORS;
    program->parameters = address_space_allocate(memory, (struct label){.kind = REGION_PARAMETERS},
                                                 MAX_PARAMETER_BYTES, 0);
    region_define(program->parameters, 0, MAX_PARAMETER_BYTES);
    ARRAY_PUSH(program->shared_variables, NULL);
    ARRAY_PUSH(program->shared_variables, &dynamic);
    ARRAY_PUSH(program->files, NULL);
}

const struct module_symbol *module_find(const struct module *module, const char *name)
{
    return table_get(&module->symbols, 0, name, strlen(name));
}

static uint32_t place_shared(struct program *program, const struct ptx_variable *variable)
{
    if (program->shared_variables.count == SHARED_WINDOW_COUNT)
        return 0;
    struct shared_variable *shared = allocate(1, sizeof *shared);
    shared->label = (struct label){.kind = REGION_SHARED, .symbol = strdup(variable->name)};
    shared->bytes = (uint32_t)variable->bytes;
    shared->is_reserved = variable->name[0] == '%';
    shared->alignment = variable->alignment;
    shared->is_scalar = variable->bytes * 8 == variable->type.bits;
    ARRAY_PUSH(program->shared_variables, shared);
    return program->shared_variables.count - 1;
}

void initialise_variable(struct region *region, const struct ptx_variable *variable)
{
    memset(region->bytes, 0, region->size);
    if (variable->initial)
        memcpy(region->bytes, variable->initial, variable->initial_bytes);
    region_define(region, 0, region->size);
}

struct module_symbol module_place_variable(struct module *module,
                                           const struct ptx_variable *variable)
{
    if (variable->space == SPACE_SHARED && variable->linkage == LINKAGE_EXTERN) {
        struct label *label = allocate(1, sizeof *label);
        *label = (struct label){.kind = REGION_DYNAMIC_SHARED, .symbol = strdup(variable->name)};
        return (struct module_symbol){.shared_window = DYNAMIC_SHARED_WINDOW,
                                      .dynamic_shared = label};
    }
    if (variable->space == SPACE_SHARED)
        return (struct module_symbol){.shared_window = place_shared(module->program, variable)};

    struct label label = {
        .kind = REGION_VARIABLE, .symbol = strdup(variable->name), .device = module->link->device};
    if (variable->space == SPACE_CONSTANT)
        label.kind = REGION_CONSTANT;
    if (variable->is_managed)
        label.kind = REGION_MANAGED;
    struct region *region =
        address_space_allocate(module->program->memory, label, variable->bytes, 0);
    if (region)
        initialise_variable(region, variable);
    return (struct module_symbol){.region = region};
}

static struct frame_slice *lay_out(const struct ptx_variable *variables, uint32_t count,
                                   uint32_t *bytes)
{
    struct frame_slice *slices = allocate(count, sizeof *slices);
    for (uint32_t i = 0; i < count; i++) {
        slices[i].offset = (uint32_t)round_up(*bytes, variables[i].alignment);
        slices[i].bytes = (uint32_t)variables[i].bytes;
        *bytes = slices[i].offset + slices[i].bytes;
    }
    return slices;
}

struct function *module_add_function(struct module *module, const struct ptx_function *syntax)
{
    struct program *program = module->program;
    struct function *function = allocate(1, sizeof *function);
    function->syntax = syntax;
    function->module = module;
    function->address = FUNCTION_BASE + (uint64_t)program->functions.count * FUNCTION_SPACING;
    function->parameters =
        lay_out(syntax->parameters, syntax->parameter_count, &function->parameter_bytes);
    function->results = lay_out(syntax->results, syntax->result_count, &function->parameter_bytes);
    function->number = program->functions.count;
    ARRAY_PUSH(program->functions, function);
    return function;
}

bool is_system_function(const char *name)
{
    static const char *const names[] = {"vprintf", "malloc", "free"};
    static const char *const prefixes[] = {"__", "cuda", "cnp", "cublas", "cufft", "nvshmem"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

struct function *program_function_at(const struct program *program, uint64_t address)
{
    uint64_t index = (address - FUNCTION_BASE) / FUNCTION_SPACING;
    bool exists = address % FUNCTION_SPACING == 0 && index < program->functions.count;
    return exists ? program->functions.items[index] : NULL;
}

void function_use_shared_window(struct function *function, uint32_t window)
{
    for (uint32_t i = 0; i < function->shared_windows.count; i++)
        if (function->shared_windows.items[i] == window)
            return;
    ARRAY_PUSH(function->shared_windows, window);
}

// Returns whether `function` was new.
static bool reach(struct function *kernel, struct function *function, struct table *reached)
{
    if (function_is_builtin(function) || table_get(reached, function->address, NULL, 0))
        return false;
    table_set(reached, function->address, NULL, 0, function);
    if (!function->is_decoded)
        decode_function(function);
    for (uint32_t i = 0; function != kernel && i < function->shared_windows.count; i++)
        function_use_shared_window(kernel, function->shared_windows.items[i]);
    if (!kernel->dynamic_shared)
        kernel->dynamic_shared = function->dynamic_shared;
    if (!kernel->undefined.name)
        kernel->undefined = function->undefined;
    kernel->calls_through_pointer |= function->calls_through_pointer;
    for (uint32_t i = 0; i < function->callees.count; i++)
        reach(kernel, function->callees.items[i], reached);
    return true;
}

void program_prepare_kernel(struct program *program, struct function *kernel)
{
    if (kernel->is_prepared)
        return;
    kernel->is_prepared = true;
    char *name = symbol_short_name(kernel->syntax->name);
    // A library's template arguments run to thousands of characters.
    if (strlen(name) > 60)
        name[strcspn(name, "<")] = '\0';
    size_t bytes = sizeof "kernel " + strlen(name);
    char *operation_name = allocate(bytes, 1);
    snprintf(operation_name, bytes, "kernel %s", name);
    kernel->name = name;
    kernel->operation_name = operation_name;

    struct table reached = {0};
    for (bool grew = reach(kernel, kernel, &reached); grew && kernel->calls_through_pointer;) {
        grew = false;
        for (uint32_t i = 0; i < program->functions.count; i++) {
            struct function *function = program->functions.items[i];
            if (function->address_is_taken && !function->syntax->is_kernel &&
                function->module->link == kernel->module->link)
                grew |= reach(kernel, function, &reached);
        }
    }
    table_release(&reached);

    for (uint32_t i = 0; i < kernel->shared_windows.count; i++) {
        const struct shared_variable *variable =
            program->shared_variables.items[kernel->shared_windows.items[i]];
        kernel->static_shared_bytes += variable->is_reserved ? 0 : variable->bytes;
    }
}
