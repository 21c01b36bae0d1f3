// The arguments of one call of an entry point, and the memory behind them.
#include "grader/sets/call.h"

#include <glib.h>
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"

size_t argument_bytes(const struct argument *argument)
{
    return argument->count * element_bytes(argument->type);
}

bool role_has_contents(enum argument_role role)
{
    return role == ROLE_INPUT || role == ROLE_MUTABLE_INPUT || role == ROLE_PRESET_OUTPUT;
}

bool role_is_output(enum argument_role role)
{
    return role == ROLE_OUTPUT || role == ROLE_PRESET_OUTPUT;
}

static struct argument *add_argument(struct call *call, struct argument argument)
{
    g_assert(call->argument_count < MAX_ARGUMENTS);
    call->arguments[call->argument_count] = argument;
    return &call->arguments[call->argument_count++];
}

void call_add_scalar(struct call *call, const char *name, uint64_t value)
{
    add_argument(call, (struct argument){.name = name, .role = ROLE_SCALAR, .scalar = value});
}

struct argument *call_add_buffer(struct call *call, const char *name, enum argument_role role,
                                 enum element_type type, size_t count)
{
    struct argument *buffer =
        add_argument(call, (struct argument){.name = name, .role = role, .type = type});
    buffer->count = count;
    size_t bytes = MAX(argument_bytes(buffer), 1);
    if (role_has_contents(role))
        buffer->contents = g_malloc0(bytes);
    if (role_is_output(role))
        buffer->expected = g_malloc0(bytes);
    return buffer;
}

struct argument *call_argument(const struct call *call, const char *name)
{
    for (unsigned i = 0; i < call->argument_count; i++)
        if (g_str_equal(call->arguments[i].name, name))
            return (struct argument *)&call->arguments[i];
    g_error("the call has no argument '%s'", name);
}

void *argument_allocate(struct argument *input, size_t count)
{
    input->count = input->shape[0] = count;
    input->contents = g_realloc(input->contents, MAX(argument_bytes(input), 1));
    return memset(input->contents, 0, argument_bytes(input));
}

uint64_t call_bytes(const struct call *call)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < call->argument_count; i++)
        bytes += argument_bytes(&call->arguments[i]);
    return bytes;
}

struct random call_random(const struct problem_set *set, const char *case_name, unsigned index,
                          uint64_t seed)
{
    g_autofree char *sequence = g_strdup_printf("%s/%s/%u", set->name, case_name, index);
    return random_start(seed, sequence);
}

void call_clear(struct call *call)
{
    for (unsigned i = 0; i < call->argument_count; i++) {
        g_free(call->arguments[i].contents);
        g_free(call->arguments[i].expected);
    }
    call->argument_count = 0;
}
