// A call made from what a student gives with --input.
#pragma once

#include "grader/declaration/declaration.h"
#include "grader/grading/grade.h"

struct own_input {
    struct declared_case declared;
    struct test_case test_case;
    struct call call;
};

// Each setting is NAME=1,2,3 or NAME=file.npy. Numbers that are neither given nor shown by a shape
// are those of the options' `only_case`, or else of `tiny`; other inputs are drawn. The caller
// clears the call, after a failure too.
bool own_input_make(struct own_input *own, const struct grade_options *options,
                    const char *const *settings, GError **error);
