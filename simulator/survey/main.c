// survey_ptx FILE.ptx [FOREIGN_FOLDER...]
//
// Reads the PTX of `nvcc -G`, and prints a word for each thing in the user's own functions that the
// optimiser could hide, so that cs344 knows whether an unoptimised run is worth its time:
//
//   unset_variable   a variable may be read before it is written
//   shared_scalar    a __shared__ variable is a single number
//   local_array      a local array is indexed, or a pointer to it is made
#include <stdio.h>
#include <stdlib.h>

#include "simulator/decode/decoder.h"
#include "simulator/survey/survey.h"

static bool has_own_lines(const struct function *function)
{
    struct ptx_body body = {0};
    bool is_own = false;
    if (function->syntax->body && ptx_parse_body(&body, function->syntax))
        for (uint32_t i = 0; i < body.statements.count && !is_own; i++)
            is_own = module_source_line(function->module, body.statements.items[i].location);
    ptx_release_body(&body);
    return is_own;
}

static bool uses_shared_scalar(const struct program *program, const struct function *function)
{
    for (uint32_t i = 0; i < function->shared_windows.count; i++)
        if (program->shared_variables.items[function->shared_windows.items[i]]->is_scalar)
            return true;
    return false;
}

static void survey(const struct program *program)
{
    bool has_unset_variable = false, has_shared_scalar = false, has_local_array = false;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        struct function *function = program->functions.items[i];
        if (!has_own_lines(function))
            continue;
        decode_function(function);
        has_unset_variable = has_unset_variable || may_use_unset_variable(function);
        has_shared_scalar |= uses_shared_scalar(program, function);
        for (uint32_t v = 0; v < function->variables.count; v++)
            has_local_array |= function->variables.items[v].has_array;
    }
    if (has_unset_variable)
        puts("unset_variable");
    if (has_shared_scalar)
        puts("shared_scalar");
    if (has_local_array)
        puts("local_array");
}

int main(int argc, char **argv)
{
    static char foreign_roots[MAX_FOREIGN_ROOTS][MAX_PATH_BYTES];
    static struct address_space memory;
    static struct program program;
    if (argc < 2 || argc > 2 + MAX_FOREIGN_ROOTS) {
        fprintf(stderr, "usage: survey_ptx FILE.ptx [FOREIGN_FOLDER...]\n");
        return 2;
    }
    for (int i = 2; i < argc; i++)
        snprintf(foreign_roots[i - 2], MAX_PATH_BYTES, "%s", argv[i]);

    static char *text;
    size_t capacity = 0;
    FILE *file = fopen(argv[1], "r");
    ssize_t length = file ? getdelim(&text, &capacity, '\0', file) : -1;
    if (file)
        fclose(file);
    if (length < 0) {
        fprintf(stderr, "survey_ptx: %s cannot be read, or is empty\n", argv[1]);
        return EXIT_FAILURE;
    }

    address_space_start(&memory, UINT64_C(2) << 30);
    program_start(&program, &memory);
    program.foreign_roots = (const char(*)[MAX_PATH_BYTES])foreign_roots;
    const struct module *module = program_load(&program, text, (size_t)length);
    if (module->syntax.error[0]) {
        fprintf(stderr, "survey_ptx: %s: %s\n", argv[1], module->syntax.error);
        return EXIT_FAILURE;
    }
    survey(&program);
    return EXIT_SUCCESS;
}
