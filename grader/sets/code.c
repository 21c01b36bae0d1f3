#include "grader/sets/code.h"

#include <string.h>

#include "grader/declaration/declaration.h"
#include "grader/sets/compiling.h"
#include "grader/sets/isolation.h"
#include "grader/sets/steps.h"
#include "grader/support/paths.h"

struct set_code {
    GRecMutex lock;
    bool is_built_in, is_ready;
    char *module;
    struct hooks hooks; // all NULL unless it is loaded here
    unsigned steps;
    GError *fault;
};

struct set_code *set_code_new(const struct problem_set *set, bool is_built_in)
{
    struct set_code *code = g_new0(struct set_code, 1);
    g_rec_mutex_init(&code->lock);
    code->is_built_in = is_built_in;
    if (!set->declaration) {
        code->hooks =
            (struct hooks){set->make, set->reference, set->compare, .pipeline = set->pipeline};
        code->steps = hooks_steps(&code->hooks);
        code->is_ready = true;
    }
    return code;
}

bool set_is_built_in(const struct problem_set *set)
{
    return set->code->is_built_in;
}

char *set_code_module(const struct problem_set *set)
{
    g_autofree char *name = g_strconcat("sets/", set->name, ".so", NULL);
    return set->declaration && set->code->is_built_in ? path_of_library(name) : NULL;
}

bool set_code_blame(const struct problem_set *set, const struct call *call, GError **error,
                    const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *what = g_strdup_vprintf(format, values);
    va_end(values);
    if (call && call->test_case->is_users)
        return fail(error, EXIT_USAGE,
                    "see that your input keeps to the contract in the lesson. With it, %s", what);

    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&set->code->lock);
    if (!set->code->fault)
        fail(&set->code->fault, EXIT_CANNOT_GRADE,
             "the set %s is at fault, and not the file to be graded: %s%s%s%s", set->name,
             call ? "in the case " : "", call ? call->test_case->name : "", call ? ", " : "", what);
    g_propagate_error(error, g_error_copy(set->code->fault));
    return false;
}

// An error of the machine's, or a cancellation, is passed on as it is.
static bool pass_on(const struct problem_set *set, const struct call *call, GError *problem,
                    GError **error)
{
    g_autoptr(GError) owned = problem;
    if (problem->domain != G_IO_ERROR && error_exit_code(problem) == EXIT_FAILED)
        return set_code_blame(set, call, error, "%s", problem->message);
    g_propagate_error(error, g_steal_pointer(&owned));
    return false;
}

static bool load(const struct problem_set *set, const struct supervision *supervision,
                 GError **error)
{
    struct set_code *code = set->code;
    g_free(code->module);
    if (code->is_built_in) {
        code->module = set_code_module(set);
        bool is_loaded = hooks_load(&code->hooks, code->module, error);
        code->steps = hooks_steps(&code->hooks);
        return is_loaded;
    }
    GError *problem = NULL;
    code->module = set_compile(set, supervision, &problem);
    return (code->module &&
            isolation_list_steps(code->module, supervision, &code->steps, &problem)) ||
           pass_on(set, NULL, problem, error);
}

bool set_code_prepare(const struct problem_set *set, const struct supervision *supervision,
                      GError **error)
{
    struct set_code *code = set->code;
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&code->lock);
    if (code->fault)
        return set_code_blame(set, NULL, error, "%s", "");
    // What was compiled lasts as long as the workspace.
    if (code->is_ready && (code->is_built_in || g_file_test(code->module, G_FILE_TEST_EXISTS)))
        return true;
    if (!(code->is_ready = load(set, supervision, error)))
        return false;
    for (const struct test_case *one = set->cases; one->name; one++)
        if (!(code->steps & 1 << STEP_MAKE) && declaration_needs_maker(set->declaration, one))
            return set_code_blame(set, NULL, error,
                                  "the case %s has a custom input or a variant, which needs a "
                                  "grader.c that defines grader_make().",
                                  one->name);
    return true;
}

bool set_code_compares(const struct problem_set *set)
{
    return set->code->steps & 1 << STEP_COUNT;
}

bool set_code_run(const struct problem_set *set, const struct supervision *supervision,
                  enum step step, struct call *call, struct random *random,
                  struct step_outcome *outcome, GError **error)
{
    const struct set_code *code = set->code;
    if (!set_code_prepare(set, supervision, error))
        return false;
    *outcome = (struct step_outcome){0};
    if ((code->is_built_in && !call->test_case->is_users) || !(code->steps & 1 << step)) {
        hooks_run(&code->hooks, step, call, random, outcome);
        return true;
    }
    struct isolation isolation = {
        code->module, supervision, step, call, random, .work = set_work(set, call->test_case)};
    GError *problem = NULL;
    return isolation_run(&isolation, outcome, &problem) || pass_on(set, call, problem, error);
}

bool set_code_pipeline(const struct problem_set *set, const struct supervision *supervision,
                       const struct pipeline **pipeline, GError **error)
{
    if (!set_code_prepare(set, supervision, error))
        return false;
    struct hooks hooks = set->code->hooks;
    bool is_loaded = set->code->is_built_in || hooks_load(&hooks, set->code->module, error);
    *pipeline = hooks.pipeline;
    return is_loaded;
}
