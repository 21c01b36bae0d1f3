// The outcome of grading one file. Every report (terminal, JSON, HTML, CSV) is made from this.
#pragma once

#include "grader/declaration/requirements.h"
#include "grader/diagnosis/diagnosis.h"
#include "grader/diagnosis/profile.h"
#include "grader/runner/records.h"
#include "grader/sets/set.h"

// What a mismatch knows of the output that is wrong.
struct wrong_output {
    char *name;
    enum element_type type;
    size_t count, columns;
    bool is_picture;
    size_t first_wrong, wrong_count, unwritten_count;
    size_t wrong_by_stretch[MISMATCH_STRETCHES];
    GBytes *expected, *got; // NULL unless the options asked to keep the arrays
};

void wrong_output_free(struct wrong_output *output);

enum case_status { CASE_PASSED, CASE_FAILED, CASE_SKIPPED };

struct case_result {
    const struct test_case *test_case;
    enum backend backend;
    enum case_status status; // failed: its output is wrong, or it has an error finding
    const char *reason;      // why it was skipped
    bool output_is_right;
    bool ran_away;           // it was stopped for the time, memory or output that it took
    bool follows_runaway;    // it was skipped because a smaller case ran away
    bool is_excused;         // it is scored as right, since a deduction stands for it
    GPtrArray *findings;     // in order of arrival, echoes and repeats of other cases' included
    char *printed;           // the start of what the submission printed, or NULL
    char *trace;             // or NULL
    struct records records;  // totals, kernels and timing; zeros if it was skipped
    struct profile *profile; // of a case that judges GPU work, or if the options ask; or NULL
    struct call *call;       // see `keep_calls`; or NULL
    GBytes *outputs;         // what the `got` of that call, or of the caller's own, point into
    uint64_t budget;         // of warp instructions
    double elements;         // see declaration_elements()
    bool is_measured;
    double measures[MEASURE_COUNT];

    struct wrong_output *wrong_output; // what its mismatch is about, or NULL
    // With `keep_arrays`, of a course case whose output is right and is a picture; otherwise NULL.
    struct wrong_output *right_picture;
};

// The parts of the score. The first three are the tiers.
enum part { PART_COURSE, PART_EDGE, PART_SCALE, PART_SAFETY, PART_COUNT };

struct part_result {
    enum case_status status;
    unsigned case_count, right_count, skipped_count;
    const struct case_result *smallest_failure; // or NULL
    double points, weight;
    bool is_excused; // some of its points are there because a deduction stands for a failure
};

// What a rubric takes off the sum of the parts.
struct deduction {
    const char *name; // as in the key
    double points;
    char *message;
};

struct requirement_result {
    struct requirement requirement; // with the usual limit filled in
    enum case_status status;        // skipped if it was not measured
    double measured, points;
};

// Which of a profile's times are compared: see struct profile_summary.
enum speed_basis { BASIS_WHOLE_RUN, BASIS_FULL_CARD, BASIS_COUNT };

// All 0 unless a key file gives points for speed.
struct speed_result {
    double points, weight;
    double speedup; // 0 if there is none
    char *summary;

    const struct card_model *card; // NULL unless they go by an estimate; the rest is for those
    enum speed_basis basis;
    const struct test_case *test_case;
    double microseconds, solution_microseconds; // 0 without a `speedup`
};

struct result {
    struct diagnosis diagnosis;
    const struct problem_set *set;
    bool is_partial;     // not every case was asked for, so the score means little
    bool is_for_student; // an instructor has graded it
    bool is_cut_off;     // a deadline came before all had been checked

    double score, max_score;
    struct part_result parts[PART_COUNT];
    struct speed_result speed;
    struct method_result {
        unsigned count;
        struct requirement_result requirements[MAX_REQUIREMENTS];
        enum case_status status; // advice cannot fail it
        bool is_waived;          // a GPU has decided the grade, so nothing was measured
        double points, weight;
    } method;
    GArray *deductions;   // struct deduction
    GPtrArray *cases;     // struct case_result: the simulator's, then the GPU's, small first
    char *repeat_options; // what the command that repeats a case needs besides --case

    // After a pass on a GPU.
    const struct test_case *timed_case; // NULL if nothing was timed
    struct timing_record timing;
    bool has_library_timing;
    struct timing_record library_timing;
};

struct result *result_new(const struct problem_set *set, const char *file, uint64_t seed);
void result_free(struct result *result);

// The case that showed a finding, or NULL for a finding of the build.
struct case_result *result_case_of(const struct result *result, const struct finding *finding);

// "./cs344 VERB SET FILE", for a shell.
char *result_command(const struct result *result, const char *verb);

struct case_result *case_result_new(const struct test_case *test_case, enum backend backend);
void case_result_free(void *result);

// The parts that reports show, in their order. Returns how many there are.
unsigned result_shown_parts(const struct result *result, enum part shown[PART_COUNT]);

// "fails at 1 element; 15 of 18 cases are right"
char *part_summary(const struct result *result, enum part part);

// "parallel 4,096; coalesced 22%, and at least 90% is required"
char *method_summary(const struct result *result);

// Failed if the file is too slow for any points.
enum case_status speed_status(const struct speed_result *speed);
const char *speed_basis_name(enum speed_basis basis); // as in a key

// "22%", "1,024", "2.95"
char *measure_format(enum measure measure, double value);

const char *status_name(enum case_status status);
const char *status_word(enum case_status status); // "passed"
const char *part_name(enum part part);            // also names a tier
