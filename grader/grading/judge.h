// Decides what one run of a worker shows.
#pragma once

#include "grader/grading/submission.h"
#include "grader/sets/exchange.h"

struct trial {
    struct submission *submission;
    struct call *calls;
    unsigned call_count;
    const char *argument_names[MAX_ARGUMENTS]; // the student's own
    unsigned shown_call;                       // the first that is wrong, or else the last that ran
    struct process_limits limits;
    struct worker_outcome outcome;
    struct case_result *result;
};

// Compares the outputs, and fills in the result's findings and status. Fails if the set does.
bool trial_judge(struct trial *trial, GError **error);

// Adds library_use if a library did the exercise. It is part of trial_judge().
void trial_judge_libraries(struct trial *trial);

// Adds no_gpu_work to the case that the set names for it, if the host did the work or nobody did.
// It needs the rest of the course tier, so it comes after all of `cases` have run.
void judge_gpu_work(const struct submission *submission, const GPtrArray *cases);

// Whether a case with `judges_gpu_work` has shown, by itself, that kernels go through the input.
bool case_shows_gpu_work(const struct case_result *result);

// Sets the status from the output and the findings.
void case_result_settle(struct case_result *result);

// Adds a finding to a case. One without a location is put at the entry point.
void case_result_add(struct case_result *result, const struct submission *submission,
                     struct finding *finding);
