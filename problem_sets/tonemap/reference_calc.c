// Range, histogram and scan on the CPU: what your_histogram_and_prefixsum must match.
#include "reference_calc.h"

size_t tonemap_bin(float value, float lowest, float highest, size_t bin_count)
{
    if (highest == lowest)
        return 0;
    float place = (value - lowest) / (highest - lowest) * (float)bin_count;
    // The maximum itself lands one past the last bin.
    if (place >= (float)bin_count)
        return bin_count - 1;
    return place > 0 ? (size_t)place : 0;
}

void tonemap_reference(const float *values, size_t count, float *lowest, float *highest,
                       unsigned *cdf, size_t bin_count)
{
    *lowest = *highest = values[0];
    for (size_t i = 1; i < count; i++) {
        *lowest = values[i] < *lowest ? values[i] : *lowest;
        *highest = values[i] > *highest ? values[i] : *highest;
    }

    for (size_t bin = 0; bin < bin_count; bin++)
        cdf[bin] = 0;
    for (size_t i = 0; i < count; i++)
        cdf[tonemap_bin(values[i], *lowest, *highest, bin_count)]++;

    unsigned before = 0;
    for (size_t bin = 0; bin < bin_count; bin++) {
        unsigned in_bin = cdf[bin];
        cdf[bin] = before;
        before += in_bin;
    }
}
