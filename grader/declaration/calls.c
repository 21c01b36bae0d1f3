#include "grader/declaration/calls.h"

#include <math.h>
#include <string.h>

#include "grader/declaration/distribution.h"
#include "grader/sets/call.h"
#include "grader/sets/elements.h"

enum { USUAL_WORK_PER_ELEMENT = 1000, MAX_SIMULATED_MIB = 1024, MAX_SCALE_MIB = 32768 };

// Making a call, or with `is_dry` only its description.
struct maker {
    const struct declaration *declaration;
    struct call *call;
    struct variables variables;
    struct random *random;
    bool is_dry;
    GError **error;
};

static bool blame(const struct test_case *test_case, unsigned line, GError **error)
{
    unsigned own = test_case->declared ? test_case->declared->line : 0;
    if (own && own != line)
        g_prefix_error(error, "line %u, for the case %s of line %u: ", line, test_case->name, own);
    else if (own)
        g_prefix_error(error, "line %u: ", line);
    return false;
}

static bool read_whole(const struct maker *maker, const char *text, unsigned line, uint64_t low,
                       uint64_t high, uint64_t *value)
{
    return !text || expression_whole(text, &maker->variables, low, high, value, maker->error) ||
           blame(maker->call->test_case, line, maker->error);
}

static bool read_amount(const struct maker *maker, const char *text, unsigned line, double *amount)
{
    long double value = *amount;
    if (text && !(expression_evaluate(text, &maker->variables, &value, maker->error) &&
                  ((value >= 0 && value < 1e18) ||
                   fail(maker->error, EXIT_USAGE, "'%s' is %Lg, and must be from 0 to 1e18.", text,
                        value))))
        return blame(maker->call->test_case, line, maker->error);
    *amount = (double)value;
    return true;
}

bool declaration_settle_case(const struct declaration *declaration, struct test_case *test_case,
                             struct declared_case *declared, GError **error)
{
    test_case->declared = declared;
    struct variables *variables = &declared->variables;
    for (unsigned d = 0; d < declaration->default_count; d++) {
        const struct default_value *usual = &declaration->defaults[d];
        int i = variable_find(variables, usual->name);
        if (!variables->is_set[i] &&
            !expression_evaluate(usual->expression, variables, &variables->values[i], error))
            return blame(test_case, usual->line, error);
        variables->is_set[i] = true;
    }
    for (unsigned i = 0; i < variables->count; i++)
        test_case->size[i] = (size_t)fminl(fmaxl(variables->values[i], 0), INT64_MAX);
    return true;
}

struct variables declaration_variables(const struct declaration *declaration,
                                       const struct test_case *test_case)
{
    struct variables variables =
        test_case->declared ? test_case->declared->variables : declaration->variables;
    for (unsigned i = 0; i < variables.count && !test_case->declared; i++) {
        variables.values[i] = test_case->size[i];
        variables.is_set[i] = true;
    }
    variables.names[variables.count] = "calls";
    variables.values[variables.count] = test_case->extra_calls + 1;
    variables.is_set[variables.count++] = true;
    return variables;
}

static bool draw(const struct maker *maker, unsigned index, void *values, size_t count)
{
    const struct declared_argument *declared = &maker->declaration->arguments[index];
    const struct declared_case *own = maker->call->test_case->declared;
    const char *text = own ? own->distributions[index] : NULL;
    // Pictures come with no random numbers, and replace what would be drawn.
    struct random *random = maker->random ? maker->random : &(struct random){0};
    return distribution_draw(text ? text : declared->distribution, &maker->variables,
                             declared->parameter.type, values, maker->is_dry ? 0 : count, random,
                             maker->error) ||
           blame(maker->call->test_case, text ? own->line : declared->line, maker->error);
}

static bool add_scalar(const struct maker *maker, unsigned index)
{
    const struct declared_argument *declared = &maker->declaration->arguments[index];
    const struct test_case *test_case = maker->call->test_case;
    struct argument *scalar = &maker->call->arguments[index];
    call_add_scalar(maker->call, declared->name, 0);
    scalar->type = declared->parameter.type;

    int variable = variable_find(&maker->variables, declared->name);
    long double value = 0;
    if (variable >= 0 && maker->variables.is_set[variable]) {
        value = maker->variables.values[variable];
    } else if (declared->distribution) {
        g_autofree void *drawn = g_malloc0(sizeof(uint64_t));
        if (!draw(maker, index, drawn, 1))
            return false;
        value = element_get(scalar->type, drawn, 0);
    } else {
        fail(maker->error, EXIT_USAGE,
             "%s has no value. Give it one in the case, or a default in [arguments].",
             declared->name);
        return blame(test_case, test_case->declared->line, maker->error);
    }
    if (!element_can_hold(scalar->type, value)) {
        fail(maker->error, EXIT_USAGE, "%s is %.20Lg, which its type, %s, cannot hold.",
             declared->name, value, declared->parameter.spelling);
        return blame(test_case, test_case->declared ? test_case->declared->line : 0, maker->error);
    }
    scalar_set(scalar, value);
    return true;
}

static bool describe_array(const struct maker *maker, const struct declared_argument *declared,
                           struct argument *array)
{
    const struct test_case *test_case = maker->call->test_case;
    *array = (struct argument){declared->name,
                               declared->role,
                               declared->parameter.type,
                               .is_picture = declared->is_picture,
                               .on_host = declared->on_host,
                               .is_pinned = declared->is_pinned};
    if (declared->is_zeroed_in_course && test_case->tier == TIER_COURSE &&
        !role_has_contents(array->role))
        array->role = array->role == ROLE_OUTPUT ? ROLE_PRESET_OUTPUT : ROLE_MUTABLE_INPUT;

    const struct signature *entry =
        declaration_find_entry(maker->declaration, test_case->entry_point);
    if (entry && role_is_output(array->role) &&
        !signature_parameter(entry, (unsigned)declared->parameter.argument))
        array->role = role_has_contents(array->role) ? ROLE_MUTABLE_INPUT : ROLE_SCRATCH;

    double count = *declared->shape != NULL;
    for (unsigned d = 0; declared->shape[d]; d++) {
        uint64_t side = 0;
        if (!read_whole(maker, declared->shape[d], declared->line, 0, UINT64_C(1) << 40, &side))
            return false;
        count *= (double)side;
        array->shape[d] = side;
        array->columns = d > 0 ? side : 0;
    }
    array->count = (size_t)MIN(count, 0x1p50);

    uint64_t offset = 0, row_step = 1;
    unsigned line =
        declared->has_own_tolerance ? declared->line : maker->declaration->tolerance_line;
    if (!read_whole(maker, declared->offset, declared->line, 0, 255, &offset) ||
        !read_whole(maker, declared->row_step, declared->line, 1, UINT32_MAX, &row_step) ||
        !read_amount(maker, declared->tolerance[0], line, &array->tolerance.absolute) ||
        !read_amount(maker, declared->tolerance[1], line, &array->tolerance.relative))
        return false;
    array->misalignment = (unsigned)offset;
    array->row_step = row_step;
    return offset % element_bytes(array->type) == 0 ||
           fail(maker->error, EXIT_USAGE, "the offset must be a whole number of elements.") ||
           blame(test_case, declared->line, maker->error);
}

static bool add_array(const struct maker *maker, unsigned index)
{
    const struct declared_argument *declared = &maker->declaration->arguments[index];
    struct argument array;
    if (!describe_array(maker, declared, &array))
        return false;
    struct argument *added = call_add_buffer(maker->call, array.name, array.role, array.type,
                                             maker->is_dry ? 0 : array.count);
    array.contents = added->contents;
    array.expected = added->expected;
    *added = array;
    return !declared->distribution || draw(maker, index, array.contents, array.count);
}

static bool read_sides(const struct maker *maker, const char *const *texts, const uint32_t *limits,
                       uint32_t *sides)
{
    for (unsigned i = 0; i < 3; i++) {
        uint64_t side = 1;
        if (!read_whole(maker, texts[i], maker->declaration->launch.line, 1, limits[i], &side))
            return false;
        sides[i] = (uint32_t)side;
    }
    return true;
}

// Threads past the end of what a __device__ function is given, or returns, sit that part out.
static void count_callers(const struct declaration *declaration, struct call *call)
{
    struct job_launch *launch = &call->launch;
    launch->callers = launch->results = UINT32_MAX;
    for (unsigned i = 0; i < call->argument_count; i++) {
        enum passing passing = declaration->arguments[i].parameter.passing;
        uint32_t *count = passing == RETURNED ? &launch->results : &launch->callers;
        if (call->arguments[i].role != ROLE_SCALAR && passing != BY_POINTER)
            *count = (uint32_t)MIN(*count, call->arguments[i].count / launch->repeats);
    }
}

static bool add_launch(const struct maker *maker)
{
    const struct declared_launch *declared = &maker->declaration->launch;
    struct call *call = maker->call;
    struct job_launch *launch = &call->launch;
    uint64_t shared_bytes = 0, repeats = 1;
    if (!read_sides(maker, declared->grid, (uint32_t[]){INT32_MAX, 65535, 65535}, launch->grid) ||
        !read_sides(maker, declared->block, (uint32_t[]){1024, 1024, 64}, launch->block) ||
        !read_whole(maker, declared->shared_bytes, declared->line, 0, 48 << 10, &shared_bytes) ||
        !read_whole(maker, declared->repeats, declared->line, 1, 1000000, &repeats))
        return false;
    launch->shared_bytes = (uint32_t)shared_bytes;
    launch->repeats = (uint32_t)repeats;
    count_callers(maker->declaration, call);

    bool is_sound = launch->block[0] * launch->block[1] * launch->block[2] <= 1024 ||
                    fail(maker->error, EXIT_USAGE, "a block has at most 1024 threads.");
    for (unsigned i = 0; i < call->argument_count && is_sound; i++)
        is_sound = call->arguments[i].count % repeats == 0 ||
                   fail(maker->error, EXIT_USAGE, "%s cannot be shared out among %u launches.",
                        call->arguments[i].name, launch->repeats);
    return is_sound || blame(call->test_case, declared->line, maker->error);
}

static bool make(const struct maker *maker)
{
    const struct declaration *declaration = maker->declaration;
    for (unsigned i = 0; i < declaration->argument_count; i++)
        if (!(declaration->arguments[i].role == ROLE_SCALAR ? add_scalar : add_array)(maker, i))
            return false;
    const struct signature *entry =
        declaration_find_entry(declaration, maker->call->test_case->entry_point);
    maker->call->launch.entry = entry ? (uint32_t)(entry - declaration->entries) + 1 : 0;
    return declaration->entries->kind == ENTRY_HOST || add_launch(maker);
}

bool declaration_make_call(const struct declaration *declaration, struct call *call,
                           struct random *random, GError **error)
{
    return make(&(struct maker){declaration, call,
                                declaration_variables(declaration, call->test_case), random,
                                .error = error});
}

bool declaration_check_case(const struct declaration *declaration,
                            const struct test_case *test_case, GError **error)
{
    struct call call = {.test_case = test_case};
    struct maker maker = {declaration, &call, declaration_variables(declaration, test_case),
                          .is_dry = true, .error = error};
    double amount = 0;
    bool is_sound =
        make(&maker) &&
        read_amount(&maker, declaration->budget.text, declaration->budget.line, &amount) &&
        read_amount(&maker, declaration->elements.text, declaration->elements.line, &amount);
    double mebibytes = (double)call_bytes(&call) * (test_case->extra_calls + 1) / (1 << 20);
    int limit = test_case->tier == TIER_SCALE ? MAX_SCALE_MIB : MAX_SIMULATED_MIB;
    call_clear(&call);
    if (!is_sound || mebibytes <= limit)
        return is_sound;
    fail(error, EXIT_USAGE,
         "the arrays of the case %s take %.0f MiB. The limit is %d MiB, or %d for a scale case.",
         test_case->name, mebibytes, MAX_SIMULATED_MIB, MAX_SCALE_MIB);
    return blame(test_case, test_case->declared->line, error);
}

uint64_t declaration_call_bytes(const struct declaration *declaration,
                                const struct test_case *test_case)
{
    struct call call = {.test_case = test_case};
    make(&(struct maker){declaration, &call, declaration_variables(declaration, test_case),
                         .is_dry = true});
    uint64_t bytes = call_bytes(&call);
    call_clear(&call);
    return bytes;
}

void declaration_copy_twins(const struct declaration *declaration, struct call *call)
{
    for (unsigned i = 0; i < declaration->argument_count; i++) {
        const char *twin = declaration->arguments[i].twin;
        if (twin)
            memcpy(call->arguments[i].contents,
                   call->arguments[declaration_find_argument(declaration, twin)].contents,
                   argument_bytes(&call->arguments[i]));
    }
}

uint64_t declaration_budget(const struct declaration *declaration,
                            const struct test_case *test_case)
{
    struct call call = {.test_case = test_case};
    struct maker maker = {declaration, &call,
                          .variables = declaration_variables(declaration, test_case)};
    double budget = 0;
    for (unsigned i = 0; i < declaration->argument_count && !declaration->budget.text; i++) {
        struct argument array;
        if (describe_array(&maker, &declaration->arguments[i], &array))
            budget = MAX(budget, USUAL_WORK_PER_ELEMENT * (double)array.count);
    }
    read_amount(&maker, declaration->budget.text, 0, &budget);
    return (uint64_t)budget;
}

double declaration_elements(const struct declaration *declaration, const struct call *call)
{
    double elements = 0;
    for (unsigned i = 0; i < call->argument_count; i++)
        if (call->arguments[i].role != ROLE_SCRATCH)
            elements = MAX(elements, (double)call->arguments[i].count);
    if (declaration)
        read_amount(
            &(struct maker){declaration, (struct call *)call,
                            .variables = declaration_variables(declaration, call->test_case)},
            declaration->elements.text, 0, &elements);
    return MAX(elements, 1);
}
