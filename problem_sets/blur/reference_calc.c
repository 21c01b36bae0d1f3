// The blur on the CPU: what your_gaussian_blur must match.
#include "reference_calc.h"

void blur_reference(const struct pixel *in, struct pixel *out, size_t rows, size_t columns,
                    const float *filter, int width)
{
    int reach = width / 2;
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            float red = 0, green = 0, blue = 0;
            const float *weight = filter;
            for (int down = -reach; down <= reach; down++) {
                // A neighbour outside the picture is replaced by the nearest pixel inside it.
                size_t y = clamp_index((ptrdiff_t)row + down, rows);
                for (int right = -reach; right <= reach; right++, weight++) {
                    size_t x = clamp_index((ptrdiff_t)column + right, columns);
                    struct pixel neighbour = in[y * columns + x];
                    red += *weight * neighbour.red;
                    green += *weight * neighbour.green;
                    blue += *weight * neighbour.blue;
                }
            }
            out[row * columns + column] =
                (struct pixel){(uint8_t)red, (uint8_t)green, (uint8_t)blue, 255};
        }
    }
}
