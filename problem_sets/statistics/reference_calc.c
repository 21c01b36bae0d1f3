// Mean, deviation and median on the CPU: what your_mean_stddev and your_median must match.
#include "reference_calc.h"

#include <glib.h>
#include <math.h>
#include <string.h>

void statistics_mean_stddev_reference(const float *values, size_t count, double *mean,
                                      double *stddev)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    double centre = sum / (double)count;

    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - centre) * (values[i] - centre);
    *mean = centre;
    *stddev = sqrt(squares / (double)count);
}

// Quickselect: split the values as quicksort does, then go on with the side that holds the rank.
float statistics_select(float *values, size_t count, size_t rank)
{
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1, wanted = (ptrdiff_t)rank;
    while (low < high) {
        float pivot = values[wanted];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                float moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        if (right < wanted)
            low = left;
        if (left > wanted)
            high = right;
    }
    return values[wanted];
}

float statistics_median_reference(const float *values, size_t count, float *scratch)
{
    memcpy(scratch, values, count * sizeof *values);
    double lower = statistics_select(scratch, count, (count - 1) / 2);
    double upper = statistics_select(scratch, count, count / 2);
    return (float)((lower + upper) / 2);
}

void reference_calc(const float *values, size_t count, float *mean, float *stddev, float *median)
{
    double exact_mean, exact_stddev;
    statistics_mean_stddev_reference(values, count, &exact_mean, &exact_stddev);
    *mean = (float)exact_mean;
    *stddev = (float)exact_stddev;
    float *scratch = g_new0(float, count + 1);
    *median = statistics_median_reference(values, count, scratch);
    g_free(scratch);
}
