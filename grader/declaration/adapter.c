// An adapter may follow a student's macros, so every name that it brings in starts with cs344_.
#include "grader/compile/build.h"
#include "grader/declaration/generate.h"
#include "grader/sets/elements.h"

// These mirror union adapter_value and struct job_launch.
static const char types[] =
    "#include <cstddef>\n#include <cstdint>\n"
    "union cs344_value { void *cs344_pointer; unsigned long long cs344_integer; "
    "float cs344_float; double cs344_double; };\n"
    "struct cs344_launch { unsigned cs344_entry, cs344_grid[3], cs344_block[3], cs344_shared, "
    "cs344_callers, cs344_results, cs344_repeats; };\n"
    "extern \"C\" void adapter_next_entry_point(void);\n";
_Static_assert(sizeof(struct job_launch) == 11 * sizeof(unsigned), "see struct cs344_launch");

// A pointer needs no more of these, and their headers take a second to compile.
static const char cuda_types[] = "struct uchar4; struct __half; struct __nv_bfloat16;\n"
                                 "typedef __half half; typedef __nv_bfloat16 nv_bfloat16;\n";

static const char thread_index[] =
    "    unsigned cs344_thread = ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) *"
    " blockDim.z + threadIdx.z;\n"
    "    cs344_thread = (cs344_thread * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;\n";

static bool is_array(const struct declaration *declaration, const struct parameter *parameter)
{
    return declaration->arguments[parameter->argument].role != ROLE_SCALAR;
}

// As the host has it: a number, or a pointer.
static void append_value(GString *code, const struct declaration *declaration,
                         const struct parameter *parameter)
{
    bool is_pointer = is_array(declaration, parameter);
    g_string_append_printf(code, "(%s%s%s)cs344_values[%d].cs344_%s",
                           parameter->is_const ? "const " : "", parameter->spelling,
                           is_pointer ? " *" : "", parameter->argument,
                           is_pointer                         ? "pointer"
                           : element_is_real(parameter->type) ? element_name(parameter->type)
                                                              : "integer");
}

static void append_host_call(GString *code, const struct declaration *declaration,
                             const struct signature *entry)
{
    const struct parameter *result = signature_result(entry);
    if (entry->is_optional)
        g_string_append_printf(code, "if (%s) ", entry->name);
    if (result) {
        append_value(g_string_append_c(code, '*'), declaration, result);
        g_string_append(code, " = ");
    }
    g_string_append_printf(code, "%s(", entry->name);
    for (unsigned i = 0; i < entry->count - (result != NULL); i++) {
        g_string_append(code, i ? ", " : "");
        g_string_append(code, entry->parameters[i].passing == BY_REFERENCE ? "*" : "");
        append_value(code, declaration, &entry->parameters[i]);
    }
    g_string_append(code, ");");
}

// A __device__ function is launched through the kernel that append_caller() writes.
static void append_launch(GString *code, const struct declaration *declaration,
                          const struct signature *entry)
{
    bool has_caller = entry->kind == ENTRY_DEVICE;
    g_string_append_printf(
        code, "%s%s<<<cs344_blocks, cs344_threads, cs344_plan->cs344_shared>>>(%s",
        has_caller ? "calls_" : "", entry->name, has_caller ? "*cs344_plan" : "");
    for (unsigned i = 0; i < entry->count; i++) {
        if (entry->parameters[i].argument >= 0)
            append_value(g_string_append(code, i || has_caller ? ", " : ""), declaration,
                         &entry->parameters[i]);
    }
    g_string_append(code, ");");
}

// The shared arrays keep their names, which findings show.
static void append_shared_arrays(GString *code, const struct declaration *declaration,
                                 const struct signature *entry)
{
    for (unsigned i = 0; i < declaration->shared_count; i++) {
        const struct parameter *array = declaration->shared[i].parameter;
        for (unsigned p = 0; p < entry->count; p++)
            if (array == &entry->parameters[p])
                g_string_append_printf(code, "#undef %s\n    __shared__ %s %s[%zu];\n", array->name,
                                       array->spelling, array->name, declaration->shared[i].length);
    }
}

static void append_caller(GString *code, const struct declaration *declaration,
                          const struct signature *entry)
{
    const struct parameter *result = signature_result(entry);
    g_autoptr(GString) arguments = g_string_new(NULL);
    g_string_append_printf(code, "__global__ void calls_%s(cs344_launch cs344_plan", entry->name);
    for (unsigned i = 0; i < entry->count; i++) {
        const struct parameter *parameter = &entry->parameters[i];
        g_string_append(arguments, i && parameter != result ? ", " : "");
        if (parameter->argument < 0) {
            g_string_append(arguments, parameter->name);
            continue;
        }
        bool is_pointer = is_array(declaration, parameter);
        g_string_append_printf(code, ", %s%s %scs344_%u", parameter->is_const ? "const " : "",
                               parameter->spelling, is_pointer ? "*" : "", i);
        if (parameter != result)
            g_string_append_printf(arguments, "cs344_%u%s", i,
                                   is_pointer && parameter->passing == BY_VALUE ? "[cs344_thread]"
                                                                                : "");
    }
    g_string_append(code, ")\n{\n");
    append_shared_arrays(code, declaration, entry);
    g_string_append_printf(code, "%s    if (cs344_thread >= cs344_plan.cs344_callers) return;\n",
                           thread_index);
    if (result)
        g_string_append_printf(code,
                               "    %s cs344_result = %s(%s);\n"
                               "    if (cs344_thread < cs344_plan.cs344_results) "
                               "cs344_%u[cs344_thread] = cs344_result;\n}\n",
                               result->spelling, entry->name, arguments->str, entry->count - 1);
    else
        g_string_append_printf(code, "    %s(%s);\n}\n", entry->name, arguments->str);
}

// What is wrong with the call of an entry point is said to be in a file of its name.
static void append_mark(GString *code, const struct signature *entry)
{
    g_string_append_printf(code, "\n#line 1 \"" ADAPTER_FILE "/%s\"\n", entry->name);
}

char *generate_adapter(const struct declaration *declaration, const bool *is_defined)
{
    enum entry_kind kind = declaration->entries->kind;
    GString *code = g_string_new("\n\n#line 1 \"" ADAPTER_FILE "/types\"\n");
    g_string_append_printf(code, "%s%s", types, kind == ENTRY_HOST ? cuda_types : "");
    for (unsigned i = 0; i < declaration->entry_count; i++) {
        const struct signature *entry = &declaration->entries[i];
        append_mark(code, entry);
        if (kind == ENTRY_HOST)
            g_string_append_printf(code, "%s%s;\n", entry->text,
                                   entry->is_optional ? " __attribute__((weak))" : "");
        else if (kind == ENTRY_DEVICE && is_defined[i])
            append_caller(code, declaration, entry);
    }

    g_string_append_printf(code,
                           "extern \"C\" void adapter_call(const cs344_value *cs344_values)\n{\n"
                           "    auto cs344_plan = (const cs344_launch *)cs344_values[%u]"
                           ".cs344_pointer;\n",
                           declaration->argument_count);
    if (kind != ENTRY_HOST)
        g_string_append(code, "    const unsigned *cs344_g = cs344_plan->cs344_grid, *cs344_b = "
                              "cs344_plan->cs344_block;\n"
                              "    dim3 cs344_blocks(cs344_g[0], cs344_g[1], cs344_g[2]), "
                              "cs344_threads(cs344_b[0], cs344_b[1], cs344_b[2]);\n");
    for (unsigned i = 0; i < declaration->entry_count; i++) {
        const struct signature *entry = &declaration->entries[i];
        if (!is_defined[i])
            continue;
        if (i > 0 && declaration->times_each_entry)
            g_string_append(code, "\n    adapter_next_entry_point();");
        append_mark(code, entry);
        g_string_append_printf(code, "    if (cs344_plan->cs344_entry == %u) ",
                               declaration->scores_each_entry ? i + 1 : 0);
        (kind == ENTRY_HOST ? append_host_call : append_launch)(code, declaration, entry);
    }
    return g_string_free(g_string_append(code, "\n}\n"), FALSE);
}
