// Words and tabulates a wrong output.
#pragma once

#include "grader/grading/submission.h"

struct finding *mismatch_finding(const struct submission *submission, const struct call *call,
                                 const struct mismatch *mismatch, struct wrong_output **output);

// The picture that a right call made, with nothing wrong in it; NULL if its set makes none.
struct wrong_output *right_picture_of(const struct submission *submission, const struct call *call);

// Lines with what the submission left in each small output.
char *call_show_outputs(const struct call *call);
