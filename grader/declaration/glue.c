// The glue gives each argument a variable of its own name and type, so that the compiler holds the
// reference to the declaration.
#include "grader/declaration/generate.h"
#include "grader/sets/call.h"
#include "grader/sets/elements.h"

static bool is_widened(const struct declared_argument *argument)
{
    return argument->parameter.type == ELEMENT_F16 || argument->parameter.type == ELEMENT_BF16;
}

static const char *name_of(const struct declared_argument *argument)
{
    return g_str_equal(argument->parameter.name, "return") ? "result" : argument->parameter.name;
}

static void append_variable(GString *code, const struct declared_argument *argument, unsigned index)
{
    const struct parameter *parameter = &argument->parameter;
    const char *type = is_widened(argument)              ? "float"
                       : parameter->type == ELEMENT_RGBA ? "void"
                                                         : parameter->spelling;
    g_string_append_printf(
        code, "    __attribute__((unused)) %s%s %s%s = ", parameter->is_const ? "const " : "", type,
        argument->role == ROLE_SCALAR ? "" : "*", name_of(argument));
    g_string_append_printf(code, "%s(&cs344_call->arguments[%u]);\n",
                           argument->role == ROLE_SCALAR ? "scalar_get" : "reference_borrow",
                           index);
}

// The numbers of a case that are no arguments, for a `reference` that passes them on.
static void append_sizes(GString *code, const struct declaration *declaration)
{
    for (unsigned i = 0; i < declaration->variables.count; i++) {
        const char *name = declaration->variables.names[i];
        if (declaration_find_argument(declaration, name) < 0)
            g_string_append_printf(
                code, "    __attribute__((unused)) size_t %s = cs344_call->test_case->size[%u];\n",
                name, i);
    }
}

// The sole entry point of a set, if it returns a value on the host, has a reference that does too.
static const struct declared_argument *returned(const struct declaration *declaration)
{
    const struct parameter *result = signature_result(declaration->entries);
    bool is_sole = declaration->entry_count == 1 || declaration->scores_each_entry;
    return result && is_sole && declaration->entries->kind == ENTRY_HOST
               ? &declaration->arguments[result->argument]
               : NULL;
}

static void append_call(GString *code, const struct declaration *declaration)
{
    const struct declared_argument *result = returned(declaration);
    g_string_append_printf(code, "#line %u \"" DECLARATION_FILE "\"\n    %s",
                           declaration->reference.line, result ? "*result = " : "");
    if (declaration->reference.text) {
        g_string_append_printf(code, "%s;\n", declaration->reference.text);
        return;
    }
    g_string_append(code, "reference_calc(");
    for (unsigned i = 0, count = 0; i < declaration->argument_count; i++)
        if (&declaration->arguments[i] != result)
            g_string_append_printf(code, "%s%s", count++ ? ", " : "",
                                   name_of(&declaration->arguments[i]));
    g_string_append(code, ");\n");
}

char *generate_glue(const struct declaration *declaration)
{
    GString *code = g_string_new("// Written from " DECLARATION_FILE ".\n"
                                 "#include \"grader/sets/elements.h\"\n"
                                 "#include \"reference_calc.c\"\n\n"
                                 "void " REFERENCE_FUNCTION "(struct call *cs344_call)\n{\n");
    for (unsigned i = 0; i < declaration->argument_count; i++)
        append_variable(code, &declaration->arguments[i], i);
    append_sizes(code, declaration);
    append_call(code, declaration);
    for (unsigned i = 0; i < declaration->argument_count; i++)
        if (declaration->arguments[i].role != ROLE_SCALAR)
            g_string_append_printf(code,
                                   "    reference_give_back(&cs344_call->arguments[%u], %s);\n", i,
                                   name_of(&declaration->arguments[i]));
    return g_string_free(g_string_append(code, "}\n"), FALSE);
}
