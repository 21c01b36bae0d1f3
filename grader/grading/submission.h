// A file that has been built for one back end, on which cases can be run. grade_file() is made of
// these steps; use them directly to run one build many times.
#pragma once

#include "grader/compile/build.h"
#include "grader/compile/definition.h"
#include "grader/grading/grade.h"

struct submission {
    const struct lab *lab;
    const struct grade_options *options;
    struct executable executable;
    struct adapter adapter;
    GArray *entry_points;          // struct definition, one for each of the set's
    struct side_job *survey_ahead; // or NULL
};

// `device` is NULL for the simulator. The lab, the options and the source must outlive the result.
struct submission *submission_build(const struct lab *lab, const struct grade_options *options,
                                    const struct source *source, const struct device *device,
                                    enum optimisation optimisation, GError **error);
void submission_free(struct submission *submission);

bool submission_survey(const struct submission *submission, struct survey *survey, GError **error);

// Adds a build finding for each entry point that is missing or has another signature.
void submission_check_entry_points(struct submission *submission);

// Says that a case is for an entry point which the file goes without.
struct finding *submission_lack(const struct submission *submission, const char *entry_point);

// The definition of the entry point that takes, or returns, argument `index` of the case's calls.
// With MAX_ARGUMENTS, that of the one which does most.
const struct definition *submission_entry_point(const struct submission *submission,
                                                const struct test_case *test_case, unsigned index);

// What the student calls argument `index`, or else what the set does.
const char *submission_argument_name(const struct submission *submission, const struct call *call,
                                     unsigned index);

struct run_request {
    const struct test_case *test_case;
    struct call *call; // the caller's own, which gets its `got` set; or NULL to make the case's
    unsigned timed_runs;
    bool is_fast;                      // see struct job
    unsigned budget_factor;            // 0 counts as 1
    const char *const *prefix;         // words before the worker's name, or NULL
    const char *const *settings;       // for its environment, or NULL
    const struct access_probe *probes; // see struct job
    unsigned probe_count;
    GCancellable *cancellable; // in place of the options' own, or NULL

    const struct process_debugger *debugger; // or NULL
    char **argument_names; // or NULL; otherwise it gets a copy of each before the worker starts
};

// Runs one case in a worker of its own, and judges it. Several threads may do so at once.
struct case_result *submission_run(struct submission *submission, const struct run_request *request,
                                   GError **error);
