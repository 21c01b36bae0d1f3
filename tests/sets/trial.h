// Hands a set's compare() an output that a test has made up.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

// Before cmocka, which makes `fail` a macro.
#include "grader/sets/code.h"
#include "grader/sets/registry.h"
#include "grader/sets/steps.h"

#include <cmocka.h>

struct trial {
    const struct problem_set *set;
    struct call call;
    void *got[MAX_ARGUMENTS]; // the outputs, which start as the right answer
};

struct trial trial_start(const char *set_name, const char *case_name, uint64_t seed);

// For a later call of a case that makes several.
struct trial trial_start_call(const char *set_name, const char *case_name, unsigned index,
                              uint64_t seed);

// What is wrong with the outputs, which must not be right.
struct mismatch trial_mismatch(struct trial *trial);

const struct pipeline *pipeline_of(const char *set_name);

// Each of these ends the trial. A NULL pattern asks that the output fail with no mistake named.
void trial_expect_pass(struct trial *trial);
void trial_expect_pattern(struct trial *trial, const char *pattern);

// Makes every output what a submission that does nothing leaves.
void trial_poison(struct trial *trial);

// On every case below the scale tier, the reference passes and an untouched output does not.
void check_all_cases(const char *set_name);
