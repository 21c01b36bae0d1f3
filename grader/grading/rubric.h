// Partial credit. A key puts a price on a kind of finding, or on a pattern of wrong output. The
// cases that such a mistake spoils then count as right, and the price is taken off once.
#pragma once

#include "grader/grading/result.h"

// The price of counting wrong outputs as right when too few are right to show that the rest works.
#define UNPROVEN "unproven"

enum { MAX_PRICES = 128 };

struct rubric {
    unsigned count;
    struct price {
        const char *name; // of a kind or a pattern, or UNPROVEN
        double points;
    } prices[MAX_PRICES];
};

// NULL if it has none, or if `name` is NULL.
const struct price *rubric_price(const struct rubric *rubric, const char *name);

// The cases that are scored together: all, or those of one entry point.
struct case_group {
    struct result *result;
    enum backend backend;
    const char *entry_point;
    double share; // of the points
};

// The scale tier is in no group.
bool case_group_has(const struct case_group *group, const struct case_result *one);

// Adds the group's deductions to the result, and sets `is_excused` of its cases. Returns whether
// they cover all its faults, so that the points for safety need not go as well.
bool rubric_apply(const struct rubric *rubric, const struct case_group *group);
