// Counting bright pixels on the CPU: what your_count_above must match.
#include "reference_calc.h"

void pixel_count_reference(const unsigned char *images, unsigned *counts, size_t image_count,
                           size_t image_pixels, unsigned char threshold)
{
    for (size_t image = 0; image < image_count; image++) {
        unsigned count = 0;
        for (size_t i = 0; i < image_pixels; i++)
            count += images[image * image_pixels + i] > threshold;
        counts[image] = count;
    }
}
