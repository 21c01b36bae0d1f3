#include "grader/own_input/own_input.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grader/declaration/calls.h"
#include "grader/own_input/fitting.h"
#include "grader/own_input/given_arrays.h"
#include "grader/sets/call.h"
#include "grader/sets/code.h"
#include "grader/sets/elements.h"
#include "grader/sets/registry.h"
#include "grader/sets/steps.h"
#include "grader/support/text.h"

struct givens {
    const struct declaration *declaration;
    struct variables variables;
    struct array arrays[MAX_ARGUMENTS]; // scalars too
};

static bool can_be_given(const struct declared_argument *argument)
{
    return argument->role == ROLE_SCALAR || argument->distribution;
}

static bool refuse_name(const struct declaration *declaration, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned i = 0; i < declaration->argument_count; i++)
        if (can_be_given(&declaration->arguments[i]))
            g_ptr_array_add(names, (char *)declaration->arguments[i].name);
    g_autofree char *advice =
        text_suggest(declaration_find_argument(declaration, name) < 0 ? name : "", names);
    return fail(error, EXIT_USAGE, "this set has no input '%s'. %s", name, advice);
}

static bool read_setting(struct givens *givens, const char *setting, GError **error)
{
    const struct declaration *declaration = givens->declaration;
    const char *sign = strchr(setting, '=');
    if (!sign)
        return fail(error, EXIT_USAGE, "--input takes NAME=1,2,3 or NAME=file.npy, not '%.80s'.",
                    setting);
    g_autofree char *name = g_strstrip(g_strndup(setting, (size_t)(sign - setting)));
    int index = declaration_find_argument(declaration, name);
    int variable = variable_find(&givens->variables, name);
    if (index >= 0 ? !can_be_given(&declaration->arguments[index]) : variable < 0)
        return refuse_name(declaration, name, error);
    if (index >= 0 && declaration->arguments[index].twin)
        index = declaration_find_argument(declaration, declaration->arguments[index].twin);
    if ((index >= 0 && givens->arrays[index].values) ||
        (variable >= 0 && givens->variables.is_set[variable]))
        return fail(error, EXIT_USAGE, "--input gives %s twice.", name);

    struct array array;
    if (!given_array_read(name, sign + 1,
                          index >= 0 ? declaration->arguments[index].parameter.type : ELEMENT_F64,
                          &array, error))
        return false;
    bool is_number = index < 0 || declaration->arguments[index].role == ROLE_SCALAR;
    if (variable >= 0) {
        givens->variables.values[variable] = element_get(array.type, array.values, 0);
        givens->variables.is_set[variable] = true;
    }
    if (index >= 0)
        givens->arrays[index] = array;
    else
        g_free(array.values);
    return !is_number || array.count == 1 || fail(error, EXIT_USAGE, "%s is one number.", name);
}

static bool refuse_shape(const struct declared_argument *declared, const struct argument *argument,
                         const struct array *given, GError **error)
{
    g_autofree char *names = g_strjoinv(" x ", (char **)declared->shape);
    g_autoptr(GString) wanted = g_string_new(NULL), has = g_string_new(NULL);
    for (unsigned d = 0; declared->shape[d]; d++)
        g_string_append_printf(wanted, "%s%zu", d ? " x " : "", argument->shape[d]);
    for (unsigned d = 0; d < MAX(given->rank, 1); d++)
        g_string_append_printf(has, "%s%zu", d ? " x " : "", given->rank ? given->shape[d] : 1);
    return fail(error, EXIT_USAGE,
                "%s has %s elements, and its shape is %s, which comes to %s. A size can be given "
                "with --input too.",
                argument->name, has->str, names, wanted->str);
}

static bool check_shapes(const struct givens *givens, const struct call *call, GError **error)
{
    for (unsigned i = 0; i < call->argument_count; i++) {
        const struct declared_argument *declared = &givens->declaration->arguments[i];
        const struct argument *argument = &call->arguments[i];
        const struct array *given = &givens->arrays[i];
        unsigned rank = g_strv_length((char **)declared->shape);
        if (rank > 0 && given->values &&
            (given->count != argument->count ||
             (given->rank == rank &&
              memcmp(given->shape, argument->shape, rank * sizeof(size_t)) != 0)))
            return refuse_shape(declared, argument, given, error);
        if (rank > 0 && argument->count == 0)
            return fail(error, EXIT_USAGE, "%s would be empty. Sizes start at 1.", argument->name);
    }
    return true;
}

static bool choose_case(struct own_input *own, const struct grade_options *options,
                        const struct givens *givens, GError **error)
{
    const struct problem_set *set = options->set;
    const struct test_case *usual = options->only_case;
    usual = usual ? usual : case_find(set, "tiny", NULL);
    usual = usual ? usual : set->cases;
    own->test_case = (struct test_case){"input", TIER_EDGE, "your input",
                                        .entry_point = usual->entry_point, .is_users = true};
    struct source *source = source_read(options->file, NULL, NULL);
    for (const struct entry_point *entry = set->entry_points;
         source && !options->only_case && set_goes_without(set, source, own->test_case.entry_point);
         entry++)
        own->test_case.entry_point = entry->name;
    g_clear_pointer(&source, source_unref);

    own->declared.variables = givens->variables;
    variables_fit(&own->declared.variables, &usual->declared->variables, set->declaration,
                  givens->arrays);
    struct call shapes = {.test_case = &own->test_case};
    bool is_sound =
        declaration_settle_case(set->declaration, &own->test_case, &own->declared, error) &&
        declaration_check_case(set->declaration, &own->test_case, error);
    if (!is_sound)
        g_prefix_error(error, "the sizes of your input do not suit this set: ");
    is_sound = is_sound && declaration_make_call(set->declaration, &shapes, NULL, error) &&
               check_shapes(givens, &shapes, error);
    call_clear(&shapes);
    return is_sound;
}

static bool put_in(struct call *call, const struct givens *givens, GError **error)
{
    for (unsigned i = 0; i < call->argument_count; i++) {
        struct argument *argument = &call->arguments[i];
        const struct array *given = &givens->arrays[i];
        if (!given->values)
            continue;
        if (argument->role == ROLE_SCALAR) {
            scalar_set(argument, element_get(given->type, given->values, 0));
            continue;
        }
        if (argument->count != given->count)
            argument_allocate(argument, given->count);
        memcpy(argument->contents, given->values, argument_bytes(argument));
        for (size_t e = 0; e < given->count && givens->declaration->arguments[i].is_finite; e++)
            if (!isfinite(element_get(given->type, given->values, e)))
                return fail(error, EXIT_USAGE, "%s[%zu] is not finite, and this set's values are.",
                            argument->name, e);
    }
    declaration_copy_twins(givens->declaration, call);
    return true;
}

// An input that breaks the contract is refused here, before a file can be blamed for it.
static bool make_call(struct own_input *own, const struct grade_options *options,
                      const struct givens *givens, GError **error)
{
    struct workspace *workspace = workspace_open(error);
    struct supervision supervision = {.workspace = workspace};
    struct call *call = &own->call;
    struct step_outcome outcome;
    call->test_case = &own->test_case;
    bool is_made =
        workspace && set_make_call(options->set, &supervision, call, options->seed, error) &&
        put_in(call, givens, error) &&
        set_code_run(options->set, &supervision, STEP_REFUSE, call, NULL, &outcome, error) &&
        (!*outcome.refusal || fail(error, EXIT_USAGE, "%s", outcome.refusal)) &&
        set_run_reference(options->set, &supervision, call, NULL, error);
    g_clear_pointer(&workspace, workspace_close);
    return is_made;
}

bool own_input_make(struct own_input *own, const struct grade_options *options,
                    const char *const *settings, GError **error)
{
    const struct declaration *declaration = options->set->declaration;
    if (!declaration)
        return fail(error, EXIT_USAGE, "--input needs a set that has a " DECLARATION_FILE ".");
    struct givens givens = {declaration, .variables = declaration->variables};
    bool is_made = true;
    for (; *settings && is_made; settings++)
        is_made = read_setting(&givens, *settings, error);
    is_made = is_made && choose_case(own, options, &givens, error) &&
              make_call(own, options, &givens, error);
    for (unsigned i = 0; i < MAX_ARGUMENTS; i++)
        g_free(givens.arrays[i].values);
    return is_made;
}
