// The histogram on the CPU: what computeHistogram must match.
#include "reference_calc.h"

void histogram_reference(const unsigned *values, size_t count, unsigned *bins, size_t bin_count)
{
    for (size_t bin = 0; bin < bin_count; bin++)
        bins[bin] = 0;
    for (size_t i = 0; i < count; i++)
        bins[values[i]]++;
}
