// run_set MODULE: one step of a set's own C, in a process that may crash or hang in cs344's place.
// The call comes on JOB_FD and the answer goes there. A call that was made goes to RESULTS_FD.
#include <stdio.h>

#include "grader/sets/call.h"
#include "grader/sets/parcel.h"

int main(int argc, char **argv)
{
    struct parcel *parcel = argc == 2 ? parcel_open(JOB_FD) : NULL;
    g_autoptr(GError) error = NULL;
    struct hooks hooks;
    if (!parcel || !hooks_load(&hooks, argv[1], &error)) {
        fprintf(stderr, "%s\n", error ? error->message : "This program is for cs344 to run.");
        return 1;
    }
    // What it prints before it crashes is shown.
    setvbuf(stdout, NULL, _IOLBF, 0);

    static struct call call;
    call = parcel->call;
    for (unsigned i = 0; i < call.argument_count && parcel->step == STEP_MAKE; i++) {
        struct argument *argument = &call.arguments[i];
        if (argument->contents)
            argument->contents = g_memdup2(argument->contents, argument_bytes(argument));
    }
    hooks_run(&hooks, parcel->step, &call, &parcel->random, &parcel->outcome);

    const struct mismatch *mismatch = &parcel->outcome.mismatch;
    parcel->wrong_output = mismatch->output ? (int)(mismatch->output - call.arguments) : -1;
    g_strlcpy(parcel->pattern, mismatch->pattern ? mismatch->pattern : "", sizeof parcel->pattern);
    parcel->steps = hooks_steps(&hooks);
    parcel->is_done =
        parcel->step != STEP_MAKE || parcel_write(RESULTS_FD, STEP_MAKE, &call, parcel->random);
    return 0;
}
