// The conversion to grey on the CPU: what your_rgba_to_greyscale must match.
#include "reference_calc.h"

void greyscale_reference(const struct pixel *pixels, uint8_t *grey, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct pixel pixel = pixels[i];
        grey[i] = (uint8_t)(.299F * pixel.red + .587F * pixel.green + .114F * pixel.blue);
    }
}
