#pragma once

#include <stdbool.h>
#include <stddef.h>

// One query against the first `count` keys and values of its head. Scores are multiplied by
// `scale`.
void attend(const float *query, const float *keys, const float *values, float *out, size_t count,
            size_t width, double scale);

// `row_step` is 1, except in the largest cases, which would take minutes.
void attention_reference(const float *q, const float *k, const float *v, float *out, size_t heads,
                         size_t length, size_t width, bool causal, size_t row_step);
