// Each side of an array, or its length if it is given flat, is an equation. The one with the fewest
// unknowns is solved first: for its last unknown, by bisection, with any others taken as 1.
#include "grader/own_input/fitting.h"

#include <math.h>

#include "grader/declaration/calls.h"

struct equation {
    const char *const *factors;
    unsigned factor_count;
    size_t product;
};

struct fitting {
    const struct declaration *declaration;
    struct variables variables; // unset only where a default follows from others
    bool is_unknown[MAX_SIZES];
};

static long double evaluate(const struct fitting *fitting, const struct equation *equation)
{
    struct declared_case settled = {.variables = fitting->variables};
    declaration_settle_case(fitting->declaration, &(struct test_case){0}, &settled, NULL);
    long double product = 1, factor = NAN;
    for (unsigned i = 0; i < equation->factor_count; i++) {
        expression_evaluate(equation->factors[i], &settled.variables, &factor, NULL);
        product *= factor;
    }
    return product;
}

// Returns how many there are.
static unsigned find_unknowns(const struct fitting *fitting, const struct equation *equation,
                              unsigned *unknowns)
{
    unsigned count = 0;
    for (unsigned i = 0; i < fitting->variables.count; i++) {
        struct fitting changed = *fitting;
        changed.variables.values[i] += 1 << 20;
        if (fitting->is_unknown[i] && evaluate(&changed, equation) != evaluate(fitting, equation))
            unknowns[count++] = i;
    }
    return count;
}

static void solve(struct fitting *fitting, const struct equation *equation)
{
    unsigned unknowns[MAX_SIZES], count = find_unknowns(fitting, equation, unknowns);
    bool fits_already = evaluate(fitting, equation) == equation->product;
    for (unsigned i = 0; i < count; i++) {
        fitting->is_unknown[unknowns[i]] = false;
        if (!fits_already)
            fitting->variables.values[unknowns[i]] = 1;
    }
    if (count == 0 || fits_already)
        return;
    long double *value = &fitting->variables.values[unknowns[count - 1]];
    uint64_t low = 0, high = UINT64_C(1) << 40;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        *value = middle;
        if (evaluate(fitting, equation) < equation->product)
            low = middle + 1;
        else
            high = middle;
    }
    *value = low;
}

static GArray *list_equations(const struct declaration *declaration, const struct array *arrays)
{
    GArray *equations = g_array_new(FALSE, FALSE, sizeof(struct equation));
    for (unsigned i = 0; i < declaration->argument_count; i++) {
        const char *const *shape = declaration->arguments[i].shape;
        unsigned rank = arrays[i].values ? g_strv_length((char **)shape) : 0;
        for (unsigned d = 0; d < rank && rank == arrays[i].rank; d++)
            g_array_append_val(equations, ((struct equation){shape + d, 1, arrays[i].shape[d]}));
        if (rank > 0 && rank != arrays[i].rank)
            g_array_append_val(equations, ((struct equation){shape, rank, arrays[i].count}));
    }
    return equations;
}

static bool follows_from_others(const struct declaration *declaration, const char *name)
{
    for (unsigned i = 0; i < declaration->default_count; i++) {
        long double value;
        if (g_str_equal(name, declaration->defaults[i].name))
            return !expression_evaluate(declaration->defaults[i].expression, &(struct variables){0},
                                        &value, NULL);
    }
    return false;
}

void variables_fit(struct variables *variables, const struct variables *usual,
                   const struct declaration *declaration, const struct array *arrays)
{
    struct fitting fitting = {declaration, .variables = *variables};
    for (unsigned i = 0; i < variables->count; i++) {
        if (variables->is_set[i] || follows_from_others(declaration, variables->names[i]))
            continue;
        fitting.is_unknown[i] = fitting.variables.is_set[i] = usual->is_set[i];
        fitting.variables.values[i] = usual->values[i];
    }
    g_autoptr(GArray) equations = list_equations(declaration, arrays);
    while (equations->len > 0) {
        unsigned unknowns[MAX_SIZES], easiest = 0, fewest = MAX_SIZES;
        for (unsigned i = equations->len; i-- > 0;) {
            unsigned count =
                find_unknowns(&fitting, &g_array_index(equations, struct equation, i), unknowns);
            easiest = count <= fewest ? i : easiest;
            fewest = MIN(fewest, count);
        }
        solve(&fitting, &g_array_index(equations, struct equation, easiest));
        g_array_remove_index(equations, easiest);
    }
    *variables = fitting.variables;
}
