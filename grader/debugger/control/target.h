// What is debugged: a whole program, or a file on one case of a set.
#pragma once

#include "grader/check/check.h"
#include "grader/grading/submission.h"

struct target_request {
    // One of these two.
    const struct check_options *program;
    const struct grade_options *set;
    const char *input_path; // for a program's standard input, or NULL
};

struct target {
    const struct lab *lab;
    struct check_options program; // its `line` is NULL for a set
    struct grade_options set;
    char **arguments;
    char *input_path;
    bool is_expected_to_hang; // so a case gets no more instructions than when it is graded

    struct diagnosis diagnosis; // with the source, and what the build has found
    struct submission *submission;
    struct executable built, *executable;
    char *argument_names[MAX_ARGUMENTS]; // of a set, once it has started
};

// Returns NULL if a file or the machine is at fault. One that does not compile is a target whose
// executable cannot run.
struct target *target_build(const struct lab *lab, const struct target_request *request,
                            GError **error);
void target_free(struct target *target);

struct ending {
    GError *error;       // it could not be run
    GPtrArray *findings; // one for each cause, root causes first
    int exit_code;       // as a shell has it
    // If a set's output is wrong: which of the calls' arguments, and its first wrong element.
    bool has_wrong_element;
    unsigned call, argument;
    uint64_t index, element_bytes;
};

// Runs it to its end. Another thread may use the target meanwhile, as long as the process lives.
void target_run(struct target *target, const struct process_debugger *debugger,
                GCancellable *cancellable, struct ending *ending);
// The same with the build that `check` and `grade` use, unseen. Returns false if that cannot be
// done.
bool target_run_optimised(struct target *target, struct ending *ending);
void ending_clear(struct ending *ending);
