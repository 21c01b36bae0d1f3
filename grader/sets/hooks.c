#include "grader/sets/hooks.h"

#include <dlfcn.h>
#include <string.h>
#include <time.h>

#include "grader/sets/call.h"
#include "grader/sets/compare.h"

bool hooks_load(struct hooks *hooks, const char *module, GError **error)
{
    void *handle = dlopen(module, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return fail(error, EXIT_CANNOT_GRADE, "%s", dlerror());
    *hooks = (struct hooks){
        .make = dlsym(handle, "grader_make"),
        .reference = dlsym(handle, REFERENCE_FUNCTION),
        .compare = dlsym(handle, "grader_compare"),
        .explain = dlsym(handle, "grader_explain"),
        .refuse = dlsym(handle, "grader_refuse"),
        .pipeline = dlsym(handle, "grader_pipeline"),
    };
    return true;
}

unsigned hooks_steps(const struct hooks *hooks)
{
    return (hooks->make != NULL) << STEP_MAKE | 1 << STEP_REFERENCE |
           (hooks->compare || hooks->explain) << STEP_COMPARE |
           (hooks->refuse != NULL) << STEP_REFUSE | (hooks->compare != NULL) << STEP_COUNT;
}

static bool compare(const struct hooks *hooks, const struct call *call, struct mismatch *mismatch)
{
    if (hooks->compare)
        return hooks->compare(call, mismatch);
    for (unsigned i = 0; i < call->argument_count; i++) {
        if (!role_is_output(call->arguments[i].role) ||
            compare_within(&call->arguments[i], mismatch))
            continue;
        if (hooks->explain)
            hooks->explain(call, mismatch);
        return false;
    }
    return true;
}

static double thread_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double time_reference(const struct hooks *hooks, struct call *call)
{
    // The system hands out pages when they are first written, which is no part of the reference.
    for (unsigned i = 0; i < call->argument_count; i++)
        if (call->arguments[i].expected)
            memset(call->arguments[i].expected, 0, argument_bytes(&call->arguments[i]));
    double start = thread_microseconds();
    hooks->reference(call);
    return thread_microseconds() - start;
}

void hooks_run(const struct hooks *hooks, enum step step, struct call *call, struct random *random,
               struct step_outcome *outcome)
{
    const char *refusal = step == STEP_REFUSE && hooks->refuse ? hooks->refuse(call) : NULL;
    g_strlcpy(outcome->refusal, refusal ? refusal : "", sizeof outcome->refusal);
    if (step == STEP_MAKE && hooks->make)
        hooks->make(call, random);
    else if (step == STEP_REFERENCE && hooks->reference)
        outcome->microseconds = time_reference(hooks, call);
    else if (step == STEP_COMPARE)
        outcome->is_right = compare(hooks, call, &outcome->mismatch);
}
