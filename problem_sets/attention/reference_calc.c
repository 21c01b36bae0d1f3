// Attention on the CPU: what your_attention must match. C has no bfloat16, so the grader hands the
// values over as floats, and rounds the results.
#include "reference_calc.h"

#include <math.h>
#include <stdlib.h>

void attend(const float *query, const float *keys, const float *values, float *out, size_t count,
            size_t width, double scale)
{
    double *scores = calloc(count + width, sizeof *scores), largest = -INFINITY, total = 0;
    if (!scores)
        abort();
    for (size_t key = 0; key < count; key++) {
        for (size_t i = 0; i < width; i++)
            scores[key] += scale * query[i] * keys[key * width + i];
        largest = fmax(largest, scores[key]);
    }
    double *sums = scores + count;
    for (size_t key = 0; key < count; key++) {
        double weight = exp(scores[key] - largest);
        total += weight;
        for (size_t i = 0; i < width; i++)
            sums[i] += weight * values[key * width + i];
    }
    for (size_t i = 0; i < width; i++)
        out[i] = (float)(sums[i] / total);
    free(scores);
}

void attention_reference(const float *q, const float *k, const float *v, float *out, size_t heads,
                         size_t length, size_t width, bool causal, size_t row_step)
{
    for (size_t row = 0; row < heads * length; row += row_step) {
        size_t head = row / length * length * width;
        attend(q + row * width, k + head, v + head, out + row * width,
               causal ? row % length + 1 : length, width, 1 / sqrt((double)width));
    }
}
